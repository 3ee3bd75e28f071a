"""`audit` and `contract`: what an operator repository's docs, headers and code say about its APIs."""

import gc
import re
import sys
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from analyzer.cli.options import LangOption, OpsRepoOption, OutputOption, SocOption, chosen_lang
from analyzer.cli.output import emit, tell
from analyzer.records.errors import TriageError
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say

if TYPE_CHECKING:
    from analyzer.contracts.document import Audit


class AuditFormat(str, Enum):
    text = "text"
    json = "json"
    markdown = "markdown"


AuditFormatOption = Annotated[AuditFormat, typer.Option("--format", help="markdown drafts an issue for each finding.")]
ExperimentalOption = Annotated[
    bool, typer.Option("--experimental", help="Read experimental/ instead: it defines many of the same names again.")
]


def _lang(option: LangOption, output_format: AuditFormat) -> Lang:
    """Issues are drafted in the community's language whatever the locale."""
    return "zh" if option is None and output_format is AuditFormat.markdown else chosen_lang(option)


def _changed_files(names: list[str] | None) -> list[str] | None:
    if not names:
        return None
    piped = sys.stdin.buffer.read() if "-" in names else b""
    # git quotes a name that is not ASCII, and spells its bytes in octal.
    piped = re.sub(rb'\\([0-3][0-7]{2})|"', lambda match: bytes([int(match[1], 8)]) if match[1] else b"", piped)
    listed = piped.decode("utf-8-sig", "replace").replace("\0", "\n")
    return [name for name in (*names, *map(str.strip, listed.splitlines())) if name not in ("", "-")]


def _document(result: "Audit", output_format: AuditFormat, lang: Lang) -> str | None:
    """The formats that both commands share."""
    from analyzer.render.contracts_issues import render_issues
    from analyzer.render.json_report import inert_json

    if output_format is AuditFormat.json:
        return inert_json(result.model_dump_json(indent=1))
    return render_issues(result, lang) if output_format is AuditFormat.markdown else None


def audit(
    repo: Annotated[Path, typer.Argument(metavar="REPO", help="A checkout of ops-math, ops-nn, ops-cv or the like.")],
    api: Annotated[list[str] | None, typer.Option("--api", metavar="NAME", help="Only this API; repeatable.")] = None,
    changed: Annotated[
        list[str] | None,
        typer.Option("--changed", metavar="FILE", help="Only APIs that FILE bears on; repeatable; - reads a list."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option("--baseline", metavar="FILE", help="An earlier JSON audit: exit 1 on new drift only.")
    ] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="Leave out less certain findings.")] = 0,
    remarks: Annotated[bool, typer.Option("--remarks", help="Also list lesser differences in text output.")] = False,
    experimental: ExperimentalOption = False,
    ops_repo: OpsRepoOption = None,
    soc: SocOption = None,
    output_format: AuditFormatOption = AuditFormat.text,
    output: OutputOption = None,
    lang: LangOption = None,
) -> None:
    """Report drift among the docs, headers and code of an operator repository."""
    from analyzer.ci.outputs import check_output
    from analyzer.contracts import audit as work
    from analyzer.contracts.baseline import mark_new, read_baseline
    from analyzer.render.contracts import render_audit

    if output and baseline and output_format is not AuditFormat.json:  # a JSON audit may be the next baseline
        check_output(output, [baseline])
    known, language = read_baseline(baseline) if baseline else None, _lang(lang, output_format)
    gc.set_threshold(100_000)  # millions of small objects, few cycles
    apis = [name.strip() for names in api or () for name in names.split(",")]
    repos = [repo, *(ops_repo or ())]
    result = work.audit(repos, work.products_for(soc), language, apis, _changed_files(changed), experimental)
    result.drift = [drift for drift in result.drift if drift.confidence >= min_confidence]
    new = known is not None and mark_new(result, known)
    emit(_document(result, output_format, language) or render_audit(result, language, remarks), output)
    if result.unread and (output or output_format is not AuditFormat.text):
        files = ", ".join(unread.file for unread in result.unread[:5])
        tell(say("contracts.report.unread_files", files=files, count=len(result.unread))[language])
    if new:
        raise typer.Exit(1)


def contract(
    api: Annotated[str, typer.Argument(metavar="API", help="Such as aclnnInplaceSin.")],
    ops_repo: OpsRepoOption = None,
    experimental: ExperimentalOption = False,
    soc: SocOption = None,
    output_format: AuditFormatOption = AuditFormat.text,
    output: OutputOption = None,
    lang: LangOption = None,
) -> None:
    """Show what the doc, the header and the code each say about one API."""
    from analyzer.contracts import audit as work
    from analyzer.render.contracts import render_contract

    if not ops_repo:
        raise TriageError("contract needs --ops-repo DIR, the checkout that documents or defines the API")
    language = _lang(lang, output_format)
    result = work.audit(ops_repo, work.products_for(soc), language, [api], None, experimental)
    emit(_document(result, output_format, language) or render_contract(result, language), output)
