"""The one-file HTML page of trends."""

from collections.abc import Mapping

from analyzer.history import problems, queries
from analyzer.history.frames import History
from analyzer.history.tables import brief, rows_of
from analyzer.history.words import heading, term
from analyzer.records.vocabulary import CATEGORY_NAMES, CAUSE_NAMES, Lang
from analyzer.render.page import render_page

_SERIES = 9  # further causes or operators are summed
_ROWS = 300
_STATE_TONES = {"new": "new", "came back": "unverified", "ongoing": "ongoing", "fixed": "passed"}
_COLUMNS = ("state", "flaky", "runs", "first_seen", "last_seen", "case", "flips")
_WORDS = {
    "title": ("Failure trends", "失败趋势"),
    "category": ("Failed cases by owner", "失败用例：按责任方"),
    "cause": ("Failed cases by cause", "失败用例：按原因"),
    "operator": ("Failed cases by operator", "失败用例：按算子"),
    "others": ("others", "其他"),
    "problems": ("Problems", "问题"),
    "flaky_cases": ("Flaky cases", "不稳定用例"),
    "more": ("Not listed", "未列出"),
    "unread": ("Runs with files that could not be read", "有文件未能读取的运行"),
    "verdict": ("cause and owner", "原因与责任方"),
    "message": ("problem", "问题"),
    "count": ("failures", "失败次数"),
    "labelled_by": ("verdict by", "人工判定"),
}


def render(history: History, lang: Lang) -> str:
    words = {key: pair[lang == "zh"] for key, pair in _WORDS.items()}
    words |= {column: heading(column, lang) for column in _COLUMNS}
    words |= {state: term("state", state, lang) for state in _STATE_TONES}
    groups, flaky, runs = problems.groups(history), problems.flaky(history), history.runs
    names: dict[str, Mapping[str, str]] = {
        "category": {category: names[lang] for category, names in CATEGORY_NAMES.items()},
        "cause": {cause: names[lang] for cause, names in CAUSE_NAMES.items()},
        "operator": {},
    }
    steady = groups.loc[~groups["flaky"].astype(bool), "state"]
    tiles = [(words[state], int((steady == state).sum()), tone) for state, tone in _STATE_TONES.items()]
    return render_page(
        "trends.html",
        lang,
        words=words,
        brief=brief,
        tones=_STATE_TONES,
        most=_ROWS,
        tiles=[(words["runs"], len(runs), "neutral"), *tiles, (words["flaky_cases"].lower(), len(flaky), "series-4")],
        labels=[brief("time", time) for time in runs["time"]],
        trends={by: _series(history, by, names[by], words["others"]) for by in names},
        groups=rows_of(groups),
        flaky=rows_of(flaky),
        unread=runs.loc[runs["unread"] > 0, "name"].tolist(),
    )


def _series(history: History, by: str, names: Mapping[str, str], others: str) -> list[tuple[str, list[int], str]]:
    counts = queries.trends(history, by)
    leading = counts.groupby(by)["failed"].sum().sort_values(ascending=False, kind="stable").index[:_SERIES]
    chosen = [
        (names.get(key, key), counts[counts[by] == key], key if by == "category" else f"series-{place}")
        for place, key in enumerate(leading)
    ]
    chosen.append((others, counts[~counts[by].isin(leading)], "neutral"))
    return [
        (name, rows.groupby("order")["failed"].sum().reindex(history.runs.index, fill_value=0).tolist(), tone)
        for name, rows, tone in chosen
        if len(rows)
    ]
