"""The formats by name."""

from importlib import import_module

from analyzer.records.report import Report
from analyzer.records.vocabulary import Lang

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


def render(report: Report, name: str, lang: Lang, ticket_lang: Lang = "zh") -> str:
    langs = {"cannbot": [ticket_lang], "html": [lang, ticket_lang]}.get(name, [lang])
    content: str = import_module(f"analyzer.render.{_FORMATS[name][0]}").render(report, *langs)
    return content
