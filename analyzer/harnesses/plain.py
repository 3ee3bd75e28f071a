"""A log without tests is a case of its own. So is a failure outside every test of a log that has some."""

from analyzer.harnesses.protocol import Inputs
from analyzer.logs.file import InputFile
from analyzer.records.entries import MESSAGE_KINDS, Entry
from analyzer.records.tests import Failure, Test

NAME = "plain"


def tests(inputs: Inputs) -> list[Test]:
    plogs = {file for process in inputs.plogs.processes for file in process.files}
    logs = [file for file in inputs.files if file.is_log and not file.has_tests and file not in plogs]
    return [
        *(log_test([file], file.entries, inputs) for file in logs if not only_describes(file)),
        *(log_test(process.files, process.entries, inputs) for process in inputs.plogs.unclaimed()),
    ]


def log_test(files: list[InputFile], entries: list[Entry], inputs: Inputs) -> Test:
    """A case that is named after its log."""
    with_errors = {entry.file for entry in entries}
    name = min(files, key=lambda file: ("plog-" not in file.name, file.name not in with_errors, file.name)).name
    messages = [entry for entry in entries if entry.kind in MESSAGE_KINDS]
    return Test(
        name,
        NAME,
        None,
        [Failure(entries=messages, plog=inputs.plogs.errors_around(messages), is_whole_log=True)],
        files=tuple(file.name for file in files),
        started=min((file.first_time for file in files if file.first_time), default=None),
        pids=tuple(dict.fromkeys(entry.pid for entry in entries if entry.pid and entry.kind != "plog")),
        was_read_whole=not any(file.problem for file in files),
    )


def only_describes(file: InputFile) -> bool:
    """A version listing or a saved command line is no log."""
    has_error = any(entry.level == "error" for entry in file.entries)
    return not (file.first_time or file.name.endswith(".log") or has_error) and bool(file.version_lines or file.ticket)
