"""Saved reports, as `show` reads them. Whatever is accepted, every format must render."""

import json
from contextlib import suppress
from pathlib import Path

import analyzer
from analyzer.records.errors import TriageError
from analyzer.render import selection
from analyzer.render.formats import FILE_NAMES, render, render_text
from analyzer.render.saved_report import read_outline, read_report
from analyzer.render.terminal import Screen
from analyzer.render.ticket_files import ticket_files
from tests.dumps.example import EXAMPLE
from tests.render.reports import saturated

EDITS = b"\n@@@\n"  # changed bytes seldom leave valid JSON, so what follows this mark edits the values instead
_ODD_VALUES = (
    None,
    "",
    "x" * 5000,
    "{x}",
    "\n::",
    "\x00",
    "中",
    0,
    -1,
    10**30,
    1e308,
    float("nan"),
    True,
    [],
    {},
    [""],
)


def _places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _edited(document, edits):
    places = list(_places(document))
    for high, low, kind in zip(edits[0:30:3], edits[1::3], edits[2::3], strict=False):
        holder, key = places[(high * 256 + low) % len(places)]
        holder[key] = _ODD_VALUES[kind % len(_ODD_VALUES)]
    return json.dumps(document).encode()


def reports(data):
    data, _, edits = data.partition(EDITS)
    with suppress(ValueError, RecursionError, ZeroDivisionError):
        data = _edited(json.loads(data), edits) if edits else data
    with suppress(TriageError):
        outline = read_outline(data, "report.json")
        selection.filtered(outline, selection.Filters(operators=["Real"], assignees=["nobody"]))
        render_text(outline, "list", "zh", Screen(60))
    with suppress(TriageError):
        report = read_report(data, "report.json")
        for view in ("problems", "cases", "agenda", "reruns"):
            render_text(report, view, "zh", Screen(60))
        for part in (report, selection.with_problems(report, report.groups[:1])):
            for name in FILE_NAMES:
                render(part, name, "en")
        ticket_files(report, "zh")


def seeds():
    tests = Path(__file__).parents[1]
    full = saturated("x")
    full.cases[0].findings[0].dump = EXAMPLE
    real = analyzer.analyze(tests.parent / "samples/complex32-copy", surroundings=True)
    for text in (render(full, "json", "en"), render(real, "json", "en")):
        yield text.encode()
        yield text.encode() + EDITS + b"abc"
    yield (tests / "render/report-0.2.0.json").read_bytes() + EDITS + b"xyz"
