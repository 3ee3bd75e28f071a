"""Writes the report folder and the tickets, never over an input or someone else's file."""

import os
from collections.abc import Container, Iterable, Sequence
from hashlib import sha256
from pathlib import Path

from analyzer.records.errors import TriageError
from analyzer.records.files import encoded, write_atomically
from analyzer.records.own_output import FOLDER_MARK, MARK, is_own_output
from analyzer.records.report import Report
from analyzer.records.tickets import FILED_FOLDER, INDEX_FILE
from analyzer.records.vocabulary import Lang
from analyzer.render.formats import FILE_NAMES, render

_SHARED_LIST = ".cann-triage-tickets"  # in a folder that also holds other files, which must still be read


def _is_foreign(file: Path) -> bool:
    try:
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            head = stream.read(4096)
    except OSError as error:
        raise TriageError(f"cannot write {file}: {error.strerror}") from None
    return bool(head) and not is_own_output(head)


def check_output(file: Path, inputs: Iterable[Path]) -> None:
    """Refuse an `--output` that is an input or lies among them, unless it is an earlier report."""
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        return
    for path in inputs:
        if str(path) == "-":
            read = os.path.samestat(os.fstat(0), file.stat())
        else:
            inside = any(path.resolve() in name.parents for name in (file.resolve(), file.parent.resolve() / file.name))
            read = (path.exists() and path.samefile(file)) or (inside and _is_foreign(file))
        if read:
            raise TriageError(f"{file} is one of the inputs; give --output another name")


def _refuse_foreign(files: Iterable[Path]) -> None:
    for file in files:
        if _is_foreign(file):
            raise TriageError(f"{file} exists and is not one of our reports; move it, or choose another folder")


def check_report_dir(folder: Path) -> None:
    _refuse_foreign(folder / name for name in FILE_NAMES.values())


def write_report_dir(report: Report, folder: Path, lang: Lang, ticket_lang: Lang) -> None:
    for name, file in FILE_NAMES.items():
        write_atomically(folder / file, encoded(render(report, name, lang, ticket_lang)))


def withdraw_reports(folder: Path) -> None:
    """Remove an earlier run's reports, lest they be published as this run's. Its JSON may still serve as a baseline."""
    reports = [folder / file for name, file in FILE_NAMES.items() if name != "json"]
    tickets = _listed(folder / "tickets") if (folder / "tickets").is_dir() else []
    for file in [*(file for file in reports if not _is_foreign(file)), *tickets]:
        file.unlink(missing_ok=True)


def _listed(folder: Path) -> list[Path]:
    """The files that an earlier analysis wrote here, and that nobody has edited since."""
    lists = [folder / name for name in (FOLDER_MARK, _SHARED_LIST) if (folder / name).is_file()]
    lines = {line for file in lists for line in file.read_text("utf-8", "replace").splitlines()}
    names = {line.partition("  ")[2] for line in lines}
    present = ((name, file) for name, file in _contents(folder).items() if name in names and file.is_file())
    return [file for name, file in present if _list_line(name, file.read_bytes()) in lines]


def _contents(folder: Path) -> dict[str, Path]:
    """What lies where tickets go, by its path in the folder."""
    filed = folder / FILED_FOLDER
    files = [*folder.iterdir()]
    if filed.is_dir():
        files.remove(filed)
        files += filed.iterdir()
    return {file.relative_to(folder).as_posix(): file for file in files}


def _list_line(name: str, data: bytes) -> str:
    return f"{sha256(data).hexdigest()}  {name}"


def write_tickets(
    report: Report, folder: Path, lang: Lang, inputs: Sequence[Path] = (), only: Container[str] | None = None
) -> None:
    """Afterwards the folder holds this run's tickets only: an earlier run's would be filed again."""
    from analyzer.render.ticket_files import ticket_files

    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = _listed(folder)
        ours = {*earlier, folder / FOLDER_MARK, folder / _SHARED_LIST}
        others = {name: file for name, file in _contents(folder).items() if file not in ours}
        shared = bool(others)
        files = {name: encoded(content) for name, content in ticket_files(report, lang, shared, only).items()}
        _refuse_foreign(file for name, file in others.items() if name in files)
        named = {path.resolve() for path in inputs}
        for file in earlier:
            if file.relative_to(folder).as_posix() not in files and file.resolve() not in named:
                file.unlink()
        # It is written last, so that `publish` never finds an index of tickets that are half replaced.
        (folder / INDEX_FILE).unlink(missing_ok=True)
        (folder / (FOLDER_MARK if shared else _SHARED_LIST)).unlink(missing_ok=True)
    except OSError as error:
        raise TriageError(f"cannot write to {folder}: {error.strerror}") from None
    listing = "\n".join([f"# {MARK}", *(_list_line(name, data) for name, data in files.items())])
    write_atomically(folder / (_SHARED_LIST if shared else FOLDER_MARK), encoded(listing))
    for name, data in files.items():
        write_atomically(folder / name, data)
