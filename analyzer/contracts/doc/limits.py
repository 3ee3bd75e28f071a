"""The ranks and formats that a parameter's row allows."""

import re

from analyzer.contracts.code.values import FORMATS, RANKS
from analyzer.contracts.doc.model import Doc, DocParam
from analyzer.contracts.dtypes import words

_AT_MOST = re.compile(r"(?:维度)?(?:不(?:大于|超过|高于)|小于等于|<=|≤)(\d)维?")
_RANGE = re.compile(r"(\d)[维D]?[-~～到至](\d)[维D]?")
_SPELT_OUT = re.compile(r"(?<=\d维)[，,]?为?[(（\[][^()（）\[\]]*[)）\]]$")  # 2维，为(numRois, 4)
_CHOICES = re.compile(r"\d[维D]?(?:[、/,，或]\d[维D]?)*")


def shape_model(doc: Doc, param: DocParam) -> DocParam | None:
    """The parameter whose shape this one is said to have."""
    sentences = re.findall(r"shape[^，。；,]*?[与和]([^，。；,]*?)(?:一致|相同)", param.prose)
    sentences += re.findall(r"^(?:需要|shape)*[与和同](.*?)(?:一致|相同|$)", param.rank_text)
    names = {word for sentence in sentences for word in words(sentence)} - {"shape"}
    return doc.params.get(names.pop()) if len(names) == 1 else None


def _stated_ranks(param: DocParam) -> frozenset[int | str] | None:
    text = _SPELT_OUT.sub("", re.sub(r"[\s。]", "", param.rank_text))
    if match := _AT_MOST.fullmatch(text):
        return frozenset(RANKS[: int(match[1]) + 1])
    if match := _RANGE.fullmatch(text):
        return frozenset(RANKS[int(match[1]) : int(match[2]) + 1])
    return frozenset(int(digit) for digit in re.findall(r"\d", text)) if _CHOICES.fullmatch(text) else None


def documented(doc: Doc, topic: str, param: DocParam) -> frozenset[int | str] | None:
    if topic == "format":
        names = [{"NZ": "FRACTAL_NZ"}.get(word, word) for word in words(param.format_text)]
        return frozenset(names) if names and all(name in FORMATS for name in names) else None
    model = shape_model(doc, param)
    return _stated_ranks(param) or (_stated_ranks(model) if model else None)


def qualified(doc: Doc, topic: str, param: DocParam) -> bool:
    """Whether some sentence may narrow what the column says."""
    about = "格式|format" if topic == "format" else "维|[dD]im|[sS]hape|\\dD"
    notes = (note.text for note in (*doc.notes, *doc.constraints) if param.name in words(note.text) or note.products)
    own = re.sub(r"[^，。；\n]*(?:broadcast|一致|相同)[^，。；\n]*", "", param.prose)
    return any(re.search(about, text) for text in (own, *notes))
