"""The statements of one file that could have printed a root line."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from msgspec import Struct

from analyzer.contracts.code.outline import STRING, Block, Call, calls
from analyzer.contracts.formats import PLACEHOLDER, Fit, Hole, Part, Template, formatted, joined
from analyzer.tracing.repository import Macros, Repository, toolkit
from analyzer.tracing.root_line import RootLine
from analyzer.tracing.spelling import Lookup, built_before, has_placeholders, literal_text, spelled

MARK = "_PRINTS_HERE_"
_STRING = re.compile(STRING)
_BREAK = re.compile(rf"{PLACEHOLDER.pattern}|%$|\n")
_MACRO_CALL = re.compile(r"\b(\w*[A-Z_]{4}\w*|\w*assert)\s*\(")
# Ten times as fast as a pattern for words.
_ONLY_WORDS = bytes(byte if re.match(rb"\w", bytes([byte])) else ord(" ") for byte in range(256))
_STREAM = re.compile(rf"\b(?:cerr|cout|clog|LOG\((?:ERROR|FATAL)\))\s*<<((?:{STRING}|[^;\"])*)")
# These print their format whatever a checkout's stubs make of them.
_PRIMITIVES = {"OP_LOGE", "OP_LOGE_WITHOUT_REPORT", "KERNEL_LOG_ERROR", "KERNEL_LOG", "D_OP_LOGE", "printf"}
_PRINTS = re.compile(r"(?i)log|print|err|report|assert|fail|exception|throw")
_NO_ERROR = re.compile(r"LOG_?(?:[DIW]|DEBUG|INFO|WARN|WARNING|EVENT)(?:_|$)|(?:DEBUG|INFO|WARN|WARNING)_LOG|^L\d_DFX")
_KEYWORDS = {"if", "for", "while", "switch", "return", "constexpr"}
_DEEPEST = 8
_LEAST_PIECE = 3
_LEAST_SHARED = 8
_LEAST_PART = 24  # of a fit that leaves some of the message, or of the statement, over


class Statement(Struct):
    repository: Repository
    path: str
    block: Block
    call: Call
    fit: Fit
    is_whole: bool  # it explains all of the message
    printer: str
    expansion: str  # the call with its macros written out, and MARK in the place of what prints

    @property
    def line(self) -> int:
        return self._line_at(self.call.start)

    @property
    def last_line(self) -> int:
        return self._line_at(self.call.end)

    @property
    def loggable_lines(self) -> set[int]:
        """`__LINE__` is that of a macro's name for GCC, and of its closing bracket for Clang."""
        printing = [self.call, *(inner for inner in self.call.inner if _PRINTS.search(inner.name))]
        return {self._line_at(at) for call in printing for at in (call.start, call.end)}

    def _line_at(self, position: int) -> int:
        return self.block.line + self.block.body.count("\n", 0, position)

    @property
    def strength(self) -> tuple[int, bool, bool]:
        return self.fit.fixed, self.is_whole, bool(_PRINTS.search(self.printer))


@lru_cache(maxsize=1 << 14)
def pieces_of(literal: str) -> tuple[str, ...]:
    """What a string literal would leave in a message, whatever values it is given."""
    pieces = (" ".join(piece.split()).rstrip(" .。") for piece in _BREAK.split(literal_text(literal)))
    return tuple(piece for piece in pieces if len(piece) >= _LEAST_PIECE)


@lru_cache(maxsize=1 << 12)
def _pieces_in(code: str) -> frozenset[str]:
    return frozenset(piece for literal in _STRING.findall(code) for piece in pieces_of(literal))


@lru_cache(maxsize=1 << 12)
def _words_in(code: str) -> frozenset[str]:
    return frozenset(code.encode().translate(_ONLY_WORDS).decode().split())


