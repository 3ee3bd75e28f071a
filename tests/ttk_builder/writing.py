"""Sends each record to the files that ttk would put it in."""

import re
from dataclasses import dataclass, field
from math import inf
from operator import itemgetter
from pathlib import Path

from tests.ttk_builder import sheets
from tests.ttk_builder.main_process import MainProcess
from tests.ttk_builder.process import stamp
from tests.ttk_builder.spec import Run

PARTS = frozenset({"console", "logs", "results", "table", "plogs"})
_CONSOLE_LEVELS = ("INFO", "WARNING", "ERROR", "CRITICAL")
_OLD_FILES = {"debug": ("DEBUG", *_CONSOLE_LEVELS)} | {
    level.lower(): (level,) for level in (*_CONSOLE_LEVELS, "COMPARE")
}


@dataclass(frozen=True)
class Files:
    run: Run
    root: Path
    begun: list = field(default_factory=list)  # the cases that a worker took up
    refused: list = field(default_factory=list)  # the cases that validation objected to
    statuses: dict = field(default_factory=dict)  # ttk's, of the cases that finished

    @property
    def console(self):
        return self.root / self.run.console

    @property
    def table(self):
        return self.root / Path(self.run.table).name

    @property
    def results(self):
        return self.root / Path(self.run.output or self.run.named_after_table("_result.csv")).name

    @property
    def logs(self):
        return self.root / "log" / self.run.route

    @property
    def plogs(self):
        return self.root / "ascend/log/debug/plog"

    def case_log(self, name):
        return self.logs / name / "ttk.log"


def write(run, root, parts=PARTS):
    """`root` is the checkout. What earlier runs left there stays, or is emptied or appended to as ttk does."""
    if not set(parts) <= PARTS:
        raise ValueError(f"the parts are {sorted(PARTS)}")
    files, main = Files(run, Path(root)), MainProcess(run)
    end = inf if run.killed_after is None else main.started + run.killed_after
    shared_logs = run.generation == "A" and "logs" in parts
    kept = []
    for case, played in main.play():
        records = _until(end, played)
        kept += records if shared_logs and not run.single_log else _of_levels(records, _CONSOLE_LEVELS)
        if records:
            files.begun.append(case.name)
            if "logs" in parts:
                _write_case_logs(files, case, records)
    if "logs" in parts and run.generation == "B" and main.logs_emptied <= end:
        for name in {case.name for case in main.cases} - set(files.begun):
            _save(files.case_log(name), "")
    own = _until(end, main.records)
    files.refused.extend(name for _, name in _until(end, main.refused))
    kept = sorted(kept + own, key=itemgetter(0))
    if shared_logs:
        for name, levels in _OLD_FILES.items():
            _save(files.root / f"ttk-{name}.log", _text(_of_levels(own if run.single_log else kept, levels)), "ab")
    if "console" in parts:
        _save(files.console, _text(_of_levels(kept, _CONSOLE_LEVELS), run.colour and run.generation == "B"))
    finished = [(case, cells) for _, case, cells in _until(end, main.finished)]
    files.statuses.update((case.name, cells["precision_status"]) for case, cells in finished)
    if "results" in parts and main.results_opened <= end:
        _save(files.results, sheets.result_table(run, finished))
        if rechecked := [row for _, row in _until(end, main.rechecked)]:
            _save(files.root / Path(run.named_after_table("_rc_summary.csv")).name, sheets.recheck_summary(rechecked))
    if "table" in parts and not run.sheet:
        _save(files.table, sheets.case_table(run))
    for process in main.processes if "plogs" in parts else ():
        if plog := [line for _, line in _until(end, zip(process.plog_times, process.plog, strict=True))]:
            created = re.sub(r"\D", "", stamp(process.plog_created))
            _save(files.plogs / f"plog-{process.pid}_{created}.log", "\n".join(plog) + "\n")
    return files


def _write_case_logs(files, case, records):
    if files.run.generation == "B":
        _save(files.case_log(case.name), _text(_of_levels(records, _OLD_FILES["debug"])))
        _save(files.logs / case.name / "ttk-compare.log", _text(_of_levels(records, ("COMPARE",))), "ab")
    elif files.run.single_log:
        for name, levels in _OLD_FILES.items():
            path = files.logs / files.run.api_of(case) / f"ttk-{name}-{case.name}.log"
            _save(path, _text(_of_levels(records, levels)), "ab")


def _until(end, timed):
    return [each for each in timed if each[0] <= end]


def _of_levels(records, levels):
    return [record for record in records if record[1] in levels]


def _text(records, colour=False):
    red = ("ERROR", "CRITICAL") if colour else ()
    return "".join(f"\x1b[31m{text}\x1b[0m\n" if level in red else f"{text}\n" for _, level, text in records)


def _save(path, text, mode="wb"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode) as file:
        file.write(text.encode())
