"""A suite's output as a CI job keeps it: behind prefixes, among other sessions, or cut off."""

import pickle
import random

import pytest

from analyzer.ci.gates import tripped
from analyzer.harnesses import parallel
from analyzer.harnesses.suites import chatter, failures, sessions
from analyzer.records.report import Case
from tests.harnesses.planting import causes, counts, report_on, shell
from tests.inputs.carriers import CARRIERS, carried

CONSOLES = [
    *("pytest", "pytest -q", "pytest -v -s", "unittest", "unittest -v"),
    *("gtest.log", "gtest-brief.log", "ctest-output.log", "ctest-verbose.log"),
]
BEFORE = "+ pip install -r requirements.txt\nRequirement already satisfied: pytest\n+ ./run_tests.sh\n"
AFTER = "make: *** [Makefile:7: test] Error 1\n##[error]Process completed with exit code 2.\n"


def answer(report):
    findings = {case.name: [(each.cause, each.fingerprint) for each in case.findings] for case in report.cases}
    return findings, counts(report)


@pytest.mark.parametrize("name", CONSOLES)
def test_prefixes_and_the_jobs_own_lines_change_nothing(tmp_path, outputs, name):
    expected = answer(report_on(tmp_path, outputs[name]))
    for carriers in [(), *zip(CARRIERS), ("colour", "rank", "compose", "github")]:
        log = carried(BEFORE + outputs[name] + AFTER, carriers)
        report = report_on(tmp_path, log)
        assert answer(report) == expected, carriers
        for finding in (finding for case in report.cases for finding in case.findings if carriers == ("github",)):
            assert finding.root.text == log.split("\n")[finding.root.line - 1]


@pytest.mark.parametrize("name", CONSOLES)
def test_copied_from_a_terminal_on_windows(tmp_path, outputs, name):
    padded = outputs[name].replace("\n", "  \r\n")
    assert answer(report_on(tmp_path, padded)) == answer(report_on(tmp_path, outputs[name]))


@pytest.mark.parametrize(
    ("name", "after"), [("pytest -v -s", "FAILED"), ("gtest.log", "k_axis"), ("unittest -v", " ... "), ("pytest", "%]")]
)
def test_the_chatter_of_a_huge_log_is_dropped_without_harm(tmp_path, monkeypatch, outputs, name, after):
    at = outputs[name].index("\n", outputs[name].index(after))
    log = outputs[name][:at] + "\nstep 7 took 12 ms" * 5000 + outputs[name][at:]
    whole = report_on(tmp_path, log)
    monkeypatch.setattr(chatter, "HELD_WHOLE", 0)
    assert report_on(tmp_path, log).cases == whole.cases
    assert sum(len(text) for _, text in chatter.without_chatter([(1, f"\n{log}".encode())], [])) < 9000


@pytest.mark.parametrize("name", CONSOLES)
@pytest.mark.parametrize("prefix", ["[1,0]<stdout>:", "[default0]:"])
def test_launchers_whose_prefix_ends_in_no_blank(tmp_path, outputs, name, prefix):
    log = "".join(prefix + line for line in outputs[name].splitlines(keepends=True))
    assert answer(report_on(tmp_path, log)) == answer(report_on(tmp_path, outputs[name]))


@pytest.mark.parametrize("seed", range(6))
def test_several_sessions_give_what_each_gives_alone(tmp_path, outputs, seed):
    chance = random.Random(seed)
    logs = [outputs[chance.choice(kind)] for kind in (CONSOLES[:3], CONSOLES[3:5], CONSOLES[5:])]
    chance.shuffle(logs)
    alone = {name: cause for log in logs for name, cause in causes(report_on(tmp_path, log)).items()}
    assert causes(report_on(tmp_path, "".join(logs))) == alone


def test_two_ranks_that_write_by_turns(tmp_path, outputs):
    lines = [f"[rank{rank}]: {line}\n" for line in outputs["pytest"].splitlines() for rank in (0, 1)]
    assert causes(report_on(tmp_path, "".join(lines))) == causes(report_on(tmp_path, outputs["pytest"]))


