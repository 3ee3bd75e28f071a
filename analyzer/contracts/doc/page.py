"""Reads one API's section of a doc page: products, parameters, notes and error table."""

import re

from msgspec.structs import replace

from analyzer.contracts.checkout import Checkout, Place
from analyzer.contracts.doc.model import Declared, Doc, DocParam, ErrorRow, Note
from analyzer.contracts.doc.notes import (
    apply_footnote,
    apply_note,
    doubt,
    doubt_described_elsewhere,
    products_in,
    read_notes,
)
from analyzer.contracts.doc.tables import Cell, Table, plain, split_tables
from analyzer.contracts.dtypes import dtypes_in, has_unknown_dtype, words
from analyzer.records.products import PRODUCTS, Product

_PLUMBING = ("workspaceSize", "executor", "workspace_size")
_RETURNS = re.compile(r"^[-*#> \t]*返回[值码]", re.MULTILINE)
_BULLET_PARAM = re.compile(r"(\w+)\s*[（(]([^）)]*(?:输入|输出|入参|出参)[^）)]*)[）)]\s*[:：]?(.*)", re.ASCII)
_CODE = re.compile(r"(?<!\d)\d{6}(?!\d)")
_SAME_AS = re.compile(r"[与和同].*(?:一致|相同)|^同")
_SAME_DTYPE_AS = re.compile(r"数据类型[^，。；,]*?[与和同]([^，。；,]*?)(?:一致|相同)")


def _section(text: str, title: str) -> tuple[str, int]:
    """The text under a heading, up to the next heading as high, and the heading's line."""
    heading = re.search(rf"\n(#+)[ \t]*{title}.*", text)
    if heading is None:
        return "", 0
    end = re.compile(rf"\n(?:#{{1,{len(heading[1])}}}[ \t]|#+[ \t]*aclnn)").search(text, heading.end())
    return text[heading.end() : end.start() if end else None], text.count("\n", 0, heading.end()) + 1


def _support(text: str) -> dict[Product, tuple[bool, int]]:
    section, first_line = _section(text, "(?:产品支持情况|支持的产品型号)")
    support: dict[Product, tuple[bool, int]] = {}
    lines = section.split("\n")
    for offset, line in enumerate(lines):
        verdict = line + lines[offset + 1] if "<td" in line and offset + 1 < len(lines) else line
        for product in products_in(line):
            support.setdefault(product, (not re.search(r"不支持|[×✗]|\|\s*[xX]\s*\|", verdict), first_line + offset))
    return support


def _declare(param: DocParam, text: str, line: int) -> None:
    param.dtype_text = text
    dtypes = dtypes_in(text)
    if dtypes and not has_unknown_dtype(text) and not re.search("整[型数形]|浮点|或者|等", text):
        # Anything but a list is a remark, which may limit what it stands beside.
        remark = re.search("不支持|仅|只|当|注|Atlas|Ascend", text.replace("不支持非连续", ""))
        param.declared = dict.fromkeys(PRODUCTS, Declared(dtypes, dtypes if remark else frozenset(), (line,)))


def _table_params(table: Table) -> list[DocParam]:
    columns = [table.column(*titles) for titles in (["数据类型"], ["数据格式"], ["维度", "shape"])]
    params = []
    for row in table.body():
        name, *type_words = words(row[0].text) or [""]
        if not name:
            continue
        dtype, layout, rank = (row[n] if n is not None and n < len(row) else Cell("", row[0].line) for n in columns)
        param = DocParam(name, row[0].line, " ".join(type_words), format_text=layout.text)
        param.prose = "\n".join(cell.text for cell in row[2 : columns[0]])
        param.rank_text, param.rank_line = rank.text, rank.line
        if columns[0] is None:
            _declare_from_prose(param)
        elif dtypes_in(dtype.text) or (len(row) == len(table.rows[0]) and not dtype.text.startswith("N")):
            _declare(param, dtype.text, dtype.line)
        elif len(lists := [cell for cell in row[2:] if _is_list(cell.text)]) == 1:  # a ragged or shifted row
            _declare(param, lists[0].text, lists[0].line)
            param.format_text = param.rank_text = param.prose = ""
        params.append(param)
    return params


def _is_list(text: str) -> bool:
    return bool(dtypes_in(text)) and not re.search("[一-鿿]{2}", text)


def _declare_from_prose(param: DocParam) -> None:
    if listed := re.search(r"数据类型(?:仅|只)?支持[:：]?([A-Za-z0-9_、,，/和或 ]+)", param.prose):
        _declare(param, listed[1], param.line)
        param.prose = param.prose.replace(listed[0], "")


