"""A history of nightly runs with known stories in it, for the tests and the benchmark."""

import random
from dataclasses import replace
from datetime import date, timedelta

from tests.ttk_builder import Case, Raises, Run, WrongValues, failures, nightly, write

NIGHTS = 14  # enough for every story
PARTS = frozenset({"console", "results"})
# Each story's operator, and the states that its problem may have after the last run.
STORIES = {
    "Cummax": {"ongoing"},  # the regression
    "Cummin": {"fixed"},
    "Cumprod": {"came back"},
    "Kthvalue": {"fixed", "came back"},  # the flaky one
}
FLAKY_CASE = "aclnnKthvalue_L1_000"
JAMMED_CASE = "aclnnFrexp_L1_000"  # fails every night, with a message that no built-in signature knows


def night_name(night):
    return str(date(2026, 1, 1) + timedelta(days=night))


def write_night(root, night, cases, parts=PARTS, **options):
    options = {"started": f"{night_name(night)} 01:00:00", "pid": 20000 + 100 * night, "debug_lines": 0} | options
    return write(Run(cases, **options), root / night_name(night), parts)


def story_cases(night, nights):
    age = night / nights
    is_flaking = random.Random(night).random() < 0.3
    outcomes = {
        "cummax": age >= 0.8 and WrongValues(),
        "cummin": age < 0.3 and failures.dtype_rejected("aclnnCummin"),
        "cumprod": (0.2 <= age < 0.4 or age >= 0.85) and failures.tiling_failed("Cumprod"),
    }
    cases = [
        Case(f"aclnn{name.title()}_L1_{n:03}", f"torch.{name}", eager=outcome or None)
        for name, outcome in outcomes.items()
        for n in range(3)
    ]
    cases.append(Case(JAMMED_CASE, "torch.frexp", eager=JAMMED))
    return [*cases, Case(FLAKY_CASE, "torch.kthvalue", eager=failures.not_a_number() if is_flaking else None)]


def write_history(root, nights, cases, parts=PARTS):
    """Besides the stories, 5% of the cases fail in the same way every night."""
    steady = nightly(cases - len(story_cases(0, nights)), 0.05, seed=1)
    steady = [replace(case, aclgraph=None) for case in steady.cases]
    for night in range(nights):
        write_night(root, night, story_cases(night, nights) + steady, parts, modes=("eager", "dyn"), workers=4, dl=1)


def misread_stories(groups, flaky, first_night):
    """What `history groups` and `history flaky` got wrong. Every other problem is there from first to last."""
    wrong = [f"flaky: {row['case']}" for row in flaky if row["case"] != FLAKY_CASE] + ["no flaky case"] * (not flaky)
    told = []
    for group in groups:
        story = next((operator for operator in group["operators"] if operator in STORIES), None)
        told += [story] if story else []
        is_right = group["state"] in STORIES.get(story, {"ongoing"}) and group["flaky"] == (story == "Kthvalue")
        if not is_right or (group["first_run"] == first_night) != (story in (None, "Cummin")):
            wrong.append(f"{group['operators']}: {group['state']} since {group['first_run']}")
    return wrong + [f"stories found: {told}"] * (sorted(told) != sorted(STORIES))


JAMMED = Raises("the frobnicator jammed after 12 turns")
JAMMED_SIGNATURE = """
[[signature]]
id = "team.frobnicator"
component = "team"
cause = "op_missing"
anchors = ["frobnicator jammed"]
pattern = 'frobnicator jammed after \\d+ turns'
summary.en = "The frobnicator is not installed."
summary.zh = "未安装frobnicator。"
advice.en = ["Install it."]
advice.zh = ["请安装。"]
examples = ["the frobnicator jammed after 3 turns"]
near_misses = ["the frobnicator jammed"]
"""


def write_signature(folder):
    """The one signature that explains JAMMED."""
    folder.mkdir(exist_ok=True)
    (folder / "team.toml").write_text(JAMMED_SIGNATURE, encoding="utf-8")
    return folder
