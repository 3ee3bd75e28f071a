"""The fuzz target for dumped tensors, and its seeds.

An input is a result table, then the files of one case's dump folder, each as its name, a newline and its bytes.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from analyzer.render.dump_figures import figures
from analyzer.render.dump_line import blocks
from tests.dumps.planting import PLANTERS, planted
from tests.dumps.writing import write_run

NEXT_TENSOR = b"\n@@@\n"


def files_in(data):
    table, *tensors = data.split(NEXT_TENSOR, 8)
    files = {"cases_result.csv": table}
    for tensor in tensors:
        name, _, content = tensor.partition(b"\n")
        if name == b"ttk-compare.log":
            files["log/e2e/c1/ttk-compare.log"] = content
        elif re.fullmatch(rb"\w[\w.]{0,100}", name):
            files[f"dump/c1/{name.decode()}"] = content
    return files


def check(report):

    for case in report.cases:
        for dump in (finding.dump for finding in case.findings if finding.dump):
            assert 0 < dump.wrong <= dump.last - dump.first + 1 and dump.last < dump.elements
            assert dump.strip.strip("0") and len(dump.model_dump_json()) < 10_000
            assert "?" not in blocks(dump) and "nan" not in figures(dump, "en")


def seeds():

    for pattern in PLANTERS:
        small = [each for seed in range(40) if (each := planted(pattern, seed)).golden.size < 400]
        for number, dumped in enumerate(small[:4]):
            dumped.name, dumped.third_party = "c1", dumped.output if number == 3 else None
            if number == 2:
                dumped.output = {"eager": dumped.output, "dyn": np.flip(dumped.output)}
            with TemporaryDirectory() as folder:
                root = Path(folder)
                # Without metrics, only the listed differences are checked, so more changes reach the analysis.
                files = write_run(root, dumped, "npy" if number % 2 else "bin", metrics=number == 1)
                parts = [*sorted(root.glob("dump/c1/*")), root / "log/e2e/c1/ttk-compare.log"]
                table = files.results.read_bytes()
                if number == 0:
                    table = re.sub(rb"[\d.]+%", b"FAIL", table)
                tensors = [b"%b\n%b" % (part.name.encode(), part.read_bytes()) for part in parts]
                tensors[-1] = b"\n".join(tensors[-1].split(b"\n")[:8])
                yield NEXT_TENSOR.join([table, *tensors])
