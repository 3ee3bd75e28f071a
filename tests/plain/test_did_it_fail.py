"""Whether a log without tests failed."""

import json

import pytest

from analyzer.logs import closing
from analyzer.logs.prefixes import strip_prefixes
from tests.diagnosis.helpers import SHARED, analyse, analyse_text, needs_shared

STEPS = "".join(f"2027-01-02 03:04:0{n} INFO iter {n} loss: 0.{9 - n}\n" for n in range(5))
CLEAN_UP = "".join(f"releasing resource {n}\n" for n in range(9)) + "cleanup done\n"
OOM = "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB (NPU 0; 60.96 GiB total capacity)\n"
CAUGHT = f'Traceback (most recent call last):\n  File "a.py", line 9, in warm_up\n    step()\n{OOM}'
UNCAUGHT = CAUGHT.replace("warm_up", "<module>")
CARRIERS = {"bare": "", "github": "2027-01-02T03:04:05.1234567Z ", "jenkins": "[03:04:05] "}

RED = {
    "exit code": STEPS + "##[error]Process completed with exit code 2.\nPost job cleanup.\n" + CLEAN_UP,
    "gitlab": STEPS + "ERROR: Job failed: exit status 1\n",
    "aborted build": STEPS + "Finished: ABORTED\n",
    "shell in Chinese": STEPS + "./ci.sh: 行 12: ./bin/op: 权限不够\n",
    "signal in Chinese": STEPS + "浮点数例外 (核心已转储)\n",
    "ninja": "[1/9] Building a.o\nninja: build stopped: subcommand failed.\n",
    "unknown harness": "case 1 FAIL\n" + STEPS + "Finished: SUCCESS\n",
    "totals": "Result: 7/9 cases passed\n",
    "unknown error, then clean-up": STEPS + "F0102 03:04:06.000001 77 store.cc:40] the ledger is torn\n" + CLEAN_UP,
    "totals in Chinese": "用例总数: 10, 成功: 8, 失败: 2\n",
    "another case passed": "case add_fp16 failed\ncase add_fp32 passed\n" + STEPS,
    "gave up": "attempt 1 failed, retrying\nattempt 2 failed, giving up\n",
    "pipeline in Chinese": STEPS + "流水线执行失败\n" + CLEAN_UP,
    "script is missing": STEPS + "python3: can't open file 'st.py': [Errno 2] No such file or directory\n",
    "TAP": "1..2\nnot ok 1 add_fp16\nok 2 add_fp32\n",
    "cut traceback": STEPS + CAUGHT.removesuffix(OOM),
    "another process worked on": UNCAUGHT + STEPS,
    "a last step of another rank": CAUGHT + STEPS.splitlines(keepends=True)[0],
    "health checks are no work": CAUGHT + 'INFO:     127.0.0.1:9 - "GET /health HTTP/1.1" 200 OK\n' * 9,
    "retries ran out": "connect failed, retrying\n" + CAUGHT + CLEAN_UP,
    "wrong values, then more work": "AssertionError: Tensor-likes are not close!\n" + STEPS,
    "a reason after the stop": STEPS + "INFO 01-02 03:04:09 [core.py:1] Shutdown initiated (timeout=0)\n" + OOM,
    "totals in a table": "| Total | Passed | Failed |\n|---|---|---|\n| 48 | 45 | 3 |\n" + STEPS,
    "a table's late row": "| 算子 | 通过 | 失败 |\n" + "| Add | 9 | 0 |\n+---+\n" * 40 + "| Mul | 8 | 1 |\n",
    "a table without borders": "Run Summary:    Type  Total    Ran Passed Failed Inactive\n  tests  4  4  3  1  0\n",
    "a table with no outer border": "op | passed | failed\nadd | 8 | 1\n",
    "a table that is logged": "[INFO] | total | failed |\n[INFO] +---+---+\n[INFO] | 20 | 2 |\n",
    "a table in a box": "│ op │ pass │ fail │\n├────┼──────┼──────┤\n│ add │ 9 │ 1 │\n",
    "automake": "# TOTAL: 2\n# PASS:  1\n# SKIP:  0\n# XFAIL: 0\n# FAIL:  1\n# XPASS: 0\n# ERROR: 0\n",
    "automake's hard error": "# TOTAL: 2\n# PASS:  1\n# SKIP:  0\n# XFAIL: 0\n# FAIL:  0\n# XPASS: 0\n# ERROR: 1\n",
    "a failure among dots": "loading\n..F.\n",
    "dots, then blanks": "setting up\n..  \n",
    "a needed command": "ci.sh: line 2: atc: command not found\nDone.\n",
    "ended on an optional command": "download ok\nci.sh: line 2: npu-smi: command not found\n",
    "an error after an optional command": "ci.sh: line 2: npu-smi: command not found\n" + UNCAUGHT + "Done.\n",
    "the last of many repeats": (CAUGHT + STEPS) * 30 + CAUGHT,
}
GREEN = {
    "went on": CAUGHT + STEPS,
    "retried": UNCAUGHT + "attempt 1 failed, retrying\nDone.\n",
    "fell back in Chinese": "[ERROR] 融合算子加载失败\n回退到小算子实现\n推理完成\n",
    "job passed": UNCAUGHT + "Job succeeded\n",
    "step was retried": "ERROR: script returned exit code 1\nRetrying\nFinished: SUCCESS\n",
    "command was optional": "env.sh: line 2: conda: command not found\n" + STEPS,
    "retried with less": OOM + "Retrying with batch size 8\nstep 1 loss 0.5\nTraining finished\n",
    "nothing listed": "Failed cases: []\n==7== ERROR SUMMARY: 0 errors from 0 contexts\n",
    "negative test": "aclnnAdd failed as expected\n",
    "settings": "export HCCL_EXEC_TIMEOUT=600 FAIL_FAST=1\n",
    "titles in Chinese": "81ab3c1 修复精度比对失败问题\nPR标题：修复Add用例失败\nall good\n",
    "monitor was stopped": "run.sh: line 40: 4121 Terminated              tail -f server.log\n",
    "set -x": "++ grep -c 'Segmentation fault' out.log\n+ echo TEST FAILED\n",
    "gitlab echo": '$ test -f ok || echo "ERROR: build failed"\nJob succeeded\n',
    "github script": f"##[group]Run cat <<EOF\n{OOM}EOF\n##[endgroup]\nall good\n",
    "checkout": "HEAD is now at 1a2b3c4 fix: aicore error in Add\nall good\n",
    "git log": f"commit {'1a' * 20}\nDate:   Sat Jan 2\n\n    Mend this:\n    {OOM}all good\n",
    "a table of passes": "Suite  Passed  Failed  Skipped\nop_api  117  0  3\n\nelapsed  12  7  3\n",
    "automake": "# TOTAL: 2\n# PASS:  1\n# SKIP:  0\n# XFAIL: 1\n# FAIL:  0\n# XPASS: 0\n# ERROR: 0\n",
    "a table's heading": "| Op | Passed | Failed | Expected failures |\n| add | 3 | 0 | 2 |\n",
    "the end of a YAML document": "test config:\n---\nsoc: 910b\n...\n",
    "a warning of CMake's": "CMake Warning at a.txt:3 (message):\n  ASCEND_HOME_PATH is not set\n\n",
    "dots of a download": "Downloading\n........\n",
    "dots of a wait, over several lines": "等待设备就绪\n........\n....\n",
    "the rest was left out": STEPS + "......\n",
    "an empty folder's listing": "output:\n.\n..\n",
    "a command that only informs": "ci.sh: line 2: npu-smi: command not found\npackaging\nDone.\n",
    "git in Chinese": "致命错误：不是 git 仓库（或者任何父目录）：.git\n打包完成\n",
    "an option's help": "  --fail-fast   stop at the first FAILED case\n",
    "zero failures": "PASS: 12 FAIL: 0\n12 passed, 0 failed\n失败用例数：0\n",
}


