"""The history's plainer questions, each answered with one table."""

import json
from collections import Counter
from difflib import get_close_matches
from functools import reduce
from operator import or_
from typing import Any

import pandas as pd

from analyzer.history.direction import totals
from analyzer.history.frames import GOOD, History, covers
from analyzer.history.labels import full_fingerprint
from analyzer.history.packing import mode_names, stored_report
from analyzer.history.relabelling import with_labels
from analyzer.history.words import term
from analyzer.records.errors import TriageError
from analyzer.records.report import Case
from analyzer.records.vocabulary import Lang
from analyzer.render.words import Words

_VERDICT = ("status", "cause", "category", "fingerprint", "signature")


def runs(history: History) -> pd.DataFrame:
    table = history.runs.join(history.counts).assign(
        cases=history.counts.sum(axis="columns"),
        problems=totals(history)["problems"],
        versions=history.runs["versions"].map(json.loads),
    )
    counts = ["cases", *history.counts.columns, "problems", "unread"]
    return table[["name", "id", "time", "dated_by", "soc", *counts, "versions", "knowledge", "version", "path"]]


def _with_run(history: History, table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(run=history.of_runs(table["order"], "name"), time=history.of_runs(table["order"], "time"))


def case(history: History, name: str) -> pd.DataFrame:
    """A row for each run that had the case, and one more for each further finding."""
    cases = history.select("SELECT id, name FROM cases")
    ids = cases.loc[cases["name"] == name, "id"]
    if ids.empty:
        near = get_close_matches(name, cases["name"], 3)
        raise TriageError(f"no case is named {name!r}" + (f"; the nearest are {near}" if near else ""))
    details = ["fingerprint", "cause", "category", "caused_by", "message"]
    findings = history.findings[history.findings["case_id"].isin(ids)]
    findings = findings.assign(failed_modes=findings["modes"].map(mode_names))[
        ["order", "lane", "failed_modes", *details]
    ]
    table = history.statuses(ids.to_numpy()).merge(findings, how="left", on=["order", "lane"])
    table = _with_run(history, table).assign(passed_modes=table["modes"].map(mode_names))
    return table[["run", "time", "status", "passed_modes", "failed_modes", *details]]


def current_fingerprint(history: History, start: str) -> str:
    """The fingerprint that a problem has now, given the start of any that it has had."""
    fingerprint, findings = full_fingerprint(history.store, start), history.findings
    if (findings["fingerprint"] == fingerprint).any():
        return fingerprint
    traces = history.select("SELECT trace FROM sightings WHERE fingerprint = ?", fingerprint)["trace"]
    heirs = findings.loc[findings["trace"].isin(traces), "fingerprint"].unique().tolist()
    if len(heirs) != 1:
        raise TriageError(f"{fingerprint} " + (f"is now {', '.join(heirs)}" if heirs else "is in none of these runs"))
    return str(heirs[0])


def occurrences(history: History, fingerprint: str) -> pd.DataFrame:
    hits = history.findings[history.findings["fingerprint"] == fingerprint]
    table = hits.groupby("order").agg(count=("case", "size"), cases=("case", list)).reset_index()
    return _with_run(history, table)[["run", "time", "count", "cases"]]


def latest_examples(history: History, fingerprint: str | None = None) -> dict[str, tuple[str, Case]]:
    """For each problem, or for one: the name of the last run that had it, and a case with only that finding."""
    hits = history.findings if fingerprint is None else history.findings[history.findings["fingerprint"] == fingerprint]
    hits = hits.assign(own=hits["caused_by"].isna()).sort_values(["own", "order"], ascending=False)
    examples = {}
    for _, of_run in hits.drop_duplicates("fingerprint").groupby("run"):
        run = history.runs.iloc[of_run["order"].iloc[0]]
        report = with_labels(stored_report(history.store, int(run["run"])), history.labels, int(run["run"]))
        cases = {(case.title, case.route or ""): case for case in report.cases}
        for problem, name, route, position in of_run[["fingerprint", "case", "route", "position"]].to_numpy():
            case = cases[name, route]
            examples[problem] = run["name"], case.model_copy(update={"findings": [case.findings[position]]})
    return examples


def diff(history: History, first: str, second: str, lang: Lang, everything: bool = False) -> pd.DataFrame:
    """Versions, then problems, then cases. `before` and `after` are in `lang`.

    Cases that only one of the runs had are counted, unless `everything` is asked for or they are new and fail.
    """
    old, new = history.find_run(first), history.find_run(second)
    rows: list[tuple[Any, ...]] = []
    was, now = ({"soc": run["soc"]} | json.loads(run["versions"]) for run in (old, new))
    for name in sorted(was.keys() | now.keys()):
        values = [None if pd.isna(versions.get(name)) else versions[name] for versions in (was, now)]
        if values[0] != values[1]:
            rows.append(("version", name, *values, None, None))
    before, after = (history.failures[history.failures["run"] == run["run"]] for run in (old, new))
    failed = term("status", "failed", lang)
    statuses = history.statuses(runs=[new["run"]])
    ran = set(statuses.loc[statuses["status"] != "skipped", "case_id"])
    known = history.findings[history.findings["run"] == old["run"]]  # with those that a rerun cleared
    for change, own, other in (("new problem", after, known), ("gone problem", before, after)):
        for fingerprint, hits in own[~own["fingerprint"].isin(other["fingerprint"])].groupby("fingerprint"):
            sizes = (0, len(hits)) if own is after else (len(hits), 0)
            told = "problem not run" if not _has_unnamed(new) and ran.isdisjoint(hits["case_id"]) else change
            rows.append((told, fingerprint, *(f"{size} {failed}" for size in sizes), hits["cause"].iloc[0], len(hits)))
    counted: Counter[tuple[str, str, str]] = Counter()
    for change, name, *sides, cause in sorted(_case_changes(history, (old, before), (new, after)), key=lambda r: r[:2]):
        was_status, now_status = (term("status", status, lang) for status in sides)
        if not everything and None in sides and sides[1] != "failed":
            counted[change, was_status, now_status] += 1
        else:
            rows.append((change, name, was_status, now_status, cause, 1))
    rows += [(change, Words(lang)("n_cases", n=n), *sides, None, n) for (change, *sides), n in counted.items()]
    table = pd.DataFrame(rows, columns=["change", "subject", "before", "after", "cause", "count"])
    return table.astype({"count": "Int64"})


def _has_unnamed(run: "pd.Series[Any]") -> bool:
    return bool(json.loads(run["unnamed"] or "{}"))


def _case_changes(history: History, *sides: tuple["pd.Series[Any]", pd.DataFrame]) -> list[tuple[Any, ...]]:
    names = dict(map(tuple, history.store.execute("SELECT id, name FROM cases")))
    tables = []
    for run, findings in sides:
        failures = findings.groupby("case_id").agg(
            problems=("fingerprint", frozenset),
            cause=("cause", "first"),
            failed_modes=("modes", lambda modes: reduce(or_, modes)),
        )
        statuses = history.statuses(runs=[run["run"]]).set_index("case_id")[["status", "modes"]].join(failures)
        tables.append(statuses.astype(object).where(statuses.notna(), None).to_dict("index"))
    absent: dict[Any, Any] = dict.fromkeys(("status", "cause"))
    rows, has_unnamed = [], [_has_unnamed(run) for run, _ in sides]
    for case_id in tables[0].keys() | tables[1].keys():
        was, now = (table.get(case_id, absent) for table in tables)
        # Where a log only totals its passes, a case that it does not name may well have run.
        if (was is absent and has_unnamed[0]) or (now is absent and has_unnamed[1]):
            change: str | None = "failing" if now["status"] == "failed" else "not named"
        else:
            change = _change(was, now)
        if change:
            rows.append((change, names[case_id], was["status"], now["status"], now["cause"] or was["cause"]))
    return rows


def _change(was: dict[Any, Any], now: dict[Any, Any]) -> str | None:
    if not was["status"] or not now["status"]:
        return "added" if now["status"] else "not run"
    if was["status"] == now["status"]:
        return "fails differently" if was["problems"] != now["problems"] else None
    if was["status"] == "failed" and now["status"] in GOOD:
        return "fixed" if covers(now["modes"], int(was["failed_modes"] or 0)) else "mode not run"
    return "broke" if now["status"] == "failed" else "status"


def changed(history: History, everything: bool = False) -> pd.DataFrame:
    changes = history.select(
        """SELECT changes.*, case_name AS "case", was.digest AS knowledge_was, now.digest AS knowledge_after
           FROM changes JOIN reanalyses ON reanalyses.id = reanalysis
           JOIN knowledge was ON was.id = knowledge_before JOIN knowledge now ON now.id = reanalyses.knowledge
           WHERE ? OR reanalysis = (SELECT max(id) FROM reanalyses) ORDER BY changes.rowid""",
        everything,
    )
    changes = changes.astype({"run": int}).merge(history.runs[["run", "order"]], on="run")
    changes = _with_run(history, changes.sort_values(["reanalysis", "order"], kind="stable"))
    authors = {
        fingerprint: label.author
        for fingerprint in changes["fingerprint_after"].dropna().unique()
        if (label := history.labels.any_on(fingerprint))
    }
    changes = changes.assign(
        knowledge_before=changes["knowledge_was"], labelled_by=changes["fingerprint_after"].map(authors)
    )
    sides = [f"{name}_{side}" for name in (*_VERDICT, "knowledge") for side in ("before", "after")]
    return changes[["run", "time", "case", *sides, "labelled_by"]]


def changes_in_brief(changes: pd.DataFrame, lang: Lang) -> pd.DataFrame:
    """Adds `before` and `after`, each a verdict in a few words."""
    for side in ("before", "after"):
        verdicts = changes[[f"{name}_{side}" for name in _VERDICT[:4]]].fillna("").to_numpy().tolist()
        changes[side] = [
            " ".join(
                term(name, word, lang)
                for name, word in zip(_VERDICT, words, strict=False)
                if word not in ("", "failed")
            )
            or term("status", "absent", lang)
            for words in verdicts
        ]
    return changes


def labels(history: History) -> pd.DataFrame:
    columns = "fingerprint, cause, category, runs.name AS run, author, labels.time, undone, link, note"
    return history.select(f"SELECT {columns} FROM labels LEFT JOIN runs ON runs.id = labels.run ORDER BY labels.id")


def trends(history: History, by: str) -> pd.DataFrame:
    """Failed cases in each run, by `category`, `cause` or `operator`. A case counts once for each value it has."""
    findings = history.failures
    if by == "operator":  # a cascade victim's operator did nothing wrong
        findings = findings[findings["caused_by"].isna()]
    table = findings.groupby(["order", by])["case_id"].nunique().rename("failed").reset_index()
    return _with_run(history, table)[["run", "time", by, "failed", "order"]]
