"""ttk's boxed tables."""


def wrapped(text):
    """Cut every 80 characters, mid-word."""
    return "\n".join(text[start : start + 80] for start in range(0, len(text), 80))


def boxed(rows):
    """Each row is a tuple of cells; a row of one cell spans the table."""
    rows = [[str(cell).split("\n") for cell in row] for row in rows]
    columns = zip(*(row for row in rows if len(row) > 1), strict=True)
    widths = [max(len(line) for cell in column for line in cell) + 2 for column in columns]
    spanning = max((len(line) + 2 for row in rows if len(row) == 1 for line in row[0]), default=0)
    if spanning > sum(widths):
        widths = [max(width, -(-spanning // len(widths))) for width in widths]
    inner = sum(widths) + 2 * len(widths) - 1
    rule = f"+{'-' * inner}+"
    lines = [rule]
    for row in rows:
        sizes = widths if len(row) > 1 else [inner - 1]
        for depth in range(max(map(len, row))):
            cells = (cell[depth] if depth < len(cell) else "" for cell in row)
            lines.append("|" + "".join(f" {cell:<{size}}|" for cell, size in zip(cells, sizes, strict=True)))
        lines.append(rule)
    return "\n".join(lines)
