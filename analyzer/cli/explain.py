"""The `explain` command."""

import json
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec import to_builtins

from analyzer.cli.options import FormatOption, LangOption, OutputOption, TextOrJson, chosen_lang
from analyzer.cli.output import emit
from analyzer.records.vocabulary import Lang

if TYPE_CHECKING:
    from analyzer.knowledge.codes import Explanation


def explain(
    code: Annotated[str, typer.Argument(help="Such as EZ1001, 507035, 0x7bc9b, ERR00100 or ACLNN_ERR_PARAM_INVALID.")],
    output_format: FormatOption = TextOrJson.text,
    lang: LangOption = None,
    output: OutputOption = None,
) -> None:
    """Say what an error code means, its usual causes and what to check. Exits 1 if the code is not listed."""
    from analyzer.knowledge import codes

    language = chosen_lang(lang)
    explanation = codes.explain(code, language)
    if output_format is TextOrJson.json:
        document = {"schema_version": 1, "lang": language, **to_builtins(explanation)}
        emit(json.dumps(document, ensure_ascii=False, indent=1), output)
    else:
        emit(_as_text(explanation, language), output)
    if not explanation.known:
        raise typer.Exit(1)


def _as_text(it: "Explanation", lang: Lang) -> str:
    from analyzer.knowledge.codes import table

    words = {key: word[lang] for key, word in table("families")["words"].items()}
    paragraphs = [
        [f"{it.code}  {it.name or ''}".rstrip(), it.component and words["component"] + it.component],
        [it.meaning, *it.notes],
    ]
    if it.meaning:
        paragraphs += [
            [words["causes"], *(f"  {usual.cause}: {usual.text}" for usual in it.causes)],
            [words["checks"], *(f"  {number}. {check}" for number, check in enumerate(it.checks, 1))],
            [words["evidence"]],
        ]
    return "\n\n".join("\n".join(filter(None, lines)) for lines in paragraphs if any(lines))
