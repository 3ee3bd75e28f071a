import pytest

from tests.contracts.repository import REFUSE, Repository, dtype_list, entry, page, row


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "ops-demo")


@pytest.fixture
def drifting(repo):
    """The doc promises BOOL, the header INT32; the code takes BFLOAT16 on A2 and A3 only, and a rank-0 `out`."""
    code = (
        dtype_list("NEW", "FLOAT FLOAT16 BF16")
        + dtype_list("OLD", "FLOAT FLOAT16")
        + entry(
            "aclnnDemo",
            f"""auto list = GetCurrentPlatformInfo().GetCurNpuArch() == NpuArch::DAV_2201 ? NEW : OLD;
    OP_CHECK_NULL(self, return ACLNN_ERR_PARAM_NULLPTR);
    OP_CHECK_DTYPE_NOT_SUPPORT(self, list, {REFUSE});
    OP_CHECK_DTYPE_NOT_SAME(self, out, {REFUSE});
    OP_CHECK_MAX_DIM(self, 4, {REFUSE});
    OP_CHECK_WRONG_DIMENSION(out, 0, {REFUSE});""",
        )
    )
    rows = [row("self", "FLOAT、FLOAT16、BFLOAT16、BOOL", rank="5-8"), row("out", "与self一致", rank="0")]
    doc = page("aclnnDemo", rows, errors=["self的数据类型不受支持。", "self和out的数据类型不一致。"])
    return repo.add(code=code, doc=doc, comments={"self": "数据类型支持FLOAT、FLOAT16、\n * BFLOAT16、INT32。"})
