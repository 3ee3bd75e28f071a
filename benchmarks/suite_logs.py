"""Writes the output of a large test suite, laid out as pytest 9 and GoogleTest 1.12 do."""

import random
from collections.abc import Iterator
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

FAILING = 0.04
PER_FILE = 250
_OPERATORS = ("Add", "Cat", "Gather", "Matmul", "Softmax", "LayerNorm", "Sort", "TopK", "Where", "Scatter")
_DTYPES = ("DT_UINT64", "DT_DOUBLE", "DT_COMPLEX32", "DT_UINT16")


class Result(NamedTuple):
    file: str
    operator: str
    number: int
    error: str | None

    @property
    def function(self) -> str:
        return f"test_{self.operator.lower()}[shape{self.number}-float16]"


def results(count: int) -> list[Result]:
    chance = random.Random(7)
    failed = set(chance.sample(range(count), round(count * FAILING)))
    found = []
    for number in range(count):
        operator = _OPERATORS[number // PER_FILE % len(_OPERATORS)]
        error = _error(chance, operator) if number in failed else None
        found.append(Result(f"tests/ops{number // PER_FILE}/test_{operator.lower()}.py", operator, number, error))
    return found


def _error(chance: random.Random, operator: str) -> str:
    size, clock = chance.randrange(2, 9999), f"2026-12-01-10:{chance.randrange(60):02}:{chance.randrange(60):02}"
    call = f"RuntimeError: call aclnn{operator} failed, detail:EZ1001: [PID: 4242] {clock}.123.456 "
    trailer = f"\n[ERROR] {clock} (PID:4242, Device:0, RankID:-1) ERR01100 OPS call acl api failed"
    return chance.choice(
        [
            f"{call}self not implemented for {chance.choice(_DTYPES)}, should be in dtype support list [DT_FLOAT,]."
            + trailer,
            f"{call}The k-axis of the two inputs are different [8,{size}], [64,64]{trailer}",
            f"RuntimeError: NPU out of memory. Tried to allocate {size}.00 MiB (NPU 0; 61.27 GiB total capacity)",
            f"AssertionError: Tensor-likes are not close!\n\nMismatched elements: {size} / 16384 ({size / 164:.1f}%)",
        ]
    )


def _traceback(result: Result, error: str) -> str:
    marked = "\n".join(f"E       {line}" for line in error.split("\n"))
    return (
        f"shape = ({result.number}, 64), dtype = torch.float16\n\n"
        '    @pytest.mark.parametrize("dtype", DTYPES)\n    @pytest.mark.parametrize("shape", SHAPES)\n'
        f"    def test_{result.operator.lower()}(shape, dtype):\n        x = torch.randn(shape, dtype=dtype)\n"
        f">       check(x.npu(), golden(x))\n{marked}\n\n{result.file}:21: {error.partition(':')[0]}"
    )


def pytest_log(all_results: list[Result]) -> Iterator[str]:
    """With -v, which makes the most text and names every test."""
    count, failed = len(all_results), [(each, each.error) for each in all_results if each.error]
    yield " test session starts ".center(80, "=")
    yield f"platform linux -- Python 3.11.7, pytest-9.2.0\nrootdir: /ci/job\ncollecting ... collected {count} items\n"
    for each in all_results:
        line = f"{each.file}::{each.function} {'FAILED' if each.error else 'PASSED'}"
        yield f"{line:72} [{(each.number + 1) * 100 // count:3}%]"
    yield "\n" + " FAILURES ".center(80, "=")
    for each, error in failed:
        yield f" {each.function} ".center(80, "_") + f"\n\n{_traceback(each, error)}"
    yield " short test summary info ".center(80, "=")
    yield from (f"FAILED {each.file}::{each.function} - {error[:9]}..." for each, error in failed)
    yield f" {len(failed)} failed, {count - len(failed)} passed in 912.34s (0:15:12) ".center(80, "=")


def junit_xml(all_results: list[Result]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0"'
    yield f' failures="{sum(bool(each.error) for each in all_results)}" skipped="0" tests="{len(all_results)}">'
    for each in all_results:
        case = f'<testcase classname="{each.file[:-3].replace("/", ".")}" name="{each.function}" time="0.012"'
        if each.error:
            text = escape(_traceback(each, each.error))
            yield f"{case}><failure message={quoteattr(each.error)}>{text}</failure></testcase>"
        else:
            yield f"{case} />"
    yield "</testsuite></testsuites>"


def gtest_log(all_results: list[Result]) -> Iterator[str]:
    count, failed = len(all_results), []
    suites = f"{count} tests from {count // PER_FILE} test suites"
    yield f"[==========] Running {suites}.\n[----------] Global test environment set-up."
    for each in all_results:
        suite = f"Part{each.number // PER_FILE}/l2_{each.operator.lower()}_test"
        name = f"{suite}.case_{each.number}"
        if each.number % PER_FILE == 0:
            yield f"[----------] {PER_FILE} tests from {suite}"
        yield f"[ RUN      ] {name}"
        if each.error:
            failed.append(f"[  FAILED  ] {name}")
            reason = each.error.partition("\n")[0].rpartition(".456 ")[2]
            yield (
                "[ERROR] OP(4242,math_op_api_ut):2026-12-01-10:00:00.123.456 [check.cpp:66][NNOP][Check][4242] "
                f"errno[161002] OpName:[aclnn{each.operator}_{each.number}] {reason}\n"
                f"/ci/job/test_aclnn_{each.operator.lower()}.cpp:40: Failure\nExpected equality of these values:\n"
                f"  aclRet\n    Which is: 161002\n  ACL_SUCCESS\n    Which is: 0\n{failed[-1]} (3 ms)"
            )
        else:
            yield f"[       OK ] {name} (2 ms)"
        if (each.number + 1) % PER_FILE == 0:
            yield f"[----------] {PER_FILE} tests from {suite} (512 ms total)\n"
    yield f"[----------] Global test environment tear-down\n[==========] {suites} ran. (102400 ms total)"
    yield f"[  PASSED  ] {count - len(failed)} tests.\n[  FAILED  ] {len(failed)} tests, listed below:"
    yield from failed
    yield f"\n{len(failed)} FAILED TESTS"


WRITERS = {"pytest.log": pytest_log, "gtest.log": gtest_log, "junit.xml": junit_xml}


def text_of(file: str, count: int) -> str:
    return ("" if file.endswith(".xml") else "\n").join(WRITERS[file](results(count))) + "\n"
