"""The phrases of `patterns/wording/` in one language."""

from collections.abc import Iterable, Sequence

from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say


class Words:
    """A key without a dot is one of `reports.toml`; `topic.key` is any other."""

    def __init__(self, lang: Lang) -> None:
        self.lang = lang

    def __getitem__(self, key: str) -> str:
        return say(_full(key))[self.lang]

    def __call__(self, key: str, **values: object) -> str:
        """`n` is a count: it gets thousands separators, and gives `{s}` its plural ending."""
        texts = {
            name: f"{value:,}" if name == "n" and isinstance(value, int) else str(value)
            for name, value in values.items()
        }
        return say(_full(key), texts, s="" if values.get("n") == 1 else "s")[self.lang]

    def some(self, names: Sequence[str], limit: int) -> str:
        shown = self["list"].join(names[:limit])
        return shown if len(names) <= limit else self("and_more", names=shown, n=len(names) - limit)


def _full(key: str) -> str:
    return key if "." in key else f"report.{key}"


def dotted(parts: Iterable[str | None]) -> str:
    return " · ".join(filter(None, parts))
