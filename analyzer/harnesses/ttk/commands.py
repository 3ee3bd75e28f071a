"""The commands that run a run's cases again. Both generations of ttk take them, unless the run shows its own."""

import re
from collections import defaultdict
from collections.abc import Mapping

from analyzer.harnesses.ttk.case_tables import logged_sheet
from analyzer.harnesses.ttk.options import FILTERS, CommandLine, Option, name_of, value_of
from analyzer.harnesses.ttk.runs import TtkRun
from analyzer.harnesses.ttk.selections import Selection, choosing, in_batches
from analyzer.records.commands import Rerun, TableCommand, fill, shell_word, testcase_option
from analyzer.records.report import Case
from analyzer.records.tests import Test
from analyzer.records.vocabulary import Mode, Route

SEED = "1"  # ttk takes 0 for no seed
RERUN_OUTPUT = "rerun_"
ANY_SHEET = '"$SHEET"'  # where nothing names it. Empty, it is the first

_MODE_FLAGS: dict[Mode, str] = {"cst": "-c", "dyn": "-d", "aclgraph": "--aclgraph", "bin": "-b"}
_ROUTE_MODES: dict[Route, tuple[Mode, ...]] = {
    "e2e": ("cst", "dyn", "aclgraph"),  # here -b is a way to compile, not a mode
    "kernel": ("cst", "dyn", "bin"),
    "geir": ("cst", "dyn"),
    "aclnn": (),
}
_OF_THE_BATCH = FILTERS | {"--input", "--sheet", "--output", "--append", "--progress-output"}
_DEVICES = ("--device", "--devices", "--device-blacklist")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def logged_options(run: TtkRun) -> dict[str, str]:
    # A row can ask for a level of its own, but only where the command has none.
    options = {
        "--dl": None if "no_dl" in run.facts else run.fact("dl"),
        "--plugin": _plugin_paths(run.fact("plugin") or ""),
    }
    options |= {"-b": "false"} if "online" in run.facts else {}
    options |= {"--backend": "npusim"} if "simulator" in run.facts else {}
    return {flag: value for flag, value in options.items() if value}


def _plugin_paths(logged: str) -> str:
    """ttk logs the repr of a tuple of paths."""
    quoted = ["".join(pair) for pair in re.findall(r"""'([^']*)'|"([^"]*)\"""", logged)]
    return ",".join(quoted) if quoted or logged in ("None", "()", "[]") else logged


