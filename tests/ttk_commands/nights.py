"""A run of the builder together with the command that starts it, and seeded mixes of both."""

import csv
import io
import random
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

import openpyxl

from tests import ttk_oracle
from tests.ttk_builder import PARTS, Case, Crashes, Invalid, Run, TimesOut, WrongValues, failures, sheets, write
from tests.ttk_builder.spec import ROUTE_MODES

GENERATIONS = {"A": ttk_oracle.OLDER, "B": ttk_oracle.NEWER}
_NAMES = (
    "add_01",
    "add_010",
    "add 02",
    "-x",
    "=1+1",
    "a,b",
    "用例_甲",
    "it's",
    "$HOME;id",
    "x##y",
    "a*",
    "{api}",
    "007",
)
_TABLES = ("cases.csv", "st/夜间 用例.csv", "it's.csv", "cases.xlsx")
# What no log shows, in spellings that ttk takes.
_OPTIONS = (
    *("--seed 42", "--random-seed=7", "--seed 0", "--see 3", "--input-dist normal", "--compare=cosine", "--run 5"),
    *("--golden-mode Promote", "--dump in,out", "--dump-format npy", "--warmup false", "--proc-no-reuse", "--xpu-perf"),
    *("--priority 0", "--ti=0-99", "--testcase-index 0-99", "--testcase-count 99", "--exclude-operator sub", "--po p"),
    *("--plat Ascend910B3", "--config 'my conf.yaml'"),
)
_OWN_OPTIONS = {
    "e2e": ("--fullgraph 1", "--core-limit 2,4"),
    "kernel": ("--compile-opts a=1 --compile-opts 'b=-DX -DY'", "--clear-ub=-1", "--tr 2", "--clear-atomic"),
}


@dataclass
class Night:
    run: Run
    options: str = ""  # beyond those that `run` stands for
    parts: frozenset = PARTS  # that the analyzer gets
    is_command_known: bool = False
    logged_text: str = ""  # of its console and its results, once they are written

    @property
    def generation(self):
        return GENERATIONS[self.run.generation]

    @property
    def command(self):
        run, modes = self.run, self.run.enabled_modes()
        words = ["python3", "-m", "ttk", run.route, "-i", run.table, "--pc", str(run.workers)]
        switches = {"-c": "cst", "-d": "dyn"} if run.route != "aclnn" else {}
        words += [f"{flag}={mode in modes}" for flag, mode in switches.items()]
        words += ["--aclgraph"] * ("aclgraph" in modes)
        words += ["--eager=false"] * (run.route == "e2e" and run.generation == "B" and "eager" not in modes)
        words += ["--cpu" if run.generation == "A" else "--backend=cpu"] * (run.backend == "cpu")
        values = {
            "--binary": run.binary or "true" * ("bin" in modes),
            "--testcase": ",".join(run.only),
            "--device-whitelist": ",".join(map(str, range(run.devices))),
            "--rerun": run.rounds > 1 and run.rounds,
            "--dl": run.dl,
            "--plugin": run.plugin,
            "--sheet": run.sheet,
            "--output": run.output,
        }
        words += [f"{flag}={value}" for flag, value in values.items() if value]
        return f"{shlex.join(words)} {self.options}".strip()

    def write(self, folder):
        """The logs as they were handed in, and the checkout with only its case table."""
        logs, checkout = Path(folder, "logs"), Path(folder, "checkout")
        write(self.run, logs, self.parts - {"table"})
        self.logged_text = "".join(path.read_text("utf-8") for path in [*logs.glob("*.log"), *logs.glob("*.csv")])
        for root in [checkout, *[logs] * ("table" in self.parts)]:
            _save_table(self.run, root / self.run.table)
        return logs, checkout


def _save_table(run, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = sheets.case_table(run)
    if not run.sheet:
        path.write_bytes(text.encode())
        return
    book = openpyxl.Workbook()
    sheet = book.create_sheet(run.sheet)
    for row in csv.reader(io.StringIO(text)):
        sheet.append(row)
    for cell in sheet["A"]:
        cell.data_type = "s"
    book.save(path)


def random_night(seed):
    """Every eight seeds in a row cover the four subcommands in both generations."""
    chance = random.Random(seed)
    route, generation = list(ROUTE_MODES)[seed % 4], "AB"[seed // 4 % 2]

    def sometimes(value, otherwise=""):
        return value if chance.random() < 0.3 else otherwise

    known = ROUTE_MODES[route]
    modes = set(chance.sample(known, chance.randint(1, len(known))))
    if (route, generation) == ("e2e", "A"):
        modes = modes - {"eager"} if "aclgraph" in modes else modes | {"eager"}
    binary = {"e2e": "false" * (generation == "B"), "kernel": "release" * ("bin" in modes), "geir": "true"}
    cases = [_random_case(chance, name, sorted(modes), route, generation) for name in chance.sample(_NAMES, 6)]
    table = chance.choice(_TABLES)
    run = Run(
        cases,
        generation,
        route,
        sorted(modes),
        workers=chance.randint(1, 2),
        devices=2,
        dl=sometimes(2, 0),
        plugin=sometimes(chance.choice(["/g/my golden", "/g/a,/g/it's.py"])),
        table=table,
        sheet=chance.choice(["L1", "夜间 100%"]) if table.endswith("xlsx") else "",
        binary=binary.get(route, "") if chance.random() < 0.5 else "",
        output=sometimes("tonight.csv"),
        only=sometimes([case.name for case in cases[:0:-1] if "," not in case.name], ()),
        rounds=sometimes(2, 1) if generation == "B" else 1,
        debug_lines=0,
    )
    options = chance.sample(_OPTIONS + _OWN_OPTIONS.get(route, ()), 4)
    if route == "e2e" and modes - {"eager"}:
        options += sometimes(["--super-kernel"], []) if run.binary or generation == "A" else []
    parts = chance.choice([PARTS, PARTS, {"console", "table"}, {"console", "results"}, {"results"}, {"console"}])
    if "console" in parts:
        run = sometimes(replace(run, killed_after=chance.randint(3000, 12000)), run)
    return Night(run, " ".join(options), frozenset(parts), chance.random() < 0.5)


def _random_case(chance, name, modes, route, generation):
    case = Case(
        name,
        dtypes=(chance.choice(["float16", "int32"]),),
        shapes=((chance.randint(1, 99), 3),),
        attributes=chance.choice([{}, {"dim": -1}, {"mode": "a  b", "max": float("inf"), "axes": [0, 1]}]),
        data_range=chance.choice([(-1.0, 1.0), (float("-inf"), 0)]),
        remark=chance.choice(["", "备注, two\nlines", "-1 is out"]),
        columns=chance.choice([{}, {}, {"B": 2, "Input_Layout": "BSND"}]),
    )
    if route in ("e2e", "aclnn") and generation == "B" and chance.random() < 0.2:
        case.device_ids = chance.choice(["0", "1", "0,1"] if route == "aclnn" else ["0", "1"])
        case.device = int(case.device_ids[0])
    outcomes = [None, WrongValues(), WrongValues(), Crashes(), TimesOut(), failures.out_of_memory(), Invalid()]
    outcome = chance.choice([*outcomes, failures.core_fault("Add")])
    return replace(case, **{"invalid" if isinstance(outcome, Invalid) else chance.choice(modes): outcome})
