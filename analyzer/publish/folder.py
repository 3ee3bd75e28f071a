"""Reads a ticket folder, and words its tickets as issues and comments."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from analyzer.publish.notes import Note
from analyzer.records.base import reason_of
from analyzer.records.errors import TriageError
from analyzer.records.tickets import INDEX_FILE, RUN_FILE, IndexEntry, TicketRun
from analyzer.render.inert import clip_bytes, within
from analyzer.render.markup import code, fenced
from analyzer.render.words import Words, dotted
from analyzer.sources.text import decoded

BODY_BYTES = 60_000  # GitCode states no limit; other trackers take 65,535
_FRAME_BYTES = 600  # around a table
_NAMED_CASES = 5
_Parsed = TypeVar("_Parsed")


class TicketFolder:
    """Everything is read at once, so that a damaged folder is refused before anything is filed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "tickets" if (folder / "tickets" / INDEX_FILE).is_file() else folder
        if not (self._folder / INDEX_FILE).is_file():
            raise TriageError(f"there is no {INDEX_FILE} in {folder}; `analyze --tickets DIR` writes such a folder")
        self.entries = self._parsed(INDEX_FILE, list[IndexEntry])
        self.run = self._parsed(RUN_FILE, TicketRun)
        self._texts = {name: self._text(name) for entry in self.entries for name in [entry.file, *entry.attachments]}
        self._words = Words(self.run.lang)

    def _read(self, name: str) -> bytes:
        try:
            if not (self._folder / name).resolve().is_relative_to(self._folder.resolve()):
                raise TriageError(f"{name} lies outside {self._folder}, and will not be published")
            return (self._folder / name).read_bytes()
        except (OSError, ValueError) as error:
            raise TriageError(f"cannot read {self._folder / name}: {getattr(error, 'strerror', error)}") from None

    def _text(self, name: str) -> str:
        text = decoded(self._read(name))
        if not text.strip() or "\0" in text:
            raise TriageError(f"{self._folder / name} is empty, or is not text; save it as UTF-8")
        return "\n".join(text.splitlines())

    def _parsed(self, name: str, kind: type[_Parsed]) -> _Parsed:
        try:
            return TypeAdapter(kind).validate_python(json.loads(self._read(name)))
        except (ValueError, RecursionError) as error:
            raise TriageError(f"{self._folder / name} is damaged ({reason_of(error)})") from None

    def issue_body(self, entry: IndexEntry, note: Note) -> str:
        """The ticket as it is on disk, with any edits; then its tables, as far as there is room."""
        room = BODY_BYTES - len(str(note)) - _FRAME_BYTES * len(entry.attachments)
        parts = [clip_bytes(self._texts[entry.file].strip(), room)]
        room -= len(parts[0].encode())
        for name in entry.attachments:
            parts.append(self._table(name, room // len(entry.attachments)))
        return "\n\n".join([*parts, str(note)])

    def _table(self, name: str, room: int) -> str:
        lines = self._texts[name].splitlines()
        shown = within(lines, room)
        heading = code(Path(name).name)
        if len(shown) < len(lines):
            heading += self._words("publish.cut", n=len(lines) - len(shown))
        return f"{heading}\n\n{fenced(shown)}"

    def comment_body(self, entry: IndexEntry | None, note: Note) -> str:
        words, run = self._words, self.run
        where = code(dotted([run.name, run.started and run.started[:16], run.soc]))
        text = words(f"publish.comment.{note.event}", run=where)
        if entry and entry.cases:
            names = words.some([code(name) for name in entry.cases], _NAMED_CASES)
            text += words["space"] + words("n_cases", n=len(entry.cases)) + words["colon"] + clip_bytes(names, 4_000)
        return f"{text}\n\n{note}"

    def duplicate_body(self, number: int) -> str:
        return self._words("publish.comment.duplicate", number=number)
