"""What our one-file HTML pages share: the template environment, the owners' colours and the charts' scale.

A page extends `templates/base.html` and takes its tiles and charts from `templates/charts.html`.
"""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from analyzer.records.own_output import MARK
from analyzer.records.vocabulary import CATEGORY_NAMES, CAUSE_NAMES, Lang
from analyzer.render.inert import plain

_TEMPLATES = Path(__file__).parent / "templates"


def _displayed(value: object) -> object:
    return plain(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_displayed,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render_page(template: str, lang: Lang, script: str | None = None, **context: Any) -> str:
    """`script` names a file in the templates folder. The page's policy lets that script run, and nothing else."""
    code = (_TEMPLATES / script).read_text("utf-8") if script else ""
    return (
        _environment()
        .get_template(template)
        .render(
            lang=lang,
            mark=MARK,
            style=Markup((_TEMPLATES / "base.css").read_text("utf-8")),
            script=Markup(code),
            script_hash=b64encode(sha256(code.encode()).digest()).decode(),
            owner_names={category: names[lang] for category, names in CATEGORY_NAMES.items()},
            cause_names={cause: names[lang] for cause, names in CAUSE_NAMES.items()},
            **context,
        )
    )
