"""Options that mean the same in every command."""

import os
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from analyzer.records.vocabulary import Lang


class Language(str, Enum):
    zh = "zh"
    en = "en"


class TextOrJson(str, Enum):
    text = "text"
    json = "json"


class Format(str, Enum):
    text = "text"
    json = "json"
    cannbot = "cannbot"
    markdown = "markdown"
    html = "html"
    junit = "junit"
    csv = "csv"


FormatOption = Annotated[TextOrJson, typer.Option("--format", help="Output format.")]
OutputOption = Annotated[Path | None, typer.Option("--output", metavar="FILE", help="Default: standard output.")]
LangOption = Annotated[Language | None, typer.Option("--lang", help="Default: from the locale.")]
SocOption = Annotated[str | None, typer.Option("--soc", help="a2, a3, 950, 910, 310p, 310b or a full SoC name.")]
OpsRepoOption = Annotated[
    list[Path] | None, typer.Option("--ops-repo", metavar="DIR", help="An operator repository's checkout; repeatable.")
]
PatternsOption = Annotated[
    list[Path] | None, typer.Option("--patterns", metavar="DIR", help="Extra signatures; repeatable.")
]
ModelOption = Annotated[Path | None, typer.Option("--model", metavar="DIR", help="A model that `train` wrote.")]
DbOption = Annotated[Path | None, typer.Option("--db", metavar="FILE", help="Add the run to this history store.")]
BaselineOption = Annotated[
    Path | None, typer.Option("--baseline", metavar="FILE", help="An earlier JSON report, to mark what is new.")
]
ConfigOption = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="Default: ./cann-triage.toml.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override one setting; repeatable.")
]


def chosen_lang(option: Language | None) -> Lang:
    locale = option.value if option else os.getenv("LC_ALL") or os.getenv("LC_MESSAGES") or os.getenv("LANG") or ""
    return "zh" if locale.lower().startswith("zh") else "en"


def chosen_langs(option: Language | None, setting: Lang | None) -> tuple[Lang, Lang]:
    """The language of reports and that of tickets, which are Chinese whatever the locale."""
    asked = chosen_lang(option) if option else setting
    return asked or chosen_lang(None), asked or "zh"
