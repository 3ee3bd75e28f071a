"""The run under samples/dumps."""

import numpy as np

from tests.dumps import kernels
from tests.dumps.writing import Dumped, write_run
from tests.ttk_builder import PARTS, Case


def write_sample(root):
    chance = np.random.default_rng(7)
    x = chance.uniform(-16, 16, (16, 64)).astype(np.float16)
    # Worked out in float64, so that every machine writes the same bytes.
    softplus = np.logaddexp(x.astype(np.float64), 0)
    overflowed = np.where(np.exp(x.astype(np.float64)) >= 65520, np.inf, softplus).astype(np.float16)
    remainder, fmod = np.remainder(x, np.float16(3)), np.fmod(x, np.float16(3)).astype(np.float32)
    inputs, output, golden = kernels.mul_races_on_one_core(chance)
    failing = [
        Dumped(inputs, output, golden, "aclnnMul_L1_001", "torch.mul"),
        Dumped(*kernels.relu_copies_whole_blocks_only(chance), "aclnnRelu_L1_002", "torch.relu"),
        Dumped([x], overflowed, softplus.astype(np.float32), "aclnnSoftplus_L1_003", "torch.nn.functional.softplus"),
        Dumped([x], remainder, fmod, "aclnnRemainder_L1_004", "torch.remainder", third_party=remainder),
    ]
    for each in failing[2:]:
        each.options = {"data_range": (-16.0, 16.0)}
    passing = [Case("aclnnAdd_L1_000", "torch.add")]
    write_run(root, failing, parts=PARTS - {"plogs"}, passing=passing, started="2026-11-12 01:00:00")