class _Sieve:
    """Tells cheaply whether some code, or a macro that it calls, has text in common with the line."""

    def __init__(self, root: RootLine, macros: Macros) -> None:
        self._root, self._macros = root, macros
        self._least = min(_LEAST_SHARED, len(root.core) // 2 + 1)
        self._first_word, self._end = root.core.partition(" ")[0], root.core[-_LEAST_PART:]
        self._known: dict[str, frozenset[str]] = {}

    def passes(self, code: str) -> bool:
        shared = self._shared(code)
        # A macro may print its argument, with only a word or two of its own.
        return sum(map(len, shared)) >= self._least or (bool(shared) and self._first_word in code)

    def says_something_else(self, statement: str) -> bool:
        """It has sentences of its own, and none is in the line. What its macro adds is then no reason to expand it."""
        sentences = [piece for piece in _pieces_in(statement) if " " in piece and len(piece) >= _LEAST_SHARED]
        return bool(sentences) and not any(map(self._is_logged, sentences))

    def _is_logged(self, piece: str) -> bool:
        return piece in self._root.text or piece.startswith(self._end)

    def _shared(self, code: str) -> frozenset[str]:
        shared = set(filter(self._is_logged, _pieces_in(code)))
        for name in self._macros.keys() & _words_in(code):
            if name not in self._known:
                self._known[name] = frozenset()  # a macro may name itself
                definitions = () if name in _PRIMITIVES else self._macros[name]
                self._known[name] = frozenset().union(*(self._shared(macro.text) for macro in definitions))
            shared |= self._known[name]
        return frozenset(shared)


def statements_in(repository: Repository, path: str, root: RootLine, function: str = "") -> Iterator[Statement]:
    """With `function`, only those in functions of that name."""
    macros = repository.macros(path)
    sieve = _Sieve(root, macros)
    for block in repository.blocks(path):
        if block.name == (function or block.name) and (function or sieve.passes(block.body)):
            yield from _statements_of(block, repository, path, root, sieve)


@cache
def _common_templates() -> list[Template]:
    macros = [macro.text for file in toolkit() for _, macro in file.macros if re.search(r", #\w", macro.text)]
    forms = {literal_text(literal) for macro in macros for literal in _STRING.findall(macro)}
    templates = (Template(formatted([form], ())) for form in forms)
    return [template for template in templates if sum(map(len, template.pieces)) >= _LEAST_SHARED]


def is_common(root: RootLine) -> bool:
    """Whether CANN's macros make this message of a variable's name, in any file, with no literal to look up."""
    return any(template.fit(root.core) for template in _common_templates())


def _statements_of(
    block: Block, repository: Repository, path: str, root: RootLine, sieve: _Sieve
) -> Iterator[Statement]:
    macros = repository.macros(path)
    for call in _sites(block.body, macros):
        code = block.body[call.start : call.end]
        if not root.path and sieve.says_something_else(code):
            continue
        # A message that is built beforehand leaves no text in the statement.
        if not (sieve.passes(code) or (_PRINTS.search(code) and max(map(len, _pieces_in(code)), default=0) < 8)):
            continue

        @cache
        def lookup(name: str, before: str = block.body[: call.start]) -> str | None:
            return built_before(name, before) or _constant(name, repository, path)

        found = [
            Statement(repository, path, block, call, *fit, printer.name, expansion)
            for printer, expansion in _printers(call, code, macros)
            if not _has_another_format(printer, code, root)
            for template in _templates(printer.arguments, _within(expansion.partition(MARK)[0], lookup))
            if (fit := _fit(template, root))
        ]
        if found:
            yield max(found, key=lambda statement: statement.strength)


def _has_another_format(printer: Call, code: str, root: RootLine) -> bool:
    """Rules a macro out by the start of its own format, before its arguments are spelled, which is slow."""
    form = next((argument for argument in printer.arguments[:2] if argument[:1] == '"' and "%" in argument), "")
    literals = _STRING.findall(form)
    if "\\n" in form or any(literal in code for literal in literals):
        return False
    pieces = [piece for literal in literals for piece in pieces_of(literal)]
    return any(piece not in root.text for piece in pieces[:3])


def _within(macro: str, outside: Lookup) -> Lookup:
    """A macro may copy its arguments to variables of its own before it prints them."""
    return lambda name: built_before(name, macro) or outside(name)


def _constant(name: str, repository: Repository, path: str) -> str | None:
    for macro in repository.macros(path).get(name, ()):
        return macro.text.strip() if '"' in macro.text and not macro.is_called else None
    return repository.constant(name, path, rb'"') if name.isupper() or re.match("k[A-Z]", name) else None


@lru_cache(maxsize=1 << 10)
def _calls(code: str) -> list[Call]:
    streams = _STREAM.finditer(code) if "<<" in code else ()
    return calls(code) + [Call("cerr", found.start(), found.end(), [f'"" << {found[1]}']) for found in streams]


def _sites(code: str, macros: Macros) -> Iterator[Call]:
    """Macro calls, and any other call that may print. A helper that is given the whole text counts as printing it."""
    waiting = _calls(code)[::-1]
    while waiting:
        call = waiting.pop()
        if _NO_ERROR.search(call.name):
            continue
        if call.name in macros or _PRINTS.search(call.name):
            yield call
            continue
        if call.name not in _KEYWORDS and any(argument.startswith('"') for argument in call.arguments):
            yield call
        waiting += call.inner[::-1]


def _printers(call: Call, code: str, macros: Macros, depth: int = 0) -> Iterator[tuple[Call, str]]:
    """The calls that a call comes down to, each with the code around it."""
    definitions = () if call.name in _PRIMITIVES or depth > _DEEPEST else macros.get(call.name, ())
    if not definitions:
        yield call, MARK
    bodies = [
        macro.spelled_out(call.arguments) if macro.is_called else macro.text + code[len(call.name) :]
        for macro in definitions
    ]
    # What an unknown macro does with its arguments is unknown, but it does not silence them.
    if not definitions and call.name not in _PRIMITIVES and depth <= _DEEPEST:
        bodies = [argument for argument in call.arguments if _MACRO_CALL.match(argument)]
    for body in dict.fromkeys(bodies):
        for inner in _sites(body, macros):
            for printer, expansion in _printers(inner, body[inner.start : inner.end], macros, depth + 1):
                around = f"{{{body[: inner.start]}{expansion}{body[inner.end :]};}}"
                yield printer, around if definitions else "{if (_ANY_) " + around + "}"


def _templates(arguments: list[str], lookup: Lookup) -> Iterator[Template]:
    """Any of the first arguments may be the format. What a variable holds is a guess, so it is also left open."""
    known = [spelled(argument, lookup) for argument in arguments]
    unknown = [spelled(argument, lambda _: None) for argument in arguments]
    for values in [known] if known == unknown else [known, unknown]:
        for index, form in enumerate(values[:4]):
            if any(isinstance(part, str) for part in form):
                parts = joined(formatted(form, values[index + 1 :]) if has_placeholders(form) else form)
                yield from map(Template, [parts, *_lines(parts)])
                if has_placeholders(form):
                    break


def _lines(parts: list[Part]) -> list[list[Part]]:
    """A root is one physical line of what may be several."""
    lines: list[list[Part]] = [[]]
    for part in parts:
        first, *others = [part] if isinstance(part, Hole) else part.split("\n")
        lines[-1].append(first)
        lines += [[other] for other in others]
    return lines if len(lines) > 1 else []


def _fit(template: Template, root: RootLine) -> tuple[Fit, bool] | None:
    text = root.text
    if not template.pieces or template.pieces[0].strip(" .")[:_LEAST_PART] not in text:
        return None
    if fit := next(filter(None, (template.fit(text, start) for start in root.starts)), None):
        return fit, True
    # The line may be cut short, or a macro that we do not know may have added to it.
    first = template.parts[0]
    start = text.find(first[:_LEAST_PART]) if isinstance(first, str) else root.starts[0]
    fit = template.fit(text, start, to_the_end=False) or template.fit(text, start, may_be_cut=True)
    if fit and fit.fixed >= _LEAST_PART and 2 * (fit.end - max(start, root.core_start)) >= len(root.core):
        return fit, False
    return None
