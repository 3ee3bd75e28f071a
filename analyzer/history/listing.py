"""Tells whether a run's files have changed, without reading them."""

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct


class Listing(Struct, frozen=True):
    digest: str  # of every file's name, size, time and permissions
    files: int
    newest: int  # modification time, in nanoseconds

    def is_pruned_from(self, earlier: "Listing") -> bool:
        """Whether files were deleted since, and none written."""
        return self.files < earlier.files and self.newest <= earlier.newest


def list_files(paths: Iterable[Path]) -> Listing:
    lines, newest, visited = [], 0, set()
    pending = [os.fspath(path) for path in paths]
    while pending:
        path = pending.pop()
        # What cannot be listed is the analysis's to report.
        with suppress(OSError):
            status = os.stat(path)  # noqa: PTH116  (a year of runs is a million files, and Path costs more than the call)
            if not stat.S_ISDIR(status.st_mode):
                lines.append(f"{path}\0{status.st_size} {status.st_mtime_ns} {status.st_mode}\0")
                newest = max(newest, status.st_mtime_ns)
            elif (status.st_dev, status.st_ino) not in visited:
                visited.add((status.st_dev, status.st_ino))
                pending += [f"{path}/{name}" for name in sorted(os.listdir(path)) if name != ".git"]  # noqa: PTH208
    return Listing(sha256(os.fsencode("".join(lines))).hexdigest()[:32], len(lines), newest)
