"""The rules of blame, on what the real pytest and unittest print."""

from itertools import product

import pytest

from tests.harnesses.outputs import of_native_tools
from tests.harnesses.planting import DTYPE, report_on, shell, write

HALF = "\"addmm_impl_cpu_\" not implemented for 'Half'"
LIBRARIES = {
    "site-packages/torch.py": "def fail(message): raise RuntimeError(message)\n",
    "site-packages/torchair/ge_converter/aten.py": "def conveter_real(message): raise RuntimeError(message)\n",
}
NOT_CLOSE = "Tensor-likes are not close!"
MEMORY = "NPU out of memory. Tried to allocate {} GiB (NPU 0; 60.96 GiB total capacity; 58.10 GiB already allocated)"


def report(folder, source, runner="pytest", file="test_accuracy.py", **modules):
    head = "import torch, unittest\nfrom torchair.ge_converter.aten import conveter_real\n"
    write(folder, LIBRARIES | {file: head + source} | {f"{name}.py": text for name, text in modules.items()})
    return report_on(folder, shell(folder, f"PYTHONPATH=$PWD/site-packages python3 -m {runner}"))


def verdicts(report):
    return [(each.cause, each.category, each.operator_at_fault) for case in report.cases for each in case.findings]


@pytest.mark.parametrize(
    ("file", "at_fault"),
    [
        *product(["test_accuracy.py", "test_main.py", "test_rms_norm.py"], [True]),
        *product(["test_llama_norm.py", "e2e/test_main.py", "test_add_request.py"], [None]),
    ],
)
def test_wrong_values_blame_the_operator_unless_the_test_runs_many(tmp_path, file, at_fault):
    found = report(tmp_path, f"def test_case1(): torch.fail({NOT_CLOSE!r})", file=file)
    assert verdicts(found) == [("precision_mismatch", "operator", at_fault)]


@pytest.mark.parametrize("runner", ["pytest", "pytest --tb=short", "pytest --tb=native", "unittest"])
@pytest.mark.parametrize("function", ["golden", "cpu_op_exec", "matmulRef"])
def test_a_reference_that_raises_is_the_goldens_fault(tmp_path, runner, function):
    source = f"def {function}():\n    torch.fail({HALF!r})\nclass Case(unittest.TestCase):\n"
    source += f"    def test_a(self):\n        {function}()\n    def test_b(self):\n        torch.fail({HALF!r})\n"
    found = report(tmp_path, source, runner)
    assert verdicts(found) == [("golden_error", "golden", False), ("dtype_unsupported", "caller", None)]
    assert len(found.groups) == 2


def test_a_golden_is_known_by_its_file_too(tmp_path):
    found = report(tmp_path, "import add_golden\ndef test_a(): add_golden.run()", add_golden="def run():\n    {}['x']")
    assert verdicts(found) == [("golden_error", "golden", False)]


def test_a_goldens_file_may_call_the_operator_too(tmp_path):
    driver = f"import torch as torch_npu\ndef run():\n    torch_npu.fail({HALF!r})"
    found = report(tmp_path, "import add_golden\ndef test_a(): add_golden.run()", add_golden=driver)
    assert verdicts(found) == [("dtype_unsupported", "caller", None)]


@pytest.mark.parametrize(
    ("function", "error", "owner"),
    [
        ("compare_with_golden", HALF, "caller"),
        ("refresh", HALF, "caller"),
        ("golden", DTYPE, "caller"),
        ("golden", NOT_CLOSE, "operator"),
        ("golden", MEMORY.format(2), "environment"),
    ],
)
def test_what_only_surfaces_near_a_golden_is_not_its_fault(tmp_path, function, error, owner):
    source = f"def {function}():\n    torch.fail({error!r})\ndef test_golden():\n    {function}()"
    assert [each[1] for each in verdicts(report(tmp_path, source))] == [owner]


@pytest.mark.parametrize("error", ["torch.ops.aten.real.default ge_converter is not implemented!", HALF, "boom"])
def test_a_converter_clears_the_operator(tmp_path, error):
    source = f"def test_real(): conveter_real({error!r})\ndef test_eager(): torch.fail({HALF!r})"
    found = report(tmp_path, source)
    assert [each[1:] for each in verdicts(found)] == [("framework", False), ("caller", None)]
    assert len(found.groups) == 2


def test_an_allocation_larger_than_the_device_is_another_problem(tmp_path):
    source = "".join(f"def test_n{size}(): torch.fail({MEMORY.format(size)!r})\n" for size in (2, 3, 512))
    groups = report(tmp_path, source).groups
    assert [(group.category, len(group.cases)) for group in groups] == [("environment", 2), ("caller", 1)]


@pytest.mark.parametrize("name", ["gtest.log", "gtest.xml"])
def test_the_root_of_an_equality_is_the_value_that_differed(tmp_path, name):
    cases = report_on(tmp_path, **{name.replace(".", "_"): of_native_tools()[name]}).cases
    [finding] = next(case.findings for case in cases if case.name == "AddTiling.key")
    assert [line.text.strip() for line in finding.evidence[:5]] == [
        *("Which is: 103", "Expected equality of these values:", "tilingKey", "expectTilingKey", "Which is: 101")
    ]
