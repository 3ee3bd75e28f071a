"""Python tests that die, stop the run, nest or are run again, under the real pytest and unittest."""

import pytest

from tests.harnesses.planting import causes, counts, report_on, shell, write

PYTEST, UNITTEST = "python3 -m pytest", "python3 -m unittest"
XDIST, RERUNS = f"{PYTEST} -p xdist -n2", f"{PYTEST} -p rerunfailures --reruns 1"
AS_XML = "--junitxml=junit.xml >/dev/null 2>&1; cat junit.xml"
LOG, MEMORY, MISSING = "job0.log", "out_of_memory", "install_incomplete"
OOM = "raise RuntimeError('NPU out of memory. Tried to allocate 72.00 MiB')"
SEGFAULT = "os.kill(os.getpid(), 11)"


def run(folder, command, *bodies, **files):
    """Each body is that of a test of test_a.py: test_0, test_1 and so on."""
    tests = "".join(f"def test_{number}():\n    {body}\n" for number, body in enumerate(bodies))
    files = {f"{name}.py": text for name, text in ({"test_a": tests} | files).items()}
    write(folder, {name: f"import os, subprocess, sys, unittest, pytest\n{text}" for name, text in files.items()})
    return report_on(folder, shell(folder, command))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (PYTEST, {LOG: "process_crash"}),
        (f"{PYTEST} -q", {LOG: "process_crash"}),
        (f"{PYTEST} -v", {"test_a.py::test_1": "unknown", "test_a.py::test_2": "process_crash"}),
        (XDIST, {"test_a.py::test_1": MEMORY, "test_a.py::test_2": "process_crash"}),
        (f"{XDIST} {AS_XML}", {"test_a.py::test_1": MEMORY, "test_a.py::test_2": "process_crash"}),
    ],
)
def test_a_crash(tmp_path, command, expected):
    assert causes(run(tmp_path, command, "pass", OOM, SEGFAULT, "pass")) == expected


@pytest.mark.parametrize("stop", ["pytest.exit('enough', 3)", "raise KeyboardInterrupt"])
@pytest.mark.parametrize(("options", "failed"), [("", LOG), ("-q", LOG), ("-v", "test_a.py::test_1")])
def test_a_run_that_is_stopped_is_red_though_its_totals_are_green(tmp_path, stop, options, failed):
    assert causes(run(tmp_path, f"{PYTEST} {options}", "pass", stop, "pass")) == {failed: "unknown"}


@pytest.mark.parametrize("options", ["-s", "-q -s", "-v -s"])
def test_a_banner_or_a_builds_percentage_stops_nothing(tmp_path, options):
    report = run(tmp_path, f"{PYTEST} {options}", "print('\\n!!!! slow path !!!!')", "print('\\n[ 50%] Building a.o')")
    assert counts(report) == {"passed": 2}


def test_stopping_at_the_first_failure_is_no_failure_of_the_run(tmp_path):
    assert causes(run(tmp_path, f"{PYTEST} -x", "pass", OOM, "pass")) == {"test_a.py::test_1": MEMORY}


@pytest.mark.parametrize("command", [PYTEST, f"{PYTEST} -q --continue-on-collection-errors", f"{PYTEST} {AS_XML}"])
def test_a_file_that_cannot_be_collected(tmp_path, command):
    report = run(tmp_path, command, "pass", test_b="import torch_npu")
    assert causes(report) == {"test_b.py": MISSING}
    assert [case.reproduce for case in report.cases if case.findings] == [f"{PYTEST} test_b.py"]


@pytest.mark.parametrize(
    ("command", "conftest", "cause"),
    [
        (PYTEST, "import torch_npu", MISSING),
        (PYTEST, "def pytest_runtest_logreport(): import torch_npu", MISSING),
        (f"{PYTEST} -q", "def pytest_sessionfinish(): import torch_npu", MISSING),
        (PYTEST, f"import atexit; atexit.register(lambda: {SEGFAULT})", "process_crash"),
        (f"python3 -c 'import torch_npu'; {PYTEST} -q", "", MISSING),
        (f"{PYTEST}; python3 -c 'import torch_npu'", "", MISSING),
    ],
)
def test_a_fatal_error_outside_every_test(tmp_path, command, conftest, cause):
    assert causes(run(tmp_path, command, "pass", conftest=conftest)) == {LOG: cause}


def test_a_failure_and_then_an_error_in_its_tear_down(tmp_path):
    fixture = "@pytest.fixture(autouse=True)\ndef device():\n    yield\n    import torch_npu"
    assert causes(run(tmp_path, PYTEST, OOM, conftest=fixture)) == {"test_a.py::test_0": f"{MEMORY}+{MISSING}"}


def test_one_line_tracebacks_stay_with_their_tests(tmp_path):
    strict = "@pytest.mark.xfail(strict=True)\ndef test_x(): pass"
    report = run(tmp_path, f"{PYTEST} --tb=line", OOM, "import torch_npu", test_0=strict)
    assert causes(report) == {"test_0.py::test_x": "unknown", "test_a.py::test_0": MEMORY, "test_a.py::test_1": MISSING}


