"""Lists the files under the given paths, and names them."""

import os
import stat
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from analyzer.records.errors import TriageError
from analyzer.records.own_output import FOLDER_MARK

STDIN = "-"
_NO_LOGS_INSIDE = frozenset({".git", "__pycache__", "__MACOSX"})
# Source code quotes error messages without having printed them.
_SOURCE_CODE = (".py", ".sh", ".c", ".cc", ".cpp", ".cce", ".h", ".hpp", "cann-triage.toml")


class File(NamedTuple):
    name: str
    path: str
    size: int = 0
    problem: str | None = None
    is_sole_input: bool = False


def is_passed_over(member: str) -> bool:
    """Whether a file met in a folder or archive is no log, by its path alone."""
    return member.endswith(_SOURCE_CODE) or not _NO_LOGS_INSIDE.isdisjoint(member.split("/"))


def list_files(paths: Sequence[Path], exclude: Sequence[Path] = ()) -> list[File]:
    files = [File("stdin", STDIN, is_sole_input=len(paths) == 1)] if Path(STDIN) in paths else []
    # Not resolved: a link's own name is the one that the user knows.
    roots = sorted({Path(os.path.abspath(path)) for path in paths if path != Path(STDIN)})  # noqa: PTH100
    seen = {(info.st_dev, info.st_ino) for info in (path.stat() for path in exclude if path.exists())}
    alone = len(roots) + len(files) == 1
    for root, label in zip(roots, _labels(roots), strict=True):
        try:
            info = root.stat()
        except OSError as error:
            raise TriageError(f"{root}: {error.strerror}") from None
        if stat.S_ISDIR(info.st_mode):
            files += _walk(str(root), "" if alone else f"{label}/", info, seen)
        elif _is_new(info, seen):
            files.append(File(printable(label), str(root), info.st_size, is_sole_input=alone))
    return files


def printable(name: str) -> str:
    return os.fsencode(name).decode("utf-8", "backslashreplace")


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


def _walk(root: str, prefix: str, root_info: os.stat_result, seen: set[tuple[int, int]]) -> Iterator[File]:
    folders = [(root, prefix, root_info)]
    while folders:
        folder, prefix, info = folders.pop()
        if not _is_new(info, seen):
            continue
        try:
            # Links last, so that a file is named by its own path and not by `latest`.
            entries = sorted(os.scandir(folder), key=lambda entry: (entry.is_symlink(), entry.name))
        except OSError as error:
            yield File(printable(prefix.rstrip("/") or "."), folder, problem=error.strerror)
            continue
        if folder != root and any(entry.name == FOLDER_MARK for entry in entries):
            continue
        below = []
        for entry in entries:
            if is_passed_over(entry.name) or entry.name == FOLDER_MARK:
                continue
            name = printable(prefix + entry.name)
            try:
                info = entry.stat()
            except OSError as error:
                yield File(name, entry.path, problem=error.strerror)
                continue
            if stat.S_ISDIR(info.st_mode):
                below.append((entry.path, f"{name}/", info))
            elif not stat.S_ISREG(info.st_mode):
                yield File(name, entry.path, problem="not a regular file")
            elif _is_new(info, seen):
                yield File(name, entry.path, info.st_size)
        folders += reversed(below)
