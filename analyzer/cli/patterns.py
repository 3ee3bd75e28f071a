"""The `patterns` commands."""

import json
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from analyzer.cli.options import FormatOption, LangOption, OutputOption, PatternsOption, TextOrJson, chosen_lang
from analyzer.cli.output import emit
from analyzer.records.errors import TriageError
from analyzer.records.vocabulary import CAUSES

app = typer.Typer(help="Browse and validate signatures.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_signatures(
    word: Annotated[str, typer.Argument(help="Only those with this in their id, component, role or text.")] = "",
    cause: Annotated[str | None, typer.Option(help="Only those of this cause.")] = None,
    patterns: PatternsOption = None,
    output_format: FormatOption = TextOrJson.text,
    lang: LangOption = None,
    output: OutputOption = None,
) -> None:
    """List the built-in signatures, and those of --patterns."""
    from analyzer.signatures.library import load_library

    if cause and cause not in CAUSES:
        raise TriageError(f"--cause: {cause} is none of {', '.join(CAUSES)}")
    library = load_library(patterns or [])
    chosen = [
        s
        for _, s in sorted(library.signatures.items())
        if cause in (None, s.cause)
        and word.lower() in "\n".join([s.id, s.component, s.role, *s.summary.values(), *s.examples]).lower()
    ]
    if output_format is TextOrJson.json:
        places = library.places
        listed = [
            vars(s) | {"specificity": s.precedence, "file": str(places[s.id].file), "line": places[s.id].line()}
            for s in chosen
        ]
        emit(json.dumps({"schema_version": 1, "signatures": listed}, ensure_ascii=False, indent=1), output)
        return
    width, language = max((len(s.id) for s in chosen), default=0), chosen_lang(lang)
    rows = [f"{s.id:{width}}  {s.role:7}  {s.cause or '-':18}  {s.summary.get(language, '')}".rstrip() for s in chosen]
    emit("\n".join([*rows, _counted(len(chosen), "signature")]), output)


@app.command()
def check(
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Default: the built-in signatures.")
    ] = None,
    patterns: PatternsOption = None,
    output_format: FormatOption = TextOrJson.text,
    output: OutputOption = None,
) -> None:
    """Validate signatures. Exits 1 if any has an error."""
    from analyzer.harnesses.collecting import messages_in
    from analyzer.signatures import checking

    outcome = checking.check([*(folders or []), *(patterns or [])], messages_in)
    errors, warnings = outcome.count("error"), outcome.count("warning")
    if output_format is TextOrJson.json:
        document = {"schema_version": 1, "errors": errors, "warnings": warnings, **msgspec.to_builtins(outcome)}
        emit(json.dumps(document, ensure_ascii=False, indent=1), output)
    else:
        rows = [
            ": ".join(filter(None, (f"{p.file}:{p.line}", p.severity, p.signature, p.message)))
            for p in outcome.problems
        ]
        total = _counted(outcome.signatures, "signature")
        emit("\n".join([*rows, f"{total}, {_counted(errors, 'error')}, {_counted(warnings, 'warning')}"]), output)
    if errors:
        raise typer.Exit(1)


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
