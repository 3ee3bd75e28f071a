"""Changes that keep most of a log's layout, and so reach further than changes to single bytes."""

import re

_VALUE = re.compile(rb"\d+(?:\.\d+)?|'[^'\n]*'|\([^()\n]*\)|\[[^\[\]\n]*\]|\{[^{}\n]*\}|\w+")
_ODD_VALUES = (
    *(b"", b"0", b"-1", b"00", b"99", b"9999", b"0001", b"1e999", b"9" * 30, b"9" * 5000, b"nan", b"inf", b"1j", b"."),
    *(b"None", b"True", b"''", b"'x'", b"()", b"[]", b"{}", b"[None]", b"((),)", b"{1: 2}", b"[[1]]", b"(" * 300),
    *(b"PASS", b"FAIL", b"\xff", "²".encode(), "\u2028".encode(), b"\r", b"\n", b"|", b"{x}", b"'\\ud800'"),
)


def mutated(data, chance):
    lines = data.split(b"\n")
    for _ in range(chance.randint(1, 8)):
        at, other = chance.randrange(len(lines)), chance.randrange(len(lines))
        line, kind = lines[at], chance.randrange(10)
        if kind == 0:
            lines[at : at + chance.randint(1, 20)] = [b""]
        elif kind == 1:
            lines[at:at] = lines[other : other + chance.randint(1, 20)]
        elif kind == 2:
            lines[at] = line[: chance.randint(0, len(line))]
        elif kind == 3:
            lines[at : at + 3] = [b" ".join(lines[at : at + 3])]
        elif value := _VALUE.search(line, chance.randint(0, len(line))):
            choices = _VALUE.findall(lines[other]) if kind < 6 else None
            lines[at] = line[: value.start()] + chance.choice(choices or _ODD_VALUES) + line[value.end() :]
    return b"\n".join(lines)
