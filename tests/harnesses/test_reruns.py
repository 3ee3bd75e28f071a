"""Whether a later session of the real pytest or unittest ran a failed test again, or ran something else."""

import pytest

from tests.harnesses.planting import causes, report_on, shell, write

SOURCE = """import os, unittest
def once():
    if not os.path.exists("tried"):
        os.mkdir("tried")
        raise RuntimeError("NPU out of memory. Tried to allocate 2.00 GiB")
"""
FILES = {
    "test_f.py": f"{SOURCE}def test_a(): pass\ndef test_b(): once()\n",
    "test_c.py": SOURCE
    + "class A(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): once()\n"
    + "class B(unittest.TestCase):\n    def test_a(self): pass\n    def test_b(self): pass\n"
    + "if __name__ == '__main__': unittest.main()\n",
}


@pytest.mark.parametrize(
    "script",
    [
        "pytest test_f.py; pytest test_f.py",
        "set -x; pytest test_c.py; pytest test_c.py --junitxml=2.xml",
        "set -x; pytest -q test_c.py; pytest -q test_c.py",
        "set -x; pytest test_c.py; pytest test_c.py::A::test_b",
        "pytest test_c.py; echo 'Retrying (2/3)'; pytest test_c.py",
        "pytest -x test_f.py; pytest -x test_f.py",
        "for n in 1 2; do echo $(date -u +%FT%T.%N) try $n of 2; pytest -v test_c.py; done",
        "for n in 1 2; do echo Attempt $n; pytest -q test_c.py; done",
        "set -x; export SOC=910b; pytest -v test_c.py; pytest -v test_c.py",
        "set -x; ATTEMPT=1; pytest -v test_c.py; ATTEMPT=2; pytest -v test_c.py",
        "set -x; python3 -m unittest test_c; python3 -m unittest test_c",
        "set -x; python3 test_c.py; python3 test_c.py",
        "set -x; python3 test_c.py -v; python3 test_c.py -v",
    ],
)
def test_a_rerun_that_passes_makes_the_test_flaky(tmp_path, script):
    write(tmp_path, FILES)
    report = report_on(tmp_path, shell(tmp_path, script))
    assert not causes(report)
    assert [case.name[-6:] for case in report.cases if case.flaky] == ["test_b"]


@pytest.mark.parametrize(
    "script",
    [
        "pytest test_f.py::test_b; pytest test_f.py::test_a",
        "pytest test_c.py::A; pytest test_c.py::B",
        "pytest test_f.py -k test_b; pytest test_f.py -k test_a",
        "set -x; pytest test_c.py::A; pytest test_c.py::B",
        "set -x; SOC=310p pytest test_f.py; SOC=910b pytest test_f.py",
        "set -x; SOC=310p pytest -v test_f.py; pytest -v test_f.py",
        "set -x; SOC=310p pytest -v test_f.py -k test_b; SOC=910b pytest -v test_f.py",
        "pytest -q test_c.py::A; echo 'tests of the retry logic'; pytest -q test_c.py::B",
        "set -x; pytest -q test_c.py::A; echo retrying; pytest -q test_c.py::B",
        "set -x; export SOC=310p; pytest -v test_f.py; export SOC=910b; pytest -v test_f.py",
        "set -x; python3 -m unittest test_c.A; python3 -m unittest test_c.B",
        "python3 -m unittest test_c.A; python3 -m unittest test_c.B",
    ],
)
def test_other_tests_or_other_settings_mend_nothing(tmp_path, script):
    write(tmp_path, FILES)
    assert list(causes(report_on(tmp_path, shell(tmp_path, script))).values()) == ["out_of_memory"]


@pytest.mark.parametrize(
    "script",
    [
        "exec pytest -q",
        "echo 'setting up'; exec pytest -q",
        "echo 'Successfully installed numpy-1.26.4'; exec python3 -m unittest",
        "echo 'Downloading the wheel'; echo '环境就绪'; exec pytest -q",
        "printf 'bringing up nodes...\\n\\n.'; echo Done",
        "set -x; pytest -q; pytest -q test_a.py::A::test_a",
        "echo 'Running the tests'; exec python3 -m unittest",
        "echo '+ pytest -q'; (pytest -q; true) 2>/dev/null; echo '+ echo Done'; echo Done",
    ],
)
def test_a_run_that_dies_in_its_first_line_of_dots_is_red(tmp_path, script):
    tests = "    def test_a(self): pass\n    def test_b(self): os._exit(0)\n"
    write(tmp_path, {"test_a.py": f"import os, unittest\nclass A(unittest.TestCase):\n{tests}"})
    assert causes(report_on(tmp_path, shell(tmp_path, script))) == {"job0.log": "unknown"}


def test_a_rerun_that_stops_at_its_first_failure_mends_no_other(tmp_path):
    write(tmp_path, {"test_a.py": "def test_a(): assert 0\ndef test_b(): assert 0\n"})
    assert len(causes(report_on(tmp_path, shell(tmp_path, "unset PYTEST_ADDOPTS; pytest; pytest --lf -x")))) == 2


def test_a_loop_that_announces_its_rounds_is_no_retry(tmp_path):
    build = "seq -f '[ 50%%] Building CXX object op%g.o' 200"
    for number, (heading, runner) in enumerate(
        [
            ("=== soc $s ===", "pytest test_f.py"),
            ("$s", "pytest -v test_f.py"),
            ("[EXECUTE_COMMAND] bash build.sh -u --soc=ascend$s", f"{build}; pytest -v test_f.py"),
            ("开始测试：$s", "python3 -m unittest -v test_c"),
        ]
    ):
        write(folder := tmp_path / str(number), FILES)
        log = shell(folder, f'for s in 310p 910b; do echo "{heading}"; {runner}; done')
        assert list(causes(report_on(folder, log)).values()) == ["out_of_memory"], heading