class Launch:
    """How one run was started, and which of the report's cases are its own."""

    def __init__(self, run: TtkRun, typed: CommandLine) -> None:
        self._run, self._typed = run, typed
        self.cases: dict[Test, Selection] = {}
        self.never_started: list[Selection] = []
        self.cut_run: str | None = None
        self._modes: set[Mode] = set()  # that any of its cases ran
        self._known: dict[Route, list[Option]] = {}

    def _share_settings(self, cases: Mapping[Test, Case]) -> None:
        """A case that crashed or never started shows none of the run's settings; the others do."""
        self._modes = {mode for test in self.cases for mode in (cases[test].modes if test in cases else test.modes)}
        shown = list(self.cases.values())
        binary = next((each.binary for each in shown if each.binary), None)
        is_older = "loaded" in self._run.facts or any(each.is_older for each in shown)
        eager_was_off = any(each.eager_was_off for each in shown) or (is_older and "aclgraph" in self._modes)
        on_cpu = any(each.was_sent_to_cpu for each in shown)
        for each in shown + self.never_started:
            each.binary, each.is_older, each.was_sent_to_cpu = binary, is_older, on_cpu
            each.eager_was_off = eager_was_off

    def add_commands(self, cases: Mapping[Test, Case]) -> None:
        self._share_settings(cases)
        for test, selection in self.cases.items():
            case = cases.get(test)
            if not case or not (case.findings or case.status == "failed"):
                continue
            selection.operator = case.operator
            options = self._reproducing(selection, case)
            output = "repro_" + re.sub(r"[^\w.-]+|\.{2,}", "_", case.name)[:60]
            row = selection.row()
            case.inputs = row or case.inputs
            case.reproduce = self._command([selection], options, output)
            if row:
                kind = " ".join(filter(None, [selection.route, selection.framework(), case.variant]))
                chosen = testcase_option([case.name]) or ["--ti=0"]
                case.from_table = self._from_table(selection, kind, options, output, chosen)

    def reruns(self, cases: Mapping[Test, Case]) -> list[Rerun]:
        chosen = [selection for test, selection in self.cases.items() if test in cases]
        has_victims = any(found.caused_by for test in self.cases if test in cases for found in cases[test].findings)
        alike: dict[tuple[object, ...], list[Selection]] = defaultdict(list)
        names = {each.name for each in chosen}  # a case may have failed in one round, and never begun the next
        for each in chosen + [each for each in self.never_started if each.name not in names]:
            options = self._rerunning(each, has_victims)
            words = (
                self._start(each),
                self._words(each, options),
                self._table(each),
                bool(each.row()),
                "," in each.name,
            )
            alike[(*words, each.framework())].append(each)
        batches = [batch for together in alike.values() for batch in in_batches(together)]
        return [self._rerun(batch, has_victims, number) for number, batch in enumerate(batches, 1)]

    def _rerun(self, batch: list[Selection], has_victims: bool, number: int) -> Rerun:
        first = batch[0]
        options = self._rerunning(first, has_victims)
        table = re.sub(r"[^\w-]+", "_", (self._table(first) or "").rpartition("/")[2].rpartition(".")[0])[:60]
        output = RERUN_OUTPUT + "_".join(filter(None, [first.route, table, str(number) * (number > 1)]))
        rows = [each.row() for each in batch] if first.row() else []
        return Rerun(
            cases=[each.name for each in batch],
            kind=first.route,
            command=self._command(batch, options, output),
            rows=rows,
            from_table=self._from_table(first, first.route, options, output, None) if rows else None,
            cut_run=self.cut_run if not set(batch).isdisjoint(self.never_started) else None,
        )

    def _reproducing(self, selection: Selection, case: Case) -> list[Option]:
        """In its failing modes only, and on the device that it failed on."""
        failing = {mode for mode, status in case.modes.items() if status == "failed"}
        failing |= {mode for finding in case.findings for mode in finding.modes}
        failing = failing or {mode for mode, status in case.modes.items() if status == "unknown"}
        options = _with_modes(self._options(selection), selection, failing or self._usual_modes(selection))
        options = _with_devices(options, selection, self._devices(selection, case.device))
        if not any("xpu" in finding.root.text.lower() for finding in case.findings):
            options = _without(options, "--xpu-perf")  # fatal wherever the third-party device is not configured
        causes = {finding.cause for finding in case.findings}
        if "precision_mismatch" in causes:
            options = [each for each in options if (name_of(each), value_of(each).strip("0")) != ("--random-seed", "")]
            options = _with_defaults(options, ["--seed", SEED], ["--dump-on-fail"])
        if "nondeterminism" in causes:
            options = _with_defaults(options, ["--dl=1"])
        return options

    def _devices(self, selection: Selection, device: str | None) -> list[str]:
        """Only its row tells whether an aclnn case needs more than the one that it is logged on."""
        if not device or not device.isdecimal():
            return []
        count = int(self._run.fact("devices") or 0) if selection.route == "aclnn" and not selection.row() else 0
        return [device, *map(str, range(int(device[:9]) + 1, count))]

    def _rerunning(self, selection: Selection, has_victims: bool) -> list[Option]:
        options = _with_modes(self._options(selection), selection, self._usual_modes(selection))
        options = _with_devices(options, selection, [])
        # A worker that has met a device fault would fail the next cases again.
        return _with_defaults(options, ["--proc-no-reuse"]) if has_victims else options

    def _usual_modes(self, selection: Selection) -> set[Mode]:
        """Empty where the typed command has them."""
        return set() if self._typed.route == selection.route else self._modes

    def _options(self, selection: Selection) -> list[Option]:
        if selection.route not in self._known:
            # A command line for another route says nothing about this case.
            typed = self._typed.options if self._typed.route == selection.route else []
            logged = [
                [flag, value] if flag == "--plugin" else [f"{flag}={value}"]
                for flag, value in logged_options(self._run).items()
            ]
            self._known[selection.route] = _with_defaults(_without(typed, *_OF_THE_BATCH), *logged)
        options = self._known[selection.route]
        if (rounds := int(self._run.fact("rounds") or selection.rounds)) > 1:
            options = [*options, [f"--rerun={rounds}"]]
        if selection.was_sent_to_cpu:
            options = _with_defaults(options, ["--cpu"] if selection.is_older else ["--backend=cpu"])
        return _with_defaults(options, ["-b"]) if selection.route == "geir" and selection.binary else options

    def _table(self, selection: Selection) -> str | None:
        typed = self._typed.value("--input") if self._typed.route == selection.route else None
        return self._run.fact("table") or (typed and fill(typed, selection)) or selection.table()

    def _sheet(self, selection: Selection, table: str) -> str:
        if not table.lower().endswith((".xlsx", ".xlsm")):
            return ""
        sheet = logged_sheet(self._run) if table == self._run.fact("table") else None
        if sheet is None and (row := selection.row_in(table)):
            sheet = row.sheet
        if sheet is None and self._typed.route != selection.route:
            return f" --sheet {ANY_SHEET}"
        sheet = self._typed.value("--sheet") if sheet is None else sheet
        return f" --sheet{'=' if sheet.startswith('-') else ' '}{shell_word(sheet)}" if sheet else ""

    def _command(self, cases: list[Selection], options: list[Option], output: str) -> str | None:
        """From the run's own table, or else from one that is known to hold the cases."""
        first = cases[0]
        tables = [table for table in (self._table(first), first.table()) if table]
        for table in sorted(tables, key=lambda table: ANY_SHEET in self._sheet(first, table)):
            if chosen := choosing(cases, table):
                source = shell_word(f"./{table}" if table.startswith("-") else table) + self._sheet(first, table)
                command = f"{self._start(first)} {source} {self._end(first, options, output, chosen)}"
                return command if command.isprintable() else None
        return None

    def _from_table(
        self, selection: Selection, kind: str, options: list[Option], output: str, chosen: Option | None
    ) -> TableCommand | None:
        before, after = self._start(selection), self._end(selection, options, output, chosen)
        return TableCommand(kind=kind, before=before, after=after) if (before + after).isprintable() else None

    def _start(self, selection: Selection) -> str:
        return " ".join([*map(_launcher_word, self._typed.launcher), selection.route, "-i"])

    def _end(self, selection: Selection, options: list[Option], output: str, chosen: Option | None) -> str:
        """The batch's own results must not be overwritten."""
        last = map(shell_word, ["-o", f"{output}.csv", *(chosen or ())])
        return " ".join([*self._words(selection, options), *last])

    def _words(self, selection: Selection, options: list[Option]) -> tuple[str, ...]:
        return tuple(shell_word(fill(word, selection)) for option in options for word in option)


