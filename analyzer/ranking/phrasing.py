"""How a message is worded, whatever it is about."""

from analyzer.records import lazy

_WORD = lazy.pattern(r"[A-Za-z]{2,}|[\u4e00-\u9fff]")
_LABEL = lazy.pattern(r"^(?:[\w.]+(?:Error|Exception)|[\w/]*\(?E[0-9A-Z]\d{4}\)?): ")
_FAILED = lazy.pattern(r"(?<!\b0 )\b(?:[Ff]ailed|FAIL|FAILED)\b|失败")
_COMPLAINT = lazy.pattern(r"(?i)not\b|\b(?:but|must|should|only|invalid|unsupported)\b|不")
_TEST_VERDICT = lazy.pattern(r"\bFAIL(?:ED)?\b")
_RECOVERY = lazy.pattern(
    r"(?i)\bwill (?:not )?(?:be|use) |\bas default\b|\bfall(?:ing|s)? back\b|\bfallback to\b"
    r"|[,;.:] (?:so )?(?:setting|rounding|switching|changing|overriding|resetting|capping|clamping|casting|disabling"
    r"|skipping|ignoring|proceeding|continuing|returning|leaving|keeping|defaulting|using|retrying) "
    r"|\w (?:disabled|not enabled|not used|skipped|ignored): "
    r"|\b(?:may|might|can|could) (?:cause|lead to|result in|affect|degrade|reduce|slow|speed up|help|be slow)"
    r"|\b(?:(?<!failed )to enable (?:this|the|it)|for (?:better|best|faster))\b"
)
_FIELD = lazy.pattern(r"[\w ]{0,24}(?:[=:]|\bis ) ?\[?-?\d[\w.-]*\]?|\w*\[[^\] ]*\]|\([^) ]*\)")
_FAILED_STEP = lazy.pattern(
    r"(?i)\W*(?:(?:[\w:.]+ ){1,6}(?:fail|failed|error)|fail(?:ed)? to(?: [\w./-]+){1,6}"
    r"|assert \(.* failed[\w ,]{0,40})\W*"
)


def without_label(message: str) -> str:
    """Without the exception's type or CANN's code that opens it."""
    return _LABEL.sub("", message)


def is_terse(message: str) -> bool:
    """Too short to give a reason, or only the announcement of one."""
    return message.endswith(":") or not has_words(without_label(message), 3 if complains(message) else 4)


def has_words(text: str, fewest: int) -> bool:
    return len(_WORD.findall(text)) >= fewest


def is_bare(message: str) -> bool:
    """Says that a step failed, perhaps with ids and codes, and not why."""
    return bool(_FAILED_STEP.fullmatch(_FIELD.sub("", without_label(message[:300]))))


def says_failed(message: str) -> bool:
    return bool(_FAILED.search(message))


def is_test_verdict(message: str) -> bool:
    return bool(_TEST_VERDICT.search(message))


def complains(message: str) -> bool:
    return bool(_COMPLAINT.search(message))


def recovers(message: str) -> bool:
    """Says what the program does instead, or only what may come of it."""
    return bool(_RECOVERY.search(message))
