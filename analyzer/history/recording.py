"""`analyze --db`: stores the run, and gives its report what the history knows."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from analyzer.history.entry import entry_of, trace_of
from analyzer.history.labels import Labels, StoredLabel
from analyzer.history.packing import stored_report
from analyzer.history.saving import save
from analyzer.history.store import open_store, transaction
from analyzer.records.report import Finding, Group, Label, Reading, Report, Wording
from analyzer.records.vocabulary import CATEGORY_NAMES, CAUSE_NAMES, Lang

_OVERRULED: dict[Lang, str] = {
    "en": "A label by {author} replaces the analysis, which said: {cause} ({category}).",
    "zh": "{author}的人工标注取代了自动分析的结论：{cause}（{category}）。",
}
_EARLIER = """
    WITH this AS (SELECT * FROM runs WHERE id = :run), earlier AS (
        SELECT runs.* FROM runs, this WHERE (runs.time, runs.id) < (this.time, this.id))"""
_PREVIOUS_RUN = f"{_EARLIER} SELECT id FROM earlier WHERE soc IS (SELECT soc FROM this) ORDER BY time DESC, id DESC"
# A problem goes by its fingerprint, and by any that other knowledge gave to its failures.
_PRESENT = """
    SELECT DISTINCT other.fingerprint
    FROM findings JOIN sightings own USING (trace, fingerprint) JOIN sightings other USING (trace)
    WHERE run = :run AND (other.fingerprint = own.fingerprint OR other.knowledge <> own.knowledge)"""
_FIRST_SEEN = f"""{_EARLIER}
    SELECT min(time) FROM earlier WHERE id IN (
        SELECT run FROM findings WHERE fingerprint = :fingerprint
        UNION
        SELECT run FROM findings WHERE (fingerprint, trace) IN (
            SELECT other.fingerprint, other.trace FROM sightings own JOIN sightings other USING (trace)
            WHERE own.fingerprint = :fingerprint AND other.knowledge <> own.knowledge))"""


def record_run(db: Path, report: Report, paths: Sequence[Path]) -> Report:
    """Store the run; then apply the labels, and mark each group as new or as seen in an earlier run."""
    entry = entry_of(report, paths)
    with open_store(db, create=True) as store, transaction(store):
        run = save(store, entry).run
        for group in report.groups:
            group.first_seen = _first_seen(store, run, group.fingerprint)
            group.state = "ongoing" if group.first_seen else "new"
        labels = Labels(store)
        report.gone = _gone(store, run, labels)
    return with_labels(report, labels)


def _gone(store: sqlite3.Connection, run: int, labels: Labels) -> list[Group]:
    """The groups of the run before, on the same SoC, that this one has under no name."""
    previous = store.execute(_PREVIOUS_RUN, {"run": run}).fetchone()
    if previous is None:
        return []
    present = {row[0] for row in store.execute(_PRESENT, {"run": run})}
    groups = with_labels(stored_report(store, previous[0]), labels).groups
    return [group for group in groups if group.fingerprint not in present]


def _first_seen(store: sqlite3.Connection, run: int, fingerprint: str) -> str | None:
    time: str | None = store.execute(_FIRST_SEEN, {"run": run, "fingerprint": fingerprint}).fetchone()[0]
    return time


def with_labels(report: Report, labels: Labels) -> Report:
    if not labels.by_fingerprint:
        return report
    members = defaultdict(list)
    for case in report.cases:
        for position, finding in enumerate(case.findings):
            if label := labels.of(finding.fingerprint, trace_of(case, finding)):
                case.findings[position] = _labelled(finding, label, report.lang)
            members[finding.fingerprint].append(label)
    examples = report.examples()
    for group in report.groups:
        _, example = examples[group.fingerprint]
        group.cause, group.category = example.cause, example.category
        if example.label:
            group.operator_at_fault, group.confidence = example.operator_at_fault, example.confidence
        if latest := max(filter(None, members[group.fingerprint]), default=None):
            group.known_issue = latest.link or group.known_issue
    return report


def _labelled(finding: Finding, label: StoredLabel, lang: Lang) -> Finding:
    cause, category = label.cause or finding.cause, label.category or finding.category
    update: dict[str, object] = {"cause": cause, "category": category}
    update["label"] = Label(author=label.author, time=label.time, link=label.link, note=label.note)
    if label.category and not finding.caused_by:  # a cascade victim's operator stays cleared
        update["operator_at_fault"] = None if category == "unknown" else category == "operator"
    if label.cause or label.category:
        update["confidence"] = confidence = 1.0 if label.cause else finding.confidence
        update["ranking"] = [Reading(cause=cause, category=category, probability=confidence)]
    if (cause, category) != (finding.cause, finding.category):
        update |= _reworded(finding, label, lang).model_dump(exclude={"lang"})
        update["translation"] = _reworded(finding, label, "zh" if lang == "en" else "en")
    return finding.model_copy(update=update)


def _reworded(finding: Finding, label: StoredLabel, lang: Lang) -> Wording:
    """Our reasons for an owner, and our advice on a cause, go when a person has overruled them."""
    ours = {"cause": CAUSE_NAMES[finding.cause][lang], "category": CATEGORY_NAMES[finding.category][lang]}
    reasoning = [_OVERRULED[lang].format(author=label.author, **ours)]
    if label.cause and label.cause != finding.cause:
        return Wording(lang=lang, summary=label.note or CAUSE_NAMES[label.cause][lang], reasoning=reasoning)
    return finding.worded(lang).model_copy(update={"reasoning": reasoning, "missing": []})
