"""Finds the docs, headers and sources of the APIs in an operator repository."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from analyzer.records.base import Line
from analyzer.records.errors import TriageError

MAX_FILE_BYTES = 2 << 20
MAX_LINE_BYTES = 16_000
EXPERIMENTAL = "experimental"
CPP_SUFFIXES = (".h", ".cpp", ".cc", ".hpp", ".c", ".cxx", ".asc", ".inc")
_NOT_SHIPPED = {"tests", "test", "examples", "build", "build_out", "third_party"}
_BELOW_THE_API = {"op_kernel", "op_kernel_aicpu", "op_graph"}
_ENTRY = re.compile(rb"GetWorkspaceSize\s*\([^;{}]{1,4000}\)\s*(?://[^\n]*\s*)?([;{])")
_ENTRY_NAME = re.compile(rb"(//[^\n]*)?aclnnStatus\s+(?:ACLNN_API\s+)?(aclnn\w+)\Z")
_DOC_SECTION = re.compile(rb"#[ \t]*(aclnn\w+?)GetWork[Ss]pace[Ss]ize")
_DEEPEST = 12
_STRAY_BYTES = 20


class Place(NamedTuple):
    checkout: "Checkout"
    file: str
    line: int

    def quote(self) -> Line:
        return self.checkout.quote(self.file, self.line)


class Checkout:
    """One namespace of a repository: the main tree, or `experimental/`, which defines many of the same names again.

    Contracts need only the API layer. A `whole` checkout has the kernels too, and lists both namespaces.
    """

    def __init__(self, root: Path, experimental: bool = False, *, whole: bool = False) -> None:
        self.root = root
        self.experimental = experimental
        self.unread: dict[str, str] = {}
        self._whole = whole
        self._contents: dict[str, bytes] = {}
        if not root.is_dir():
            raise TriageError(f"{root} is not a folder")

    def require_apis(self) -> None:
        if not any(_is_page(path) or _is_api_source(path) for path in self._walk()):
            raise TriageError(
                f"{self.root} is no operator repository: found no docs/aclnn*.md and no op_api/aclnn*.cpp"
            )

    def require_code(self) -> None:
        if not any(_is_page(path) or path.endswith(CPP_SUFFIXES) for path in self._walk()):
            raise TriageError(f"{self.root} is no operator repository: found no C++ source and no docs/aclnn*.md")

    def _walk(self) -> Iterator[str]:
        skipped = _NOT_SHIPPED if self._whole else _NOT_SHIPPED | _BELOW_THE_API
        for folder, folders, names in os.walk(self.root, onerror=self._skip_folder):
            prefix = folder[len(str(self.root)) :].replace(os.sep, "/").strip("/")
            deep = prefix.count("/") >= _DEEPEST
            folders[:] = sorted(name for name in folders if not (deep or name in skipped or name.startswith(".")))
            if not prefix and not (self.experimental or self._whole) and EXPERIMENTAL in folders:
                folders.remove(EXPERIMENTAL)
            for name in sorted(names):
                if name.endswith((".md", *CPP_SUFFIXES)):
                    yield f"{prefix}/{name}" if prefix else name

    def _skip_folder(self, error: OSError) -> None:
        self.unread[os.path.relpath(error.filename, self.root)] = error.strerror or "cannot be listed"

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._walk():
            paths[path.rpartition("/")[2]].append(path)
        return dict(paths)

    @cached_property
    def code_files(self) -> list[str]:
        return sorted(path for name, paths in self._by_name.items() if not name.endswith(".md") for path in paths)

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    @cached_property
    def _own_files(self) -> list[str]:
        paths = (path for same_name in self._by_name.values() for path in same_name)
        return sorted(path for path in paths if path.startswith(f"{EXPERIMENTAL}/") == self.experimental)

    def read(self, path: str) -> bytes:
        """A file's bytes with plain line ends; empty, and listed in `unread`, if it cannot be used."""
        if path not in self._contents:
            self._contents[path] = self._load(path)
        return self._contents[path]

    def _load(self, path: str) -> bytes:
        file = self.root / path
        try:
            if not file.is_file() or (file.is_symlink() and not file.resolve().is_relative_to(self.root.resolve())):
                self.unread[path] = "not a regular file inside the repository"
            elif file.stat().st_size > MAX_FILE_BYTES:
                self.unread[path] = f"larger than {MAX_FILE_BYTES >> 20} MiB"
            elif not _is_text(path, data := _plain_lines(file.read_bytes())):
                self.unread[path] = "not UTF-8 text"
            elif len(data) > MAX_LINE_BYTES and _has_long_line(data):
                self.unread[path] = f"has a line of more than {MAX_LINE_BYTES} bytes"
            else:
                return data
        except OSError as error:
            self.unread[path] = error.strerror or "cannot be read"
        return b""

    def text(self, path: str) -> str:
        return self.read(path).decode("utf-8", "replace")

    def quote(self, path: str, line: int) -> Line:
        """The line, and the rest of a C++ statement or comment list that it leaves open."""
        lines = _lines(self.read(path))[line - 1 : line + 10]
        taken = []
        for raw in lines:
            text = raw.decode("utf-8", "replace").strip()
            code = text.partition("//")[0].rstrip()
            if path.endswith(".md") or (code and not code.endswith((",", "(", "= {", "=", "、", "&&", "||"))):
                taken.append(text)
                break
            taken.append(code if taken else code or text)
        return Line(file=path, line=line, text=" ".join(filter(None, taken))[:1000])

    @cached_property
    def pages(self) -> dict[str, str]:
        """The doc of each API. A page named after the API wins over one that only has a section on it."""
        found: dict[str, str] = {}
        for path in filter(_is_page, self._own_files):
            for name in _DOC_SECTION.findall(self.read(path)):
                if (api := name.decode()) not in found or _names(path, api):
                    found[api] = path
        return found

    def _entries(self, suffixes: tuple[str, ...], ending: bytes) -> dict[str, str]:
        found: dict[str, str] = {}
        for path in self._own_files:
            if path.endswith(suffixes) and ("op_api/" in path or "/aclnn" in f"/{path}"):
                data = self.read(path)
                for match in _ENTRY.finditer(data):
                    before = data[max(match.start() - 120, 0) : match.start()]
                    api = _ENTRY_NAME.search(before) if match[1] == ending else None
                    if api and not api[1]:
                        found.setdefault(api[2].decode(), path)
        return found

    @cached_property
    def sources(self) -> dict[str, str]:
        return self._entries((".cpp", ".cc"), b"{")

    @cached_property
    def headers(self) -> dict[str, str]:
        return self._entries((".h",), b";")

    def doc_of(self, api: str) -> str | None:
        named = (path for path in self._own_files if api in path and _is_page(path) and _names(path, api))
        return next(named, None) or self.pages.get(api)

    def source_of(self, api: str) -> str | None:
        return self.sources.get(api)

    def promotion_pages(self) -> list[str]:
        return self._shared_pages("deduction_relationship.md", "互推导关系.md", "TensorScalar互推导关系.md")

    def conversion_pages(self) -> list[str]:
        return self._shared_pages("conversion_relationship.md", "互转换关系.md")

    def _shared_pages(self, *names: str) -> list[str]:
        pages = [path for name in names for path in self._by_name.get(name, ())]
        return [path for path in pages if "/en/" not in path] or pages

    def beside(self, path: str) -> list[str]:
        """The C++ files in the folder of `path`."""
        return self._by_folder.get(path.rpartition("/")[0], [])

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for same_name in self._by_name.values():
            for path in same_name:
                if not path.endswith(".md"):
                    folders[path.rpartition("/")[0]].append(path)
        return dict(folders)

    def resolve(self, included: str, by: str) -> str | None:
        """The file that `#include "included"` in the file `by` most likely means."""
        candidates = self._by_name.get(posixpath.basename(included), ())
        relative = posixpath.normpath(posixpath.join(posixpath.dirname(by), included))
        if relative in candidates:
            return relative
        tail = "/" + re.sub(r"^(\.\./|level0/|aclnnop/)+", "", included)
        fitting = [path for path in candidates if f"/{path}".endswith(tail)]
        return max(
            fitting,
            key=lambda path: (posixpath.commonpath([path, by]).count("/"), path.startswith("common/")),
            default=None,
        )


@lru_cache(maxsize=8)
def _lines(data: bytes) -> list[bytes]:
    return data.split(b"\n")


def _plain_lines(data: bytes) -> bytes:
    return data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _is_text(path: str, data: bytes) -> bool:
    """A doc in another encoding would read as one that says nothing. In C++ only comments would suffer."""
    garbled = path.endswith(".md") and data.decode("utf-8", "replace").count("\ufffd") > _STRAY_BYTES
    return not garbled and b"\0" not in data


def _has_long_line(data: bytes) -> bool:
    return max(map(len, data.split(b"\n"))) > MAX_LINE_BYTES


def _is_page(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return name.startswith("aclnn") and name.endswith(".md") and f"/{folder}".endswith("/docs")


def _is_api_source(path: str) -> bool:
    return "op_api/aclnn" in path and path.endswith(".cpp")


def _names(page: str, api: str) -> bool:
    return api in page.rpartition("/")[2].removesuffix(".md").split("&")
