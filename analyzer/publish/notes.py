"""What we leave in an issue and its comments, so that the tracker alone says what has been filed and said."""

import re
from hashlib import sha256
from typing import Literal

import msgspec

from analyzer.records.tickets import WHOLE_CASE, IndexEntry, TicketRun
from analyzer.records.wording import say

Event = Literal["opened", "still_fails", "back", "fixed"]

_CASES = 30  # of a problem, that must pass again before it is called fixed
_NOTE = re.compile(r"^<!-- cann-triage (\{.*\}) -->\s*\Z", re.MULTILINE)
_FIELD = re.compile(rf"^(?:{'|'.join(say('ticket.field.fingerprint').values())}): ?([0-9a-f]{{16}})\s*$", re.MULTILINE)


class Note(msgspec.Struct, omit_defaults=True):
    """A hidden last line. It holds digests in place of names, and so no log text."""

    fingerprint: str
    event: Event
    run: str
    started: str = ""
    chip: str = ""
    cases: dict[str, list[str]] = {}  # with the modes in which each failed
    last_passed: str = ""
    reopened: bool = False

    def __str__(self) -> str:
        return "<!-- cann-triage " + msgspec.json.encode(self).decode().replace(">", "\\u003e") + " -->"


def digest(name: str | None) -> str:
    return sha256(name.encode(errors="replace")).hexdigest()[:10] if name else ""


def note_for(fingerprint: str, event: Event, run: TicketRun, entry: IndexEntry | None) -> Note:
    note = Note(fingerprint, event, run.id, run.started or "", digest(run.soc))
    if entry:
        note.cases = dict(sorted((digest(name), modes) for name, modes in entry.cases.items())[:_CASES])
        note.last_passed = digest(entry.last_passed)
    return note


def note_in(text: str | None) -> Note | None:
    found = _NOTE.search(text or "")
    try:
        return found and msgspec.json.decode(found[1], type=Note)
    except (msgspec.DecodeError, RecursionError):
        return None


def fingerprint_in(body: str | None) -> str | None:
    """A ticket that someone pasted or edited has lost the note, and still has the field."""
    if note := note_in(body):
        return note.fingerprint
    field = _FIELD.search(body or "")
    return field and field[1]


class Passes:
    """What passed in a run."""

    def __init__(self, run: TicketRun) -> None:
        self._modes = {digest(name): set(modes.split()) for modes, names in run.passed.items() for name in names}

    def clear(self, note: Note) -> bool:
        """Whether the cases that had failed all ran and passed, in the modes that had failed."""
        return bool(note.cases) and all(self._passed(case, modes) for case, modes in note.cases.items())

    def _passed(self, case: str, failed_in: list[str]) -> bool:
        passed = self._modes.get(case, set())
        return passed == {WHOLE_CASE} or passed.issuperset(failed_in or [WHOLE_CASE])  # some logs name no modes
