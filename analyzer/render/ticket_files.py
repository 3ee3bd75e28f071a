"""The files of a ticket folder: each ticket, the case table that reproduces it, the tables to rerun, the index."""

import json
from collections import defaultdict
from collections.abc import Container
from hashlib import sha256

from analyzer.records.own_output import MARK
from analyzer.records.report import Report
from analyzer.records.tickets import INDEX_FILE, RUN_FILE, WHOLE_CASE, IndexEntry, TicketRun
from analyzer.records.vocabulary import Lang
from analyzer.render.cannbot import TicketWriter
from analyzer.render.inert import plain
from analyzer.render.json_report import inert_json
from analyzer.render.reproduce import case_table, rerun_files
from analyzer.render.tickets import Ticket, plan_tickets
from analyzer.render.words import Words


def attachments(ticket: Ticket, marked: bool = False) -> dict[str, str]:
    """The files that a ticket names, by their names."""
    tables = defaultdict(list)
    # The ticket's command may pick its case as the first row.
    for case in sorted(ticket.cases, key=lambda case: case is not ticket.case):
        tables[ticket.table(case)].append(case)
    files = {name: case_table([case.inputs for case in cases], marked) for name, cases in tables.items() if name}
    if ticket.name_list:
        files[ticket.name_list] = "\n".join([f"# {MARK}", *(plain(case.name) for case in ticket.cases)])
    return files


def ticket_files(
    report: Report, lang: Lang, marked: bool = False, only: Container[str] | None = None
) -> dict[str, str]:
    """By their paths in the folder. `only` holds the fingerprints of the tickets to write."""
    writer = TicketWriter(report, lang)
    files: dict[str, str] = {}
    index = []
    for ticket in plan_tickets(report):
        if only is not None and ticket.group.fingerprint not in only:
            continue
        attached = {ticket.folder + name: content for name, content in attachments(ticket, marked).items()}
        entry = IndexEntry(
            fingerprint=ticket.group.fingerprint,
            title=writer.title(ticket),
            file=ticket.folder + ticket.file,
            attachments=list(attached),
            assignee=writer.assignee(ticket),
            state=ticket.state,
            link=ticket.group.known_issue,
            cases={case.title: list(finding.modes) for case, finding in ticket.members},
            last_passed=ticket.group.last_passed,
        )
        index.append(entry)
        files |= {entry.file: writer.text(ticket), **attached}
    return files | rerun_files(report, marked) | _descriptions(index, _run(report, lang))


def _descriptions(index: list[IndexEntry], run: TicketRun) -> dict[str, str]:
    listing = json.dumps([entry.model_dump() for entry in index], ensure_ascii=False, indent=1)
    return {RUN_FILE: inert_json(run.model_dump_json()), INDEX_FILE: inert_json(listing)}


def _run(report: Report, lang: Lang) -> TicketRun:
    run, passed = report.run, defaultdict(list)
    for case in report.cases:
        if case.status in ("passed", "expected_failure", "failed"):
            modes: list[str] = [mode for mode, status in case.modes.items() if status == "passed"]
            passed[" ".join(modes if case.status == "failed" else [WHOLE_CASE, *modes])].append(case.title)
    identity = sha256(run.identity.encode(errors="replace")).hexdigest()[:16]
    name, problems = Words(lang).some(run.inputs, 3), [group.fingerprint for group in report.groups]
    return TicketRun(
        id=identity, name=name, started=run.started, soc=run.soc, lang=lang, problems=problems, passed=passed
    )
