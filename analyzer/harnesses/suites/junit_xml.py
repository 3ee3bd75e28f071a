"""Parses JUnit XML into test cases and suites, within limits."""

from typing import Protocol
from xml.parsers import expat

from msgspec import Struct

from analyzer.harnesses.suites.text import Line
from analyzer.logs.spans import without_terminal_codes
from analyzer.records import lazy
from analyzer.sources import limits
from analyzer.sources.reading import LimitError, UnreadableError
from analyzer.sources.text import as_utf8

FAILURES = ("failure", "error")
EARLIER_FAILURES = ("flakyFailure", "flakyError")
OUTPUTS = ("system-out", "system-err")

_SUITES = ("testsuite", "testsuites")
_WITH_TEXT = frozenset({*FAILURES, *EARLIER_FAILURES, *OUTPUTS, "skipped"})
_CHUNK = 1 << 20
# XML forbids these, and writers let them through from a test's output.
_CONTROL_CHARACTERS = bytes(code for code in range(32) if code not in b"\t\n\r")
_CONTROL_REFERENCE = lazy.pattern(rb"&#(?:x0*(?:1[\da-fA-F]|[0-8bBcCeEfF])|0*(?:[0-8]|1[124-9]|2\d|3[01]));")
_CUT_OFF = (
    expat.errors.XML_ERROR_NO_ELEMENTS,
    expat.errors.XML_ERROR_UNCLOSED_TOKEN,
    expat.errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    expat.errors.XML_ERROR_PARTIAL_CHAR,
)


class Element(Struct):
    tag: str
    attributes: dict[str, str]
    line: int
    children: "list[Element]" = []
    text: str = ""
    text_line: int = 0

    def lines(self) -> list[Line]:
        """Of its text, or else of its message."""
        if self.text.strip():
            return list(enumerate(self.text.split("\n"), self.text_line))
        return [(self.line, text) for text in self.attributes.get("message", "").split("\n") if text]


class Listener(Protocol):
    def test_case(self, case: Element, suite: Element) -> None: ...

    def suite(self, suite: Element, failures: int) -> None:
        """`failures` is how many its test cases have, at any depth."""


def parse(data: bytes, listener: Listener) -> None:
    """Raises UnreadableError at damage or a limit. The listener has had what stands before that."""
    if data.count(b"<testcase") > limits.MAX_XML_TESTS:
        raise LimitError(f"it has more than {limits.MAX_XML_TESTS:,} tests")
    if data.count(b"<") > limits.MAX_XML_TAGS:
        raise LimitError(f"it has more than {limits.MAX_XML_TAGS:,} XML tags")
    data = _CONTROL_REFERENCE.sub(b"", without_terminal_codes(as_utf8(data)).translate(None, _CONTROL_CHARACTERS))
    start = data.find(b"<")
    parser = _Parser(listener, data.count(b"\n", 0, start))
    try:
        for at in range(start, len(data), _CHUNK):
            parser.xml.Parse(data[at : at + _CHUNK], False)
            # expat reads an unfinished tag again with every chunk.
            if at - start - parser.xml.CurrentByteIndex > limits.MAX_XML_TAG:
                raise LimitError(f"one of its XML tags is longer than {limits.MAX_XML_TAG >> 20} MiB")
        parser.xml.Parse(b"", True)
    except expat.ExpatError as error:
        is_cut_off = expat.ErrorString(error.code) in _CUT_OFF
        raise UnreadableError("it is cut off" if is_cut_off else f"it is damaged ({error})") from None


class _Parser:
    def __init__(self, listener: Listener, lines_before: int) -> None:
        self._listener, self._lines_before = listener, lines_before
        self.xml = expat.ParserCreate("utf-8")
        self.xml.StartElementHandler, self.xml.EndElementHandler = self._start, self._end
        self.xml.EntityDeclHandler = self.xml.AttlistDeclHandler = self._refuse
        self._open = [Element("", {}, 0)]
        self._failures, self._failures_before = 0, list[int]()  # each open suite
        self._text, self._text_line = list[str](), 0

    def _refuse(self, *_: object) -> None:
        raise LimitError("it declares XML entities or attributes")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > limits.MAX_XML_DEPTH:
            raise LimitError(f"its XML is nested more than {limits.MAX_XML_DEPTH} deep")
        self._open.append(element := Element(tag, attributes, self.xml.CurrentLineNumber + self._lines_before))
        if tag in _SUITES:
            self._failures_before.append(self._failures)
        elif tag in _WITH_TEXT and not self.xml.CharacterDataHandler:
            self._open[-2].children.append(element)
            self.xml.CharacterDataHandler = self._first_text

    def _first_text(self, text: str) -> None:
        """The rest is taken in large pieces, which no longer tell their line."""
        self._text_line = self.xml.CurrentLineNumber + self._lines_before
        self._text.append(text)
        self.xml.CharacterDataHandler, self.xml.buffer_text = self._text.append, True

    def _end(self, tag: str) -> None:
        element, parent = self._open.pop(), self._open[-1]
        if parent.children and parent.children[-1] is element:
            self.xml.buffer_text, self.xml.CharacterDataHandler = False, None
            if self._text:
                element.text, element.text_line = "".join(self._text), self._text_line
                self._text.clear()
            self._failures += tag in FAILURES
        elif tag == "testcase":
            self._listener.test_case(element, parent)
        elif tag in _SUITES:
            self._listener.suite(element, self._failures - self._failures_before.pop())
