"""How each problem and each case has behaved over time."""

import pandas as pd

from analyzer.history.frames import History, covers, most_frequent
from analyzer.history.packing import stored_report

# A state as people are told it. One pass does not fix what is flaky, and what is open need not have failed last night.
STANDINGS = ("new", "came back", "ongoing", "flaky", "not seen", "fixed")
# A case is flaky with this many results that differ from both neighbours, or with this many flips of any length.
# So is one that failed and passed in one run.
_BLIPS, _FLIPS = 2, 6
# One problem that fails this share of a run, and at least this many cases, is an outage and not the cases' doing.
_OUTAGE_SHARE, _OUTAGE_CASES = 0.5, 10


def _episodes(history: History) -> pd.DataFrame:
    """For each fingerprint: how often it broke out, and the run by which all of its cases had passed again."""
    never = len(history.runs)
    parts = []
    for modes, hits in history.findings[["fingerprint", "lane", "order", "modes"]].groupby("modes"):
        passes = history.passes[history.passes["lane"].isin(hits["lane"])]
        passes = passes.loc[covers(passes["modes"], modes), ["lane", "order"]]
        passes = passes.assign(cleared=passes["order"])
        parts.append(pd.merge_asof(hits, passes, on="order", by="lane", direction="forward"))
    spans = pd.concat(parts, ignore_index=True).fillna({"cleared": never}).sort_values("order", kind="stable")
    open_until = spans.groupby("fingerprint")["cleared"].cummax().groupby(spans["fingerprint"]).shift()
    spans["returned"] = spans["order"].where(spans["order"] > open_until)
    episodes = spans.groupby("fingerprint").agg(
        cleared=("cleared", "max"), returns=("returned", "count"), returned=("returned", "max")
    )
    return episodes.assign(cleared=episodes["cleared"].where(episodes["cleared"] < never))


GROUP_COLUMNS = [
    *("fingerprint", "state", "cause", "category", "first_seen", "last_seen", "first_run", "last_run", "fixed_in"),
    *("came_back_in", "runs", "count", "cases", "flaky", "operators", "message", "labelled_by", "link", "note"),
    *("standing", "unproven"),
]


def groups(history: History) -> pd.DataFrame:
    findings = history.findings
    if findings.empty:
        return pd.DataFrame(columns=GROUP_COLUMNS)
    # The latest finding that is no cascade victim speaks for the problem.
    own = findings["caused_by"].isna()
    leads = pd.concat([findings[~own], findings[own]]).drop_duplicates("fingerprint", keep="last")
    table = leads.set_index("fingerprint")[["cause", "category", "message"]].join(_episodes(history))
    table["unproven"] = pd.Series(_unproven(history, leads), index=table.index) & (table["category"] != "unknown")
    flaky_lanes = _flips(history).index
    table = table.join(
        findings.assign(flaky=findings["lane"].isin(flaky_lanes) | ~own, retried=history.retried)
        .groupby("fingerprint")
        .agg(
            first=("order", "min"),
            last=("order", "max"),
            runs=("order", "nunique"),
            count=("order", "size"),
            cases=("case_id", "nunique"),
            flaky=("flaky", "all"),
            retried=("retried", "any"),
        )
    )
    table["flaky"] &= (table["returns"] > 0) | table["retried"]
    table["state"] = "ongoing"
    newest = history.runs.groupby("product")["order"].max()
    table.loc[table["first"].isin(newest), "state"] = "new"
    table.loc[table["returns"] > 0, "state"] = "came back"
    table.loc[table["cleared"].notna(), "state"] = "fixed"
    table["standing"] = table["state"].where(table["cleared"].notna() | table["last"].isin(history.latest), "not seen")
    table.loc[table["flaky"], "standing"] = "flaky"
    for name, order, column in (
        ("first_seen", "first", "time"),
        ("last_seen", "last", "time"),
        ("first_run", "first", "name"),
        ("last_run", "last", "name"),
        ("fixed_in", "cleared", "name"),
        ("came_back_in", "returned", "name"),
    ):
        table[name] = history.of_runs(table[order], column)
    operators = most_frequent(findings[own], "fingerprint", "operator")
    table["operators"] = [operators.get(fingerprint, []) for fingerprint in table.index]
    labels = [history.labels.any_on(fingerprint) for fingerprint in table.index]
    for name, field in (("labelled_by", "author"), ("note", "note")):
        table[name] = [getattr(label, field, None) for label in labels]
    table["link"] = [history.labels.link_of(fingerprint) for fingerprint in table.index]
    table = table.assign(urgency=table["standing"].map(STANDINGS.index)).reset_index()
    ranked = table.sort_values(
        ["urgency", "last", "first", "count", "fingerprint"], ascending=[True, False, False, False, True]
    )
    return ranked[GROUP_COLUMNS]


