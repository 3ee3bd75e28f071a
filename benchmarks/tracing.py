"""How often a printed line is traced to its statement, and what tracing costs. Needs cpp and universal-ctags.

python -m benchmarks.tracing OPBASE REPO... [--count 500] [--seed 1] [--misses]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from analyzer import analyze
from analyzer.contracts.folder import folders_at
from analyzer.tracing.sources import add_sources
from benchmarks.statement_sample import Sampler

FORMS = ("plog", "block", "bare")


def write_logs(samples, form, folder):
    folder.mkdir()
    written = {f"{number}.log": sample for number, sample in enumerate(samples) if sample.logs[form]}
    for name, sample in written.items():
        (folder / name).write_text(sample.logs[form] + "\n")
    return written


def outcome(sample, case):
    finding = case.findings[0] if case.findings else None
    if not finding or finding.root.line != 1 or not (finding.source or finding.untraced):
        return "no root"
    if not (source := finding.source):
        return finding.untraced.fitting
    is_right = source.file == sample.file and sample.first <= source.line <= sample.last
    return "traced" if is_right else "wrong"


def score(samples, form, repo, folder, show_misses):
    written = write_logs(samples, form, folder)
    report = analyze(folder, ops_repos=repo)
    counts = Counter()
    for case in report.cases:
        counts[result := outcome(sample := written[case.name], case)] += 1
        source = case.findings[0].source if case.findings else None
        counts["several, with a twin"] += result == "several" and sample.has_twin
        counts["with condition"] += result == "traced" and bool(source.condition)
        if show_misses and result != "traced":
            named = f"{source.file}:{source.line}" if source else ""
            print(f"  {form} {result} {sample.file}:{sample.first} {named}\n    {sample.logs[form]!r}")
    names = ("traced", "wrong", "several", "several, with a twin", "none", "no root", "with condition")
    print(f"{repo.name} {form}: {len(written)} lines;", "; ".join(f"{counts[n] / len(written):.1%} {n}" for n in names))
    return report


def score_strangers(report, others):
    """Lines of one repository, traced in the others: nearly all should find nothing."""
    add_sources(report, folders_at(others))
    named = sum(bool(finding.source) for case in report.cases for finding in case.findings[:1])
    print(f"    in the other repositories: {named / len(report.cases):.1%} are given a statement")


# In a new process, so that the imports and the listing of the checkout count.
TIMED = """
import gc, sys, time
from pathlib import Path
from analyzer import analyze
gc.disable()  # as the command does
report = analyze(sys.argv[1])
start = time.process_time(), time.perf_counter()
from analyzer.contracts.folder import folders_at
from analyzer.tracing.sources import add_sources
add_sources(report, folders_at([Path(sys.argv[2])]))
print(time.process_time() - start[0], time.perf_counter() - start[1])
"""


def evict(repo):
    """Takes its files out of the page cache."""
    for path in folders_at([repo])[0].paths:
        with (repo / path).open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def time_tracing(samples, form, repo, folder):
    write_logs([sample for sample in samples if sample.logs[form]][:100], form, folder)

    def seconds():
        return tuple(map(float, subprocess.check_output([sys.executable, "-c", TIMED, folder, repo]).split()))

    evict(repo)
    for cache, (cpu, wall) in (("cold", seconds()), ("warm", min(seconds() for _ in range(3)))):
        print(f"{repo.name} {form}, {cache}: 100 problems take {cpu:.2f} s of CPU time, {wall:.2f} s in all")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opbase", type=Path)
    parser.add_argument("repos", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each line that is not traced")
    parser.add_argument("--time", action="store_true", help="time the tracing instead")
    options = parser.parse_args()
    for repo in options.repos:
        samples = Sampler(repo, options.opbase, options.seed).draw(options.count)
        with tempfile.TemporaryDirectory() as folder:
            for form in FORMS:
                if options.time:
                    time_tracing(samples, form, repo, Path(folder, form))
                    continue
                report = score(samples, form, repo, Path(folder, form), options.misses)
                if others := [other for other in options.repos if other != repo]:
                    score_strangers(report, others)


if __name__ == "__main__":
    main()