def _bullet_params(notes: list[Note]) -> list[DocParam]:
    params = []
    for note in notes:
        if match := _BULLET_PARAM.match(note.text):
            params.append(DocParam(match[1], note.line, " ".join(words(match[2])), match[3], rank_line=note.line))
            _declare_from_prose(params[-1])
    return params


def _follow_references(params: dict[str, DocParam]) -> None:
    """Give a parameter that is "the same as self" what self has, on each product where no note gave it its own."""
    for param in [*params.values()] * 2:
        phrase = param.dtype_text if _SAME_AS.search(param.dtype_text) else ""
        if not param.dtype_text.strip("-") and (match := _SAME_DTYPE_AS.search(param.prose)):
            phrase = match[1]
        targets = [params[word] for word in words(phrase) if word in params and word != param.name]
        for product in PRODUCTS if len(targets) == 1 else ():
            own, other = param.declared[product], targets[0].declared[product]
            if own.dtypes is None and other.dtypes is not None:
                doubted = own.doubted | other.doubted
                param.declared[product] = replace(other, doubted=doubted, lines=(param.line, *other.lines))


def _errors(text: str, first_line: int) -> list[ErrorRow]:
    tables, prose = split_tables(text, first_line)
    rows, code = [], ""
    # The code is carried downward: the `rowspan` is often wrong.
    for cells in (row for table in tables for row in table.rows):
        if bare := _CODE.fullmatch(cells[-1].text):
            code = bare[0]
        elif code := next((match[0] for cell in cells[:-1] if (match := _CODE.search(cell.text))), code):
            rows.append(ErrorRow(code, cells[-1].text, cells[-1].line))
    for number, line in enumerate([] if rows else prose.split("\n"), first_line):
        if match := _CODE.search(line):
            code, line = match[0], re.sub(r"^\W*ACLNN\w+\W*", "", line[match.end() :])
        if code and (line := plain(line)):
            rows.append(ErrorRow(code, line, number))
    return rows


def _doubt_tabled(tables: list[Table], notes: list[Note], params: dict[str, DocParam]) -> None:
    """A table of dtype combinations narrows its parameters in ways that are not read."""
    for table in tables:
        if dtypes := dtypes_in(" ".join(cell.text for row in table.rows for cell in row)):
            named = [params[word] for row in table.rows for cell in row for word in words(cell.text) if word in params]
            above = [note for note in notes if note.line < table.line]
            doubt(named or params.values(), above[-1].products if above else None, dtypes, narrowing=True)


def read_doc(checkout: Checkout, api: str) -> Doc | None:
    path = checkout.doc_of(api)
    text = "\n" + checkout.text(path) if path else ""
    section, line = _section(text, rf"{api}GetWork[Ss]pace[Ss]ize")
    if not (path and section):
        return None
    line -= 1
    returns = _RETURNS.search(section)
    cut = returns.start() if returns else len(section)
    tables, prose = split_tables(section[:cut], line)
    notes = list(read_notes(prose, line))
    listing = next((table for table in tables if table.column("参数") == 0), None)
    listed = _table_params(listing) if listing else _bullet_params(notes)
    params = {param.name: param for param in listed if param.name not in _PLUMBING}
    for param in params.values():
        for sentence in re.split("[。\n]", param.prose):
            apply_note(Note(products_in(sentence) or None, sentence, param.line), params, param, binding=False)
    for note in notes:
        apply_footnote(note, params)
        bullet = None if listing else _BULLET_PARAM.match(note.lead.removeprefix("参数说明").lstrip(":： "))
        if listing or not _BULLET_PARAM.match(note.text):
            apply_note(note, params, params.get(bullet[1]) if bullet else None)
    _doubt_tabled([table for table in tables if table is not listing], notes, params)
    limits, limits_line = _section(text, "约束(?:说明|与限制)")
    combinations, limits = split_tables(limits, limits_line - 1)
    constraints = list(read_notes(limits, limits_line - 1))
    for note in constraints:
        apply_note(note, params, binding=False)
    _doubt_tabled(combinations, constraints, params)
    doubt_described_elsewhere([*notes, *constraints], params)
    _follow_references(params)
    support = {product: (supported, at - 1) for product, (supported, at) in _support(text).items()}
    errors = _errors(section[cut:], line + section.count("\n", 0, cut))
    return Doc(Place(checkout, path, line), support, params, notes, constraints, errors)
