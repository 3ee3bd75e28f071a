"""Times `analyze` beside ripgrep and, if it is on the PATH, ascend-fd. Every timed run checks its answer.

    python -m benchmarks.speed targets|paths|scaling --work FOLDER [--plogs FOLDER] [--repeats 5]

`--plogs` holds plog/ (real logs, from hicann/oam-tools) and tools/make_plog.py, which writes large ones from them.
"""

import argparse
import compileall
import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.suite_logs import FAILING, WRITERS
from benchmarks.timing import Job, quoted, side_by_side
from benchmarks.workloads import Workloads

CHECKOUT = Path(__file__).resolve().parent.parent
FLOOR = "import regex, typer\nfrom pydantic import BaseModel\nclass Model(BaseModel):\n    field: int"
MARKERS = r"\[ERROR\]|Traceback|Error:|FAIL|Killed"
TRIAGE = quoted(sys.executable, "-m", "analyzer")


def says(*fragments: str) -> Callable[[str], bool]:
    return lambda output: all(fragment in output for fragment in fragments)


def analyze(path: object, *expected: str, options: str = "") -> Job:
    return Job(f"{TRIAGE} analyze {quoted(path)} --lang en {options}", says(*expected))


def floor() -> Job:
    return Job(quoted(sys.executable, "-c", FLOOR), lambda output: not output)


def ttk_totals(cases: int, failing: float) -> str:
    return f"{cases:,} cases: {round(cases * failing):,} failed"


def suite_totals(tests: int) -> str:
    return ttk_totals(tests, FAILING)


def targets(work: Workloads, repeats: int) -> bool:
    rows = [
        ("88 KB plog", work.small_plog(), "GatherV3", {"floors": 1.52}),
        ("1 GB plog", work.plog("sparse", 1000), "GatherV2", {"ripgreps": 6.7, "MB": 200, "speed-up": 100}),
        ("20 MB of errors", work.plog("dense", 20), "TransData", {"floors": 2.8, "speed-up": 20}),
        ("20 MB of errors that all differ", work.distinct_errors(20), "triton", {"floors": 15}),
        ("10,000-case run", work.ttk_run(10_000, 0.08), ttk_totals(10_000, 0.08), {"floors": 14, "MB": 300}),
        ("10,000 cases, all failing", work.ttk_run(10_000, 1.0), ttk_totals(10_000, 1.0), {"floors": 35, "MB": 500}),
        *(
            (f"50,000 cases in {file}", work.suite(file, 50_000), suite_totals(50_000), {"floors": 15})
            for file in WRITERS
        ),
    ]
    all_met = True
    for name, path, expected, limits in rows:
        ours, base, ripgrep = analyze(path, expected), floor(), Job(quoted("rg", "-c", MARKERS, path), says(":"))
        side_by_side([ours, base, ripgrep], repeats)
        figures = {"floors": ours.median / base.median, "ripgreps": ours.median / ripgrep.median}
        figures["MB"] = ours.peak_megabytes()
        line = f"{name}: {ours.median:.2f} s (floor {base.median:.2f} s, ripgrep {ripgrep.median:.2f} s"
        if shutil.which("ascend-fd") and "speed-up" in limits:
            # It refuses a file of more than 512 MiB, so it gets a fifth of the large one.
            parts, given = (5, work.plog("sparse", 200)) if "GB" in name else (1, path)
            peer = Job(quoted("ascend-fd", "single-diag", "--process_log", given, "-o", "."), says("AISW_CANN"))
            peer.seconds = [peer.run() for _ in range(1 if "GB" in name else 3)]
            figures["speed-up"] = parts * peer.median / ours.median
            line += f", ascend-fd {peer.median:.2f} s" + (f" for 1/{parts} of it" if parts > 1 else "")
        print(f"{line})")
        for unit, figure in figures.items():
            limit = limits.get(unit)
            met = not limit or (figure >= limit if unit == "speed-up" else figure <= limit)
            print(f"    {figure:7.2f} {unit}" + (f"  target {limit}: {'met' if met else 'MISSED'}" if limit else ""))
            all_met &= met
    return all_met


