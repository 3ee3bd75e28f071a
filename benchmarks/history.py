"""Times `batch` and every `history` query on a generated history, and checks their answers.

    python -m benchmarks.history [--runs 365] [--cases 1000] [--keep FOLDER]

Each run is a console log and a result table, about 4 MB for 1,000 cases. Times are of the whole process.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from tests.history.planted import FLAKY_CASE, JAMMED_CASE, misread_stories, night_name, write_history, write_signature

QUERY_SECONDS, REPEAT_SHARE, CLIENT_MEGABYTES = 2, 0.05, 500


def timed(*arguments):
    """Seconds, the client's peak resident megabytes (sampled; without its workers), and its output."""
    with tempfile.TemporaryFile() as output:
        started, peak = time.perf_counter(), 0
        client = psutil.Popen([sys.executable, "-m", "analyzer", *map(str, arguments)], stdout=output)
        while client.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, client.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        if client.returncode:
            raise subprocess.CalledProcessError(client.returncode, client.args)
        output.seek(0)
        return seconds, peak / 1e6, output.read().decode()


class Benchmark:
    def __init__(self, db):
        self.db, self.misses = db, []

    def expect(self, holds, what):
        self.misses += [] if holds else [what]

    def measure(self, title, arguments, repeats=1):
        cpu_before = sum(os.times()[2:4])
        trials = [timed(*arguments, "--db", self.db) for _ in range(repeats)]
        seconds, megabytes = median(trial[0] for trial in trials), max(trial[1] for trial in trials)
        cpu = (sum(os.times()[2:4]) - cpu_before) / repeats
        print(f"{title:28}{seconds:8.2f} s{cpu:8.2f} s CPU{megabytes:7.0f} MB", flush=True)
        self.expect(megabytes < CLIENT_MEGABYTES, f"{title}: memory")
        return seconds, trials[0][2]

    def batch(self, title, *arguments, repeats=1):
        seconds, output = self.measure(title, ["batch", *arguments, "--format", "json"], repeats)
        return seconds, json.loads(output)

    def query(self, name, *arguments):
        format = [] if name == "report" else ["--format", "json"]
        seconds, output = self.measure(f"history {name}", ["history", name, *arguments, *format], repeats=3)
        self.expect(seconds < QUERY_SECONDS, f"history {name}: time")
        return list(json.loads(output).values())[-1] if format else output

    def run(self, root, runs):
        first, summary = self.batch("batch", root)
        self.expect(len(summary["added"]) == runs, "batch: runs added")
        repeat, summary = self.batch("batch again", root, repeats=3)
        self.expect(len(summary["unchanged"]) == runs and repeat < REPEAT_SHARE * first, "batch again")
        print(
            f"The repeat took {repeat / first:.1%} of the first. The store has {self.db.stat().st_size / 1e6:.1f} MB."
        )
        groups = self.query("groups")
        self.misses += misread_stories(groups, self.query("flaky"), night_name(0))
        jammed = next(group["fingerprint"] for group in groups if group["operators"] == ["Frexp"])
        self.expect(len(self.query("runs")) == runs, "runs")
        self.expect(len(self.query("show", jammed)) == runs, "show")
        self.expect(len(self.query("case", FLAKY_CASE)) == runs, "case")
        changes = [row["change"] for row in self.query("diff", night_name(0), "latest")]
        self.expect(changes.count("broke") >= 6 and changes.count("fixed") >= 3, "diff")
        self.expect(any(jammed in row["fingerprints"] for row in self.query("unknown", "--guessed")), "unknown")
        self.expect(len(self.query("trends")) >= runs, "trends")
        self.expect(jammed in self.query("report"), "report")
        self.measure("label", ["label", jammed, "--category", "hardware", "--author", "example"])
        self.batch("batch, one more signature", root, "--patterns", write_signature(self.db.parent / "patterns"))
        changed = [(row["case"], row["labelled_by"]) for row in self.query("changed")]
        self.expect(changed == [(JAMMED_CASE, "example")] * runs, "changed")


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--runs", type=int, default=365)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--keep", type=Path, help="write the runs here, or reuse those that are here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = options.keep or Path(scratch, "runs")
        if not root.exists():
            write_history(root, options.runs, options.cases)
        benchmark = Benchmark(Path(scratch, "history.db"))
        benchmark.run(root, options.runs)
    print("\n".join(f"MISSED: {miss}" for miss in benchmark.misses) or "Every answer is right and every target met.")
    return bool(benchmark.misses)


if __name__ == "__main__":
    sys.exit(main())