SUBTESTS = f"""
def test_s(subtests):
    with subtests.test('first size', size=1): {OOM}
    with subtests.test('second size', size=2): import torch_npu
class Case(unittest.TestCase):
    def test_u(self):
        with self.subTest(size=1): {OOM}
"""


@pytest.mark.skipif(pytest.version_tuple < (9,), reason="subtests came with pytest 9")
@pytest.mark.parametrize("options", ["-q", "-v", AS_XML])
def test_subtests_are_their_tests_findings(tmp_path, options):
    report = run(tmp_path, f"{PYTEST} {options}", "pass", test_b=SUBTESTS)
    assert causes(report) == {"test_b.py::test_s": f"{MEMORY}+{MISSING}", "test_b.py::Case::test_u": MEMORY}
    assert counts(report) == {"passed": 1, "failed": 2}


@pytest.mark.parametrize(
    "command",
    [
        f"{RERUNS} -v",
        f"{RERUNS} -rR",
        f"{PYTEST}; {PYTEST} -v -k 1",
        f"unset PYTEST_ADDOPTS; {PYTEST} || {PYTEST} --lf",
    ],
)
def test_a_test_that_passes_when_run_again_is_flaky(tmp_path, command):
    report = run(tmp_path, command, "pass", f"if not os.path.exists('tried'): open('tried', 'w'); {OOM}")
    assert not causes(report)
    assert [case.name for case in report.cases if case.flaky and case.findings] == ["test_a.py::test_1"]


@pytest.mark.parametrize("options", ["", "-v -s", "-q -rA"])
def test_a_suite_that_a_test_runs_counts_only_through_that_test(tmp_path, options):
    inner = "assert subprocess.run([sys.executable, '-m', 'pytest', 'inner.py', {!r}]).returncode == {}"
    bodies = inner.format("-v", 0), inner.format("-q", 1), "import torch_npu"
    report = run(tmp_path, f"{PYTEST} {options}", *bodies, inner=f"def test_inner(): {OOM}")
    assert causes(report) == {"test_a.py::test_0": MEMORY, "test_a.py::test_2": MISSING}
    assert counts(report) == {"passed": 1, "failed": 2}


CLASSES = f"""
class NoDevice(unittest.TestCase):
    @classmethod
    def setUpClass(cls): {OOM}
    def test_it(self): pass
class Other(unittest.TestCase):
    def test_passes(self): pass
    @unittest.expectedFailure
    def test_mended(self): pass
"""


@pytest.mark.parametrize("options", ["", "-v"])
def test_unittest_fails_outside_a_tests_body(tmp_path, options):
    report = run(tmp_path, f"{UNITTEST} {options}", test_b=CLASSES, test_c="import torch_npu")
    assert causes(report).items() >= {"test_b.NoDevice": MEMORY, "test_c": MISSING}.items()
    assert len(causes(report)) == 3  # before Python 3.11, only the totals show the unexpected success


@pytest.mark.parametrize(("options", "failed"), [("", LOG), ("-v", "test_b.Case.test_b")])
def test_unittest_crashes(tmp_path, options, failed):
    tests = f"class Case(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): {SEGFAULT}"
    assert causes(run(tmp_path, f"{UNITTEST} {options}", test_b=tests)) == {failed: "process_crash"}


# As pytest 7.4 wrote them with pytest-subtests, pytest-instafail and pytest-timeout, and as xmlrunner did.
HEADER = "==== test session starts ====\ncollected 2 items\n\n"
REPORT = "____ test_a{} ____\nE   RuntimeError: NPU out of memory. Tried to allocate 72.00 MiB\n"
SUMMARY = "==== short test summary info ====\n{} a.py::test_a - Runt...\n==== 1 failed, {} passed in 0.05s ====\n"
TIMEOUT = f"{'+' * 35} Timeout {'+' * 36}\n"
XMLRUNNER = '<testcase classname="a.T" name="test_a (i={})" timestamp="2027-01-04T17:02:00"><error>KeyError: 1</error></testcase>'  # noqa: E501


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (
            f"{HEADER}a.py u..  [100%]\n==== FAILURES ====\n{REPORT.format(' [a b] (i=1)')}"
            + SUMMARY.format("[a b] (i=1) SUBFAIL", 2),
            {"a.py::test_a": MEMORY},
        ),
        (f"{HEADER}a.py F\n{REPORT.format('')}a.py .  [100%]\n{SUMMARY.format('FAILED', 1)}", {"a.py::test_a": MEMORY}),
        (f'{HEADER}a.py::test_a {TIMEOUT}  File "a.py", line 3, in test_a\n{TIMEOUT}', {"a.py::test_a": "timeout"}),
        (
            f'<testsuite name="a.T-20270104170200">{XMLRUNNER.format(1)}{XMLRUNNER.format(2)}</testsuite>',
            {"a.T.test_a": "unknown"},
        ),
    ],
    ids=["subtests", "instafail", "timeout", "xmlrunner"],
)
def test_plugins(tmp_path, log, expected):
    assert causes(report_on(tmp_path, log)) == expected


