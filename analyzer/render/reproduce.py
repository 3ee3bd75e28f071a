"""The case tables that go with the commands which a harness gave."""

import csv
import io
from collections import defaultdict
from itertools import count
from typing import get_args

from analyzer.records.commands import shell_word, testcase_option
from analyzer.records.own_output import MARK
from analyzer.records.report import Report
from analyzer.records.vocabulary import Route
from analyzer.render.inert import file_part, is_formula, plain


def case_table(rows: list[dict[str, str]], marked: bool) -> str:
    """`marked` adds an empty column that names it as ours. No byte-order mark: the older ttk cannot read one."""
    columns = list(dict.fromkeys(column for row in rows for column in row)) + ([MARK] if marked else [])
    table = io.StringIO()
    writer = csv.writer(table)
    for cells in [columns, *([row.get(column, "") for column in columns] for row in rows)]:
        # ttk strips each cell, so a space stops a spreadsheet's formula and leaves the case as it was.
        writer.writerow(" " + cell if is_formula(cell) else cell for cell in map(plain, cells))
    return table.getvalue()


def rerun_files(report: Report, marked: bool) -> dict[str, str]:
    """For each kind of case, a file of commands, and the tables that they read or else the cases' names."""
    files: dict[str, str] = {}
    commands: dict[str, list[str]] = defaultdict(list)
    names: dict[str, list[str]] = defaultdict(list)
    for rerun in report.reruns:
        kind, command = file_part(rerun.kind), rerun.command
        if rerun.from_table:
            numbered = (f"重跑用例集_{kind}{f'+{number}' * (number > 1)}.csv" for number in count(1))
            table = next(name for name in numbered if name not in files)
            files[table], command = case_table(rerun.rows, marked), rerun.from_table.reading(table)
        elif rerun.kind in get_args(Route):
            names[kind] += rerun.cases
        commands[kind] += [plain(command).lstrip(": ")] if command else []
    for kind, own in names.items():
        files[f"重跑用例名_{kind}.txt"] = "\n".join([f"# {MARK}", *map(plain, _name_lines(own))])
    return files | {f"重跑命令_{kind}.txt": "\n".join([f"# {MARK}", *own]) for kind, own in commands.items() if own}


def _name_lines(names: list[str]) -> list[str]:
    """A name that ttk cannot be asked for is only listed."""
    usable = [name for name in names if testcase_option([name])]
    listed = [f"# {name}" for name in names if not testcase_option([name])]
    return listed + ([" ".join(map(shell_word, testcase_option(usable) or ()))] if usable else [])