@pytest.mark.parametrize(
    ("name", "first_sign"),
    [
        ("pytest", "test session starts"),
        ("pytest -q", "%]"),
        ("pytest -v -s", "test session starts"),
        ("unittest -v", " ..."),
        ("gtest.log", "[==========] Running 1"),
        ("ctest-output.log", "Test project /"),
        ("ctest-verbose.log", "Test project /"),
        ("junit.xml", "</testcase>"),
        ("gtest.xml", "</failure>\n    </testcase>"),
    ],
)
def test_a_run_that_is_cut_off_is_never_green(tmp_path, outputs, name, first_sign):
    text = outputs[name]
    failed, start = causes(report_on(tmp_path, text)), text.index(first_sign) + len(first_sign)
    for cut in [start, *random.Random(0).sample(range(start, len(text)), 40)]:
        report = report_on(tmp_path, text[:cut])
        assert tripped(report, "any"), cut
        assert not [case.name for case in report.cases if case.name in failed and case.status == "passed"], cut


@pytest.mark.parametrize(
    ("name", "last_words"), [("pytest", "\nFAILED test_one.py::test_"), ("gtest.log", "[  FAILED  ] Misc.rea")]
)
def test_a_name_that_is_cut_off_is_no_test(tmp_path, outputs, name, last_words):
    text = outputs[name]
    cut = text[: text.rindex(last_words) + len(last_words)]
    assert causes(report_on(tmp_path, cut)).keys() == causes(report_on(tmp_path, text)).keys()


@pytest.mark.parametrize(
    "log",
    [
        "==== test session starts ====\ncollected 3 items\n\ntest_a.py ..",
        "..........          [ 40%]\n....",
        "test_a (test_x.Case.test_a) ... ok\ntest_b (test_x.Case.test_b) ... ok\n",
        "[==========] Running 2 tests from 1 test suite.\n[ RUN      ] A.a\n[       OK ] A.a (0 ms)\n",
        "Test project /ci\n    Start 1: a\n1/2 Test #1: a ......   Passed    0.01 sec\n",
    ],
)
def test_a_run_that_is_cut_off_between_passing_tests_is_red(tmp_path, log):
    assert causes(report_on(tmp_path, log)) == {"job0.log": "unknown"}


@pytest.mark.parametrize("name", ["pytest -q", "gtest.log"])
def test_a_session_deep_in_a_log_that_workers_share(tmp_path, monkeypatch, outputs, name):
    filler = "[INFO] step 7 of 9 passed in time\nloading\n" * 10_000
    alone = report_on(tmp_path, filler + outputs[name] + filler)
    for limit in ("WORTH_SHARING", "STRETCH"):
        monkeypatch.setattr(parallel, limit, 100_000)
    monkeypatch.setattr(parallel, "WINDOW", 0)
    assert answer(report_on(tmp_path, filler + outputs[name] + filler)) == answer(alone)
    assert causes(alone) == causes(report_on(tmp_path, outputs[name]))


def test_markers_are_found_across_the_pages_that_are_searched(tmp_path, monkeypatch, outputs):
    log = "".join(outputs[name] for name in ("pytest -q", "unittest -v", "gtest.log"))
    whole = report_on(tmp_path, log)
    monkeypatch.setattr(sessions, "PAGE", 7)
    assert report_on(tmp_path, log).cases == whole.cases


def test_a_passed_tests_case_is_like_one_that_was_validated(tmp_path, outputs):
    first, second, *_ = (case for case in report_on(tmp_path, outputs["gtest.log"]).cases if case.status == "passed")
    made = Case(**first.model_dump(include={"name", "harness", "classname", "test_name", "status"}))
    assert (vars(first), first.model_dump_json()) == (vars(made), made.model_dump_json())
    assert vars(pickle.loads(pickle.dumps(first))) == vars(made)
    assert not [name for name, value in vars(first).items() if value in ([], {}) and value is vars(second)[name]]


@pytest.mark.parametrize("name", ["pytest", "pytest -q", "gtest.log"])
@pytest.mark.parametrize("command", ["grep FAILED", "tail -n 4"])
def test_a_summary_that_the_job_repeats_changes_nothing(tmp_path, outputs, name, command):
    (tmp_path / "ut.txt").write_text(outputs[name])
    log = shell(tmp_path, f"cat ut.txt; echo Summary; {command} ut.txt")
    assert answer(report_on(tmp_path, log)) == answer(report_on(tmp_path, outputs[name]))


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "[ RUN      ] A.b{0}"),
        ("==== test session starts ====", "a.py::test_{0} "),
        ("", "test_{0} (a.B.test_{0}) ... "),
        ("Test project /ci", "    Start {0}: t{0}"),
    ],
)
def test_too_many_tests_without_a_verdict_are_only_counted(tmp_path, monkeypatch, header, line):
    monkeypatch.setattr(failures, "MAX_DEATHS", 3)
    report = report_on(tmp_path, "\n".join([header, *map(line.format, range(10)), ""]))
    assert (len(report.cases), counts(report)) == (3, {"failed": 10})
