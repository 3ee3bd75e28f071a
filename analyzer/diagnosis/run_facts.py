"""What the logs say about the run as a whole."""

import hashlib

from analyzer.knowledge.versions import commits_in, compatibility_notes, versions_in
from analyzer.logs.file import ReadFiles
from analyzer.records.report import Run
from analyzer.records.tests import Test


def run_of(read: ReadFiles, soc: str | None) -> Run:
    """What can be said before any harness has spoken."""
    versions: dict[str, str] = {}
    commits: dict[str, str] = {}
    ticket: dict[str, str] = {}
    # A version file or listing outranks a path in a traceback.
    for file in sorted(read.files, key=lambda file: bool(file.first_time)):
        ticket = file.ticket | ticket
        for line in file.version_lines:
            versions = versions_in(line.file, line.message) | versions
            commits |= commits_in(line.file, line.message)
    return Run(
        soc=soc,
        command=ticket.get("复现命令"),
        ticket=ticket,
        versions=versions,
        commits=commits,
        version_notes=compatibility_notes(versions),
        files=sum(not file.problem and bool(file.size) for file in read.files)
        + sum(bool(file.size) for file in read.copies),
        binary_files=len(read.binaries),
        bytes=sum(file.size for file in read.files) + sum(file.size for file in read.copies),
    )


def complete_run(run: Run, read: ReadFiles, tests: list[Test]) -> None:
    files = read.files
    run.soc = run.soc or next(filter(None, [*(file.soc for file in files), *(test.soc for test in tests)]), None)
    times = [*(file.first_time for file in files), *(test.started for test in tests)]
    run.started = run.started or min(filter(None, times), default=None)
    run.digest = _digest(read, tests)


def _digest(read: ReadFiles, tests: list[Test]) -> str:
    facts = {fact for test in tests for fact in test.identity}
    sources = {name for test in tests if not test.identity for name in test.files}
    files = [file for file in read.files if file.name in sources] if facts else read.files
    facts |= set() if facts else {f"{file.size} " for file in read.copies if file.size}
    facts |= {f"{file.size} {file.digest}" for file in files if file.size}
    return hashlib.sha256("\n".join(sorted(facts)).encode(errors="replace")).hexdigest()[:16]
