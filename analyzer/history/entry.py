"""A report in the form that the store takes it. Workers prepare this, so that the one writer has little to do."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from analyzer import __version__
from analyzer.history.listing import Listing, list_files
from analyzer.history.packing import mode_bits, pack_report
from analyzer.history.tokens import without_values
from analyzer.records.report import Case, Finding, Report
from analyzer.records.vocabulary import Status
from analyzer.sources.walking import STDIN, printable

_DATE_IN_NAME = r"(?<!\d)(20\d\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T ]?(\d\d)[-_:]?(\d\d)[-_:]?(\d\d)?)?(?!\d)"


class Knowledge(Struct, frozen=True):
    """All that a verdict depends on, besides the logs."""

    digest: str
    version: str = __version__
    options: str = ""


class CaseRow(Struct, frozen=True):
    name: str
    route: str
    status: str
    modes: int  # those that passed
    started: str | None


class FindingRow(Struct, frozen=True):
    case: int  # its place in Entry.cases
    position: int
    fingerprint: str
    trace: str
    cause: str
    category: str
    modes: int
    operator: str | None
    signature: str | None
    caused_by: str | None
    message: str
    is_proven: bool  # its owner


class Entry(Struct, frozen=True):
    digest: str
    name: str
    path: str | None
    listing: Listing
    time: str
    dated_by: str
    soc: str | None
    versions: dict[str, str]
    unread: int
    unnamed: dict[Status, int]
    knowledge: Knowledge
    cases: list[CaseRow]
    findings: list[FindingRow]
    report: bytes

    @property
    def is_dated(self) -> bool:
        """Whether its time is the run's own, and not only that of its files."""
        return self.dated_by in ("logs", "name")

    def digest_at(self, time: str) -> str:
        """As it is stored, if the run is of that time. Two nights may well give the same table."""
        return self.digest if self.is_dated else sha256(f"{self.digest} {self.name} {time}".encode()).hexdigest()[:16]

    def has_content_of(self, digest: str, time: str) -> bool:
        return digest in (self.digest, self.digest_at(time))


def entry_of(report: Report, paths: Sequence[Path], options: str = "", listing: Listing | None = None) -> Entry:
    files = [path for path in paths if str(path) != STDIN]
    name = printable("+".join(Path(os.path.abspath(path)).name for path in files)) or "stdin"  # noqa: PTH100
    # A listing taken after the analysis cannot vouch for what was read, so it gets no digest.
    listing = listing or replace(list_files(files), digest="")
    time, dated_by = _time_of(report, name, listing)
    digest = report.run.digest
    if dated_by == "name":  # two nights may well give the same table
        digest = sha256(f"{digest} {time}".encode()).hexdigest()[:16]
    cases, findings = rows_of(report)
    return Entry(
        digest=digest,
        name=name,
        path=source_key(files) or None,
        listing=listing,
        time=time,
        dated_by=dated_by,
        soc=report.run.soc,
        versions=report.run.versions,
        unread=len(report.unread),
        unnamed=report.run.unnamed,
        knowledge=Knowledge(report.run.knowledge, options=options),
        cases=cases,
        findings=findings,
        report=pack_report(report),
    )


def rows_of(report: Report) -> tuple[list[CaseRow], list[FindingRow]]:
    cases, findings = [], []
    for place, case in enumerate(report.cases):
        passed = mode_bits(mode for mode, status in case.modes.items() if status == "passed")
        cases.append(CaseRow(case.name, case.route or "", case.status, passed, case.started))
        if case.status == "failed" or case.flaky:
            findings += [_row(place, position, case, finding) for position, finding in enumerate(case.findings)]
    return cases, findings


def source_key(paths: Sequence[Path]) -> str:
    return printable("\n".join(sorted(map(os.path.realpath, paths))))


def trace_of(case: Case, finding: Finding) -> str:
    """Names "this case failing with this message". Unlike a fingerprint, it does not depend on the signatures."""
    # Lists of wrong values all read alike; what tells them apart is in the numbers, and so in the fingerprint.
    shape = finding.fingerprint if finding.cause == "precision_mismatch" else without_values(finding.message)
    parts = (case.name, shape, *finding.modes, finding.api or "", finding.caused_by or "")
    return sha256("\0".join(parts).encode()).hexdigest()[:16]


def _row(place: int, position: int, case: Case, finding: Finding) -> FindingRow:
    return FindingRow(
        place,
        position,
        finding.fingerprint,
        trace_of(case, finding),
        finding.cause,
        finding.category,
        mode_bits(finding.modes),
        case.operator or case.api,
        finding.signature,
        finding.caused_by,
        # ttk puts the case's name before an exception. It must not split clusters, or be learned.
        finding.message.removeprefix(f"[{case.name}] Error: ").removeprefix(f"[{case.name}] "),
        finding.operator_at_fault is not None,
    )


def _time_of(report: Report, name: str, listing: Listing) -> tuple[str, str]:
    """A result table holds no time, so a run that has nothing else is dated by its name, else by its files."""
    if report.run.started:
        return report.run.started, "logs"
    if date := re.search(_DATE_IN_NAME, name):
        with suppress(ValueError):
            return str(datetime.strptime("".join(date.groups("00")), "%Y%m%d%H%M%S")), "name"
    if listing.newest:
        return datetime.fromtimestamp(listing.newest / 1e9).isoformat(" ", "milliseconds"), "files"
    return datetime.now().isoformat(" ", "milliseconds"), "import"
