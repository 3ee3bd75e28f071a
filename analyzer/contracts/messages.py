"""Finds the check that printed a logged message, and the calls that would make it print just that."""

import re
from collections.abc import Iterator

from msgspec import Struct

from analyzer.contracts.checkout import Place
from analyzer.contracts.code.diagram import Value, both, leaves, restrict, transform
from analyzer.contracts.code.outline import STRING
from analyzer.contracts.code.reading import CodeContract
from analyzer.contracts.code.trace import Check
from analyzer.contracts.code.values import NULL, Items, Symbol, Unknown, options
from analyzer.contracts.dtypes import DTYPES, dtypes_in, words
from analyzer.contracts.formats import Fit, Hole, Template, formatted, squeezed
from analyzer.records.products import Product

_LITERAL = re.compile(rf"(?:{STRING}\s*)+")
_LEAST_TEXT = 8


def _fit(form: str, message: str, least: int) -> Fit | None:
    """The message may have a prefix and a suffix that the format lacks."""
    template, message = Template([Hole(), *formatted([form], ())]), squeezed(message)
    if sum(map(len, template.pieces)) < least or max(template.pieces, key=len).strip() not in message:
        return None
    return template.fit(message, to_the_end=False)


def _named(value: Value) -> frozenset[str] | None:
    """The dtypes that a value prints as."""
    members = value.values if type(value) is Items else (value,)
    if all(type(member) is Symbol and member.family == "dtype" for member in members):
        return frozenset(member.name for member in members if member.name in DTYPES)
    return None


class Match(Struct):
    check: Check
    printed: list[tuple[Value, str]]  # each argument of the message, with its text in the log

    def fits_names(self) -> bool:
        return all(set(words(value)) <= set(words(text)) for value, text in self.printed if type(value) is str)

    def calls(self, code: CodeContract, product: Product) -> Value:
        """The guard of the calls for which the check prints these very dtypes and lists."""
        guard = self.check.reached(code.fix(product))
        for value, text in self.printed:
            guard = both(guard, _prints(restrict(value, code.fix(product)), text))
        return guard

    def lists(self, code: CodeContract, product: Product) -> tuple[frozenset[str], frozenset[str]] | None:
        """The dtype list in the log and the checkout's, where they differ."""
        for value, text in self.printed:
            own = [_named(leaf) for leaf in leaves(restrict(value, code.fix(product))) if type(leaf) is Items]
            if own and own[0] is not None and dtypes_in(text) not in own:
                return dtypes_in(text), own[0]
        return None


def _prints(value: Value, text: str) -> Value:
    logged = dtypes_in(text)

    def fits(leaf: Value) -> int:
        known = (None if option is NULL else _named(option) for option in options(leaf))
        return int(leaf is not NULL and any(named in (None, logged) for named in known))

    return transform(fits, value) if logged or text.strip(". ") == "[]" else 1


def _list_behind(check: Check, value: Value, text: str) -> Value:
    """A list that the code spells out piece by piece is the one that it tested against."""
    spelt_out = type(value) is Unknown and "[" in text and len(dtypes_in(text)) > 1
    return check.test.listed if spelt_out and check.test.listed is not None else value


def matches(code: CodeContract, message: str) -> Iterator[Match]:
    """In the order that the checks run; only those with the most text in common with the message."""
    found = []
    for check in code.trace.checks:
        if check.template and not check.warning and (fit := _fit(check.template, message, _LEAST_TEXT)):
            texts = [text for _, text in fit.values[1:]]
            printed = [
                (_list_behind(check, value, text), text) for value, text in zip(check.arguments, texts, strict=False)
            ]
            found.append((fit.fixed, Match(check, printed)))
    longest = max((length for length, _ in found), default=0)
    return (match for length, match in found if length >= longest - 2)


def printing_lines(code: CodeContract, message: str) -> Iterator[Place]:
    """The strings that the message may be from, in code beside the API's that was not followed."""
    checkout = code.place.checkout
    for path in sorted({*checkout.beside(code.place.file), *filter(None, code.trace.files)}):
        text = checkout.text(path)
        for literal in _LITERAL.finditer(text):
            form = re.sub(r'"\s*"', "", literal[0].strip())[1:-1]
            if len(form) > 2 * _LEAST_TEXT and _fit(form, message, 2 * _LEAST_TEXT + 1):
                yield Place(checkout, path, text.count("\n", 0, literal.start()) + 1)
