"""The store as pandas frames, with labels applied and runs in the order of their logs."""

import json
import sqlite3
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from analyzer.history import whole_logs
from analyzer.history.labels import Labels
from analyzer.history.packing import unpack_ids
from analyzer.records.errors import TriageError
from analyzer.records.products import product_of

GOOD = ("passed", "expected_failure")
ID_LENGTH = 10
_NIGHT = pd.Timedelta(hours=18)


def covers(passed_modes: Any, failed_modes: Any) -> Any:
    """A pass counts only if the modes that had failed ran in it. Some logs do not say which modes ran."""
    return (passed_modes == 0) | (passed_modes & failed_modes == failed_modes)


def most_frequent(findings: pd.DataFrame, by: str, column: str) -> "pd.Series[Any]":
    """For each value of `by`, a list of the values of `column`, the most frequent first."""
    lists: dict[Any, list[Any]] = {key: [] for key in findings[by].unique()}
    for key, value in findings.groupby([by, column]).size().sort_values(ascending=False, kind="stable").index:
        lists[key].append(value)
    return pd.Series(lists, dtype=object)


class History:
    """`order` is a run's place in time. A `lane` is one case on one product: only there do two results compare."""

    def __init__(self, store: sqlite3.Connection, soc: str | None = None) -> None:
        self.store = store
        self.labels = Labels(store)
        runs = self.select(
            """SELECT runs.id AS run, runs.digest, name, path, time, dated_by, soc, versions, unread, unnamed, analysed,
                      knowledge AS knowledge_id, knowledge.digest AS knowledge, version
               FROM runs JOIN knowledge ON knowledge.id = knowledge ORDER BY time, name, runs.digest"""
        )
        products = pd.Series([_product(name) for name in runs["soc"].fillna("")], dtype=object)
        if len(known := set(products) - {""}) == 1:  # a run that does not name its SoC used the only one there is
            products[:] = known.pop()
        runs = runs.assign(id=[digest[:ID_LENGTH] for digest in runs["digest"]], product=pd.factorize(products)[0])
        if soc:
            runs = runs[products == _product(soc)].reset_index(drop=True)
            if runs.empty:
                raise TriageError(f"no run in the history was on {soc}")
        self.runs = runs.assign(order=runs.index).astype({"run": int})

    def select(self, query: str, *parameters: Any) -> pd.DataFrame:
        cursor = self.store.cursor()
        cursor.row_factory = None
        rows = cursor.execute(query, parameters).fetchall()
        return pd.DataFrame(rows, columns=[column[0] for column in cursor.description])

    def _placed(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = frame.astype({"run": int, "case_id": int, "modes": int})
        frame = frame.merge(self.runs[["run", "order", "product"]], on="run")
        return frame.assign(lane=frame["product"] * 2**32 + frame["case_id"]).sort_values("order", kind="stable")

    @cached_property
    def findings(self) -> pd.DataFrame:
        """Those of failed cases and of cases that passed only when run again, oldest first."""
        findings = self._placed(
            self.select(
                """SELECT findings.*, name AS "case", route, fingerprint AS stored_fingerprint
                   FROM findings JOIN cases ON cases.id = case_id ORDER BY name, route, position"""
            )
        )
        return self._labelled(self._renamed(self._split(findings).reset_index(drop=True)))

    def _split(self, findings: pd.DataFrame) -> pd.DataFrame:
        """What an old release found in a suite's whole log goes by the fingerprints of the tests that have it."""
        old_runs = self.runs.loc[self.runs["version"].isin(whole_logs.RELEASES), "run"]
        is_old = findings["run"].isin(old_runs) & (findings["route"] == "")
        if not is_old.any() or (heirs := self.select(whole_logs.HEIRS)).empty:
            return findings
        split = findings.assign(is_old=is_old).merge(heirs.assign(is_old=True), how="left", on=["trace", "is_old"])
        return split.assign(fingerprint=split["heir"].fillna(split["fingerprint"])).drop(columns=["heir", "is_old"])

    def _renamed(self, findings: pd.DataFrame) -> pd.DataFrame:
        """A run that could not be reanalysed takes the fingerprints that newer knowledge gives to its failures."""
        if self.runs["knowledge_id"].nunique() < 2:
            return findings
        known = findings[["trace", "fingerprint", "run"]].join(
            self.runs.set_index("run")[["knowledge_id", "analysed"]], on="run"
        )
        latest = known.sort_values("analysed", kind="stable").groupby("trace")[["fingerprint", "knowledge_id"]]
        newest = latest.transform("last").sort_index()
        is_current = newest["knowledge_id"] == known["knowledge_id"]
        return findings.assign(fingerprint=findings["fingerprint"].where(is_current, newest["fingerprint"]))

    def _labelled(self, findings: pd.DataFrame) -> pd.DataFrame:
        labels, keys = self.labels, ["scope", "fingerprint", "trace"]
        if not (labels.by_fingerprint or labels.limited_runs):
            return findings
        scoped = findings.assign(scope=findings["run"].where(findings["run"].isin(labels.limited_runs), 0))[keys]
        rows = [
            (scope, *key, label.cause, label.category)
            for scope, *key in scoped.drop_duplicates().to_numpy().tolist()
            if (label := labels.for_run(scope).of(*key))
        ]
        if not rows:
            return findings
        given = scoped.merge(pd.DataFrame(rows, columns=[*keys, "cause", "category"]), how="left", on=keys)
        for name in ("cause", "category"):
            findings[name] = findings[name].where(given[name].isna(), given[name])
        findings["is_proven"] = findings["is_proven"].where(given["category"].isna(), 1)
        return findings

    def statuses(self, case_ids: Any = None, runs: Any = None) -> pd.DataFrame:
        """A row for each time that one of these cases was in one of these runs. `modes` are those that passed."""
        packed = self.select("SELECT run, status, modes, cases FROM statuses")
        if runs is not None:
            packed = packed[packed["run"].isin(runs)]
        members = [np.array(unpack_ids(cases)) for cases in packed["cases"]]
        if case_ids is not None:
            members = [ids[np.isin(ids, case_ids, kind="table")] for ids in members]
        packed = packed.drop(columns="cases").astype({"status": "category"})
        rows = packed.loc[packed.index.repeat([len(ids) for ids in members])]
        return self._placed(rows.assign(case_id=np.concatenate(members) if members else []))

    @cached_property
    def passes(self) -> pd.DataFrame:
        """The good results of every case that has ever failed."""
        statuses = self.statuses(self.findings["case_id"].unique())
        return statuses.loc[statuses["status"].isin(GOOD), ["lane", "order", "modes"]]

    @cached_property
    def retried(self) -> "pd.Series[bool]":
        """For each finding, whether its case went on to pass in the same run."""
        keys = ["lane", "order"]
        found, passed = (pd.MultiIndex.from_frame(frame[keys]) for frame in (self.findings, self.passes))
        return pd.Series(found.isin(passed), index=self.findings.index)

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The findings of cases whose status is `failed`."""
        return self.findings[~self.retried]

    @cached_property
    def latest(self) -> "pd.Series[int]":
        """The orders of last night's runs: each product's newest, unless that product sat the night out."""
        newest = self.runs.drop_duplicates("product", keep="last")
        times = pd.to_datetime(newest["time"].str[:19], format="ISO8601", errors="coerce")
        return newest.loc[~(times < times.max() - _NIGHT), "order"]

    @cached_property
    def counts(self) -> pd.DataFrame:
        """For each run, in order, how many cases had each status, with those that its logs only total."""
        counts = self.select("SELECT run, status, sum(count) AS count FROM statuses GROUP BY run, status")
        table = counts.set_index(["run", "status"])["count"].unstack()
        statuses = ["passed", "failed", "skipped", "expected_failure", "unverified"]
        named = table.reindex(index=self.runs["run"], columns=statuses).reset_index(drop=True)
        unnamed = pd.DataFrame([json.loads(text or "{}") for text in self.runs["unnamed"]], columns=statuses)
        return named.astype(float).add(unnamed.astype(float), fill_value=0).fillna(0).astype(int)

    def of_runs(self, orders: "pd.Series[Any]", column: str) -> "pd.Series[Any]":
        return orders.map(self.runs[column])

    def find_run(self, reference: str) -> "pd.Series[Any]":
        """By name or id; failing that `latest`, `previous`, or the start of an id or a time."""
        runs, reference = self.runs, reference.rstrip("/")
        back = {"latest": 1, "previous": 2}.get(reference, 0)
        for chosen in (
            [name == reference for name in runs["name"]],
            [order == len(runs) - back for order in runs["order"]],
            [bool(reference) and time.startswith(reference) for time in runs["time"]],
            [len(reference) > 3 and digest.startswith(reference) for digest in runs["digest"]],
        ):
            found = runs[chosen]
            if len(found) == 1:
                return found.iloc[0]
            if len(found):
                some = ", ".join(f"{run.id} ({run.time})" for run in found.tail(3).itertuples())
                raise TriageError(f"{len(found)} runs answer to {reference!r}; give an id, such as {some}")
        raise TriageError(f"no run answers to {reference!r}; `history runs` lists their names and ids")


def _product(soc: str) -> str:
    return product_of(soc) or soc
