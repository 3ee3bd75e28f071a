"""From files to tests."""

from collections.abc import Callable

import rtoml

from analyzer.harnesses import plain
from analyzer.harnesses.copies import read_without_copies
from analyzer.harnesses.parallel import read_all
from analyzer.harnesses.plogs import Plogs
from analyzer.harnesses.protocol import Inputs
from analyzer.harnesses.reading import read_stream
from analyzer.harnesses.registry import HARNESSES
from analyzer.knowledge.versions import VERSION_MARKERS
from analyzer.logs.closing import FAILED, anchors_of
from analyzer.logs.file import InputFile, ReadFiles
from analyzer.logs.markers import TRACEBACK_MARKERS, Markers
from analyzer.logs.quoted import quotation_markers
from analyzer.logs.text import TextParser
from analyzer.records.entries import MESSAGE_KINDS, Entry
from analyzer.records.launches import Launch
from analyzer.records.paths import PATTERNS
from analyzer.records.report import Run
from analyzer.records.tests import Test
from analyzer.signatures.library import Library
from analyzer.signatures.schema import EXPLAINING_ROLES
from analyzer.sources.in_memory import with_archives_opened
from analyzer.sources.stream import Stream
from analyzer.sources.walking import File

Progress = Callable[[int, int], None]


def text_parser(library: Library) -> TextParser:
    alarms: list[str] = rtoml.load(PATTERNS / "alarms.toml")["words"]
    telling = [each for each in library.signatures.values() if each.role in EXPLAINING_ROLES or each.role == "context"]
    anchors = [anchor for signature in telling for anchor in signature.anchors]
    return TextParser(
        Markers([*alarms, *anchors, *TRACEBACK_MARKERS, *anchors_of(FAILED), *quotation_markers()], VERSION_MARKERS),
        library.meaning,
        library.may_match_exactly,
    )


def read_inputs(
    files: list[File], library: Library, progress: Progress | None = None, whole: bool = False
) -> ReadFiles:
    """Unless `whole`, a file that a harness knows to repeat another is only listed."""
    files = with_archives_opened(files)
    done, total = 0, sum(file.size for file in files)

    def advance(count: int) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total)

    parser = text_parser(library)
    read = read_all(files, parser, advance) if whole else read_without_copies(files, parser, advance)
    read.files.sort(key=lambda file: file.name)
    return read


def collect_tests(read: ReadFiles, library: Library, run: Run) -> tuple[list[Test], list[Launch]]:
    """Each harness's tests, then a case for each log that none of them explains."""
    inputs = Inputs(read.files, Plogs(read.files), library, run, binaries=read.binaries, copies=read.copies)
    present = {name for file in read.files for name in file.parts}
    for name, harness in HARNESSES.items():
        inputs.earlier_tests += harness.load().tests(inputs) if name in present else []
    return inputs.earlier_tests + plain.tests(inputs), inputs.launches


def all_entries(file: InputFile) -> list[Entry]:
    """Whatever was parsed in a file, by any harness."""
    parsed = [entry for part in file.parts.values() for entry in getattr(part, "entries", ())]
    return sorted([*file.version_lines, *file.entries, *parsed], key=lambda entry: entry.line)


def messages_in(text: str) -> list[str]:
    """The messages that signatures would be shown for these log lines."""
    file = read_stream(Stream("", "text", text.encode()), TextParser(Markers(["\n"]), str))
    return [entry.message for entry in (all_entries(file) if file else []) if entry.kind in MESSAGE_KINDS]
