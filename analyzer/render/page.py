"""What our one-file HTML pages share: the template environment, and how data reaches their scripts.

A page NAME is `templates/NAME.html`, which extends `base.html`, with `NAME.css` and `NAME.js` after the base's own.
"""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from analyzer.records.own_output import MARK
from analyzer.render.inert import plain
from analyzer.render.overview import STATUS_ORDER
from analyzer.render.words import Words

_TEMPLATES = Path(__file__).parent / "templates"
PAGE_SIZE = 100


def _displayed(value: object) -> object:
    return plain(value) if type(value) is str else value


def as_data(value: object) -> Markup:
    """The content of a `<script type="application/json">`."""
    return Markup(msgspec.json.encode(value).replace(b"<", b"\\u003c").decode())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        finalize=_displayed,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"data": as_data, "number": "{:,}".format}
    environment.tests["web_address"] = lambda text: text.startswith(("https://", "http://"))
    return environment


def _script_words(words: Words) -> dict[str, str]:
    own = "show_more more some_cases its_cases other_problems also this_case flaky case_table not_here"
    own += " copy_ticket copy_command copy_link copied not_copied"
    unfilled = {name: f"{{{name}}}" for name in ("n", "all", "name")}
    shared = (*STATUS_ORDER, "unknown", "evidence", "root", "reproduce", "list")
    return {key: words[key] for key in shared} | {key: words(f"page.script.{key}", **unfilled) for key in own.split()}


def render_page(name: str, words: Words, **context: Any) -> str:
    """The page's policy lets its own script run, and nothing else."""
    style, script = (
        "".join((_TEMPLATES / f"{part}.{kind}").read_text("utf-8") for part in ("base", "finding", name))
        for kind in ("css", "js")
    )
    return (
        _environment()
        .get_template(f"{name}.html")
        .render(
            words=words,
            mark=MARK,
            style=Markup(style),
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            shared={"words": _script_words(words), "pageSize": PAGE_SIZE},
            **context,
        )
    )
