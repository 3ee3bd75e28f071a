"""Lists the files under the given paths, and names them."""

import os
import stat
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from analyzer.records.errors import TriageError
from analyzer.records.own_output import FOLDER_MARK
from analyzer.sources.stream import Stream

STDIN = "-"
_NOT_A_FILE = "not a regular file"
_NO_LOGS_INSIDE = frozenset({".git", "__pycache__", "__MACOSX"})
# Source code quotes error messages without having printed them.
_SOURCE_CODE = (".py", ".sh", ".c", ".cc", ".cpp", ".cce", ".h", ".hpp", "cann-triage.toml")


class File(Struct, frozen=True, gc=False):
    name: str
    path: str
    size: int = 0
    problem: str | None = None
    is_sole_input: bool = False
    held: Callable[[], Stream] | None = None  # opens a member of the archive at `path`, from memory
    argument: int = 0  # which of the given paths it came from


def is_passed_over(member: str) -> bool:
    """Whether a file met in a folder or archive is no log, by its path alone."""
    return member.endswith(_SOURCE_CODE) or not _NO_LOGS_INSIDE.isdisjoint(member.split("/"))


def list_files(paths: Sequence[Path], exclude: Sequence[Path] = ()) -> list[File]:
    files = [File("stdin", STDIN, is_sole_input=len(paths) == 1)] if Path(STDIN) in paths else []
    # Not resolved: a link's own name is the one that the user knows.
    given = {Path(os.path.abspath(path)): at for at, path in enumerate(paths) if path != Path(STDIN)}  # noqa: PTH100
    roots = sorted(given)
    seen = _identities(exclude)
    alone = len(roots) + len(files) == 1
    for root, label in zip(roots, _labels(roots), strict=True):
        listed = len(files)
        try:
            info = root.stat()
        except (OSError, ValueError) as error:
            raise TriageError(f"{printable(str(root))}: {getattr(error, 'strerror', error)}") from None
        if stat.S_ISDIR(info.st_mode):
            files += _walk(root, "" if alone else f"{label}/", info, seen)
        elif _is_new(info, seen):
            # A pipe that is named is meant, as in `<(ssh host cat log)`. A device may never end.
            is_stream = stat.S_ISREG(info.st_mode) or stat.S_ISFIFO(info.st_mode) or str(root) == "/dev/stdin"
            files.append(File(printable(label), str(root), info.st_size, None if is_stream else _NOT_A_FILE, alone))
        if position := given[root]:
            files[listed:] = [replace(file, argument=position) for file in files[listed:]]
    return files


def argument_finder(files: list[File]) -> Callable[[str], int]:
    """Takes the name of a file, or of a member of an archive."""
    arguments = {file.name: file.argument for file in files if file.argument}

    def argument_of(name: str) -> int:
        while name and name not in arguments:
            name = name.rpartition("/")[0]
        return arguments.get(name, 0)

    return argument_of


def printable(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


def _labels(roots: list[Path]) -> list[str]:
    """The shortest ends of the paths that tell them apart."""
    depth = 1
    while True:
        labels = [str(Path(*root.parts[-depth:])) for root in roots]
        if max(Counter(labels).values(), default=1) == 1:
            return labels
        depth += 1


def _is_new(info: os.stat_result, seen: set[tuple[int, int]]) -> bool:
    identity = (info.st_dev, info.st_ino)
    is_new = identity not in seen or not info.st_ino
    seen.add(identity)
    return is_new


def _identities(paths: Iterable[Path]) -> set[tuple[int, int]]:
    found = set()
    for path in paths:
        with suppress(OSError):
            info = path.stat()
            found.add((info.st_dev, info.st_ino))
    return found


def _walk(root: Path, prefix: str, root_info: os.stat_result, seen: set[tuple[int, int]]) -> Iterator[File]:
    # A link to a folder above is a loop too, and would bring in the runs next to this one.
    above = _identities(root.resolve().parents)
    pending = deque([(str(root), prefix.removesuffix("/"), root_info)])
    while pending:
        path, name, info = pending.popleft()
        if (info.st_dev, info.st_ino) in above or not _is_new(info, seen):
            continue
        if not stat.S_ISDIR(info.st_mode):
            yield File(printable(name), path, info.st_size, None if stat.S_ISREG(info.st_mode) else _NOT_A_FILE)
            continue
        try:
            entries = {entry.name: entry for entry in os.scandir(path)}
        except OSError as error:
            yield File(printable(name or "."), path, problem=error.strerror)
            continue
        if entries.pop(FOLDER_MARK, None) and info is not root_info:
            continue
        inside = f"{name}/" if name else ""
        for below in sorted(entries, reverse=True):
            if below in _NO_LOGS_INSIDE or below.endswith(_SOURCE_CODE):
                continue
            entry = entries[below]
            try:
                # Links last, so that a file is named by its own path and not by `latest`.
                (pending.append if entry.is_symlink() else pending.appendleft)(
                    (entry.path, inside + below, entry.stat())
                )
            except OSError as error:
                yield File(printable(inside + below), entry.path, problem=error.strerror)
