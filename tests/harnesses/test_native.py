"""GoogleTest and CTest. `native/record.sh` ran the real tools on the planted programs, and kept their output."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.harnesses.planting import causes, counts, report_on, shell, write

PLANTED = {
    "l2_sin_test.value": "precision_mismatch",
    "l2_matmul_test.k_axis": "shape_invalid",
    "AddTiling.key": "tiling_failed",
    "Misc.count": "unknown",
    "Misc.ready": "unknown",
    "Misc.throws": "out_of_memory",
    "Typed/1.wide": "unknown",
    "Small/Sizes.even/1": "unknown",
}
PROGRAMS = {"script(1)": "install_incomplete", "exits_badly": "unknown", "not_built": "install_incomplete"}
IN_CTEST = PLANTED | PROGRAMS | {"Crash.dies": "process_crash", "Hang.waits": "timeout"}


def report_of(folder, outputs, *names):
    return report_on(folder, **{name.replace(".", "_"): outputs[name] for name in names})


@pytest.mark.parametrize(
    "names",
    [
        "gtest.log",
        "gtest-brief.log",
        "gtest-colour.log",
        "gtest-shard0.log gtest-shard1.log",
        "build.log",
        "gtest.log gtest.xml",
        "gtest-brief.log gtest.xml",
    ],
)
def test_exactly_the_planted_failures(tmp_path, outputs, names):
    report = report_of(tmp_path, outputs, *names.split())
    assert causes(report) == PLANTED
    assert counts(report)["passed"] == 6
    findings = "".join(finding.model_dump_json() for case in report.cases for finding in case.findings)
    assert "DT_UINT64" not in findings and "Segmentation" not in findings  # the passing tests print these
    assert {case.name: case.api for case in report.cases if case.api} == {"l2_matmul_test.k_axis": "aclnnMatmul"}


def test_xml_alone_lacks_what_the_tests_printed(tmp_path, outputs):
    report = report_of(tmp_path, outputs, "gtest.xml")
    assert causes(report) == PLANTED | {"l2_matmul_test.k_axis": "argument_invalid"}
    assert counts(report) == {"failed": 8, "passed": 6, "skipped": 2}


def test_shards_that_write_to_one_console_by_turns(tmp_path, outputs):
    shards = [outputs[f"gtest-shard{shard}.log"].replace("[ RUN", "\0[ RUN").split("\0") for shard in (0, 1)]
    log = "".join(shard[turn] for turn in range(20) for shard in shards if turn < len(shard))
    assert causes(report_on(tmp_path, log)) == PLANTED


def test_two_binaries_with_a_test_of_one_name(tmp_path, outputs):
    green = "[==========] Running 1 test\n[ RUN      ] Misc.count\n[       OK ] Misc.count\n[==========] 1 test from 1 test suite ran.\n"  # noqa: E501
    report = report_on(tmp_path, f"+ ./planted\n{outputs['gtest.log']}+ ./other\n{green}")
    statuses = {case.variant: case.status for case in report.cases if case.name == "Misc.count"}
    assert statuses == {"./planted": "failed", "./other": "passed"}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("gtest-crash.log", {"Crash.dies": "process_crash"}),
        ("gtest-set-up.log", {"NoDevice.*": "install_incomplete"}),
        ("gtest-global.log gtest-global.xml", {"gtest-global.log": "out_of_memory"}),
        ("ctest-each.log", {name: PLANTED[name] for name in list(PLANTED)[:3]}),
        ("ctest-output.log", IN_CTEST),
        ("ctest-verbose.log", IN_CTEST),
        ("ctest.xml", IN_CTEST | {"Crash.dies": "unknown", "Hang.waits": "unknown"}),
        ("ctest-output.log ctest.xml", IN_CTEST),
        ("ctest.log ctest.xml", IN_CTEST),
        ("ctest-repeat.log", {}),
        (
            "ctest.log",
            PROGRAMS | {"whole": "unknown", "script(1)": "unknown", "crashes": "process_crash", "hangs": "timeout"},
        ),
    ],
)
def test_programs_that_die_and_ctest_around_them(tmp_path, outputs, names, expected):
    assert causes(report_of(tmp_path, outputs, *names.split())) == expected


@pytest.mark.parametrize(
    ("binaries", "deaths"),
    [
        ("brief-exit", 1),
        ("brief-exit brief-green", 1),
        ("brief-green brief-exit", 1),
        ("brief-exit shard0", 1),
        ("list brief-exit brief-green", 1),
        ("brief-green brief-green", 0),
        ("list", 0),
        ("list brief-green", 0),
        ("crash", 0),
    ],
)
def test_a_binary_that_leaves_only_its_banner_has_died(tmp_path, outputs, binaries, deaths):
    report = report_on(tmp_path, "".join(outputs[f"gtest-{name}.log"] for name in binaries.split()))
    summaries = [finding.summary for case in report.cases for finding in case.findings]
    assert sum("ended before all its tests" in str(summary) for summary in summaries) == deaths


def test_the_operator_repositories_rerun_a_test_through_their_script(tmp_path, outputs):
    commands = {case.name: case.reproduce for case in report_of(tmp_path, outputs, "build.log").cases}
    assert commands["AddTiling.key"] == "bash build.sh -u --opapi --gtest_filter=AddTiling.key"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder, source = tmp_path_factory.mktemp("build"), Path(__file__).with_name("native")
    steps = [["cmake", "-S", source, "-B", folder], ["cmake", "--build", folder, "--target", "planted"]]
    if not shutil.which("cmake") or any(subprocess.run(step, capture_output=True).returncode for step in steps):
        pytest.skip("needs CMake, a C++ compiler and GoogleTest")
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "set -x; ./planted",
        "./planted",
        "ctest -L each --output-on-failure",
        "ctest -R 'whole|script' --output-on-failure",
    ],
)
def test_reproduce_runs_only_that_test(tmp_path, build, command):
    failed = [case for case in report_on(tmp_path, shell(build, command)).cases if case.findings]
    assert failed
    for case in failed:
        again = report_on(tmp_path, shell(build, f"TEST_BINARY=./planted; {case.reproduce}"))
        assert [(each.name, each.status) for each in again.cases] == [(case.name, "failed")]


def _once(verdict):
    ran = "[==========] 1 test from 1 test suite ran."
    return f"[==========] Running 1 test\n[ RUN      ] A.b\n[{verdict}] A.b (0 ms)\n{ran}\n"


def test_a_repeated_test_must_pass_every_time(tmp_path):
    verdicts = enumerate(["  FAILED  ", "       OK "], 1)
    log = "".join(f"Repeating all tests (iteration {number}) . . .\n{_once(each)}" for number, each in verdicts)
    assert causes(report_on(tmp_path, log)) == {"A.b": "unknown"}


def test_the_tests_in_a_program_that_passes_at_ctests_next_try(tmp_path):
    log = (
        f"Test project /ci\n    Start 1: ut\n1/1 Test #1: ut ....***Failed    0.02 sec\n{_once('  FAILED  ')}"
        "    Start 1: ut\n    Test #1: ut ....   Passed    0.02 sec\n\n100% tests passed, 0 tests failed out of 1\n"
    )
    report = report_on(tmp_path, log)
    assert not causes(report)
    assert [case.name for case in report.cases if case.flaky] == ["A.b"]


def _ctest(folder, script):
    """Its one program, `ut`, fails the first time."""
    if not shutil.which("ctest"):
        pytest.skip("needs CTest")
    program = f"mkdir {folder}/tried 2>/dev/null && cat {folder}/red.txt && exit 1; cat {folder}/green.txt"
    files = {"red.txt": _once("  FAILED  "), "green.txt": _once("       OK "), "ut.sh": program}
    write(folder, files | {f"{build}/CTestTestfile.cmake": f"add_test(ut sh {folder}/ut.sh)" for build in "ab"})
    return report_on(folder, shell(folder / "a", script))


@pytest.mark.parametrize(
    ("script", "failed", "flaky"),
    [
        ("ctest --output-on-failure || ctest --rerun-failed", [], ["A.b"]),
        ("ctest || ctest --rerun-failed -V", [], ["ut"]),
        ("ctest; rmdir ../tried; ctest --rerun-failed --output-on-failure", ["A.b"], []),
        ("ctest -V; cd ../b; ctest -V", ["A.b"], []),
        ("set -x; SOC=310p ctest -V; SOC=910b ctest -V", ["A.b"], []),
        ("set -x; SOC=310p ctest -V; SOC=910b ctest", ["A.b"], []),
        ("ctest -N; ctest -R none", [], []),
    ],
)
def test_ctest_twice_in_one_job(tmp_path, script, failed, flaky):
    cases = _ctest(tmp_path, script).cases
    assert [case.name for case in cases if case.status == "failed"] == failed
    assert [case.name for case in cases if case.flaky] == flaky


@pytest.mark.parametrize("order", [(0, 0, 1, 1, 0, 1, 0, 1), (0, 1, 0, 0, 1, 1, 0, 1)])
def test_binaries_side_by_side_are_not_each_others_retry(tmp_path, order):
    lines = [iter(_once(verdict).splitlines(keepends=True)) for verdict in ("  FAILED  ", "       OK ")]
    assert causes(report_on(tmp_path, "".join(next(lines[each]) for each in order))) == {"A.b": "unknown"}