def _unproven(history: History, leads: pd.DataFrame) -> list[bool]:
    """For each finding, whether the logs leave its owner open. Of an older release's, only the stored report says."""
    proven = leads["is_proven"].astype(object)
    for run, old in leads[proven.isna()].groupby("run"):
        cases = {(case.title, case.route or ""): case for case in stored_report(history.store, int(str(run))).cases}
        for index, name, route, position in old[["case", "route", "position"]].itertuples():
            proven[index] = cases[name, route].findings[position].operator_at_fault is not None
    return [not each for each in proven]


def _own_failures(history: History) -> pd.DataFrame:
    findings = history.findings
    size = findings.groupby(["order", "fingerprint"])["order"].transform("size")
    in_run = findings["order"].map(history.counts.sum(axis="columns"))
    return findings[findings["caused_by"].isna() & ~((size >= _OUTAGE_CASES) & (size > _OUTAGE_SHARE * in_run))]


def _flips(history: History) -> pd.DataFrame:
    """The flaky lanes."""
    failures = _own_failures(history)
    # A run that leaves out the modes in which a case fails says nothing about it.
    failing_modes = failures[["lane", "modes"]].drop_duplicates().rename(columns={"modes": "failing"})
    passes = history.passes.merge(failing_modes, on="lane")
    passes = passes[covers(passes["modes"], passes["failing"])]
    results = pd.concat(
        [failures[["lane", "order"]].assign(failed=True), passes[["lane", "order"]].assign(failed=False)]
    )
    results = results.drop_duplicates().sort_values(
        ["lane", "order", "failed"], ascending=[True, True, False], ignore_index=True
    )
    flip = (results["lane"] == results["lane"].shift()) & (results["failed"] != results["failed"].shift())
    results = results.assign(flip=flip, blip=flip & flip.shift(-1, fill_value=False))
    lanes = results.groupby("lane").agg(
        runs=("order", "nunique"), failures=("failed", "sum"), flips=("flip", "sum"), blips=("blip", "sum")
    )
    retried = results.loc[results.duplicated(["lane", "order"]), "lane"]
    return lanes[(lanes["blips"] >= _BLIPS) | (lanes["flips"] >= _FLIPS) | lanes.index.isin(retried)]


def flaky(history: History) -> pd.DataFrame:
    columns = ["case", "operator", "soc", "runs", "failures", "flips", "last_failed", "causes", "fingerprints"]
    if history.findings.empty:
        return pd.DataFrame(columns=columns)
    lanes = _flips(history)
    failures = _own_failures(history)
    failures = failures[failures["lane"].isin(lanes.index)]
    table = lanes.join(failures.drop_duplicates("lane", keep="last").set_index("lane")[["case", "operator", "order"]])
    table = table.assign(
        soc=history.of_runs(table["order"], "soc"),
        last_failed=history.of_runs(table["order"], "time"),
        causes=most_frequent(failures, "lane", "cause"),
        fingerprints=most_frequent(failures, "lane", "fingerprint"),
    )
    return table.sort_values(["flips", "case"], ascending=[False, True])[columns]
