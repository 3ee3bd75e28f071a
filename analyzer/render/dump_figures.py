"""Where and how an output is wrong, as inline SVG: a map of the errors, and the output against the golden."""

from collections.abc import Iterator
from itertools import groupby

from markupsafe import Markup

from analyzer.records.dumps import DumpAnalysis, ErrorMap, Plot
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say

_WRONG, _RIGHT = "#d6403a", "#3d74d9"
_LEFT, _TOP, _HEIGHT = 64, 22, 150  # the margins hold the labels
_MAP_WIDTH, _PLOT_WIDTH = 320, 190
_OPACITY = {str(level): 0.3 + 0.7 * level / 9 for level in range(1, 10)}


def figures(dump: DumpAnalysis, lang: Lang) -> Markup:
    """Up to two `<svg>` elements, or nothing. They need no style sheet, and take their ink from the text's colour."""
    drawn = [_map(dump.map, dump.elements, lang)] if dump.map and dump.map.cells and dump.map.row_length > 0 else []
    if dump.plot and dump.plot.wrong:
        drawn.append(_plot(dump.plot, lang))
    return Markup(" ").join(drawn)


def _map(errors: ErrorMap, elements: int, lang: Lang) -> Markup:
    rows = -(-elements // errors.row_length)
    title = say("dump.picture.map", length=f"{errors.row_length:,}")[lang]
    grid = Markup(
        '<svg x="{}" y="{}" width="{}" height="{}" viewBox="0 0 {} {}" preserveAspectRatio="none" '
        'shape-rendering="crispEdges" fill="{}">{}</svg>'
    ).format(
        _LEFT, _TOP, _MAP_WIDTH, _HEIGHT, len(errors.cells[0]), len(errors.cells), _WRONG, Markup().join(_cells(errors))
    )
    return _chart(title, _MAP_WIDTH, grid, ("0", f"{errors.row_length - 1:,}"), (f"{rows - 1:,}", "0"))


def _cells(errors: ErrorMap) -> Iterator[Markup]:
    """Equal neighbours share a rectangle, to keep the page small."""
    y = 0
    for band, bands in groupby(errors.cells):
        x, height = 0, len(list(bands))
        for digit, cells in groupby(band):
            width = len(list(cells))
            if digit in _OPACITY:
                yield Markup('<path d="M{} {}h{}v{}H{}z" opacity="{:.2f}"/>').format(
                    x, y, width, height, x, _OPACITY[digit]
                )
            x += width
        y += height


def _plot(plot: Plot, lang: Lang) -> Markup:
    values = [value for point in plot.right + plot.wrong for value in point]
    low, high = min(values), max(values)
    span = high / 2 - low / 2 or 1.0  # halved, so that the widest range does not overflow

    def place(golden: float, output: float) -> str:
        x, y = (0.03 + 0.94 * (value / 2 - low / 2) / span for value in (golden, output))
        return f"{_LEFT + x * _PLOT_WIDTH:.0f} {_TOP + (1 - y) * _HEIGHT:.0f}"

    marks = Markup('<path d="M{}L{}" stroke="currentColor" opacity=".3"/>').format(place(low, low), place(high, high))
    for points, colour in ((plot.right, _RIGHT), (plot.wrong, _WRONG)):
        dots = "".join(dict.fromkeys(f"M{place(*point)}h0" for point in points))
        marks += Markup('<path d="{}" stroke="{}" stroke-width="4" stroke-linecap="round"/>').format(dots, colour)
    ends = (f"{low:.3g}", f"{high:.3g}")
    return _chart(say("dump.picture.plot")[lang], _PLOT_WIDTH, marks, ends, ends)


def _chart(title: str, width: int, marks: Markup, across: tuple[str, str], up: tuple[str, str]) -> Markup:
    right, bottom = _LEFT + width, _TOP + _HEIGHT
    labels = [
        (_LEFT, _TOP - 8, "start", title),
        (_LEFT, bottom + 14, "start", across[0]),
        (right, bottom + 14, "end", across[1]),
        (_LEFT - 5, bottom, "end", up[0]),
        (_LEFT - 5, _TOP + 9, "end", up[1]),
    ]
    text = Markup().join(Markup('<text x="{}" y="{}" text-anchor="{}">{}</text>').format(*label) for label in labels)
    return Markup(
        '<svg role="img" aria-label="{0}" width="{1}" viewBox="0 0 {1} {2}" style="max-width:100%" font-size="11" '
        'fill="currentColor"><rect x="{3}" y="{4}" width="{5}" height="{6}" fill-opacity=".05" stroke="currentColor" '
        'stroke-opacity=".25"/>{7}{8}</svg>'
    ).format(title, right + 10, bottom + 20, _LEFT, _TOP, width, _HEIGHT, marks, text)
