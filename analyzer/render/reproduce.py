"""The ttk command that runs one case again, in its failing modes only."""

import re
import shlex
from typing import get_args

from analyzer.records.report import Case, Run
from analyzer.records.vocabulary import Mode, Route
from analyzer.render.inert import file_part, plain

Option = list[str]  # a flag with its values, as typed

_LAUNCHER = ["python3", "-m", "ttk"]
_ROUTES = get_args(Route)
_INPUT = {"-i", "--input"}
_DEVICES = {"--devices", "--device-whitelist"}
_MODE_FLAGS: dict[Mode, tuple[str, ...]] = {
    "cst": ("-c", "--const"),
    "dyn": ("-d", "--dynamic"),
    "aclgraph": ("--aclgraph",),
    "bin": ("-b", "--binary"),
}
_ROUTE_MODES: dict[Route, tuple[Mode, ...]] = {
    "e2e": ("cst", "dyn", "aclgraph"),  # here -b is a way to compile, not a mode
    "kernel": ("cst", "dyn", "bin"),
    "geir": ("cst", "dyn"),
    "aclnn": (),
}
# Filters, result files and the number of devices belong to the batch.
_BATCH_ONLY = _INPUT | {"-t", "--testcase", "--ti", "--tc", "--op", "--no-op", "--priority", "--rerun"}
_BATCH_ONLY |= {"-o", "--output", "-a", "--append", "--dev", "--device"}
_SHELL_OPERATOR = re.compile(r"\d?[|&;<>]")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")


def fill(template: str, case: Case) -> str:
    """A setting such as a link or the command may name the case's operator and API."""
    if "{" not in template:
        return template
    operator = case.operator or ""
    values = {"operator": operator, "operator_lower": operator.lower(), "api": case.api or ""}
    return re.sub(r"\{(operator|operator_lower|api)\}", lambda match: values[match.group(1)], template)


def _flag(option: Option) -> str:
    word = option[0].partition("=")[0]
    return word if word.startswith("--") else word[:2]


def _value(option: Option) -> str:
    return option[1] if len(option) > 1 else option[0][len(_flag(option)) :].removeprefix("=")


def _spelt(flag: str, value: str) -> Option:
    return [flag, value] if flag == "--plugin" else [f"{flag}={value}" if value else flag]


def _quote(word: str) -> str:
    # shlex would also quote Chinese, which no shell needs.
    word = plain(word)
    return word if re.fullmatch(r"[\w%+=:,./-]+", word) else "'" + word.replace("'", "'\"'\"'") + "'"


def _split(command: str) -> tuple[list[str], str | None, list[Option]]:
    """A ttk command line as launcher, route and options. Any other command, such as a wrapper script, has no route."""
    try:
        words = shlex.split(command.replace("\\\n", " "))
    except ValueError:
        words = []
    for at in range(1, len(words)):
        if words[at] in _ROUTES and words[at - 1].endswith(("ttk", "ttk.py")):
            options: list[Option] = []
            for word in words[at + 1 :]:
                if _SHELL_OPERATOR.match(word):
                    break
                if re.match(r"--?[A-Za-z]", word) or not options:
                    options.append([])
                options[-1].append(word)
            start = max(
                (n + 1 for n in range(at) if _SHELL_OPERATOR.match(words[n]) or words[n][-1:] == ";"), default=0
            )
            return words[start:at], words[at], options
    # `bash -c '...'` holds the command in one word.
    inner = next((word for word in words if " " in word and "ttk" in word and word != command), None)
    return _split(inner) if inner else (_LAUNCHER, None, [])


class Reproducer:
    def __init__(self, run: Run) -> None:
        self._launcher, self._route, self._given = _split(run.command or "")
        self._recovered = [_spelt(flag, value) for flag, value in run.flags.items()]
        self._table = next((_value(option) for option in self._given if _flag(option) in _INPUT), None)
        self._logged_table = run.table

    def command(self, case: Case, table: str | None = None) -> str | None:
        """`table` replaces the batch's own case table. None for a case that did not fail, or is not ttk's."""
        if case.route is None or case.status != "failed":
            return None
        # A command line for another route says nothing about this case.
        given = self._route == case.route
        options = self._given if given else self._recovered
        if not given and case.device and case.device.isdigit() and not _DEVICES & set(map(_flag, options)):
            options = [*options, [f"--device-whitelist={case.device}"]]
        dropped = _BATCH_ONLY | ({"--sheet"} if table else set())
        if not any("xpu" in line.text.lower() for finding in case.findings for line in finding.evidence[:1]):
            dropped |= {"--xpu-perf"}  # fatal wherever the third-party device is not configured
        table = table or (self._table if given else None) or self._logged_table or "CASE_TABLE.csv"
        options = _with_failing_modes([option for option in options if _flag(option) not in dropped], case, case.route)
        if any(finding.cause == "precision_mismatch" for finding in case.findings):
            present = {_flag(option) for option in options}
            options += [option for option in (["--seed", "0"], ["--dump-on-fail"]) if option[0] not in present]
        words = [*self._launcher, case.route, "-i", fill(table, case)]
        words += [fill(word, case) for option in options for word in option]
        words += ["-o", f"repro_{file_part(case.name)}.csv"]
        return " ".join([*map(_quote_word, words), selection([case.name])])


def selection(names: list[str]) -> str:
    """The option that picks these cases, as typed in a shell."""
    listed = ",".join(names)
    return _quote(f"--testcase={listed}") if listed.startswith("-") else f"-t {_quote(listed)}"


def _quote_word(word: str) -> str:
    # `NAME=a b` before the program stays an assignment only if the name is left outside the quotes.
    name = _ASSIGNMENT.match(word)
    return name.group() + _quote(word[name.end() :]) if name else _quote(word)


def _with_failing_modes(options: list[Option], case: Case, route: Route) -> list[Option]:
    failing = {mode for mode, status in case.modes.items() if status == "failed"}
    failing |= {mode for finding in case.findings for mode in finding.modes}
    failing = failing or {mode for mode, status in case.modes.items() if status == "unknown"}
    if not failing:
        return options
    switches: list[Option] = []
    for mode in _ROUTE_MODES[route]:
        flags = _MODE_FLAGS[mode]
        typed = [option for option in options if _flag(option) in flags]
        options = [option for option in options if option not in typed]
        if mode in failing:
            switches += [option for option in typed if _value(option) == "release"] or [[flags[0]]]
        elif route == "geir" or (route, mode) == ("kernel", "dyn"):  # these can be on without being asked for
            switches.append([f"{flags[0]}=false"])
    return options + switches
