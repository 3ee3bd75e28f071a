"""Finds the secrets in log text: by a telling name, whatever the quoting and nesting of its value, or by their form.

The rules are our own: importing detect-secrets alone takes longer than a small analysis.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from ahocorasick_rs import BytesAhoCorasick

from analyzer.records import lazy

MASK = "***"
MAX_NESTED = 4000  # characters of a list or mapping that stands under a telling name

Stretch = tuple[int, int]

# A bare `token` or `key` is everyday vocabulary here (`pad_token`, `tiling key`, an attention's `key`),
# so those names count only with a value that looks like a credential.
_SURE_NAME = (
    r"(?:pass(?:word|wd|phrase)s?|(?-i:_PASS)|(?:db|user|proxy|ssh)[_-]?pass|[_-]pwd|secrets?|credentials?"
    r"|密码|口令|密钥|令牌|authorization|cookies?"
    r"|(?:api|access|secret|private|account|app|auth|license|signing|encryption)[_-]?keys?(?:[_-]?id)?"
    r"|(?:access|auth|api|private|refresh|session|security|job|hf|hub|gh|git[a-z]*|ci|npm|pypi|bot)[_-]?tokens?)"
)
_DOUBTFUL_NAME = r"(?:token|(?<![a-z])(?:pwd|auth|[as]k|sig|signature)|(?-i:(?<!TILING)_KEY)|(?<=[?&])key)"
_QUOTE = r"""(?:\\*["']|&quot;|&apos;|&#(?:34|39);)"""
_C = r"[\w.+/=~%-]"
_CREDENTIAL = rf"(?={_C}{{0,200}}?[A-Za-z])(?![/.])(?:(?={_C}{{0,200}}?\d){_C}{{8,}}|{_C}{{20,}})"
# What stands between a name and its value: an assignment, a pair, an XML element, or a `name` beside a `value`.
_JOINT = (
    rf"(?:{_QUOTE},?\s*{_QUOTE}?value{_QUOTE}?\s*[=:]\s*"
    rf"|{_QUOTE}?\]?[ \t]*(?:=>|[:?]=|%3[AD]"
    r"|: ?(?:\w+\[)?(?:Secret)?(?:str|bytes)\]?(?: \| None)? ?=(?!=)|[:=：](?![:=]))"
    rf"(?:\s*(?=[\[({{\"'])|\s*(?={_CREDENTIAL}(?!\S))|[ \t]*)"
    rf"|(?:\t+| is )(?={_QUOTE}?{_CREDENTIAL})"
    rf"|(?P<pair>{_QUOTE},\s*)|(?P<element>(?: [^<>\n]{{0,200}})?(?:>|&gt;)\s*(?:<!\[CDATA\[|<\w+>\s*)?))"
)
_NAMED = lazy.pattern(rf"(?i)(?:(?P<sure>{_SURE_NAME})|{_DOUBTFUL_NAME}){_JOINT}")
_OPTION = lazy.pattern(
    rf"(?i)(?<![\w-])--?[\w-]{{0,30}}?(?:{_SURE_NAME}|token)(?:=|['\",]* +)(?![ -])"
    r"|(?:sshpass|login(?: +\S+){0,4}?) +-p *|mysql\w*(?: +\S+){0,8}? +(?-i:-p)(?=\S)"
)
_OPENS_PAIR = lazy.pattern(rf"[(\[]\s*b?{_QUOTE}[\w.-]*$")
_OPENS_ELEMENT = lazy.pattern(r"(?:<|&lt;)[\w:.-]*$")
_QUOTED = lazy.pattern(
    rf"(?s)(?:[bruf]{{1,2}})?(?P<quote>{_QUOTE})(?P<value>(?:\\\\|\\.|[^\n])*?)(?:(?P=quote)|(?=\n)|$)"
)
_ESCAPE_QUOTED = lazy.pattern(r"""(?:[bruf]{1,2})?(?P<quote>\\+["'])(?P<value>[^\n]*?)(?:(?P=quote)|(?=\n)|$)""")
_NESTED = lazy.pattern(r"[\w.]{0,40}[\[({]")
_BRACKET_OR_ITEM = lazy.pattern(r"""([\[({])|([\])}])|\\*(["'])(?P<quoted>.*?)\\*\3|(?P<bare>[^\s,:=\[\](){}"'\\]+)""")
_BARE = lazy.pattern(r"""(?i:(?:bearer|basic|token|digest) +)?(?P<value>(?!(?:None|null|True|False)\b)[^\s"'\\]+)""")
_REST_OF_LINE = lazy.pattern(r"""(?P<value>[^\n"']+)""")
_ELEMENT_TEXT = lazy.pattern(r"(?P<value>.+?)(?=\]\]>|<|&lt;|\n|$)")
_LOOKS_SECRET = lazy.pattern(_CREDENTIAL)
_VENDOR_TOKENS = (
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"gl(?:pat|rt|dt|cbt|ptt)-[\w.-]{16,}",
    r"hf_[A-Za-z0-9]{20,}",
    r"sk-(?=[\w-]{0,40}[A-Z\d])[\w-]{20,}",
    r"[sr]k_(?:live|test)_\w{16,}",
    r"xox[abeoprs]-[\w-]{10,}",
    r"(?:AKIA|ASIA|HPUA)[A-Z0-9]{16}",
    r"LTAI[A-Za-z0-9]{12,}",
    r"AIza[\w-]{30,}",
    r"pypi-Ag[\w-]{20,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"(?<![_-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
)
# One line of a private key's body, which a report may quote without the line that opens the key.
_KEY_LINE = lazy.pattern(r"(?m)(?<!\S)(?:[A-Za-z0-9+/=]{6}){0,2}[A-Za-z0-9+/=]{64}(?= *$)")
_IS_RANDOM = lazy.pattern(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?!(?:.*/){6})")
_BASE64_AS_X = bytes(ord("x") if chr(byte).isalnum() or byte in b"+/=" else 32 for byte in range(128)) + b" " * 128


def _named_values(text: str) -> Iterator[Stretch]:
    end = 0
    for name in _NAMED.finditer(text):
        before = text[max(name.start() - 60, 0) : name.start()]
        if name.start() < end or (name["pair"] and not _OPENS_PAIR.search(before)):
            continue
        if name["element"] is not None and not _OPENS_ELEMENT.search(before):
            continue
        is_cookie = name[0].lower().startswith("cookie")
        bare = _ELEMENT_TEXT if name["element"] else _REST_OF_LINE if is_cookie else _BARE
        for start, stop in _values(text, name.end(), bare):
            if name["sure"]:
                yield start, (end := stop)
            elif credential := _LOOKS_SECRET.match(text, start, stop):
                yield credential.span()


def _values(text: str, start: int, bare: re.Pattern[str] = _BARE) -> Iterator[Stretch]:
    """The value that starts here; of a list, mapping or call, each item."""
    if quoted := _ESCAPE_QUOTED.match(text, start) or _QUOTED.match(text, start):
        yield quoted.span("value")
    elif nested := _NESTED.match(text, start):
        depth = 1
        for token in _BRACKET_OR_ITEM.finditer(text, nested.end(), start + MAX_NESTED):
            depth += bool(token[1]) - bool(token[2])
            if not depth:
                break
            if token["quoted"] or token["bare"] not in (None, "b", "None", "null"):
                yield token.span("quoted" if token["quoted"] else "bare")
        if nested.end() - start > 1 and "(" not in nested[0] and (word := bare.match(text, start)):
            yield word.span("value")  # or a password with a bracket in it
    elif word := bare.match(text, start):
        yield word.span("value")


def _option_values(text: str) -> Iterator[Stretch]:
    return (value for option in _OPTION.finditer(text) for value in _values(text, option.end()))


def _by_form(pattern: re.Pattern[str], text: str) -> Iterator[Stretch]:
    return (match.span("secret") for match in pattern.finditer(text))


def _form(pattern: str) -> Callable[[str], Iterator[Stretch]]:
    return partial(_by_form, lazy.pattern(pattern))


# Each rule: the lower-case fragments of which the text must hold one, and what finds the secrets.
_RULES: tuple[tuple[str, Callable[[str], Iterator[Stretch]]], ...] = (
    ("-----begin", _form(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?P<secret>(?s:.+?))(?=-----END|\Z)")),
    ("://", _form(r"://(?P<secret>[^/\s]{1,400}|[^/\s:@]{0,99}:(?!\d+/)[^\s@]{1,200})@(?=[\w\[])")),
    ("bearer", _form(rf"(?i)\bbearer +(?P<secret>{_CREDENTIAL})")),
    ("curl", _form(r"""curl(?: +\S+){0,12}? +(?:-u|--user) *["']?[^\s:]+:(?P<secret>[^\s"'\\]+)""")),
    (
        "passw passphrase _pass -pass bpass rpass ypass hpass pwd secret credential cookie auth token "
        "密码 口令 密钥 令牌 "
        "_key -key ikey skey tkey ekey pkey hkey gkey nkey key= sig= sig: sig' sig\\ signature= signature: signature' "
        + " ".join(f"{name}{after}" for name in ("ak", "sk") for after in "=:'\"\\>&")
        + ' sig" signature" signature\\ signature>',
        _named_values,
    ),
    ("-pass -secret -key -token _key _token sshpass login mysql", _option_values),
    (
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat glpat- glrt- gldt- glcbt- glptt- hf_ sk- k_live_ k_test_ xox "
        "akia asia hpua ltai aiza pypi- npm_ eyj",
        _form(rf"(?<![A-Za-z0-9])(?P<secret>{'|'.join(_VENDOR_TOKENS)})"),
    ),
)
_HINTS = [(hint.encode(), rule) for rule, (hints, _) in enumerate(_RULES) for hint in hints.split()]
_NO_SECRET_KEYS = (b"task", b"mask")  # they end in `sk`, and every report of a device fault has them
_HINT_FINDER = BytesAhoCorasick([hint for hint, _ in _HINTS])


def may_hold_secret(data: bytes) -> bool:
    return bool(_rules_for(data)) or _may_hold_key_line(data)


def _rules_for(data: bytes) -> set[int]:
    hits = _HINT_FINDER.find_matches_as_indexes(lowered := data.lower(), overlapping=True)
    return {_HINTS[hint][1] for hint, at, _ in hits if lowered[max(at - 2, 0) : at + 2] not in _NO_SECRET_KEYS}


def _may_hold_key_line(data: bytes) -> bool:
    return b"x" * 64 in data.translate(_BASE64_AS_X)


@lru_cache(maxsize=4096)
def secrets_in(text: str) -> tuple[Stretch, ...]:
    """In order. They may overlap."""
    data = text.encode(errors="replace")
    found = [stretch for rule in _rules_for(data) for stretch in _RULES[rule][1](text)]
    if _may_hold_key_line(data):
        found += [line.span() for line in _KEY_LINE.finditer(text) if _IS_RANDOM.match(line[0])]
    return tuple(sorted((start, end) for start, end in found if end > start))


def mask_secrets(text: str) -> str:
    """The text keeps its number of lines."""
    parts, position = [], 0
    for start, end in secrets_in(text):
        if start >= position:
            parts += [text[position:start], "\n".join(MASK if line else "" for line in text[start:end].split("\n"))]
        elif end > position:
            parts.append("\n" * text.count("\n", position, end))
        position = max(position, end)
    return "".join([*parts, text[position:]]) if parts else text
