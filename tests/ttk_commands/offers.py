"""Every ttk command that a report offers, and what ttk would do with it."""

import re
import shlex
from dataclasses import dataclass

from analyzer import analyze
from analyzer.render.ticket_files import ticket_files
from analyzer.render.tickets import plan_tickets
from tests import ttk_oracle


@dataclass
class Offer:
    command: str
    names: list  # of the cases that it is for
    case: object = None  # the report's, if it reproduces one
    is_table_only: bool = False  # made here, to load the whole of a ticket's table

    def plan(self, checkout, generation):
        return ttk_oracle.plan(self.command, checkout, generation, remote=True)


def offers(report, checkout):
    """The tickets' files are put into the checkout, where their commands look for them."""
    files = ticket_files(report, "zh", marked=True)
    for name, content in files.items():
        (checkout / name).write_bytes(content.encode())
    found = [Offer(case.reproduce, [case.name], case) for case in report.cases if case.reproduce]
    found += [Offer(rerun.command, rerun.cases) for rerun in report.reruns if rerun.command]
    for ticket in plan_tickets(report):
        if command := ticket.command():
            assert command in files[ticket.file]
            found.append(Offer(command, [ticket.case.name], ticket.case))
        for table in {ticket.table(case) for case in ticket.cases} - {None}:
            cases = [case for case in ticket.cases if ticket.table(case) == table]
            whole = f"{cases[0].from_table.before} {shlex.quote(table)}"
            found.append(Offer(whole, [case.name for case in cases], is_table_only=True))
    for kind in {rerun.kind for rerun in report.reruns}:
        lines = files.get(f"重跑命令_{kind}.txt", "").splitlines()[1:]
        runnable = [rerun for rerun in report.reruns if rerun.kind == kind and (rerun.command or rerun.from_table)]
        found += [Offer(line, rerun.cases) for line, rerun in zip(lines, runnable, strict=True)]
    return found


# What belongs to the batch, is compared in another form, or is there to help the reader.
_FREE = {
    *("input", "sheet", "output", "append", "progress_output", "testcase", "testcase_index", "testcase_count"),
    *("operator", "exclude_operator", "priority", "rerun", "device", "device_whitelist", "device_blacklist"),
    *("const", "dynamic", "binary", "aclgraph", "eager", "seed", "dump_on_fail", "proc_no_reuse", "xpu_perf"),
}
_LOGGED = {"plugin": "plugin_path: ", "deterministic_level": "NPU deterministic level"}


def faults_of(night, folder):
    """The report, the number of its commands, and each way in which one departs from the night's own."""
    logs, checkout = night.write(folder)
    original = ttk_oracle.plan(night.command, checkout, night.generation, remote=True)
    report = analyze(logs, command=night.command if night.is_command_known else None)
    for results in logs.glob("*.csv"):
        if not (checkout / results.name).exists():
            (checkout / results.name).write_bytes(results.read_bytes())
    found, faults = offers(report, checkout), []
    for offer in found:
        if "table" not in night.parts and night.run.output and night.generation == ttk_oracle.NEWER:  # no log names it
            offer.command = offer.command.replace('"$SHEET"', shlex.quote(night.run.sheet))
        try:
            planned = offer.plan(checkout, night.generation)
        except ttk_oracle.Refused as refusal:
            faults.append((f"refused: {refusal}", offer.command))
        else:
            faults += [(fault, offer.command) for fault in _departures(offer, planned, original, night, report)]
    commanded = {name for offer in found for name in offer.names}
    # Only its row can pick a case with a comma in its name.
    failed = [case for case in report.cases if case.status == "failed" and (case.inputs or "," not in case.name)]
    faults += [("no command", case.name) for case in failed if case.route and case.name not in commanded]
    return report, len(found), faults


def _has_rows(night):
    return not night.parts.isdisjoint({"table", "results"})


def _departures(offer, planned, original, night, report):
    ran = {case.name: case for case in original.cases}
    if sorted({re.sub(r"__rc\d+$", "", name) for name in planned.names}) != sorted(offer.names):
        yield "other cases"
    for case in planned.cases:
        before = ran.get(case.name) or ran.get(f"{case.name}__rc0")
        if not before or case.inputs != before.inputs:
            yield "other inputs"
        elif "table" in night.parts and case.unknown_columns != before.unknown_columns:
            yield "other columns for the plugin"
        elif not offer.is_table_only:
            if case.stillborn and (_has_rows(night) or (offer.case and offer.case.device)):
                yield case.stillborn
            if night.is_command_known and night.generation == ttk_oracle.NEWER and before.data not in (None, case.data):
                yield "other values"
    if not offer.is_table_only:
        yield from _other_settings(offer, planned, original, night, report)


def _other_settings(offer, planned, original, night, report):
    if planned.subcommand != original.subcommand or planned.output == original.output:
        yield "another subcommand, or the night's results overwritten"
    given = {case.name: case for case in night.run.cases}
    # Without the command, no more can be asked than the files show.
    shown = original.modes if night.is_command_known else {mode for case in report.cases for mode in case.modes}
    failed = offer.case and {mode for mode, status in offer.case.modes.items() if status == "failed"}
    needed = failed or {mode for name in offer.names for mode in shown if getattr(given[name], mode)}
    if shown >= original.modes and not needed <= planned.modes <= original.modes:
        yield "other modes"
    logged = night.logged_text
    shows_kernels = night.is_command_known or re.search(r"compile mode: |: ENABLED, |CST_BIN|cst_bin_", logged)
    has_kernels = planned.subcommand != "kernel" or "bin" in planned.modes
    if shows_kernels and has_kernels and planned.shipped_kernels != original.shipped_kernels:
        yield "other kernels"
    compared = {setting for setting, mark in _LOGGED.items() if mark in logged}
    if night.is_command_known:
        compared = (original.settings.keys() | planned.settings.keys()) - _FREE
    for setting in compared - ({"super_kernel"} if planned.modes == {"eager"} else set()):
        if planned.settings.get(setting) != original.settings.get(setting):
            yield f"another {setting}"
    if case := offer.case:
        if case.device and min(planned.devices) != int(case.device):
            yield "another device"
        is_kept = planned.settings.get("dump_on_fail") and all(each.data for each in planned.cases)
        if not is_kept and any(finding.cause == "precision_mismatch" for finding in case.findings):
            yield "wrong values are neither seeded nor kept"
