from dataclasses import replace

import pytest

from tests.inputs.carriers import CARRIERS, carried, vllm_logger
from tests.inputs.texts import CHAINED, CONSOLE, LAYOUTS, PLOG, RUN, analyze_bytes, answer, clean, files_of
from tests.ttk_builder import Case, Run, failures

_OTHER_CASES = [Case("good"), Case("wrong", outcome=failures.all_zeros()), Case("hit", outcome=failures.core_fault())]
TEXTS = LAYOUTS | {"chained": CHAINED, "plog": PLOG, "console": CONSOLE}
TEXTS |= {
    f"console {generation} {route}": files_of(Run(_OTHER_CASES, generation, route))["console.log"].decode()
    for generation, route in [("A", "e2e"), ("A", "kernel"), ("B", "aclnn"), ("B", "kernel"), ("B", "geir")]
}
STACKS = [[name] for name in CARRIERS] + [["rank", "vllm", "ray", "github"], ["colour", "rank", "docker json"]]


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("stack", STACKS, ids="+".join)
def test_carried_log(name, stack):
    assert answer(analyze_bytes(carried(TEXTS[name], stack))) == clean(TEXTS[name])


@pytest.mark.parametrize("name", [*LAYOUTS, "chained"])
def test_traceback_logged_by_vllm(name):
    assert answer(analyze_bytes(carried(vllm_logger(TEXTS[name]), ["ray", "github"]))) == clean(TEXTS[name])


def test_console_of_a_terminal():
    assert answer(analyze_bytes(files_of(replace(RUN, colour=True))["console.log"])) == clean(CONSOLE)


def test_header_that_lost_its_first_digit():
    header = "026-09-04 14:19:36,186 [ERROR] [37 c1 OnGenGolden] [profiling.py:603]: "
    report = analyze_bytes(f"step\n{header}[c1] Golden generation failure\nValueError: bad\n".encode())
    finding = report.cases[0].findings[0]
    assert (finding.cause, finding.root.line) == ("golden_error", 3)
