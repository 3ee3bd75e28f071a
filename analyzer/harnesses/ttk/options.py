"""Reads a ttk command line."""

import re
import shlex
from collections.abc import Sequence
from functools import lru_cache
from typing import get_args

from msgspec import Struct

from analyzer.records.vocabulary import Route

Option = list[str]  # a flag with its values, as typed

# The options that a command made here may drop, change or add, each with its other spellings.
_SPELLINGS = {
    "--input": ("-i",),
    "--output": ("-o",),
    "--append": ("-a",),
    "--progress-output": ("--po",),
    "--testcase": ("-t",),
    "--testcase-index": ("--ti",),
    "--testcase-count": ("--tc",),
    "--operator": ("--op",),
    "--exclude-operator": ("--no-op",),
    "--random-seed": ("--seed",),
    "--device": ("--dev",),
    "--devices": ("--device-whitelist",),
    "--deterministic-level": ("--dl",),
    "--const": ("-c",),
    "--dynamic": ("-d",),
    "--binary": ("-b",),
    "--compile-only": ("--co",),
    "--backend": ("--cpu",),
}
_OTHERS = ["--priority", "--rerun", "--sheet", "--plugin", "--aclgraph", "--eager", "--super-kernel", "--xpu-perf"]
_OTHERS += ["--dump", "--dump-on-fail", "--proc-no-reuse", "--device-blacklist"]
_NAMES = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}
_NAMES |= {name: name for name in _OTHERS}
FILTERS = {"--testcase", "--testcase-index", "--testcase-count", "--operator", "--exclude-operator", "--priority"}
FILTERS |= {"--rerun"}

_SHELL_OPERATOR = re.compile(r"\d?[|&;<>]")


class CommandLine(Struct):
    launcher: Sequence[str] = ("python3", "-m", "ttk")
    route: str | None = None  # None for any other command, such as a wrapper script
    options: list[Option] = []

    def value(self, name: str) -> str | None:
        """The last one given stands."""
        return next((value_of(option) for option in reversed(self.options) if name_of(option) == name), None)


def _flag(option: Option) -> str:
    word = option[0].partition("=")[0]
    return word if word.startswith("--") else word[:2]


def name_of(option: Option) -> str:
    """As ttk does, it takes any start of a name that fits no other."""
    return _name(option[0])


@lru_cache(maxsize=256)
def _name(word: str) -> str:
    flag = _flag([word])
    if flag in _NAMES:
        return _NAMES[flag]
    fitting = {name for spelling, name in _NAMES.items() if spelling.startswith(flag)}
    return fitting.pop() if len(fitting) == 1 else flag


def value_of(option: Option) -> str:
    return option[1] if len(option) > 1 else option[0][len(_flag(option)) :].removeprefix("=")


def read_command(command: str) -> CommandLine:
    try:
        words = shlex.split(command.replace("\\\n", " "))
    except ValueError:
        words = []
    for at in range(1, len(words)):
        if words[at] in get_args(Route) and words[at - 1].endswith(("ttk", "ttk.py")):
            ends = (n + 1 for n in range(at) if _SHELL_OPERATOR.match(words[n]) or words[n].endswith(";"))
            return CommandLine(words[max(ends, default=0) : at], words[at], _options(words[at + 1 :]))
    # `bash -c '...'` holds the command in one word.
    inner = next((word for word in words if " " in word and "ttk" in word and word != command), None)
    return read_command(inner) if inner else CommandLine()


def _options(words: list[str]) -> list[Option]:
    options: list[Option] = []
    for word in words:
        if _SHELL_OPERATOR.match(word):
            break
        if re.match(r"--?[A-Za-z]", word) or not options:
            options.append([])
        options[-1].append(word)
    return options