def carried(text, carrier):
    return "".join(CARRIERS[carrier] + line for line in text.splitlines(keepends=True))


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("name", RED)
def test_red(tmp_path, name, carrier):
    (case,) = analyse_text(tmp_path, carried(RED[name], carrier)).cases
    assert (case.status, bool(case.findings)) == ("failed", True)


@pytest.mark.parametrize("carrier", CARRIERS)
@pytest.mark.parametrize("name", GREEN)
def test_green(tmp_path, name, carrier):
    (case,) = analyse_text(tmp_path, carried(GREEN[name], carrier)).cases
    assert (case.status, case.findings) == ("passed", [])


@pytest.mark.parametrize("name", ["a failure among dots", "gitlab", "aborted build"])
def test_blank_lines_do_not_hide_how_a_log_ends(tmp_path, name):
    (case,) = analyse_text(tmp_path, RED[name] + "  \n\t\n" * 3).cases
    assert case.status == "failed"


def test_an_outlived_error_is_mentioned_in_one_line(tmp_path):
    (note,) = analyse_text(tmp_path, CAUGHT + STEPS).cases[0].notes["en"]
    assert "console.log:4" in note


def test_an_outlived_error_is_not_the_root_of_a_later_failure(tmp_path):
    log = CAUGHT + STEPS + "ModuleNotFoundError: No module named 'onnx'\n"
    assert [finding.cause for finding in analyse_text(tmp_path, log).cases[0].findings] == ["install_incomplete"]


def test_structured_records_are_read_by_their_fields(tmp_path):
    records = [
        {"level": "info", "msg": "no error so far"},
        {"levelname": "ERROR", "message": "step", "exc_info": CAUGHT},
    ]
    (finding,) = analyse_text(tmp_path, "\n".join(map(json.dumps, records))).cases[0].findings
    assert (finding.cause, finding.root.line) == ("out_of_memory", 2)


