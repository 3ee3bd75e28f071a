"""The code and docs in an operator repository's folder, each listed and read once."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from analyzer.records.errors import TriageError

MAX_FILE_BYTES = 2 << 20
MAX_LINE_BYTES = 16_000
CPP_SUFFIXES = (".h", ".cpp", ".cc", ".hpp", ".c", ".cxx", ".asc", ".inc")
_SUFFIXES = (".md", *CPP_SUFFIXES)
_NOT_SHIPPED = {"tests", "test", "build", "build_out", "third_party"}
# The `examples` at the top are whole operators. The chips' settings are thousands of folders with no code.
_NO_OPERATOR_CODE = re.compile(r"(?:/examples|op_host/config)\Z")
_DEEPEST = 12
_STRAY_BYTES = 20


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.name = root.resolve().name
        self.unread: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}
        if not root.is_dir():
            raise TriageError(f"{root} is not a folder")
        if not any(path.endswith(CPP_SUFFIXES) or "docs/aclnn" in path for path in self._walk("")):
            raise TriageError(f"{root} is no operator repository: found no C++ source and no docs/aclnn*.md")

    @cached_property
    def paths(self) -> list[str]:
        return sorted(self._walk(""))

    def _walk(self, prefix: str) -> Iterator[str]:
        try:
            with os.scandir(f"{self.root}/{prefix}") as listing:
                entries = list(listing)
        except OSError as error:
            self.unread[prefix.rstrip("/") or "."] = error.strerror or "cannot be listed"
            return
        for entry in entries:
            name = entry.name
            if not entry.is_dir(follow_symlinks=False):
                if name.endswith(_SUFFIXES):
                    yield prefix + name
            elif not (name in _NOT_SHIPPED or name[0] == "." or _NO_OPERATOR_CODE.search(prefix + name)):
                yield from self._walk(f"{prefix}{name}/") if prefix.count("/") < _DEEPEST else ()

    def read(self, path: str) -> bytes:
        """A file's bytes with plain line ends; empty, and listed in `unread`, if it cannot be used."""
        if path not in self._contents:
            self._contents[path] = self._load(path)
        return self._contents[path]

    def _load(self, path: str) -> bytes:
        file = f"{self.root}/{path}"  # pathlib would take longer than the reading
        try:
            found = os.lstat(file)
            if stat.S_ISLNK(found.st_mode) and Path(file).resolve().is_relative_to(self.root.resolve()):
                found = Path(file).stat()
            if not stat.S_ISREG(found.st_mode):
                self.unread[path] = "not a regular file inside the repository"
            elif found.st_size > MAX_FILE_BYTES:
                self.unread[path] = f"larger than {MAX_FILE_BYTES >> 20} MiB"
            elif not _is_text(path, data := _plain_lines(file)):
                self.unread[path] = "not UTF-8 text"
            elif _has_long_line(data):
                self.unread[path] = f"has a line of more than {MAX_LINE_BYTES} bytes"
            else:
                return data
        except (OSError, RuntimeError) as error:  # the latter for a loop of links
            self.unread[path] = getattr(error, "strerror", None) or "cannot be read"
        return b""


def folders_at(roots: Iterable[Path]) -> list[Folder]:
    """One that is given twice, as by an option and the settings, counts once."""
    return [Folder(root) for root in {root.resolve(): root for root in roots}.values()]


def _plain_lines(file: str) -> bytes:
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
        data = stream.readall().removeprefix(b"\xef\xbb\xbf")
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _is_text(path: str, data: bytes) -> bool:
    """A doc in another encoding would read as one that says nothing. In C++ only comments would suffer."""
    garbled = path.endswith(".md") and data.decode("utf-8", "replace").count("\ufffd") > _STRAY_BYTES
    return not garbled and b"\0" not in data


def _has_long_line(data: bytes) -> bool:
    start = 0
    while len(data) - start > MAX_LINE_BYTES:
        if not (start := data.rfind(b"\n", start, start + MAX_LINE_BYTES + 1) + 1):
            return True
    return False
