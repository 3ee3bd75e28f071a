"""Each run's totals, and whether things are getting better or worse."""

import pandas as pd

from analyzer.history.frames import History
from analyzer.render.words import Words

_SPAN = 7  # earlier runs that the latest is compared with
_STEADY = 0.05  # a change of less than this part of the failing share is no direction


def totals(history: History) -> pd.DataFrame:
    """A row for each run. `change` is in failed cases, against the run before on the same product."""
    runs, counts, findings = history.runs, history.counts, history.findings
    table = runs[["name", "time", "soc", "product"]].assign(
        cases=counts.sum(axis="columns"), passed=counts["passed"], failed=counts["failed"]
    )
    firsts = findings.drop_duplicates("fingerprint")
    return table.assign(
        other=table["cases"] - table["passed"] - table["failed"],
        share=(table["failed"] / table["cases"]).fillna(0),
        change=table.groupby("product")["failed"].diff().astype("Int64"),
        problems=findings.groupby("order")["fingerprint"].nunique().reindex(runs.index, fill_value=0),
        new=firsts.groupby("order").size().reindex(runs.index, fill_value=0),
    )


def direction(table: pd.DataFrame, words: Words) -> tuple[str | None, list[str]]:
    """`better`, `worse` or `steady`, and the sentences that give the figures."""
    if table.empty:
        return None, []
    last = table.iloc[-1]
    figures = {"failed": f"{last['failed']:,}", "cases": words("n_cases", n=int(last["cases"]))}
    sentences = [words("trends.latest", run=last["name"], share=f"{last['share']:.1%}", **figures)]
    earlier = table[table["product"] == last["product"]].iloc[:-1].tail(_SPAN)
    if earlier.empty:
        return None, sentences
    change = int(last["change"])
    key = "more_than_before" if change > 0 else "fewer_than_before" if change else "as_before"
    sentences.append(words(f"trends.{key}", n=abs(change)))
    # Runs differ in size, so shares are compared; and with the median, so that one outage does not set the bar.
    now, usual = last["share"], earlier["share"].median()
    if len(earlier) > 1:
        sentences.append(words("trends.usual", n=len(earlier), share=f"{usual:.1%}"))
    return "steady" if abs(now - usual) <= _STEADY * usual else "worse" if now > usual else "better", sentences
