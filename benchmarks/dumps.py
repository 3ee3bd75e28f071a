"""Times `analyze` on a large dumped output beside numpy's own load and compare. Every timed run checks its answer.

python -m benchmarks.dumps --work FOLDER [--megabytes 1000] [--repeats 3]
"""

import argparse
import shutil
import sys
from pathlib import Path

import numpy as np

from benchmarks.speed import analyze, says
from benchmarks.timing import Job, quoted, side_by_side
from tests.dumps.writing import MIXED, compared
from tests.ttk_builder import Case, Run, WrongValues, write

ROW, ROWS_AT_ONCE = 2000, 250
NUMPY = """import sys, numpy as np
output, golden = np.fromfile(sys.argv[1], sys.argv[2]), np.fromfile(sys.argv[3], sys.argv[4])
print("wrong", np.count_nonzero(~np.isclose(output, golden, float(sys.argv[5]), float(sys.argv[6]))))"""
# dtypes of output and golden, the fault in each batch of rows, and what the report must say
WORKLOADS = [
    ("float16", "float32", np.s_[:, -8:], "last 8 of every 2,000"),
    ("float32", "float32", np.s_[:, -8:], "last 8 of every 2,000"),
    ("float32", "float32", np.s_[:], "exactly half"),
]


def write_workload(root: Path, megabytes: int, dtype: str, golden_dtype: str, where: object) -> tuple[Job, int]:
    golden = np.random.default_rng(0).uniform(0.5, 1, (ROWS_AT_ONCE, ROW)).astype(golden_dtype)
    output = golden.astype(dtype)
    output[where] /= 2
    batches, logged = megabytes * 10**6 // output.nbytes, compared(output, golden)
    outcome = WrongValues(logged.precision, logged.differences, logged.metrics)
    write(Run([Case("c1", dtypes=(dtype,), shapes=((batches * ROWS_AT_ONCE, ROW),), outcome=outcome)]), root)
    (root / "dump/c1").mkdir(parents=True)
    paths = [root / f"dump/c1/output_eager_0_{dtype}.bin", root / f"dump/c1/golden_0_{golden_dtype}.bin"]
    for path, batch in zip(paths, (output, golden), strict=True):
        with path.open("wb") as file:
            for _ in range(batches):
                batch.tofile(file)
    command = quoted(sys.executable, "-c", NUMPY, paths[0], dtype, paths[1], golden_dtype, *MIXED[dtype][:2])
    wrong = batches * output[where].size
    return Job(command, says(f"wrong {wrong}")), wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    all_met = True
    for dtype, golden_dtype, where, words in WORKLOADS:
        root = options.work.resolve() / "dumped"
        root.mkdir(parents=True)
        try:
            numpy, wrong = write_workload(root, options.megabytes, dtype, golden_dtype, where)
            ours = analyze(root, words, f"the {wrong:,} wrong")
            side_by_side([ours, numpy], options.repeats)
            ratio, megabytes = ours.median / numpy.median, ours.peak_megabytes()
        finally:
            shutil.rmtree(root)
        all_met &= ratio <= 3 and megabytes < 400
        print(f"{dtype} against {golden_dtype}, {wrong:,} wrong: {ours.median:.2f} s, {megabytes:.0f} MB; ", end="")
        print(f"numpy {numpy.median:.2f} s; ratio {ratio:.2f}")
    sys.exit(not all_met)


if __name__ == "__main__":
    main()
