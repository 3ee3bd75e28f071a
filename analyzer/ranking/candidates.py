"""Finds the lines of a failure that may be its root, and describes where each stands."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from math import inf

from msgspec import Struct

from analyzer.knowledge.operators import activity_of
from analyzer.logs.closing import read_closing
from analyzer.ranking.diagnosis import ended_a_program, innermost
from analyzer.ranking.features import Clue
from analyzer.ranking.meanings import Meaning, Meanings
from analyzer.records import lazy
from analyzer.records.entries import MESSAGE_KINDS, Entry
from analyzer.records.tests import Failure
from analyzer.records.times import shifted
from analyzer.signatures.schema import EXPLAINING_ROLES, Signature

COMPARED = 100  # unknown messages of one level that are compared at once
OF_A_SIGNATURE = 3  # lines; any more say the same
OLD_SECONDS = 120
LAST_WORDS = 6  # entries in which a verdict is looked for

_ADDRESS, _ID = lazy.pattern(r"0x[0-9a-f]{5,}"), lazy.pattern(r"d=(?<=[iI]d=)\d+")  # faster than as one
_FAILED_STEP = lazy.pattern(
    r"(?i)^(?:\[[^\]]*\]:? ?)*(?:fail(?:ed)?|unable) to "
    r"|\w +(?:fail(?:ed)?|error)(?:[.!: ]*$|!|[.,:] *(?:ret|err|status|-?[1-9]))"
)
_TO_THE_END = ((2, "at the end"), (5, "near the end"), (100, "lines follow"), (inf, "many lines follow"))


class Candidate(Struct, eq=False):
    entry: Entry
    meaning: Meaning
    traits: tuple[str, ...] = ()


class Selection:
    """Takes the first of each distinct message, and leaves `rest` where there are too many to compare."""

    def __init__(self, entries: list[Entry], meanings: Meanings, test: str) -> None:
        self.chosen: list[Candidate] = []
        self.rest: list[Entry] = []
        seen: set[tuple[str, str | None, str | None]] = set()
        read: set[tuple[str, str | None]] = set()
        counts: Counter[str | None] = Counter()
        for place, entry in enumerate(entries, 1 - len(entries)):
            if (repeat := (_without_ids(entry.message), entry.level)) in read and place:
                continue
            is_surplus = counts[entry.level] >= COMPARED and entry.kind != "exception" and place < -COMPARED // 4
            if is_surplus and not meanings.library.may_match_exactly(entry.message):
                self.rest.append(entry)
                continue
            read.add(repeat)
            meaning = meanings.of(entry, test)
            if not may_be_root(entry, meaning, is_last=not place):
                continue
            name = meaning.signature.id if meaning.signature and not meaning.rest else None
            if (key := (meaning.shape, name, entry.level)) in seen or (name and counts[name] >= OF_A_SIGNATURE):
                continue
            if not name and counts[entry.level] >= 2 * COMPARED:
                self.rest.append(entry)
                continue
            seen.add(key)
            counts[name or entry.level] += 1
            self.chosen.append(Candidate(entry, meaning))


def _without_ids(message: str) -> str:
    return _ID.sub("", _ADDRESS.sub("", message)) if "0x" in message or "d=" in message else message


def clue_of(candidate: Candidate) -> Clue:
    return signed(candidate.traits, candidate.meaning.words, candidate.meaning.signature)


def signed(traits: tuple[str, ...], words: tuple[float, ...], signature: Signature | None) -> Clue:
    if not signature:
        return Clue(traits, words)
    role = "broad" if signature.is_broad else "exact" if signature.role == "cause" else signature.role
    return Clue(traits, words, signature.id, role, signature.cause)


def may_be_root(entry: Entry, meaning: Meaning, is_last: bool = False) -> bool:
    signature = meaning.signature
    if signature and signature.role in ("noise", "context"):
        return is_last and signature.cause == "timeout"  # a stall is harmless only if the work goes on
    return entry.level in ("error", None) or bool(signature and signature.any_level)


def described(own: list[Candidate], failure: Failure) -> list[Candidate]:
    """The candidates from the failure's own entries, with their traits."""
    errors = sorted(line for each in own if _is_alarm(each) for line in _extent(each.entry))
    last = failure.entries[-1].line if own else 0
    latest = max((each.entry.time or "" for each in own if each.entry.level == "error"), default="")
    old = latest and shifted(latest, -OLD_SECONDS)
    previous = None
    for each in own:
        entry = each.entry
        each.traits = (*_own_traits(each), *_place(entry, previous, errors, last, old))
        previous = entry
    if own and not errors:
        _add_outcome(own, failure.entries)
    return own


def _add_outcome(own: list[Candidate], entries: list[Entry]) -> None:
    """Where no line has a level, only wording and a last verdict tell a failure from a report of figures."""
    passed = max((entry.line for entry in entries[-LAST_WORDS:] if read_closing(entry.message, ("passed",))), default=0)
    for each in own:
        if _FAILED_STEP.search(each.entry.message, 0, 400):
            each.traits += ("reports a failed step",)
        if each.entry.line <= passed:
            each.traits += ("a pass follows",)


def from_elsewhere(failure: Failure, meanings: Meanings) -> list[Candidate]:
    """The plog and the nearby output may give the reason that the failure's own entries lack."""
    found = []
    nearby = [entry for entry in failure.nearby if entry.kind in MESSAGE_KINDS]
    for source, entries in (("joined", failure.plog), ("nearby", nearby)):
        for each in Selection(entries, meanings, failure.test).chosen if entries else ():
            is_explaining = each.meaning.signature and each.meaning.signature.role in EXPLAINING_ROLES
            if source == "joined" or is_explaining:
                each.traits = (*_own_traits(each), "from elsewhere", source)
                found.append(each)
    return found


def circumstances(failure: Failure) -> tuple[str, ...]:
    if not failure.has_golden:
        return ("no golden",)
    return ("a golden", "in a mode") if failure.step.mode else ("a golden",)


def _own_traits(candidate: Candidate) -> Iterator[str]:
    entry = candidate.entry
    yield entry.kind if entry.level == "error" else "no level" if not entry.level else "low level"
    yield from candidate.meaning.phrasing
    if entry.quoted:
        yield "quoted"
    if frame := innermost(entry.frames):
        yield "has frames"
        if ended_a_program(entry):
            yield "ends the program"
        if activity := activity_of(frame):
            yield f"raised in {activity}"


def _place(entry: Entry, previous: Entry | None, errors: list[int], last: int, old: str) -> Iterator[str]:
    if not previous:
        yield "first"
    elif entry.line - previous.line <= 1:
        yield "under a heading" if previous.message.endswith(":") else "under another"
    if entry.level != "error":
        at = bisect_left(errors, entry.line)
        gap = min((abs(line - entry.line) for line in errors[max(at - 1, 0) : at + 1]), default=None)
        yield "no error in sight" if gap is None else "beside an error" if gap <= 6 else "apart from errors"
    yield next(name for lines, name in _TO_THE_END if last - entry.line < lines)
    if entry.time and entry.time < old:
        yield "old"


def _is_alarm(candidate: Candidate) -> bool:
    return candidate.entry.level == "error"


def _extent(entry: Entry) -> tuple[int, ...]:
    """An exception's report starts with its traceback."""
    return (entry.first_line, entry.line) if entry.frames and entry.first_line else (entry.line,)
