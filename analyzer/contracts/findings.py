"""A difference between the sources, before it is put into words."""

from collections.abc import Iterable

from msgspec import Struct
from pydantic import Field

from analyzer.contracts.checkout import Place
from analyzer.contracts.dtypes import ordered
from analyzer.records.base import Line
from analyzer.records.products import Product
from analyzer.records.report import Drift, DriftKind
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say


class Difference(Drift):
    """Drift, with what tells two entries of one kind apart and what their sentences need."""

    topic: str = "dtype"
    details: dict[str, str] = Field(default_factory=dict)
    new: bool | None = None

    def sentence(self, part: str, lang: Lang, products: str | None = None) -> str:
        fields = {
            "api": self.api,
            "param": self.param or "",
            "soc": products or self.soc,
            "dtypes": ", ".join(self.dtypes),
        }
        return say(f"contracts.drift.{self.kind}.{self.topic}.{part}", **fields, **self.details)[lang]

    def explained(self, lang: Lang, products: str | None = None) -> str:
        caveat = self.details.get("caveat")
        return self.sentence("note", lang, products) + (" " + say(f"contracts.caveat.{caveat}")[lang] if caveat else "")


def quoted(places: Iterable[Place]) -> list[Line]:
    return [place.quote() for place in dict.fromkeys(places) if place.file]


class Finding(Struct):
    param: str | None
    kind: DriftKind
    topic: str
    confidence: float
    places: list[Place]
    dtypes: frozenset[str] = frozenset()
    details: dict[str, str] = {}

    def worded(self, api: str, product: Product, lang: Lang) -> Difference:
        difference = Difference(
            api=api,
            param=self.param,
            soc=product,
            kind=self.kind,
            dtypes=ordered(self.dtypes),
            evidence=quoted(self.places),
            confidence=self.confidence,
            topic=self.topic,
            details=self.details,
        )
        difference.note = difference.explained(lang)
        return difference


def spans(values: Iterable[int | str]) -> str:
    """`0-8` for a run of ranks, else a list."""
    ranks = sorted(value for value in values if isinstance(value, int))
    if len(ranks) > 2 and ranks[-1] - ranks[0] == len(ranks) - 1:
        return f"{ranks[0]}-{ranks[-1]}" if ranks[-1] < 9 else f">= {ranks[0]}"
    return ", ".join(map(str, sorted(values)))
