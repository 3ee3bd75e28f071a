"""From a command and its files to the cases that would run."""

import re
from dataclasses import dataclass
from pathlib import Path

from . import arguments, tables
from .arguments import numbers_of, words_of
from .refusal import NEWER, OLDER, refuse_if

_KERNEL_RERUNS = ("precision_status", "dyn_perf_us", "cst_perf_us")
_RERUN_COLUMNS = {
    "kernel": (*_KERNEL_RERUNS, "bin_perf_us", "perf_status"),
    "geir": _KERNEL_RERUNS,
    "e2e": ("precision_status", "deterministic_status"),
}
_NO_INPUTS = ("testcase_name", "network_name", "remark", "priority", "soc_series", "is_enabled")


@dataclass
class PlannedCase:
    name: str
    inputs: dict  # What decides the call and its comparison, by column.
    unknown_columns: dict  # A plugin's `describe` gets these, if the shapes or the dtypes are left out.
    data: tuple | None = None  # Equal where the random values are. None: other values each time.
    stillborn: str | None = None  # Why ttk would fail the case without running it.


@dataclass
class Plan:
    subcommand: str
    settings: dict
    modes: frozenset
    shipped_kernels: bool
    dumps: set
    devices: frozenset
    cases: list[PlannedCase]  # With `--tc`, those that it draws from.
    output: Path

    @property
    def names(self):
        return [case.name for case in self.cases]


def plan(command, folder, generation=NEWER, *, devices=8, soc=None, remote=False):
    """What `command` does when run in `folder`, on a machine with so many devices. Raises `Refused`."""
    subcommand, settings = arguments.read_command(command, generation)
    arguments.check_together(subcommand, settings, generation, remote)
    usable = arguments.devices_of(settings, generation, devices)
    table = Path(folder, settings["input"])
    columns, rounds = _rerun(subcommand, settings.get("rerun"), generation)
    cases = {}
    for rows in tables.read_tables(table, settings.get("sheet"), generation):
        letter = _row_kind(subcommand, rows, generation)
        for index, (row, unknown) in enumerate(tables.read_cases(rows, letter, generation)):
            if _selected(row, index, settings, soc) and _failed_before(columns, unknown):
                name = row["testcase_name"]
                if name in cases and generation == OLDER:
                    copies = (f"{name}_{_operator(row)}_dup{number}" for number in range(len(cases)))
                    name = next(copy for copy in copies if copy not in cases)
                tables.settle(row, generation)
                cases.setdefault(name, ({key: row[key] for key in row if key not in _NO_INPUTS}, unknown))
    refuse_if(not cases, "no case is selected")
    asked = words_of(settings.get("testcase")) if generation == NEWER else []
    planned = [
        PlannedCase(name + suffix, *cases[name])
        for name in sorted(cases, key=lambda name: asked.index(name) if asked else 0)
        for suffix in ([f"__rc{number}" for number in range(rounds)] if rounds > 1 else [""])
    ]
    for place, case in enumerate(planned):
        case.stillborn = _stillborn(case.inputs["device_ids"], usable, len(planned), generation)
        # The newer ttk seeds each case by its name; the older seeds once, so the cases before it count. 0 is no seed.
        if settings.get("seed"):
            case.data = (settings["seed"], settings["input_dist"], case.name if generation == NEWER else place)
    output = settings.get("output") or settings.get("append") or f"{table.with_suffix('')}_result"
    return Plan(
        subcommand,
        settings,
        arguments.modes_of(subcommand, settings, generation),
        arguments.uses_shipped_kernels(subcommand, settings, generation),
        arguments.dumps_of(settings, generation),
        usable,
        planned,
        Path(folder, output.removesuffix(".csv") + ".csv"),
    )


def _row_kind(subcommand, rows, generation):
    """Whose columns the table is read with. The older ttk goes by the table, whatever the subcommand."""
    letter = arguments.SUBCOMMANDS[subcommand]
    header = rows[0] if rows else []
    apis = [api for row in rows[1:] if (api := dict(zip(header, row, strict=False)).get("api_name"))]
    frameworks = {api.startswith(("tf.", "tensorflow.")) for api in apis}
    refuse_if(letter == "e" and len(frameworks) > 1, "the table mixes frameworks")
    if generation == OLDER and "api_name" in header:
        aclnn = not apis or apis[0].lower().startswith("aclnn")
        refuse_if(letter not in ("ak" if aclnn else "e"), f"the table is not for {subcommand}")
        return "a" if aclnn else "e"
    return letter


def _operator(row):
    return row.get("op_name") or row.get("api_name")


def _selected(row, index, settings, soc):
    def passes(option, value, read=words_of):
        return not read(settings.get(option)) or value in read(settings[option])

    series = row["soc_series"] or ()
    wanted = [name for name in series if not name.startswith("-")]
    priorities = re.sub(r"-(?=,|$)", "-999", settings.get("priority", ""))
    return (
        row["is_enabled"]
        and (not soc or (f"-{soc}" not in series and (not wanted or soc in wanted)))
        and passes("testcase", row["testcase_name"])
        and passes("testcase_index", index, numbers_of)
        and passes("operator", _operator(row))
        and _operator(row) not in words_of(settings.get("exclude_operator"))
        and (not priorities or row["priority"] in numbers_of(priorities))
    )


def _rerun(subcommand, value, generation):
    """The result columns that `--rerun` selects by, and its number of rounds."""
    value, rounds = "precision_status" if value is True else value or "", 1
    if generation == NEWER and (counted := re.fullmatch(r"(?:(.*):)?(\d+)", value)):
        value, rounds = counted[1], int(counted[2])
    columns = words_of(value and value.lower())
    supported = _RERUN_COLUMNS.get(subcommand, ()) if generation == NEWER or subcommand != "e2e" else ()
    refuse_if(rounds < 1 or set(columns) - set(supported), f"--rerun cannot go by {value}")
    return columns, min(rounds, 1000)


def _failed_before(columns, cells):
    refuse_if(set(columns) - set(cells), "--rerun needs a result table")
    return not columns or any(not re.fullmatch(r"PASS|[\d.]+", cells[column]) for column in columns)


def _stillborn(asked, usable, cases, generation):
    if asked in (None, "all"):
        return None
    if isinstance(asked, str):
        return f"device_ids cannot be {asked}"
    if generation == OLDER and len(asked) == 1:
        return None
    # A case for several devices goes on with those that are there, if two are.
    granted = [device for device in asked if device in usable]
    if len(granted) < min(len(asked), 2):
        return "too few of its devices are usable"
    return None if granted[0] in sorted(usable)[:cases] else "workers start on no more devices than there are cases"
