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


def chosen_lang(option: Language | None) -> Lang:
    locale = option.value if option else os.getenv("LC_ALL") or os.getenv("LC_MESSAGES") or os.getenv("LANG") or ""
    return "zh" if locale.lower().startswith("zh") else "en"
