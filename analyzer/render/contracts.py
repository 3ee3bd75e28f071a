"""An audit, or one contract, as text for a terminal."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from rich.cells import cell_len, set_cell_size

from analyzer.contracts.document import Audit, ContractView, ParamView
from analyzer.contracts.dtypes import ordered
from analyzer.contracts.findings import Difference, spans
from analyzer.records.base import Line
from analyzer.records.vocabulary import Lang
from analyzer.records.wording import say
from analyzer.render.inert import clip, plain

_QUOTE_LENGTH = 200
_SOURCES = ("doc", "header", "code")


def _say(key: str, lang: Lang, /, **values: Any) -> str:
    return say(f"contracts.{key}", values)[lang]


def across_products(result: Audit) -> list[tuple[Difference, str]]:
    """Each finding to show, once, with the products on which it holds. Against a baseline, only the new ones."""
    groups: dict[object, list[Difference]] = {}
    for drift in result.drift:
        if drift.new is not False:
            key = drift.api, drift.param, drift.kind, drift.topic, *drift.dtypes, *drift.details.values()
            groups.setdefault(key, []).append(drift)
    return [(group[0], ", ".join(drift.soc for drift in group)) for group in groups.values()]


def _quotes(evidence: list[Line]) -> Iterator[str]:
    for line in evidence:
        yield f"    {line.file}:{line.line}  {clip(line.text, _QUOTE_LENGTH)}"


def _findings(result: Audit, lang: Lang) -> Iterator[str]:
    for drift, products in across_products(result):
        yield f"{drift.kind}  {drift.api}  {drift.param or ''}  [{products}]  {drift.confidence:.2f}"
        yield f"  {drift.explained(lang, products)}"
        yield from _quotes(drift.evidence)
        yield ""


def _remarks(result: Audit, lang: Lang) -> Iterator[str]:
    if result.remarks:
        yield _say("report.remarks", lang)
    for remark in result.remarks:
        yield f"  {remark.api}  {remark.note}"
        yield from _quotes(remark.evidence)


def summary(result: Audit, lang: Lang) -> Iterator[str]:
    shown = [drift for drift, _ in across_products(result)]
    if any(drift.new is not None for drift in result.drift):
        yield _say("report.new", lang, count=len(shown), known=sum(not drift.new for drift in result.drift))
    elif not shown:
        yield _say("report.clean", lang)
    if shown:
        kinds = ", ".join(f"{kind} {count}" for kind, count in Counter(drift.kind for drift in shown).most_common())
        yield f"{_say('report.drift', lang, count=len(shown), apis=len({drift.api for drift in shown}))} ({kinds})"
    for soc, coverage in result.coverage.items():
        share = f"{coverage.params_judged / coverage.params:.1%}" if coverage.params else "-"
        yield _say("report.coverage", lang, soc=soc, share=share, **coverage.model_dump())
        for unit, reasons in (("apis", coverage.apis_unjudged), ("params", coverage.params_unjudged)):
            for reason, count in reasons.items():
                yield f"  {count:4} {_say(f'report.{unit}', lang)}: {_say(f'unjudged.{reason}', lang)}"
    yield from _unread(result, lang)


def _unread(result: Audit, lang: Lang) -> Iterator[str]:
    for unread in result.unread:
        yield f"{_say('report.unread', lang)}: {unread.file} ({unread.reason})"


def render_audit(result: Audit, lang: Lang, with_remarks: bool) -> str:
    lines = [*_findings(result, lang), *(_remarks(result, lang) if with_remarks else ()), *summary(result, lang)]
    if result.remarks and not with_remarks:
        lines.append(_say("report.more_remarks", lang, count=len(result.remarks)))
    return "\n".join(map(plain, lines))


def _grid(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield ("    " + "  ".join(map(set_cell_size, row, widths))).rstrip()


def _param_table(param: ParamView, lang: Lang) -> Iterator[str]:
    lists = [getattr(param, source) for source in _SOURCES]
    rows = [[_say(f"report.{title}", lang) for title in ("dtype", *_SOURCES)] + [""]]
    for dtype in ordered({dtype for listed in lists for dtype in listed or ()}):
        answers = [None if listed is None else "yes" if dtype in listed else "no" for listed in lists]
        if answers[0] and dtype in param.uncertain:
            answers[0] = "maybe"
        cells = [_say(f"report.{answer}", lang) if answer else "?" for answer in answers]
        rows.append([dtype, *cells, "<--" if {"yes", "no"} <= set(answers) else ""])
    yield f"  {param.name} ({param.type})" if param.type else f"  {param.name}"
    yield from _grid(rows) if len(rows) > 1 else ()
    if param.unjudged:
        yield f"    {_say('report.cannot_tell', lang)}: {_say(f'unjudged.{param.unjudged}', lang)}"
    for topic, allowed in (("rank", param.ranks), ("format", param.formats)):
        if allowed is not None:
            yield f"    {_say(f'report.{topic}', lang)} ({_say('report.code', lang)}): {spans(allowed)}"
    for source, places in param.lines.items():
        yield f"    {_say(f'report.{source}', lang)}: {', '.join(places)}"


def _view_lines(view: ContractView, lang: Lang) -> tuple[str, ...]:
    if not view.supported:
        return (f"  {_say('unjudged.unsupported', lang)}",)
    tables = (line for param in view.params for line in _param_table(param, lang))
    return (*tables, *(f"  {rule}" for rule in view.promotion))


def render_contract(result: Audit, lang: Lang) -> str:
    alike: dict[tuple[str, ...], list[ContractView]] = {}
    for view in result.contracts:
        alike.setdefault(_view_lines(view, lang), []).append(view)
    lines: list[str] = []
    for body, views in alike.items():
        lines += [f"{views[0].api}  [{', '.join(view.soc for view in views)}]", *body, ""]
    lines += [*_findings(result, lang), *_remarks(result, lang), *_unread(result, lang)]
    return "\n".join(map(plain, lines)).rstrip()
