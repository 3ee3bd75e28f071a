"""What the suites leave in a file that they have read."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import astuple

from analyzer.harnesses.suites.sessions import Session
from analyzer.records.entries import Entry
from analyzer.records.tests import Failure


class EntryOfTest(Entry, eq=False):
    case: str | None = None


class Part(Struct):
    sessions: list[Session]

    @property
    def entries(self) -> list[EntryOfTest]:
        """For `events`: each failure's, with its test's name."""
        cases: dict[Entry, str | None] = {}
        for session in self.sessions:
            cases |= dict.fromkeys([*_entries_of(session.failures), *session.outlived])
            for test in session.tests:
                cases |= dict.fromkeys(filter(None, [test.status_line, *_entries_of(test.failures)]), test.name)
        return [EntryOfTest(*astuple(entry), case) for entry, case in cases.items()]  # type: ignore[call-arg]


def _entries_of(failures: list[Failure]) -> Iterator[Entry]:
    return (entry for failure in failures for entry in (*failure.entries, *failure.plog, *failure.nearby))
