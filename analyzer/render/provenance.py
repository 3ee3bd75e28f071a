"""The lines on a finding's source and a problem's suspects, for every output."""

from msgspec import Struct

from analyzer.records.provenance import Suspect, Window
from analyzer.records.report import Finding, Group
from analyzer.records.vocabulary import ARGUMENT_CAUSES, Lang
from analyzer.records.wording import say

SHORT_COMMIT = 10
_REFUSALS = ARGUMENT_CAUSES | {"tiling_failed"}


class Row(Struct, frozen=True):
    """`text` holds source code and commit text: escape it as log text is escaped."""

    key: str  # source, statement, condition, passes_if, window, versions or suspect
    label: str
    text: str

    @property
    def is_code(self) -> bool:
        return self.key in ("statement", "condition", "passes_if")


def provenance_rows(finding: Finding | None, group: Group | None, lang: Lang, most: int = 3) -> list[Row]:
    """At most `most` suspects are listed."""
    rows = _source(finding, lang) if finding else []
    if group and group.window:
        rows += _window(group.window, lang)
        rows += [("suspect", _suspect(suspect, lang)) for suspect in group.suspects[:most]]
        if (rest := group.window.suspects - len(group.suspects[:most])) > 0:
            rows.append(("suspect", say("provenance.window.more", n=rest)[lang]))
    return [Row(key, say(f"provenance.label.{key}")[lang], text) for key, text in rows if text]


def brief_rows(finding: Finding, group: Group, lang: Lang, said: set[str], *, has_room: bool) -> list[Row]:
    """For a list of problems. They mostly share their window: what is in `said` is left out, and the rest added."""
    repeats_a_list = finding.source and " not in [" in (finding.source.evaluated or "")
    keys = {"source", "condition", "suspect", "window", "versions"}
    keys |= {"passes_if"} if has_room and not repeats_a_list else set()
    rows = [row for row in provenance_rows(finding, group, lang, most=1) if row.key in keys and row.text not in said]
    said.update(row.text for row in rows if row.key in ("window", "versions"))
    return rows


def _source(finding: Finding, lang: Lang) -> list[tuple[str, str]]:
    if not (source := finding.source):
        if finding.untraced and finding.untraced.unread:
            return [("source", say("provenance.source.unread", file=finding.untraced.unread)[lang])]
        # Most roots come from other layers, where it is no news that no operator printed them.
        fitting = finding.untraced and finding.untraced.fitting
        is_news = fitting == "several" or (fitting and finding.cause in _REFUSALS)
        return [("source", say(f"provenance.source.{fitting}")[lang])] if is_news else []
    place = f"{source.file}:{source.line}"
    if source.function:
        place = say("provenance.source.place", place=place, function=source.function)[lang]
    condition = " → ".join(filter(None, [source.condition, source.evaluated]))
    what = ("condition", condition) if condition else ("statement", source.text)
    if source.is_contradicted:
        return [("source", place), ("source", say("provenance.source.contradicted")[lang]), ("statement", source.text)]
    return [("source", place), what, ("passes_if", source.passes_if or "")]


def _window(window: Window, lang: Lang) -> list[tuple[str, str]]:
    sentences = []
    if window.last_passed and window.first_failed and (window.bounded_by or window.note):
        start, end = (window.start or "", window.end or "")
        if window.bounded_by == "commits":
            start, end = start[:SHORT_COMMIT], end[:SHORT_COMMIT]
        runs = {"good": window.last_passed, "bad": window.first_failed}
        key = f"provenance.window.{window.bounded_by or 'unbounded'}"
        sentences.append(say(key, runs, start=start, end=end, n=window.commits)[lang])
    sentences += filter(None, [window.note.get(lang)])
    changed = ", ".join(f"{name} {before} → {after}" for name, (before, after) in window.versions.items())
    return [("window", (" " if lang == "en" else "").join(sentences)), ("versions", changed)]


def _suspect(suspect: Suspect, lang: Lang) -> str:
    touches = say(f"provenance.touches.{suspect.touches}", file=suspect.files[0] if suspect.files else "…")
    named = {"commit": suspect.commit[:SHORT_COMMIT], "subject": suspect.subject, "author": suspect.author}
    return say("provenance.window.suspect", named, touches=touches)[lang]
