"""Several nights in one checkout, which ttk never cleans: each report has its own night, and a cut one is not green."""

import random
from dataclasses import replace

import pytest

from tests.diagnosis.helpers import analyse
from tests.ttk_builder import Case, Crashes, Invalid, Passes, Run, TimesOut, WrongValues, failures, write

NAMES = [f"case_{number}" for number in range(8)]
FAILURES = (
    {"outcome": WrongValues()},
    {"outcome": failures.dtype_rejected()},
    {"outcome": Crashes()},
    {"outcome": TimesOut()},
    {"golden": failures.golden_raises()},
    {"invalid": Invalid()},
)
CASE_TIME = 1500  # milliseconds, roughly


def fails(case):
    return case.outcome != Passes() or bool(case.golden or case.invalid)


class Checkout:
    """Writes nights, and keeps what the latest one's report must say."""

    def __init__(self, root, chance):
        self.root, self.chance = root, chance
        route, generation = chance.choice(["e2e", "e2e", "aclnn", "kernel", "geir"]), chance.choice("BBA")
        self.options = {"route": route, "generation": generation, "workers": chance.randint(1, 2), "debug_lines": 1}
        self.options["single_log"] = generation == "A" and chance.random() < 0.4
        self.in_container = chance.random() < 0.5  # then every night has the same pids

    def night(self, day):
        chance = self.chance
        self.day, self.statuses, self.is_cut, self.hides_plan = day, {}, False, False
        selected = chance.sample(NAMES, chance.randint(2, len(NAMES))) if chance.random() < 0.6 else NAMES
        # Under --single-log no file says which of two shards a case was in.
        is_sharded = chance.random() < 0.4 and not self.options["single_log"]
        shards = [selected[::2], selected[1::2]] if is_sharded else [selected]
        for number, names in enumerate(shards):
            files = {"console": f"shard{number}.log", "output": f"shard{number}.csv"} if len(shards) > 1 else {}
            self.run(names, f"20:00:0{number}", number, **files)
        again = [name for name in selected if self.statuses.get(name) != {"passed"}]
        if again and len(again) < len(selected) and chance.random() < 0.4:
            # A run that repeats no case of the night might as well be another shard.
            is_known_as_rerun = any(self.statuses.get(name) == {"failed"} for name in again)
            self.run(again, "23:00:00", 2, may_be_killed=False, console="again.log", output="again.csv")
            self.is_cut = None if self.is_cut and (self.hides_plan or not is_known_as_rerun) else False

    def is_first(self, run, name):
        """A log that the older ttk appends to shows a bare start only on its first line."""
        log = self.root / "log" / run.route / run.api_of(Case(name)) / f"ttk-debug-{name}.log"
        return run.single_log and log.read_text("utf-8").startswith(run.started[:13])

    def run(self, names, clock, number, may_be_killed=True, **files):
        chance = self.chance
        kinds = [kind for kind in FAILURES if "invalid" not in kind or may_be_killed]
        cases = {name: Case(name, **chance.choice(kinds) if chance.random() < 0.3 else {}) for name in NAMES}
        pid = 1000 + 100 * number + (0 if self.in_container else 1000 * self.day)
        run = Run(list(cases.values()), started=f"2026-11-{self.day:02} {clock}", pid=pid, **self.options, **files)
        if may_be_killed and chance.random() < 0.35:
            run.killed_after = int(chance.choice([chance.uniform(5, 60), chance.uniform(5, CASE_TIME * len(names))]))
        written = write(replace(run, only=names if names != NAMES else ()), self.root)
        console = written.console.read_text("utf-8")
        self.is_cut |= " complete" not in console
        self.hides_plan |= "Case number" not in console
        for name in names:
            planted = "failed" if fails(cases[name]) else "passed"
            if name in written.statuses or name in written.refused:
                self.statuses[name] = {planted}
            elif f" {name} " in console or (
                name in written.begun and (run.generation == "B" or self.is_first(run, name))
            ):
                self.statuses[name] = {planted, "failed"}  # its worker may have printed the result before the kill


@pytest.mark.parametrize("seed", range(60))
def test_each_report_has_exactly_its_night(tmp_path, seed):
    checkout = Checkout(tmp_path, random.Random(seed))
    for day in (10, 11, 12):
        checkout.night(day)
        report = analyse(tmp_path)
        cases = [case for case in report.cases if case.name in NAMES]
        assert sorted(case.name for case in cases) == sorted(checkout.statuses)
        assert [case.name for case in cases if case.status not in checkout.statuses[case.name]] == []
        assert report.run.started.startswith(f"2026-11-{day} 20:00")
        if checkout.is_cut:
            assert any(case.status == "failed" for case in report.cases)
        elif checkout.is_cut is not None:
            assert len(cases) == len(report.cases)


@pytest.mark.parametrize("generation", "AB")
@pytest.mark.parametrize("route", ["e2e", "aclnn", "kernel", "geir"])
def test_a_console_cut_at_any_byte_is_not_green(tmp_path, route, generation):
    """Alone, and among the files of a green night before."""
    run = Run([Case("a"), Case("b")], route=route, generation=generation, debug_lines=0)
    write(run, tmp_path / "checkout")
    console = write(replace(run, started="2026-11-11 20:00:00"), tmp_path / "whole").console.read_bytes()
    end = console.index(b"All testcases completed" if generation == "B" else b"ttk Profiling complete")
    (tmp_path / "alone").mkdir()
    first_record = console.index(b" -i ")
    for size in random.Random(route).sample(range(first_record, end), 25):
        for folder in (tmp_path / "alone", tmp_path / "checkout"):
            (folder / "console.log").write_bytes(console[:size])
            assert "failed" in [case.status for case in analyse(folder).cases], (folder.name, console[:size][-200:])
