"""The one-file HTML page of trends."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from analyzer.history import problems, queries
from analyzer.history.direction import direction, totals
from analyzer.history.frames import GOOD, History
from analyzer.history.tables import Row, rows_of
from analyzer.history.words import term
from analyzer.records.names import CATEGORY_NAMES, CAUSE_NAMES
from analyzer.records.vocabulary import Lang
from analyzer.render.inert import plain
from analyzer.render.page import render_page
from analyzer.render.page_findings import Block
from analyzer.render.words import Words

_SERIES = 9  # further causes or operators are summed
_RECENT = 30  # the runs that a problem's or a case's strip shows
_TONES = dict(zip(problems.STANDINGS, ("new", "unverified", "framework", "flaky", "neutral", "passed"), strict=True))
_MARKS = "xopsn"  # a case's result in a run; `[trends.mark]` words them
Series = tuple[str, str, list[int], str]  # value, name, a number for each run, tone


def render(history: History, lang: Lang) -> str:
    words = Words(lang)
    groups, runs = rows_of(problems.groups(history)), totals(history)
    names = {
        "category": {str(category): names[lang] for category, names in CATEGORY_NAMES.items()},
        "cause": {str(cause): names[lang] for cause, names in CAUSE_NAMES.items()},
        "operator": {},
    }
    standings = {standing: term("standing", standing, lang) for standing in problems.STANDINGS}
    owners, causes = ({group[by]: names[by][group[by]] for group in groups} for by in ("category", "cause"))
    return render_page(
        "trends",
        words,
        direction=direction(runs, words),
        runs=rows_of(runs),
        charts={by: _series(history, by, names[by], words["trends.others"]) for by in names},
        groups=groups,
        names=names,
        standings=standings,
        tones=_TONES,
        filters=[
            ("state", words["state"], standings),
            ("owner", words["owner"], owners),
            ("cause", words["cause"], causes),
        ],
        flaky=rows_of(problems.flaky(history)),
        unread=history.runs.loc[history.runs["unread"] > 0, "name"].tolist(),
        recent=min(_RECENT, len(runs)),
        index=_index(history, groups, words),
    )


def _series(history: History, by: str, names: dict[str, str], others: str) -> list[Series]:
    """Each failed case is in one series, so that a column is as high as its run has failures."""
    firsts = history.failures.sort_values("position", kind="stable").drop_duplicates(["order", "lane"])
    if by == "operator":  # a cascade victim's operator did nothing wrong
        firsts = firsts[firsts["caused_by"].isna()]
    series, rest = [], history.counts["failed"]
    for place, key in enumerate(firsts[by].value_counts().index[:_SERIES]):
        counts = firsts.loc[firsts[by] == key, "order"].value_counts().reindex(history.runs.index, fill_value=0)
        series.append((key, names.get(key, key), counts.tolist(), key if by == "category" else f"series-{place}"))
        rest = rest - counts
    return [*series, ("", others, rest.tolist(), "others")] if rest.any() else series


def _index(history: History, groups: list[Row], words: Words) -> dict[str, object]:
    """For each problem, its cases and its latest evidence."""
    block, cases, examples = Block(words), defaultdict(list), queries.latest_examples(history)
    for fingerprint, name, operator, message, run, count, marks in _cases(history):
        cases[fingerprint].append((block.text(name), block.text(operator), block.text(message), run, count, marks))
    details = []
    for group in groups:
        run, case = examples[group["fingerprint"]]
        details.append(
            {
                "cases": cases[group["fingerprint"]],
                "example": block.text(words("trends.evidence_of", case=case.title, run=run)),
                "command": plain(case.reproduce or ""),
                "finding": block.finding(case.findings[0]),
            }
        )
    return {
        "problems": details,
        "strings": block.strings,
        "runs": [plain(name) for name in history.runs["name"]],
        "marks": {mark: words[f"trends.mark.{mark}"] for mark in _MARKS},
    }


def _cases(history: History) -> list[tuple[Any, ...]]:
    """Each case of each problem, the latest to fail first, with a letter for its result in each recent run."""
    findings, recent = history.findings, history.runs.tail(_RECENT)
    if findings.empty:
        return []
    keys, start = ["fingerprint", "case_id"], int(recent["order"].min())
    pairs = findings.groupby(keys).ngroup().to_numpy()
    table = findings.assign(pair=pairs, count=np.bincount(pairs)[pairs]).drop_duplicates("pair", keep="last")
    ids = pd.Index(table["case_id"].unique())
    results = history.statuses(ids.to_numpy(), recent["run"])
    of_case = np.full((len(ids), len(recent)), "n")
    of_case[ids.get_indexer(pd.Index(results["case_id"])), results["order"] - start] = np.select(
        [results["status"] == "failed", results["status"].isin(GOOD)], ["o", "p"], "s"
    )
    table = table.sort_values("pair")
    marks = of_case[ids.get_indexer(pd.Index(table["case_id"]))]
    is_recent = (findings["order"] >= start).to_numpy()
    marks[pairs[is_recent], findings.loc[is_recent, "order"] - start] = "x"
    table = table.assign(marks=["".join(row) for row in marks.tolist()], operator=table["operator"].fillna(""))
    table = table.sort_values(["order", "count", "case"], ascending=[False, False, True])
    columns = ("fingerprint", "case", "operator", "message", "order", "count", "marks")
    return list(zip(*(table[column].tolist() for column in columns), strict=True))
