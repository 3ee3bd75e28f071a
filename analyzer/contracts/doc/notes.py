"""Product notes: the sentences that add dtypes to a parameter table or take them away."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from analyzer.contracts.doc.model import Declared, DocParam, Note
from analyzer.contracts.doc.tables import plain
from analyzer.contracts.dtypes import DTYPES, dtypes_in, has_unknown_dtype, words
from analyzer.records.products import PRODUCTS, Product, product_of

_PRODUCT_NAMES: dict[Product, str] = {
    "a2": r"Atlas ?(?:800I )?A2|A200I A2 Box|昇腾910B",
    "a3": r"Atlas ?A3|昇腾910_93",
    "950": r"Ascend ?950|昇腾910_95",
    "910": r"Atlas ?训练系列|昇腾910 ?AI",
    "310p": r"Atlas ?推理系列|昇腾310P",
    "310b": r"Atlas ?200I/500|昇腾310B",
}
_PRODUCT = re.compile("|".join(f"({pattern})" for pattern in _PRODUCT_NAMES.values()))
_TERMS = re.compile(r"<term>.*?</term>[、，,和/ ]*[:：]?|(?:Atlas|Ascend)[^:：，。]*[:：]")
_MARKER = re.compile(r'<!--\s*(?:npu="([^"]*)"|end\b)')
_VERB = re.compile(r"不支持|额外支持|还支持|新增支持|仅支持|只支持|支持")
_CONDITION = re.compile(r"当(?!前)|(?<![暂同])时|如果|若|场景|情况|模式|推导[之]?后|[（(][^）)]*(?:只能|仅|需)")
_EXCLUSIVE = re.compile(r"[仅只](?:支持|在)(?:该|本|此)(?:产品|型号|系列)")
_NOT_ABOUT_ACCEPTANCE = re.compile(r"转换[为成]|转[化成为]|精度|计算|表示|代表|取值|范围")


def products_in(text: str) -> frozenset[Product]:
    return frozenset(list(_PRODUCT_NAMES)[(match.lastindex or 1) - 1] for match in _PRODUCT.finditer(text))


def read_notes(text: str, first_line: int) -> Iterator[Note]:
    """Each line, with the products that it, the bullets above it or a marker around it names."""
    markers: list[frozenset[Product] | None] = []
    parents: list[tuple[int, frozenset[Product] | None, str]] = []
    for number, raw in enumerate(text.split("\n"), first_line):
        if marker := _MARKER.search(raw):
            if marker[1] is not None:
                markers.append(frozenset(filter(None, map(product_of, marker[1].split(",")))))
            elif markers:
                markers.pop()
        line = plain(raw).lstrip("-+> ") if raw.strip() else ""
        if not line:
            continue
        indent = len(raw) - len(raw.lstrip())
        continues = not raw.lstrip().startswith(("-", "* ", "+ ", "<term>"))
        while parents and parents[-1][0] >= indent + continues:
            parents.pop()
        products = products_in(line) or (frozenset() if "<term>" in line else None)
        if products is None:
            inherited = [scope for _, scope, _ in parents if scope is not None] or markers
            products = inherited[-1] if inherited else None
        line = _TERMS.sub("", line).strip()
        yield Note(products, line, number, " ".join(lead for _, _, lead in parents))
        if not continues:
            parents.append((indent, products, line))


def _clauses(sentence: str) -> Iterator[str]:
    """One verb each. A comma inside a list of dtypes or of names does not end a clause."""
    clause = ""
    for piece in re.split(r"(?<=[，,])", sentence):
        if _VERB.search(clause) and (_VERB.search(piece) or re.search(r"[一-鿿]{2}", re.sub("(数据)?类型", "", piece))):
            yield clause
            clause = ""
        clause += piece
    yield clause


def _changed(before: Declared, verb: str, named: frozenset[str], line: int) -> Declared:
    dtypes = before.dtypes
    if verb == "不支持":
        dtypes = None if dtypes is None else dtypes - named
    elif verb in ("额外支持", "还支持", "新增支持"):
        dtypes = None if dtypes is None else dtypes | named
    else:
        dtypes = named
    return before if dtypes == before.dtypes else Declared(dtypes, before.doubted, (*before.lines, line))


def doubt(
    params: Iterable[DocParam], products: Iterable[Product] | None, dtypes: frozenset[str], narrowing: bool = False
) -> None:
    """Put dtypes in doubt and, for words that may be `narrowing` the list to them, all others on it as well."""
    for param in params:
        for product in PRODUCTS if products is None else products:
            before = param.declared[product]
            others = (before.dtypes or DTYPES) if narrowing else ()
            param.declared[product] = replace(before, doubted=before.doubted.union(dtypes, others))


def doubt_described_elsewhere(notes: list[Note], params: dict[str, DocParam]) -> None:
    """Where each product has a passage on a parameter, a dtype that only the others' passages name is theirs."""
    for param in params.values():
        own = [note for note in notes if note.products and param.name in words(note.text) and "不支持" not in note.text]
        named = {product: dtypes_in(" ".join(n.text for n in own if n.covers(product))) for product in PRODUCTS}
        for product, dtypes in named.items():
            if dtypes and len(param.declared[product].lines) < 2:
                doubt([param], [product], frozenset().union(*named.values()) - dtypes)