@pytest.mark.parametrize("options", ["", "-v"])
def test_unittest_dies_and_the_next_session_goes_on_in_its_line(tmp_path, options):
    dying = "class Case(unittest.TestCase):\n    def test_dies(self): os._exit(0)"
    passing = "class Case(unittest.TestCase):\n    def test_x(self): pass\n    def test_y(self): pass"
    report = run(tmp_path, f"{UNITTEST} -v test_b; {UNITTEST} {options} test_c", test_b=dying, test_c=passing)
    assert causes(report) == {"test_b.Case.test_dies": "unknown"}


def test_two_scripts_from_one_template_are_no_rerun(tmp_path):
    script = "class Case(unittest.TestCase):\n    def test_fp16(self): {}\nunittest.main(verbosity=2)"
    report = run(tmp_path, "python3 a.py; python3 b.py", a=script.format(OOM), b=script.format("pass"))
    assert counts(report) == {"failed": 1, "passed": 1}


def test_dots_show_a_rerun_only_where_they_cannot_be_another_selection(tmp_path):
    once = f"if not os.path.exists('tried'): open('tried', 'w'); {OOM}"
    report = run(tmp_path, f"{PYTEST} || {PYTEST}", once, test_b="def test_b(): pass")
    assert [(case.name, case.status, case.flaky) for case in report.cases] == [("test_a.py::test_0", "passed", True)]
    report = run(tmp_path, f"{PYTEST} test_a.py::test_0; {PYTEST} test_a.py::test_1", OOM, "pass")
    assert causes(report) == {"test_a.py::test_0": MEMORY}


def test_a_crashs_stack_that_overtakes_its_tests_name_is_not_the_test_befores(tmp_path):
    log = f"{HEADER}a.py::test_a FAILED   [ 50%]\nFatal Python error: Segmentation fault\n\na.py::test_b \n"
    assert causes(report_on(tmp_path, log)) == {"a.py::test_a": "unknown", "a.py::test_b": "process_crash"}


PASSING = "class Case(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): {}\n"
SCRIPT = f"{PASSING}if __name__ == '__main__': unittest.main()"


@pytest.mark.parametrize(
    ("command", "death", "expected"),
    [
        ("python3 $f -v", SEGFAULT, {"Case.test_b": "process_crash"}),
        ("python3 $f -v", "os._exit(1)", {"Case.test_b": "unknown"}),
        ("python3 $f", "os._exit(1)", {LOG: "unknown"}),
        (f"{PYTEST} -q $f", "os._exit(1)", {LOG: "unknown"}),
        (f"{PYTEST} $f $quiet; quiet=-q", "os._exit(1)", {LOG: "unknown"}),
    ],
)
def test_the_next_script_of_one_template_does_not_hide_a_death(tmp_path, command, death, expected):
    files = {"a": SCRIPT.format(death), "b": SCRIPT.format("pass")}
    report = run(tmp_path, f"for f in a.py b.py; do {command}; done", **files)
    assert {case.name: case.findings[0].cause for case in report.cases if case.status == "failed"} == expected


def side_by_side(folder, command, second_ends_with):
    """Both start, one after the other. Then the second ends, and then the first."""
    wait = "os.system('touch started; until [ -e ended ]; do sleep 0.01; done')"
    script = f"{command} a.py & until [ -e started ]; do sleep 0.01; done; {command} b.py; touch ended; wait"
    return run(folder, script, a=PASSING.format(wait), b=PASSING.format(second_ends_with))


@pytest.mark.parametrize("command", [PYTEST, f"{PYTEST} -v", f"{PYTEST} -q", UNITTEST])
def test_sessions_that_write_to_one_console(tmp_path, command):
    assert list(causes(side_by_side(tmp_path / "red", command, OOM)).values()) == [MEMORY]
    assert not causes(side_by_side(tmp_path / "green", command, "pass"))


@pytest.mark.parametrize("options", ["", "-v"])
def test_a_session_that_pytester_runs_is_not_one_beside_it(tmp_path, options):
    body = "pytester.makepyfile('def test_bad(): 1 / 0'); pytester.runpytest().assert_outcomes(failed=1)"
    command = f"{PYTEST} -p pytester --capture=tee-sys {options}"
    report = run(tmp_path, command, test_a=f"def test_a(): pass\ndef test_b(pytester): {body}")
    assert counts(report) == {"passed": 2}


def test_stepwise_stops_as_asked(tmp_path):
    report = run(tmp_path, f"unset PYTEST_ADDOPTS; {PYTEST} --sw", "pass", OOM, "pass")
    assert causes(report) == {"test_a.py::test_1": MEMORY}


def test_quiet_totals_behind_a_time_stamp(tmp_path):
    write(tmp_path, {"test_a.py": "def test_a(): print('\\n[ERROR] add FAILED')"})
    lines = shell(tmp_path, f"{PYTEST} -q -s").splitlines(keepends=True)
    for prefix in ("2026-12-01T10:00:00.1234567Z ", "#12 0.100 "):
        assert counts(report_on(tmp_path, "".join(prefix + line for line in lines))) == {"passed": 1}
