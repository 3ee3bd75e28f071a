"""A name that is missing because it was mistyped says nothing against the installation."""

import pytest

from tests.roots.test_plain_logs import TRACEBACK

LACKS = "AttributeError: module '{}' has no attribute '{}'"


@pytest.mark.parametrize(
    ("error", "meant"),
    [
        (LACKS.format("numpy", "zeross"), "zeros"),
        (LACKS.format("numpy", "zeross") + ". Did you mean: 'zeros'?", "zeros"),
        (LACKS.format("numpy.random", "unifrom"), "uniform"),
        (LACKS.format("torch", "tensr"), "tensor"),
        (LACKS.format("torch.npu", "synchronise"), "synchronize"),
        (LACKS.format("helpers", "load_cnofig") + ". Did you mean: 'load_config'?", "load_config"),
        ("AttributeError: 'Tensor' object has no attribute 'contigous'", "contiguous"),
        ("ImportError: cannot import name 'Liner' from 'torch.nn' (/opt/torch/nn/__init__.py)", "Linear"),
        ("TypeError: run() got an unexpected keyword argument 'devcie'. Did you mean 'device'?", "device"),
    ],
)
def test_a_slip_is_the_callers(findings, error, meant):
    (finding,) = findings(TRACEBACK.format("a.py"), error)
    assert (finding.cause, finding.category, finding.facts["expected"]) == ("unknown", "caller", meant)
    assert finding.root.text == error


@pytest.mark.parametrize(
    "error",
    [
        LACKS.format("numpy", "dtypes"),
        LACKS.format("numpy", "float") + ". Did you mean: 'cfloat'?",
        LACKS.format("numpy", "float_"),
        LACKS.format("numpy", "round_"),
        LACKS.format("torch", "compiler") + ". Did you mean: 'compile'?",
        LACKS.format("torch", "uint64") + ". Did you mean: 'int64'?",
        LACKS.format("torch_npu", "npu_gating_v2") + ". Did you mean: 'npu_gating_v1'?",
        LACKS.format("triton.language", "gather"),
        "ImportError: cannot import name 'get_config' from 'vllm.core' (core.py). Did you mean: 'get_configs'?",
    ],
)
def test_a_name_of_another_release_is_no_slip(findings, error):
    (finding,) = findings(TRACEBACK.format("a.py"), error)
    assert finding.cause == "version_skew"
