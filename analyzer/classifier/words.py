"""Splits a message into stemmed words, and looks each up in a lexicon of concepts."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

# A reason comes early. What follows is lists, dumps and advice.
READ_CHARACTERS = 600

_TOKEN = re.compile(
    r"""(?P<shapeliteral>[\[({]\ ?-?\d+(?:(?:,\ ?|\ )-?\d+)+,?\ ?[\])}]|\(\d+,\)|\b[1-9]\d*(?:x\d+)+\b)
      | (?P<rankliteral>\b[0-8]-?[dD]\b)
      | (?P<diagnosticliteral>:\d+:\d+\)?:\ (?:fatal\ )?error\b)
      | (?P<subjectliteral>\b(?:OpName:|op)\[\w*\]|\bnode:[\w/]+(?:\(\w+\))?|\b\w+Ai(?:Core|Cpu)(?=\ ADD_))
      | (?P<builtinliteral>'(?:NoneType|list|dict|tuple|str|int|float|bool)'(?=\ object|\ and))
      | (?P<classliteral>'\w*[A-Z]\w*'(?=\ object))
      | (?P<thusliteral>(?<=,\ )so\b|\bso\ (?:far|that)\b)
      | (?P<addressliteral>\b0x[0-9a-fA-F]+)
      | (?P<urlliteral>\bhttps?://\S+)
      | (?P<pathliteral>(?<![\w/])\.{0,2}(?:/[\w.+-]+)+/)
      | (?P<versionliteral>\b\d+\.\d+\.\w+)
      | (?P<fractionliteral>\d+\.\d+(?:e[-+]?\d+)?|\de-\d+)
      | [A-Za-z_][A-Za-z0-9_]*(?:'t)? | \d+ | [\u4e00-\u9fff] | [!=<>]= | \s[<>%]\s | [.;!](?!\S) | [,，。]""",
    re.VERBOSE | re.ASCII,
)
_PIECE = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_CODE = re.compile(r"[EW][A-Z0-9]\d{4}|ERR\d{5}|[1-5]\d[0-9]\d{3}")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ation|ing|ed|es|e|(?<!s)s)$")
_SHORTEST_AFFIX = 5

# Part of speech -> concept -> its words, separated by spaces. "a+b" is a phrase of two words.
LexiconData = Mapping[str, Mapping[str, str]]


class Word(NamedTuple):
    stem: str
    concept: str = ""
    part: str = ""


def _stem(word: str) -> str:
    return _ENDING.sub("", word)


class Lexicon:
    def __init__(self, entries: Mapping[str, Mapping[str, str]]) -> None:
        """`entries` is as `stemmed` returns it."""
        self._meanings = {
            stem: (concept, part)
            for part, concepts in entries.items()
            for concept, stems in concepts.items()
            for stem in stems.split()
        }
        self._phrase_starts = {stem.rpartition("+")[0] for stem in self._meanings}
        self._token_words = lru_cache(maxsize=1 << 14)(self._split)

    def read(self, message: str) -> list[Word]:
        words: list[Word] = []
        for token in _TOKEN.finditer(message, 0, READ_CHARACTERS):
            for word in self._token_words(token.lastgroup or token[0]):
                if words and words[-1].stem in self._phrase_starts:
                    phrase = f"{words[-1].stem}+{word.stem}"
                    if phrase in self._meanings:
                        words[-1] = Word(phrase, *self._meanings[phrase])
                        continue
                words.append(word)
        return words

    def _split(self, token: str) -> tuple[Word, ...]:
        if _CODE.fullmatch(token):
            return (self._word(token.lower()),)
        if token.isdigit():
            return (self._word(token if token in ("0", "1") else "numberliteral"),)
        if token.endswith("'t"):
            return self._word("can" if token.lower() == "can't" else _stem(token[:-3].lower())), self._word("not")
        token = token.removesuffix("WithTimeout") or token  # the name of a call, and no sign that it timed out
        whole = _stem(token.strip().lower())
        if whole in self._meanings:
            return (self._word(whole),)
        pieces = [_stem(piece.lower()) for piece in _PIECE.findall(token)] or [whole]
        if len(pieces) > 1 and token[0].isupper() and token.endswith(("Error", "Exception")):
            # The type of an exception is a word of its own, and no verdict.
            return Word(whole), *map(self._word, pieces[:-1])
        if len(pieces) > 1 and self._meanings.get(pieces[0], ("", ""))[1] == "prefix":
            return (self._word(pieces[0]),)  # the rest is the name of one operator, which says nothing of the cause
        return tuple(self._word(piece if piece in self._meanings else piece.rstrip("0123456789")) for piece in pieces)

    def _word(self, stem: str) -> Word:
        meaning = self._meanings.get(stem)
        # Words run together: "xdtype", "shapesize".
        for size in range(min(len(stem) - 1, 12), _SHORTEST_AFFIX - 2, -1):
            if meaning:
                break
            meaning = self._meanings.get(f"*{stem[-size:]}") or self._meanings.get(f"*{stem[:size]}")
        return Word(stem, *meaning) if meaning else Word(stem)


def stemmed(data: LexiconData) -> dict[str, dict[str, str]]:
    """A lexicon as written, in the form that a model stores."""
    return {
        part: {
            concept: " ".join("+".join(map(_stem, entry.split("+"))) for entry in entries.lower().split())
            for concept, entries in concepts.items()
        }
        for part, concepts in data.items()
    }