def _named(text: str, params: dict[str, DocParam]) -> list[DocParam]:
    names = (name for word in words(text) for name in (word, f"{word}Ref", f"{word}Optional", word.removesuffix("Ref")))
    return [params[name] for name in dict.fromkeys(names) if name in params]


def _subjects(text: str, params: dict[str, DocParam]) -> tuple[list[DocParam], bool]:
    """The parameters that a clause is about, and whether that is certain."""
    exact = [params[word] for word in words(text) if word in params]
    strangers = [word for word in words(text) if word not in params and word.lower() not in ("tensor", "dtype")]
    if exact or strangers:
        loose = exact + _named(" ".join(strangers), params)
        return loose or list(params.values()), all(_named(word, params) for word in strangers)
    return [], True


def apply_footnote(note: Note, params: dict[str, DocParam]) -> None:
    """A superscript on a dtype, which the note explains as "not supported on this product"."""
    if mark := re.search(r"角标\D?(\d)\D.*不支持", note.text):
        for param in params.values():
            marked = re.findall(rf"(\w+)\s*\^\([^)]*{mark[1]}", param.dtype_text, re.ASCII)
            _apply_clause(note, "不支持", dtypes_in(" ".join(marked)), [param], [])


def apply_note(note: Note, params: dict[str, DocParam], owner: DocParam | None = None, binding: bool = True) -> None:
    """Adjust the declared dtypes. A note that is not `binding` only puts what it names in doubt."""
    if not dtypes_in(note.text):
        return
    everyone = [param for param in params.values() if not param.type or re.search("Tensor|Scalar|DataType", param.type)]
    default = [owner] if owner else _named(note.lead, params)
    bare_list = note.products and re.fullmatch(r"[A-Za-z0-9_、，,。 ]+", note.text)
    for sentence in re.split(r"[。；;\n]", f"支持{note.text}" if bare_list else note.text):
        conditional = bool(not owner and _CONDITION.search(note.lead))
        subjects = default
        if _EXCLUSIVE.search(sentence) and note.products:
            others = replace(note, products=frozenset(PRODUCTS) - note.products)
            _apply_clause(others, "不支持", dtypes_in(sentence), _named(sentence, params), everyone)
            continue
        for clause in _clauses(sentence):
            conditional = conditional or bool(_CONDITION.search(clause))
            verb = _VERB.search(clause)
            named = dtypes_in(clause[verb.end() :]) if verb else frozenset()
            if verb is None or not named:
                if not _NOT_ABOUT_ACCEPTANCE.search(sentence) and (verb or note.products is not None):
                    doubt(_named(sentence, params) or subjects or everyone, note.products, dtypes_in(clause))
                continue
            own, certain = _subjects(clause[: verb.start()], params)
            subjects = own or subjects
            if conditional or not certain or not binding or has_unknown_dtype(clause):
                narrowing = verb[0] in ("支持", "仅支持", "只支持") and (note.products is not None or not conditional)
                doubt(subjects or everyone, note.products, named, narrowing)
                continue
            _apply_clause(note, verb[0], named, subjects, everyone)


def _apply_clause(note: Note, verb: str, named: frozenset[str], own: list[DocParam], everyone: list[DocParam]) -> None:
    for param in own or everyone:
        for product in filter(note.covers, PRODUCTS):
            before = param.declared[product]
            if own or verb == "不支持":
                after = _changed(before, verb, named, note.line)
                # "Supports X" adds to a list that lacks X, or replaces it: the words do not say which.
                if verb == "支持" and before.dtypes and not before.dtypes & named:
                    after = replace(after, doubted=after.doubted | before.dtypes)
                if not own and before.dtypes and not after.dtypes:
                    after = replace(before, doubted=before.doubted | named)
                param.declared[product] = after
            elif before.dtypes is not None:
                param.declared[product] = _for_unnamed(before, verb, named, note.line, everyone)


def _for_unnamed(before: Declared, verb: str, named: frozenset[str], line: int, everyone: list[DocParam]) -> Declared:
    """A list that names no parameter is meant for the data tensors, not for an index or a mask beside them."""
    dtypes = before.dtypes or frozenset()
    if verb in ("支持", "仅支持", "只支持"):
        if named <= dtypes:
            return _changed(before, verb, named, line)
        return replace(before, doubted=before.doubted | (dtypes ^ named)) if dtypes & named else before
    if len({dtypes_in(param.dtype_text) for param in everyone} - {frozenset()}) == 1:
        return _changed(before, verb, named, line)
    return replace(before, doubted=before.doubted | named)
