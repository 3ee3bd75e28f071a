"""The `show` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from analyzer.cli import options
from analyzer.cli.options import Format
from analyzer.cli.output import emit, rendered, tell
from analyzer.records.errors import TriageError

Values = list[str] | None


def show(
    file: Annotated[Path, typer.Argument(metavar="REPORT", help="A report.json, its folder, or -.", readable=False)],
    what: Annotated[str | None, typer.Argument(metavar="[WHAT]", help="A fingerprint's start, or a case.")] = None,
    owner: Annotated[Values, typer.Option(metavar="CATEGORY", help="Who must act: operator, framework...")] = None,
    assignee: Annotated[Values, typer.Option(metavar="NAME", help="A developer, a PL, or `nobody`.")] = None,
    operator: Annotated[Values, typer.Option(metavar="NAME", help="An operator, or the API that failed.")] = None,
    cause: Annotated[Values, typer.Option("--cause", metavar="CAUSE", help="kernel_fault, timeout...")] = None,
    state: Annotated[
        Values, typer.Option("--state", metavar="STATE", help="new, ongoing, known, unfiled, gone.")
    ] = None,
    person: Annotated[
        str | None, typer.Option("--for", metavar="NAME", help="This person's problems, with what to do next.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Every listed problem in full.")] = False,
    reruns: Annotated[bool, typer.Option("--reruns", help="The cases that only need a rerun, as commands.")] = False,
    format: Annotated[Format, typer.Option("--format", help="What to print.")] = Format.text,
    db: Annotated[
        Path | None, typer.Option("--db", metavar="FILE", help="Apply this history's latest labels and links.")
    ] = None,
    tickets: Annotated[
        Path | None, typer.Option("--tickets", metavar="DIR", help="Also write the chosen problems' tickets here.")
    ] = None,
    output: options.OutputOption = None,
    lang: options.LangOption = None,
) -> None:
    """Ask a saved report: a line for each problem, or one problem or case in full. Filters are repeatable."""
    from analyzer.render import selection
    from analyzer.render.saved_report import read_outline, read_report
    from analyzer.render.words import Words

    file = file / "report.json" if file.is_dir() else file
    data = _read(file)
    if output:
        from analyzer.ci.outputs import check_output

        check_output(output, filter(None, [file, db]))
    assignees = [*(assignee or ()), *filter(None, [person])]
    filters = selection.Filters(owner or (), cause or (), operator or (), assignees, state or ())
    if what is not None and filters:
        raise TriageError("give either a problem or case, or filters")
    if reruns and (what is not None or filters or format is not Format.text):
        raise TriageError("--reruns takes no problem, case, filter or format")
    view = "reruns" if reruns else "problems" if full else "agenda" if person else "list"
    is_list = view == "list" and what is None and format is Format.text and not tickets
    report = (read_outline if is_list else read_report)(data, str(file))
    report_lang, ticket_lang = options.chosen_langs(lang, None)
    if db:
        from analyzer.history.relabelling import with_labels_of

        report = with_labels_of(db, report)

    whole, groups = report, report.groups
    if what is not None:
        is_case = any(what in (case.name, case.title) for case in report.cases)
        if not is_case and (group := selection.problem_named(report, what)):
            report, view = selection.with_problems(report, [group]), "problems"
        else:
            report, view = selection.with_case(report, what, "problem or case"), "cases"
        groups = report.groups
    elif filters:
        groups, gone = selection.filtered(report, filters)
        if not (groups or gone):
            tell(Words(report_lang)("show.no_match", n=len(report.groups)))
        if format is Format.text:  # the totals stay the whole run's
            report = report.model_copy(update={"groups": groups, "gone": gone})
        else:
            report = selection.with_problems(report, groups, gone)
    emit(rendered(report, format, report_lang, ticket_lang, output, view), output)
    if tickets:
        from analyzer.ci.outputs import write_tickets

        write_tickets(whole, tickets, ticket_lang, [file], only={group.fingerprint for group in groups})


def _read(file: Path) -> bytes:
    try:
        return sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
    except OSError as error:
        raise TriageError(f"cannot read {file}: {error.strerror}") from None
