"""Lays people's labels, and the links of filed issues, over a report."""

from collections import defaultdict
from pathlib import Path

from analyzer.history.entry import trace_of
from analyzer.history.labels import Labels, StoredLabel, precedence
from analyzer.history.packing import stored_report
from analyzer.history.store import reading
from analyzer.records.names import CATEGORY_NAMES, CAUSE_NAMES
from analyzer.records.report import Finding, Label, Reading, Report, Wording
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say


def with_labels(report: Report, labels: Labels, run: int | None = None) -> Report:
    """`run` is the report's id in the store, for the labels that are limited to it."""
    labels = labels.for_run(run)
    for group in report.groups:
        group.known_issue = labels.link_of(group.fingerprint) or group.known_issue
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
        if latest := max(members[group.fingerprint], key=precedence, default=None):
            group.known_issue = latest.link or group.known_issue
    return report


def with_labels_of(db: Path, report: Report) -> Report:
    """For a saved report, whose run need not be in the history."""
    with reading(db) as store:
        labels = Labels(store)
        stored = {run: stored_report(store, run).run.identity for run in labels.limited_runs}
        return with_labels(report, labels, next((run for run in stored if stored[run] == report.run.identity), None))


def _labelled(finding: Finding, label: StoredLabel, lang: Lang) -> Finding:
    new = finding.model_copy(
        update={"cause": label.cause or finding.cause, "category": label.category or finding.category}
    )
    is_verdict = bool(label.cause or label.category)
    new.label = Label(author=label.author, time=label.time, link=label.link, note=label.note, is_verdict=is_verdict)
    if label.category and not finding.caused_by:  # a cascade victim's operator stays cleared
        new.operator_at_fault = None if new.category == "unknown" else new.category == "operator"
    if is_verdict:
        new.confidence = 1.0 if label.cause else finding.confidence
        new.ranking = [Reading(cause=new.cause, category=new.category, probability=new.confidence)]
    if (new.cause, new.category, new.operator_at_fault) == (finding.cause, finding.category, finding.operator_at_fault):
        return new
    new.translation = _reworded(finding, new, label, "zh" if lang == "en" else "en")
    return new.model_copy(update=_reworded(finding, new, label, lang).model_dump(exclude={"lang"}))


def _reworded(ours: Finding, theirs: Finding, label: StoredLabel, lang: Lang) -> Wording:
    """Our reasons go when a person has decided, and our advice gives way to what suits their owner and cause."""
    old, subject = ours.worded(lang), ours.api or say("stand_in.subject")
    said = {"cause": CAUSE_NAMES[ours.cause], "category": CATEGORY_NAMES[ours.category]}
    other_cause, other_owner = theirs.cause != ours.cause, theirs.category != ours.category
    advice = [say(f"label.advice.{theirs.category}")[lang]] if label.category else []
    if other_cause:
        advice.append(say(f"{theirs.cause}.advice", subject=subject)[lang])
    elif not other_owner:
        advice += [step for step in old.advice if step != say("advice.ops_repo")[lang]]
    return Wording(
        lang=lang,
        summary=label.note or say(f"{theirs.cause}.summary", subject=subject)[lang] if other_cause else old.summary,
        reasoning=[
            say("label.overruled" if other_cause or other_owner else "label.confirmed", said, author=label.author)[lang]
        ],
        advice=old.advice if ours.caused_by else advice,
    )