def _launcher_word(word: str) -> str:
    # `NAME=a b` before the program stays an assignment only if the name is left outside the quotes.
    name = _ASSIGNMENT.match(word)
    return name.group() + shell_word(word[name.end() :]) if name else shell_word(word)


def _without(options: list[Option], *names: str) -> list[Option]:
    return [option for option in options if name_of(option) not in names]


def _with_defaults(options: list[Option], *defaults: Option) -> list[Option]:
    present = set(map(name_of, options))
    return options + [option for option in defaults if name_of(option) not in present]


def _with_modes(options: list[Option], selection: Selection, modes: set[Mode]) -> list[Option]:
    if not modes:
        return options
    route, switches = selection.route, []
    # Where nothing shows how the binary was had, it is the shipped one: the older ttk supports no other.
    binary = next((value_of(each) for each in options if name_of(each) == "--binary"), selection.binary or "release")
    if selection.eager_was_off and selection.is_older:
        modes = modes - {"eager"} | {"aclgraph"}  # its only way to skip eager
    for mode in _ROUTE_MODES[route]:
        flag = _MODE_FLAGS[mode]
        options = _without(options, name_of([flag]))
        if mode in modes:
            # To the older ttk a bare -b means nothing.
            switches.append([flag, "release" if binary == "release" else "true"] if mode == "bin" else [flag])
        elif route == "geir" or (route, mode) == ("kernel", "dyn"):  # these can be on without being asked for
            switches.append([f"{flag}=false"])
    if route == "e2e" and not switches:
        return _without(options, "--super-kernel", "--eager")  # ttk refuses both without a graph mode
    skips_eager = selection.eager_was_off and not selection.is_older
    return _with_defaults(options + switches, *[["--eager=false"]] * skips_eager)


def _with_devices(options: list[Option], selection: Selection, devices: list[str]) -> list[Option]:
    """ttk starts workers on no more devices than it has cases, so those that are wanted must be the first."""
    named = selection.device_ids()
    if "all" in named or not (named or devices) or (selection.is_multi_device and not named):
        return options
    wanted = ",".join(named or devices)
    kept = [
        each
        for each in options
        if name_of(each) not in _DEVICES or (name_of(each), value_of(each)) == ("--devices", wanted)
    ]
    return _with_defaults(kept, [f"--device-whitelist={wanted}"])
