"""What a root line says about where it was printed, and where in it the printed text may start."""

import re
from functools import cached_property

from analyzer.contracts.formats import squeezed

_CPP_PATH = r"[\w./+@-]{1,300}\.(?:cpp|cc|cxx|c|hpp|h|asc|inc)"
_STAMP = r"\d{4}-\d\d-\d\d-[\d:.]+"
_TAG = re.compile(r"\[(FUNC|FILE|LINE|THREAD)(?::([^\]]*)\]?|$)")
# plog: `[file:12][submodule][function][tid]`; AI CPU: `[file][function:12]`; assertions and compilers: `file:12:`
_PLACES = [
    re.compile(rf"(?<![\w./+@-])(?P<file>{_CPP_PATH}):(?P<line>\d{{1,7}}):(?:\d+:| (?=[^`]{{0,300}}Assertion `))"),
    re.compile(rf"\[(?P<file>{_CPP_PATH})\]\[(?P<function>[\w~]+):(?P<line>\d{{1,7}})\]"),
    re.compile(
        rf"\[(?P<file>{_CPP_PATH}):(?P<line>\d{{1,7}})\]"
        r"(?:(?: ?\[[^\]]*\]){0,2}?\[(?P<function>[\w~()]+)\]\[(?:tid:)?[\d.]+\]|\d+ (?P<named>[\w~]+):)?"
    ),
]
_OPERATOR = re.compile(r"OpName:\[(\w+)|\bop\[(\w+)|\bof (\w+) (?:has|have|is) (?:incorrect|invalid|required)")
_INSTALLED_KERNEL = re.compile(r"/ascendc/(\w+)/")
# What the layers put before the text that a statement gives them.
_LABEL = re.compile(
    r"(?:[\w/]*\(E\w{5}\):|E\w\d{4}:|[\w.:]*(?:Error|Exception):|what\(\):|(?:OpName:|errno|op)?\[[^\]]*\][,:]?"
    rf"|{_CPP_PATH}(?::\d+)+:(?:[^`]{{0,300}}?:(?= Assertion `))?|error:|{_STAMP}"
    r"|static.assert(?:ion)? failed(?: due to requirement '.*?')?:?)\s*"
)
_BOUNDARY = re.compile(r"(?:[\]:]|\],|\.\d{3}|\]\d+) ?")


class RootLine:
    """`text` is the line as logged, and `message` the same without its prefixes."""

    def __init__(self, text: str, message: str) -> None:
        tags = dict(_TAG.findall(text))
        place = next((found.groupdict() for pattern in _PLACES if (found := pattern.search(text))), {})
        if "FILE" in tags:
            place = {"file": tags["FILE"], "function": tags.get("FUNC"), "line": tags.get("LINE")}
        self.path: str = place.get("file") or ""
        self.function: str = place.get("function") or place.get("named") or tags.get("FUNC") or ""
        self.line = int(number) if re.fullmatch(r"\d{1,7}", number := place.get("line") or "") else None
        self.operators = [name for names in _OPERATOR.findall(text) for name in names if name]
        self.is_assertion = "Assertion `" in text or "static assert" in text
        self.operators += _INSTALLED_KERNEL.findall(self.path)

        # The framework's own words say only that the call failed; what it quotes was printed below it.
        message = squeezed(_TAG.sub("", text.partition(" failed, detail:")[2].strip() or message or text))
        start = 0
        while (label := _LABEL.match(message, start)) and label.end() < len(message):
            start = label.end()
        self.core = _unquoted(message[start:])
        # A format may itself begin like a label, so the text may start after any of them.
        logged = squeezed(_TAG.sub("", text))
        logged = logged if self.core in logged else message
        self.core_start = logged.rfind(self.core)
        self.text = logged[: self.core_start + len(self.core)]

    @cached_property
    def starts(self) -> list[int]:
        """The likeliest first."""
        earlier = [found.end() for found in _BOUNDARY.finditer(self.text, 0, self.core_start)]
        return list(dict.fromkeys([self.core_start, *reversed(earlier), 0]))


def _unquoted(text: str) -> str:
    """Some releases log the macro's argument with its quotes."""
    return squeezed(text[1:-1]) if len(text) > 2 and text[0] == text[-1] == '"' else text