def test_no_cap_hides_a_line_whose_numbers_matter(tmp_path):
    log = "Mismatched elements: 0 / 64\n" * 15 + "ok\n" + "Mismatched elements: 0 / 64\n" * 15
    report = analyse_text(tmp_path, log + "Mismatched elements: 7 / 64\n" + log)
    assert [(each.cause, each.root.line) for each in report.cases[0].findings] == [("precision_mismatch", 32)]


def test_a_flood_keeps_the_record_with_another_code(tmp_path):
    record = "[ERROR] RUNTIME(7,python):2027-01-02-03:04:05.100.{:03} [api.cc:1]7 Call:failed, ErrCode={}, desc=[]\n"
    log = "".join(record.format(n, 207001 if n == 250 else 500000) for n in range(400))
    assert "207001" in analyse_text(tmp_path, log).cases[0].findings[0].codes


@pytest.mark.parametrize("rule", closing.rules(), ids=lambda rule: rule.examples[0][:30])
def test_each_closing_rule_fits_its_examples_and_not_its_near_misses(rule):
    def says(line):
        found = closing.read_closing(strip_prefixes(line).rest.strip(), (rule.says,))
        return found and found[1].re.pattern

    assert all(map(says, rule.examples))
    assert rule.pattern in map(says, rule.examples)
    assert not any(map(says, rule.near_misses))


@needs_shared
@pytest.mark.parametrize("path", sorted((SHARED / "faults/red").glob("*")), ids=lambda path: path.name)
def test_the_shared_red_logs(path):
    assert any(case.status == "failed" for case in analyse(path).cases)


@pytest.mark.parametrize("joint", [", detail:", ", error code is 161002\n"])
def test_one_reason_in_many_apis_is_as_many_problems(tmp_path, joint):
    apis = [f"aclnn{first}{second}" for first in "GHIJK" for second in "lmnopq"]
    reason = "EZ1001: Tensor self not implemented for DT_BOOL, should be in dtype support list [DT_FLOAT,]."
    traceback = 'Traceback (most recent call last):\n  File "t.py", line 1, in f\n    op(x)\nRuntimeError: call '
    (case,) = analyse_text(tmp_path, "".join(f"{traceback}{api} failed{joint}{reason}\n" for api in apis)).cases
    assert [(each.api, each.cause) for each in case.findings] == [(api, "dtype_unsupported") for api in apis]


PASSING_SUITE = """[==========] Running 1 test from 1 test suite.
[ RUN      ] Sin.wide
[       OK ] Sin.wide (0 ms)
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 1 test.
"""


@pytest.mark.parametrize(
    ("before", "after", "is_red"),
    [
        ("make: *** [Makefile:3: cos_test] Error 2", "", True),
        ("make: *** [Makefile:3: optional] Error 2", "Finished: SUCCESS", False),
        ("make: *** No rule to make target 'clean'.  Stop.", "", False),
        ("./cos_test: error while loading shared libraries: libascendcl.so: cannot open", "Finished: SUCCESS", True),
        ("run.sh: line 3: ./cos_test: No such file or directory", "", True),
        ("pytest: error: unrecognized arguments: --npu", "", True),
        ("run.sh: line 1: ./set_env.sh: No such file or directory", "", False),
        ("", "[ERROR] TBE Subprocess[task_distribute] raise error[], main process disappeared!", False),
        ("", "F0102 03:04:06.000001 77 store.cc:40] the ledger is torn", True),
        ("run.sh: line 2: npu-smi: command not found", "", False),
    ],
)
def test_a_passing_suite_does_not_vouch_for_one_that_never_ran(tmp_path, before, after, is_red):
    cases = analyse_text(tmp_path, f"{before}\n{PASSING_SUITE}{after}\n").cases
    assert [case.status for case in cases] == ["passed", "failed"][: 1 + is_red]


@pytest.mark.parametrize(
    ("chinese", "english"),
    [
        ("错误：‘blockDim’在此作用域中尚未声明", "error: ‘blockDim’ was not declared in this scope"),
        ("致命错误：acl/acl.h：没有那个文件或目录", "fatal error: acl/acl.h: No such file or directory"),
    ],
)
def test_gcc_is_understood_in_either_locale(tmp_path, chinese, english):
    def answer(diagnostic, word):
        log = f"g++ -c add.cpp\nadd.cpp:1:16: {diagnostic}\nmake: *** [Makefile:2: add.o] {word} 1\n"
        (finding,) = analyse_text(tmp_path, log).cases[0].findings
        return finding.root.line, finding.signature

    assert answer(chinese, "错误") == answer(english, "Error")
    assert answer(chinese, "错误")[0] == 2
