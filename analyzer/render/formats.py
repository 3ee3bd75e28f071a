"""The formats by name."""

from importlib import import_module
from typing import TYPE_CHECKING

from analyzer.records.report import Report
from analyzer.records.vocabulary import Lang

if TYPE_CHECKING:
    from analyzer.render.terminal import Screen

# Format: its module, and its file in a report folder.
_FORMATS = {
    "text": ("text", "report.txt"),
    "json": ("json_report", "report.json"),
    "markdown": ("markdown", "summary.md"),
    "html": ("html_report", "report.html"),
    "junit": ("junit", "junit.xml"),
    "csv": ("findings_csv", "findings.csv"),
    "cannbot": ("cannbot", None),
}
FILE_NAMES = {name: file for name, (_, file) in _FORMATS.items() if file}
# The layouts of the text format: the module and function of each.
_VIEWS = {
    "report": ("text", "render"),
    "cases": ("details", "render_cases"),
    "problems": ("details", "render_problems"),
    "list": ("listing", "render_list"),
    "reruns": ("listing", "render_reruns"),
    "agenda": ("listing", "render_agenda"),
}


def render(report: Report, name: str, lang: Lang, ticket_lang: Lang = "zh") -> str:
    langs = {"cannbot": [ticket_lang], "html": [lang, ticket_lang]}.get(name, [lang])
    content: str = import_module(f"analyzer.render.{_FORMATS[name][0]}").render(report, *langs)
    return content


def render_text(report: Report, view: str, lang: Lang, screen: "Screen") -> str:
    module, function = _VIEWS[view]
    content: str = getattr(import_module(f"analyzer.render.{module}"), function)(report, lang, screen)
    return content