def paths(work: Workloads, repeats: int) -> bool:
    plog, run = work.plog("sparse", 1000), work.ttk_run(10_000, 0.08)
    totals, sample = ttk_totals(10_000, 0.08), CHECKOUT / "samples" / "nightly"

    def api(path: Path, expected: str) -> Job:
        code = f"import analyzer; print(analyzer.analyze({str(path)!r}).groups)"
        return Job(quoted(sys.executable, "-c", code), says(expected))

    jobs = {
        "floor": floor(),
        "--help": Job(f"{TRIAGE} --help", says("analyze")),
        "explain": Job(f"{TRIAGE} explain 161002", says("ACLNN_ERR_PARAM_INVALID")),
        "43-case sample": analyze(sample, "43 cases"),
        "43-case sample, Python API": api(sample, "kernel_fault"),
        "43-case sample, --report-dir": analyze(sample, "43 cases", options="--report-dir out"),
        "1 GB plog, Python API": api(plog, "kernel_fault"),
        "1 GB plog, standard input": analyze("-", "GatherV2", options=f"< {quoted(next(plog.rglob('*.log')))}"),
        "1 GB plog, gzip": analyze(work.gzipped(plog), "GatherV2"),
        "1 GB of server log": analyze(work.serving_log(1000), "triton"),
        "10,000 cases, Python API": api(run, "kernel_fault"),
        "10,000 cases, shapes that differ": analyze(work.varied_ttk_run(10_000), totals),
        "10,000 cases, tar.gz": analyze(work.archived(run, "gztar"), totals),
        "10,000 cases, zip": analyze(work.archived(run, "zip"), totals),
        "10,000 cases, result table only": analyze(run / "cases_result.csv", "10,000 cases"),
    }
    for format in ("json", "cannbot", "markdown", "html", "junit", "csv"):
        jobs[f"10,000 cases, {format}"] = analyze(run, "aclnnInplaceCopy", options=f"--format {format}")
    for name, job in jobs.items():
        side_by_side([job], repeats)
        print(f"{name:34} {job.median:6.2f} s {job.peak_megabytes():6.0f} MB", flush=True)
    return True


def _ttk_job(work: Workloads, failing: float, times: int) -> Job:
    return analyze(work.ttk_run(1_000 * times, failing), ttk_totals(1_000 * times, failing))


def _suite_job(work: Workloads, file: str, times: int) -> Job:
    return analyze(work.suite(file, 50_000 * times), suite_totals(50_000 * times))


def scaling(work: Workloads, repeats: int) -> bool:
    sizes = {
        "plog, 1 GB": lambda times: analyze(work.plog("sparse", 1000 * times), "GatherV2"),
        "errors, 20 MB": lambda times: analyze(work.plog("dense", 20 * times), "TransData"),
        "errors that all differ, 20 MB": lambda times: analyze(work.distinct_errors(20 * times), "triton"),
        "run, 1,000 cases": partial(_ttk_job, work, 0.08),
        "run, 1,000 failing cases": partial(_ttk_job, work, 1.0),
    }
    for file in WRITERS:
        sizes[f"{file}, 50,000 tests"] = partial(_suite_job, work, file)
    for name, job_at in sizes.items():
        jobs = [job_at(1), job_at(10)]
        for job in jobs:
            side_by_side([job], repeats)
        small, large = (f"{job.median:.2f} s, {job.peak_megabytes():.0f} MB" for job in jobs)
        print(f"{name}: {small}; at ten times the size: {large}", flush=True)
    return True


def main() -> None:
    suites = {"targets": targets, "paths": paths, "scaling": scaling}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--work", type=Path, required=True, help="where the inputs are written and kept")
    parser.add_argument("--plogs", type=Path, default=CHECKOUT.parent / "shared")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    compileall.compile_dir(CHECKOUT / "analyzer", quiet=1)
    sys.exit(not suites[arguments.suite](Workloads(arguments.work, arguments.plogs), arguments.repeats))


if __name__ == "__main__":
    main()
