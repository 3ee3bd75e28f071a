"""The Python API: from paths to a report."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from analyzer import __version__
from analyzer.classifier.model import Model, load_model
from analyzer.diagnosis.attempts import settled
from analyzer.diagnosis.cases import CaseWriter, diagnose_all
from analyzer.diagnosis.findings import FindingWriter
from analyzer.diagnosis.groups import build_groups
from analyzer.diagnosis.reruns import plan_reruns
from analyzer.diagnosis.run_facts import complete_run, run_of
from analyzer.harnesses.collecting import Progress, collect_tests, read_inputs
from analyzer.ranking.ranker import Ranker
from analyzer.records.errors import TriageError
from analyzer.records.masked_report import mask_report
from analyzer.records.products import require_product
from analyzer.records.report import Report, Unread
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say, translated
from analyzer.signatures.library import Library, load_library
from analyzer.sources.walking import File, argument_finder, list_files, printable

AnyPath = str | os.PathLike[str]
AnyPaths = AnyPath | Iterable[AnyPath]


def analyze(
    paths: AnyPaths,
    *,
    lang: Lang = "en",
    ops_repos: AnyPaths = (),
    soc: str | None = None,
    patterns: AnyPaths = (),
    model: AnyPath | None = None,
    negative_cases: str | Sequence[str] = (),
    command: str | None = None,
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
    report = diagnose(files, Ranker(library, classifier), lang, repos, soc, negative_cases, progress, command)
    report.run.inputs = sorted(printable(root.absolute().name if root.name != "-" else "stdin") for root in roots)
    report.run.knowledge = _digest(library, classifier)
    if not (report.cases or report.run.unnamed):
        reasons = "; ".join(f"{each.file}: {each.reason}" for each in report.unread[:3])
        if report.run.files and not reasons:
            reasons = say("input.no_results")[lang]
        where = printable(", ".join(map(str, roots))) or "-"
        raise TriageError(say("input.nothing_read", where=where)[lang] + (f" ({reasons})" if reasons else ""))
    if surroundings:
        from analyzer.diagnosis.surroundings import add_surroundings

        add_surroundings(report, files)
    return mask_report(report)


def diagnose(
    files: list[File],
    ranker: Ranker,
    lang: Lang = "en",
    ops_repos: Sequence[Path] = (),
    soc: str | None = None,
    negative_cases: Sequence[str] = (),
    progress: Progress | None = None,
    command: str | None = None,
) -> Report:
    settler = None
    if ops_repos:
        from analyzer.contracts.folder import folders_at
        from analyzer.contracts.settle import Settler
        from analyzer.tracing.sources import add_sources

        settler = Settler(checkouts := folders_at(ops_repos), lang)
    read = read_inputs(files, ranker.library, progress)
    run = run_of(read, soc)
    run.command = run.command or command
    tests, launches = collect_tests(read, ranker.library, run)
    complete_run(run, read, tests)
    unread = [
        Unread(file=file.name, reason=translated(file.problem, "unread", lang)) for file in read.files if file.problem
    ]
    del read  # only the failures' entries are needed from here on
    if dumped := [test for test in tests if any(comparison.dumps for _, comparison in test.comparisons())]:
        from analyzer.dumps.cases import examine_dumps

        examine_dumps(dumped, files)
    writer = CaseWriter(ranker, FindingWriter(lang, run.soc, settler), negative_cases)
    outcomes = dict(settled(diagnose_all(tests, writer, lang), argument_finder(files)))
    for launch in launches:
        launch.add_commands(outcomes)
    cases = list(outcomes.values())
    report = Report(lang=lang, run=run, cases=cases, groups=build_groups(cases), unread=unread)
    report.reruns = plan_reruns(outcomes, launches)
    if settler:
        add_sources(report, checkouts)
    return report


def knowledge_digest(patterns: AnyPaths = (), model: AnyPath | None = None) -> str:
    """Changes whenever the signatures, the model or the release do."""
    return _digest(load_library(_paths(patterns)), load_model(Path(model) if model else None))


def _digest(library: Library, model: Model) -> str:
    return f"{__version__}-{library.digest[:8]}-{model.digest[:8]}"


def _paths(paths: AnyPaths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
