"""How cases are run again."""

import re
from functools import lru_cache
from typing import Protocol

from pydantic import Field

from analyzer.records.base import Record


class TableCommand(Record):
    """A command that reads its cases from a table, without the table's name."""

    kind: str = Field(description="Only cases of one kind can share a table")
    before: str
    after: str

    def reading(self, file: str) -> str:
        return f"{self.before} {shell_word(file)} {self.after}"


class Rerun(Record):
    """Cases whose result a rerun can change, and that one command can run."""

    cases: list[str]
    kind: str = Field(default="", description="The harness, or ttk's subcommand")
    command: str | None = Field(description="Null where the logs do not name the table that holds them")
    rows: list[dict[str, str]] = Field(default=[], description="Their rows of the case table, if all are known")
    from_table: TableCommand | None = Field(default=None, description="Runs a table of `rows`")
    cut_run: str | None = Field(default=None, description="The case that stands for those which never started")


class Tested(Protocol):
    api: str | None
    operator: str | None


def fill(template: str, tested: Tested) -> str:
    """A setting such as a link or the command may name the case's operator and API."""
    if "{" not in template:
        return template
    operator = tested.operator or ""
    values = {"operator": operator, "operator_lower": operator.lower(), "api": tested.api or ""}
    return re.sub(r"\{(operator|operator_lower|api)\}", lambda match: values[match.group(1)], template)


def testcase_option(names: list[str]) -> list[str] | None:
    """The words that make ttk pick these cases. None if it cannot: it splits them at commas."""
    if any("," in name for name in names):
        return None
    listed = ",".join(names)
    return [f"--testcase={listed}"] if listed.startswith("-") else ["-t", listed]


@lru_cache(maxsize=256)
def shell_word(word: str) -> str:
    """Unlike `shlex.quote`, it leaves Chinese bare, and splits the `##` that a CI runner would obey."""
    if re.fullmatch(r"[\w%+=:,./-]+", word):
        return word
    return "'" + re.sub("#(?=#)", "#''", word.replace("'", "'\"'\"'")) + "'"
