"""The Python API: from paths to a report."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import rtoml

from analyzer import __version__
from analyzer.cases.assembly import assemble
from analyzer.classifier.model import Model, load_model
from analyzer.diagnosis.clues import Reader
from analyzer.diagnosis.docket import judge_all
from analyzer.diagnosis.findings import FindingWriter
from analyzer.diagnosis.groups import build_groups
from analyzer.diagnosis.judge import Judge
from analyzer.diagnosis.run_facts import describe_run, soc_of
from analyzer.knowledge.versions import VERSION_MARKERS
from analyzer.parsers.files import Parsed
from analyzer.parsers.picking import Markers
from analyzer.parsers.sharing import parse_shared
from analyzer.records.errors import TriageError
from analyzer.records.masking import with_names_masked
from analyzer.records.paths import PATTERNS
from analyzer.records.products import require_product
from analyzer.records.report import Report, Unread
from analyzer.records.vocabulary import Lang
from analyzer.signatures.library import Library, load_library
from analyzer.signatures.schema import EXPLAINING_ROLES
from analyzer.sources.holding import with_archives_opened
from analyzer.sources.walking import File, list_files, printable

AnyPath = str | os.PathLike[str]
AnyPaths = AnyPath | Iterable[AnyPath]
Progress = Callable[[int, int], None]


def analyze(
    paths: AnyPaths,
    *,
    lang: Lang = "en",
    ops_repos: AnyPaths = (),
    soc: str | None = None,
    patterns: AnyPaths = (),
    model: AnyPath | None = None,
    negative_cases: str | Sequence[str] = (),
    surroundings: bool = False,
    exclude: AnyPaths = (),
    progress: Progress | None = None,
) -> Report:
    """Diagnose one run. docs/python-api.md describes the arguments.

    Raises TriageError for a wrong argument, or when no input could be read.
    """
    roots, repos, signature_folders = _paths(paths), _paths(ops_repos), _paths(patterns)
    negative_cases = [negative_cases] if isinstance(negative_cases, str) else negative_cases
    if lang not in ("en", "zh"):
        raise TriageError(f"lang must be en or zh, not {lang!r}")
    if soc:
        require_product(soc)
    no_logs = [*_paths(exclude), *repos, *signature_folders, *_paths(model or ())]
    files = list_files(roots, [path for path in no_logs if path not in roots])
    library, classifier = load_library(signature_folders), load_model(Path(model) if model else None)
    with _collector_paused():
        report = diagnose(files, Reader(library, classifier), lang, repos, soc, negative_cases, progress)
    report.run.inputs = sorted(printable(root.absolute().name if root.name != "-" else "stdin") for root in roots)
    report.run.knowledge = _digest(library, classifier)
    if not report.cases:
        reasons = "; ".join(f"{each.file}: {each.reason}" for each in report.unread[:3])
        if report.run.files and not reasons:
            reasons = "a case table or a list of versions holds no results"
        where = printable(", ".join(map(str, roots))) or "the input"
        raise TriageError(f"no log or result table could be read in {where}" + (f" ({reasons})" if reasons else ""))
    if surroundings:
        from analyzer.diagnosis.surroundings import add_surroundings

        add_surroundings(report, files)
    return with_names_masked(report)


def diagnose(
    files: list[File],
    reader: Reader,
    lang: Lang = "en",
    ops_repos: Sequence[Path] = (),
    soc: str | None = None,
    negative_cases: Sequence[str] = (),
    progress: Progress | None = None,
) -> Report:
    settler = None
    if ops_repos:
        from analyzer.contracts.settle import Settler

        settler = Settler(ops_repos)
    parsed = read_events(files, reader.library, progress)
    record = assemble(parsed.files)
    soc = soc or soc_of(record)
    run = describe_run(record, parsed, soc)
    problems = sorted({(file.name, file.problem) for file in parsed.files if file.problem})
    unread = [Unread(file=name, reason=reason) for name, reason in problems]
    del parsed  # each case's events can now go as soon as it is judged
    cases = judge_all(record.cases, Judge(record, reader, FindingWriter(lang, soc, settler), negative_cases), lang)
    return Report(lang=lang, run=run, cases=cases, groups=build_groups(cases), unread=unread)


def read_events(
    files: list[File], library: Library | None, progress: Progress | None = None, skip_copies: bool = True
) -> Parsed:
    alarms: list[str] = rtoml.load(PATTERNS / "alarms.toml")["words"]
    signatures = library.signatures.values() if library else ()
    anchors = [a for s in signatures if s.role in EXPLAINING_ROLES or s.role == "context" for a in s.anchors]
    markers = Markers(alarms + anchors, list(VERSION_MARKERS))
    files = with_archives_opened(files)
    done, total = 0, sum(file.size for file in files)

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total)

    return parse_shared(files, markers, advance, skip_copies)


def knowledge_digest(patterns: AnyPaths = (), model: AnyPath | None = None) -> str:
    """Changes whenever the signatures, the model or the release do."""
    return _digest(load_library(_paths(patterns)), load_model(Path(model) if model else None))


def _digest(library: Library, model: Model) -> str:
    return f"{__version__}-{library.digest[:8]}-{model.digest[:8]}"


def _paths(paths: AnyPaths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """An analysis makes many objects and no cycles; collecting would only walk them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
