"""Writes Python test projects with failures planted among passing tests that print errors, and runs them."""

import os
import random
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from analyzer import analyze

# MARK is replaced by a word that only one test has.
DTYPE = (
    "call aclnnCat failed, detail:EZ1001: [PID: 4242] 2026-12-01-10:00:00.123.456 tensor MARK not implemented for "
    "DT_UINT64, should be in dtype support list [DT_FLOAT,].\n"
    "[ERROR] 2026-12-01-10:00:00 (PID:4242, Device:0, RankID:-1) ERR01100 OPS call acl api failed"
)
SHAPE = (
    "call aclnnMatmul failed, detail:EZ1001: [PID: 4242] 2026-12-01-10:00:00.123.456 "
    "The k-axis of the two inputs are different [8,128], [64,64] MARK"
)
MEMORY = "NPU out of memory. Tried to allocate 72.00 MiB (NPU 0; 61.27 GiB total capacity) MARK"
FAULTS = [
    (f"raise RuntimeError({DTYPE!r})", "dtype_unsupported"),
    (f"raise RuntimeError({SHAPE!r})", "shape_invalid"),
    (f"raise RuntimeError({MEMORY!r})", "out_of_memory"),
    ("import MARK", "install_incomplete"),
    ("assert len('MARK') == 3", "unknown"),
    ("{}['MARK']", "unknown"),
]
NOISE = [
    "pass",
    f"print('RuntimeError: ' + {DTYPE!r})",
    f"print('RuntimeError: ' + {MEMORY!r}, file=sys.stderr)",
    "print('Traceback (most recent call last):\\n  File \"a.py\", line 1, in <module>\\nImportError: MARK')",
    "print('Segmentation fault (core dumped) MARK\\nFAILED')",
    "print('comparing MARK... FAILED', end='')",
    "logging.error('MARK: libascendcl.so: cannot open shared object file')",
    "print('ERROR: MARK\\nFAIL\\n3 failed, 1 passed')",
    "warnings.warn('MARK failed')",
]
PARAMETERS = ["float16", "a - b", "x[0] y", "1::2", "it's $HOME", "<b>", "FAILED"]
HEAD = "import logging, sys, unittest, warnings\n"


@dataclass
class Planted:
    name: str
    status: str
    mark: str
    cause: str | None = None


def _outcome(chance, mark):
    """A status, the statement that brings it about, and the cause."""
    status = chance.choices(["passed", "failed", "skipped", "expected_failure"], [6, 5, 1, 1])[0]
    statement, cause = (chance.choice(NOISE), None) if status == "passed" else chance.choice(FAULTS)
    return status, statement.replace("MARK", mark), cause if status == "failed" else None


def plant_pytest(folder, seed, count=24):
    chance, planted = random.Random(seed), []
    files = dict.fromkeys(["test_one.py", "ops/test_two.py"], f"{HEAD}import pytest\n")
    for number in range(count):
        file, mark, name = chance.choice(list(files)), f"zq{number}qz", f"test_n{number}"
        status, statement, cause = _outcome(chance, mark)
        lines = {"skipped": ["@pytest.mark.skip(reason='no device')"], "expected_failure": ["@pytest.mark.xfail"]}
        lines, before = lines.get(status, []), ""
        form = chance.choice(["function", "function", "method", "parameter", "set-up", "tear-down"])
        if form == "method":
            lines = [f"class TestN{number}:", *(f"    {line}" for line in [*lines, "def test_it(self):"])]
            lines, name = [*lines, f"        {statement}"], f"TestN{number}::test_it"
        elif form == "parameter":
            value = chance.choice(PARAMETERS)
            lines += [f"@pytest.mark.parametrize('x', [{value!r}])", f"def {name}(x):", f"    {statement}"]
            name += f"[{value}]"
        elif form != "function" and status in ("passed", "failed"):
            steps = [statement, "yield"] if form == "set-up" else ["yield", statement]
            before = f"@pytest.fixture\ndef f{number}():\n    {steps[0]}\n    {steps[1]}\n"
            lines += [f"def {name}(f{number}):", "    pass"]
        else:
            lines += [f"def {name}():", f"    {statement}"]
        files[file] += f"\n{before}" + "\n".join(lines) + "\n"
        planted.append(Planted(f"{file}::{name}", status, mark, cause))
    write(folder, files)
    return planted


def plant_unittest(folder, seed, count=24):
    chance, planted = random.Random(seed), []
    text = HEAD
    for number in range(count):
        text += f"\nclass Case{number // 8}(unittest.TestCase):\n" if number % 8 == 0 else ""
        mark = f"zq{number}qz"
        status, statement, cause = _outcome(chance, mark)
        lines = {"skipped": ["@unittest.skip('no device')"], "expected_failure": ["@unittest.expectedFailure"]}
        lines = [*lines.get(status, []), f"def test_n{number}(self):"]
        lines += ['    """Says what it checks."""'] if chance.random() < 0.3 else []
        if chance.random() < 0.3:
            lines += ["    for size in (1, 2):", "        with self.subTest(size=size):", f"            {statement}"]
        else:
            lines.append(f"    {statement}")
        text += "".join(f"    {line}\n" for line in lines)
        planted.append(Planted(f"test_one.Case{number // 8}.test_n{number}", status, mark, cause))
    write(folder, {"test_one.py": text + "\nif __name__ == '__main__':\n    unittest.main()\n"})
    return planted


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")


def shell(folder, command):
    """What the command prints, as `> log 2>&1` would keep it."""
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "-p no:cacheprovider",
        "PYTHONUNBUFFERED": "1",
        "PYTHONUTF8": "1",
        "LC_ALL": "C",
    }
    done = subprocess.run(
        ["bash", "-c", f"ulimit -c 0; {command}; exit"],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.stdout.decode()


def report_on(folder, *texts, **named):
    """Of a run made of these logs. In a keyword, `_` stands for the dot."""
    run = Path(folder, f"run{len(list(Path(folder).glob('run*')))}")
    files = {f"job{number}.log": text for number, text in enumerate(texts)}
    write(run, files | {name.replace("_", "."): text for name, text in named.items()})
    return analyze(run)


def causes(report):
    """Of the failed cases, by name."""
    failed = [case for case in report.cases if case.status == "failed"]
    assert len({case.title for case in report.cases}) == len(report.cases)
    return {case.title: "+".join(finding.cause for finding in case.findings) for case in failed}


def counts(report):
    return dict(Counter(case.status for case in report.cases) + Counter(report.run.unnamed))


def check(report, planted, with_causes=True):
    """Exactly the planted failures, each with its cause and with nothing that another test printed."""
    expected = {each.name: each.cause for each in planted if each.status == "failed"}
    assert causes(report).keys() == expected.keys()
    assert not with_causes or causes(report) == expected
    assert counts(report) == Counter(each.status for each in planted)
    assert not report.unread
    for case in report.cases:
        shown = "".join(finding.model_dump_json() for finding in case.findings)
        assert [each.name for each in planted if each.mark in shown] in ([], [case.name])
        assert bool(case.findings) == (case.status == "failed")
