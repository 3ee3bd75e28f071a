import shlex
import subprocess

import pytest

from analyzer.records.report import Run
from analyzer.render.reproduce import Reproducer
from tests.render.reports import case, finding


def command(typed, modes=("cst",), **fields):
    return Reproducer(Run(command=typed)).command(case("a1", finding(modes=list(modes)), **fields))


def test_only_the_failing_case_and_modes_run_and_the_batch_result_is_safe():
    typed = "python3 -m ttk e2e -i all.csv -o all.out --dl=1 --op add --dev 4 --devices 0"
    typed += " -c -d --aclgraph --xpu-perf -t x,y"
    assert command(typed) == "python3 -m ttk e2e -i all.csv --dl=1 --devices 0 -c -o repro_a1.csv -t a1"


@pytest.mark.parametrize(
    "typed",
    [
        "python3 -m ttk e2e --input=all.csv --output=r.csv --const --dynamic=true",
        "python3 -m ttk e2e -iall.csv -or.csv -d true",
        "python3 -m ttk e2e -i all.csv -a r.csv \\\n -d 2>&1 | tee log",
        "cd /ttk && python3 -m ttk e2e -i all.csv > log",
        "bash -c 'python3 -m ttk e2e -i all.csv -d'",
    ],
)
def test_any_spelling_of_the_original_command(typed):
    assert command(typed) == "python3 -m ttk e2e -i all.csv -c -o repro_a1.csv -t a1"


def test_an_eager_failure_runs_no_graph_mode():
    assert " -c" not in command("python3 -m ttk e2e -i all.csv -c -b=false", ["eager"])


def test_kernel_modes():
    typed = "python3 -m ttk kernel -i k.csv -c -b release"
    assert (
        command(typed, ["bin"], route="kernel")
        == "python3 -m ttk kernel -i k.csv -d=false -b release -o repro_a1.csv -t a1"
    )


def test_with_the_failing_mode_unknown_the_original_modes_stay():
    assert " -c -d " in command("python3 -m ttk e2e -i all.csv -c -d", [])


def test_flags_from_the_log_serve_when_the_command_is_a_script():
    run = Run(command="./nightly.sh e2e", table="t.csv", flags={"--dl": "1"})
    expected = "python3 -m ttk e2e -i t.csv --dl=1 -c -o repro_a1.csv -t a1"
    assert Reproducer(run).command(case("a1", finding())) == expected


def test_a_setting_may_name_the_api():
    assert "--plugin /golden/torch.add/" in command("python3 -m ttk e2e -i t.csv --plugin /golden/{api}/")


def test_wrong_values_are_dumped_and_seeded_once():
    wrong = case("a1", finding(cause="precision_mismatch"))
    words = shlex.split(Reproducer(Run(command="ttk e2e -i t.csv --seed=7")).command(wrong))
    assert [word for word in words if word.startswith("--")] == ["--seed=7", "--dump-on-fail"]


@pytest.mark.parametrize("name", ["a b", "it's", "$(echo x); `echo y` *", "A=b c", "用例 1", "-x"])
def test_a_shell_hands_ttk_the_exact_name(name):
    line = Reproducer(Run()).command(case(name, finding())).replace("python3", "printf '%s\\n'", 1)
    printed = subprocess.run(["sh", "-c", line], capture_output=True, check=True).stdout.decode()
    assert printed.splitlines()[-1].removeprefix("--testcase=") == name


def test_a_plain_log_has_no_command():
    assert command("", route=None) is None
