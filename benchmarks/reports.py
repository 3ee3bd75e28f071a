"""Times `show`, and a log of very many problems: python -m benchmarks.reports --work FOLDER"""

import argparse
import random
import string
import subprocess
from pathlib import Path

from benchmarks.speed import TRIAGE, analyze, floor, says, ttk_totals
from benchmarks.timing import Job, quoted, side_by_side
from tests.ttk_builder import nightly, write

_TRACEBACK = """Traceback (most recent call last):
  File "a.py", line 1, in f
    import x
ModuleNotFoundError: No module named '{}'
"""


def listing(work: Path, cases: int) -> Job:
    logs, report = work / f"night-{cases}", work / f"night-{cases}.json"
    if not logs.exists():
        write(nightly(cases), logs)
    subprocess.run(f"{TRIAGE} analyze {quoted(logs, '--format', 'json', '--output', report)}", shell=True, check=True)
    return Job(f"{TRIAGE} show {quoted(report)} --lang en", says(ttk_totals(cases, 0.08), "aclnnInplaceCopy"))


def many_problems(work: Path, problems: int) -> Job:
    log, chance = work / f"problems-{problems}.log", random.Random(0)
    names = ("".join(chance.choices(string.ascii_lowercase, k=8)) for _ in range(problems))
    log.write_text("".join(map(_TRACEBACK.format, names)))
    return analyze(log, f"{problems:,} problems", options="--report-dir out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    work = arguments.work.absolute()
    work.mkdir(parents=True, exist_ok=True)
    for name, job, target in (
        ("show, 10,000 cases", listing(work, 10_000), 2),
        ("1,000 problems, --report-dir", many_problems(work, 1_000), 15),
        ("10,000 problems, --report-dir", many_problems(work, 10_000), 150),
    ):
        base = floor()
        side_by_side([job, base], arguments.repeats)
        floors = job.median / base.median
        verdict = "met" if floors <= target else "MISSED"
        print(f"{name:30} {floors:6.1f} floors  target {target}: {verdict}  {job.peak_megabytes():5.0f} MB", flush=True)


if __name__ == "__main__":
    main()
