"""The files of a ticket folder: each ticket, the case table that reproduces it, and the tables to rerun."""

import csv
import io

from analyzer.records.own_output import MARK
from analyzer.records.report import Case, Report
from analyzer.records.vocabulary import Lang
from analyzer.render.cannbot import TicketWriter
from analyzer.render.inert import is_formula, plain
from analyzer.render.reproduce import selection
from analyzer.render.tickets import has_row, needs_only_rerun, plan_tickets


def case_table(cases: list[Case], marked: bool) -> str:
    """A table for `ttk -i`, of one route. `marked` adds an empty column that names it as ours, which ttk ignores."""
    subject = "op_name" if cases[0].route in ("kernel", "geir") else "api_name"
    rows = [
        {"testcase_name": "", subject: case.api or "", **case.inputs} | {"testcase_name": case.name} for case in cases
    ]
    columns = list(dict.fromkeys(column for row in rows for column in row)) + ([MARK] if marked else [])
    table = io.StringIO()
    writer = csv.writer(table)
    for cells in [columns, *([row.get(column, "") for column in columns] for row in rows)]:
        # ttk strips each cell, so a space stops a spreadsheet's formula and leaves the case as it was.
        writer.writerow(" " + cell if is_formula(cell) else cell for cell in map(plain, cells))
    return "\ufeff" + table.getvalue()


def ticket_files(report: Report, lang: Lang, marked: bool = False) -> dict[str, str]:
    writer = TicketWriter(report, lang)
    files = {}
    for ticket in plan_tickets(report):
        files[f"问题单_{ticket.stem}.txt"] = writer.text(ticket)
        if ticket.table:
            files[ticket.table] = case_table([case for case in ticket.cases if has_row(case)], marked)
    reruns = [case for case in report.cases if needs_only_rerun(case)]
    for route in dict.fromkeys(case.route for case in reruns):  # ttk takes one route at a time
        cases = [case for case in reruns if case.route == route]
        if rows := [case for case in cases if has_row(case)]:
            files[f"重跑用例集_{route}.csv"] = case_table(rows, marked)
        if names := [case.name for case in cases if not has_row(case)]:
            files[f"重跑用例名_{route}.txt"] = f"# {MARK}\n{selection(names)}"
    return files
