"""What the logs say about the run as a whole."""

import hashlib

from analyzer.cases.record import RunRecord
from analyzer.knowledge.versions import compatibility_notes, versions_in
from analyzer.parsers.files import Parsed
from analyzer.records.events import Event, ParsedFile
from analyzer.records.masking import mask_secrets
from analyzer.records.report import Run


def describe_run(record: RunRecord, parsed: Parsed, soc: str | None) -> Run:
    files = parsed.files
    versions: dict[str, str] = {}
    # A version file or listing outranks a path in a traceback.
    logs = {file.name for file in files if file.first_time}
    for line in sorted(record.version_lines, key=lambda line: line.file in logs):
        versions = versions_in(line.file, line.message) | versions
    settings = {key: mask_secrets(value) for key, value in record.settings.items()}
    flags = {f"--{name}": settings[name] for name in ("dl", "plugin") if name in settings}
    if "online" in settings:
        flags["-b"] = "false"
    ticket = {name: mask_secrets(value) for name, value in record.ticket.items()}
    times = [time for time in (record.started, *(case.started for case in record.cases)) if time]
    return Run(
        started=min(times, default=None),
        soc=soc,
        table=settings.get("table"),
        command=ticket.get("复现命令"),
        flags=flags,
        ticket=ticket,
        versions=versions,
        version_notes=compatibility_notes(versions),
        files=sum(not file.problem for file in files) + parsed.echoed_files,
        binary_files=parsed.binaries,
        bytes=sum(file.size for file in files) + parsed.echoed_bytes,
        digest=_identity(record, files),
    )


def _identity(record: RunRecord, files: list[ParsedFile]) -> str:
    """What ttk logged of each case, so that a console is the same run with or without the files that repeat it."""
    facts, sources = set(), set()
    for case in record.cases:
        telling = [
            event for event in case.events if event.logged and (event.kind == "result" or event.level == "error")
        ]
        logged = set(map(_logged_fact, telling)) - {""} if case.is_named else set()
        facts |= logged
        if not logged:
            sources |= {case.name, *(event.file for event in case.events)}
    facts |= {f"{file.size} {file.digest}" for file in files if file.size and (file.name in sources or not facts)}
    return hashlib.sha256("\n".join(sorted(facts)).encode(errors="replace")).hexdigest()[:16]


def _logged_fact(event: Event) -> str:
    if event.kind == "result" and event.data:
        return f"{event.case} {event.logged} {[cell.value for cell in event.data['cells'].values()]}"
    return f"{event.case} {event.logged} {event.message}" if event.level == "error" and not event.in_cell else ""


def soc_of(record: RunRecord) -> str | None:
    return record.settings.get("soc") or next(
        (case.context["soc"] for case in record.cases if "soc" in case.context), None
    )
