"""Secrets are masked before log text enters a report, because reports get posted in public.

The rules are our own: importing detect-secrets alone takes longer than a small analysis.
"""

import re
from typing import TYPE_CHECKING

from ahocorasick_rs import BytesAhoCorasick

from analyzer.records import lazy

if TYPE_CHECKING:
    from analyzer.records.report import Report

MASK = "***"

# A bare `token` or `key` is everyday vocabulary here (`pad_token`, `tiling key`, an attention's `key`),
# so those names count only with a value that looks like a credential.
_SURE_NAME = (
    r"(?:pass(?:word|wd|phrase)|(?-i:_PASS)|(?:db|user|proxy|ssh)[_-]?pass|[_-]pwd|secrets?|credentials?|密码|口令|密钥|令牌"
    r"|(?:api|access|secret|private|account|app|auth|license|signing|encryption)[_-]?key(?:[_-]?id)?"
    r"|(?:access|auth|api|private|refresh|session|security|job|hf|hub|gh|git[a-z]*|ci|npm|pypi|bot)[_-]?token)"
)
_DOUBTFUL_NAME = r"(?:token|(?<![a-z])(?:pwd|auth|[as]k|sig|signature)|(?-i:(?<!TILING)_KEY)|(?<=[?&])key)"
_ASSIGN = r"""(?:\\?["'])?\]?[ \t]*(?:=>|[:=：](?![:=]))[ \t]*"""
_QUOTE = r"""(?:\\?["'])"""
_BARE = r"""[^\s"'\\]"""
_VALUE = rf"""(?P<secret>(?<=")(?:[^"\\\n]|\\[^"\n])+|(?<=')[^'\n]+|(?!(?:None|null|True|False)\b){_BARE}+)"""
_CREDENTIAL = r"(?P<secret>(?=[\w.+/=~%-]{0,200}?[A-Za-z])(?![/.])(?:(?=[\w.+/=~%-]{0,200}?\d){c}{8,}|{c}{20,}))"
_CREDENTIAL = _CREDENTIAL.replace("{c}", r"[\w.+/=~%-]")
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

# Each rule: the lower-case fragments of which the text must hold one, and a pattern whose `secret` group is masked.
_RULES: tuple[tuple[str, str], ...] = (
    ("-----begin", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,10}-----(?P<secret>(?s:.+?))(?=-----END|\Z)"),
    ("://", r"://(?P<secret>[^/\s]{1,400}|[^/\s:@]{0,99}:(?!\d+/)[^\s@]{1,200})@(?=[\w\[])"),
    (
        "authorization",
        rf"(?i)authorization{_ASSIGN}{_QUOTE}?(?:(?:bearer|basic|token|digest) +)?(?P<secret>{_BARE}+)",
    ),
    ("bearer", rf"(?i)\bbearer +{_CREDENTIAL}"),
    ("cookie", rf"(?i)cookie{_ASSIGN}{_QUOTE}?(?P<secret>[^\n\"']+)"),
    ("pass pwd secret credential key token 密 令", rf"(?i){_SURE_NAME}{_ASSIGN}{_QUOTE}?{_VALUE}"),
    (
        "token pwd auth ak= sk= ak: sk: sig= signature _key key=",
        rf"(?i){_DOUBTFUL_NAME}{_ASSIGN}{_QUOTE}?{_CREDENTIAL}",
    ),
    (
        "-pass -secret -key -token _key _token",
        rf"(?i)(?<![\w-])--?[\w-]{{0,30}}?(?:{_SURE_NAME}|token)(?:=|['\",]* +){_QUOTE}?(?!-){_VALUE}",
    ),
    ("sshpass login", rf"(?:sshpass|login(?: +\S+){{0,4}}?) +-p *{_QUOTE}?{_VALUE}"),
    ("curl", rf"curl(?: +\S+){{0,12}}? +(?:-u|--user) *{_QUOTE}?[^\s:]+:(?P<secret>{_BARE}+)"),
    (
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat glpat- glrt- gldt- glcbt- glptt- hf_ sk- k_live k_test xox "
        "akia asia hpua ltai aiza pypi- npm_ eyj",
        rf"(?<![A-Za-z0-9])(?P<secret>{'|'.join(_VENDOR_TOKENS)})",
    ),
)
# One line of a private key's body, which a report may quote without the line that opens the key.
_KEY_LINE = lazy.pattern(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?!(?:.*/){6})[A-Za-z0-9+/=]+")
_PATTERNS = [lazy.pattern(pattern) for _, pattern in _RULES]
_HINTS = [(hint.encode(), rule) for rule, (hints, _) in enumerate(_RULES) for hint in hints.split()]
_HINT_FINDER = BytesAhoCorasick([hint for hint, _ in _HINTS])


def _hide(match: re.Match[str]) -> str:
    return match.string[match.start() : match.start("secret")] + MASK + match.string[match.end("secret") : match.end()]


def mask_secrets(text: str) -> str:
    if hits := _HINT_FINDER.find_matches_as_indexes(text.encode(errors="replace").lower(), overlapping=True):
        for rule in sorted({_HINTS[hint][1] for hint, _, _ in hits}):
            text = _PATTERNS[rule].sub(_hide, text)
    if len(text) >= 64 and len(last := text.rstrip()[-80:].rpartition(" ")[2]) in (64, 70, 76):
        text = text.replace(last, MASK) if _KEY_LINE.fullmatch(last) else text
    return text


def with_names_masked(report: "Report") -> "Report":
    """A file or a case may be named after a URL or a token. Masked names keep a digest, to stay distinct."""
    names = {*report.run.inputs, *(item.file for item in report.unread), *(case.name for case in report.cases)}
    names |= {line.file for case in report.cases for finding in case.findings for line in finding.evidence}
    secret = [name for name in names if mask_secrets(name) != name]
    if not secret:
        return report
    from hashlib import sha256
    from json import dumps

    def quoted(name: str) -> str:
        return dumps(name, ensure_ascii=False)[1:-1]

    masked = {quoted(name): quoted(f"{mask_secrets(name)}~{sha256(name.encode()).hexdigest()[:4]}") for name in secret}
    any_name = "|".join(map(re.escape, sorted(masked, key=len, reverse=True)))
    return report.model_validate_json(re.sub(any_name, lambda match: masked[match.group()], report.model_dump_json()))
