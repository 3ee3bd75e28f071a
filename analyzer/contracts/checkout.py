"""Finds the docs, headers and sources of the APIs in an operator repository."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import chain

from msgspec import Struct

from analyzer.contracts.folder import Folder
from analyzer.records.base import Line
from analyzer.records.errors import TriageError

EXPERIMENTAL = "experimental"
_SOURCES, _HEADERS = (".cpp", ".cc"), (".h",)
_NO_API = re.compile(r"^examples/|op_(?:kernel|kernel_aicpu|graph)/")
_DECORATION = re.compile(r"^aclnn(?:inner)?(?:inplace)?|[^a-z\d]")
_ENTRY = re.compile(rb"GetWorkspaceSize\s*\([^;{}]{1,4000}\)\s*(?://[^\n]*\s*)?([;{])")
_ENTRY_NAME = re.compile(rb"(//[^\n]*)?aclnnStatus\s+(?:ACLNN_API\s+)?(aclnn\w+)\Z")
_DOC_SECTION = re.compile(rb"#[ \t]*(aclnn\w+?)GetWork[Ss]pace[Ss]ize")


class Place(Struct, frozen=True):
    checkout: "Checkout"
    file: str
    line: int

    def quote(self) -> Line:
        return self.checkout.quote(self.file, self.line)


class Checkout:
    """One namespace of a repository: the main tree, or `experimental/`, which defines many of the same names again.

    Contracts need only the API layer. A `whole` checkout has the kernels too, and lists both namespaces.
    """

    def __init__(self, folder: Folder, experimental: bool = False, *, whole: bool = False) -> None:
        self.folder, self.root, self.read = folder, folder.root, folder.read
        self.experimental, self._whole = experimental, whole

    def require_apis(self) -> None:
        if not any(_is_page(path) or _is_api_source(path) for path in self._paths):
            raise TriageError(
                f"{self.root} is no operator repository: found no docs/aclnn*.md and no op_api/aclnn*.cpp"
            )

    @cached_property
    def _paths(self) -> list[str]:
        if self._whole:
            return self.folder.paths
        shown = (path for path in self.folder.paths if self.experimental or not is_experimental(path))
        return [path for path in shown if not _NO_API.search(path)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in self._paths:
            paths[path.rpartition("/")[2]].append(path)
        return dict(paths)

    @cached_property
    def code_files(self) -> list[str]:
        return [path for path in self._paths if not path.endswith(".md")]

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    @cached_property
    def _own_files(self) -> list[str]:
        return sorted(path for path in self._paths if self._whole or is_experimental(path) == self.experimental)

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

    @cached_property
    def _api_files(self) -> dict[str, list[str]]:
        """By the name of the API that each is named for."""
        files = defaultdict(list)
        for path in self._own_files:
            if "op_api/" in path or "/aclnn" in f"/{path}":
                files[plain_name(path.rpartition("/")[2].partition(".")[0])].append(path)
        return dict(files)

    def _entries(self, paths: Iterable[str], suffixes: tuple[str, ...]) -> dict[str, list[str]]:
        """The APIs that sources define, or that headers declare."""
        found, ending = defaultdict(list), b";" if suffixes == _HEADERS else b"{"
        for path in sorted(path for path in paths if path.endswith(suffixes)):
            data = self.read(path)
            for match in _ENTRY.finditer(data):
                before = data[max(match.start() - 120, 0) : match.start()]
                api = _ENTRY_NAME.search(before) if match[1] == ending else None
                if api and not api[1]:
                    found[api[2].decode()].append(path)
        return dict(found)

    @cached_property
    def sources(self) -> dict[str, list[str]]:
        return self._entries(chain(*self._api_files.values()), _SOURCES)

    @cached_property
    def headers(self) -> dict[str, list[str]]:
        return self._entries(chain(*self._api_files.values()), _HEADERS)

    def doc_of(self, api: str) -> str | None:
        named = (path for path in self._own_files if api in path and _is_page(path) and _names(path, api))
        return next(named, None) or self.pages.get(api)

    def sources_of(self, api: str) -> list[str]:
        """Most APIs are in a file of their name, which saves reading them all."""
        return self._entries(self._api_files.get(plain_name(api), ()), _SOURCES).get(api) or self.sources.get(api, [])

    def source_of(self, api: str) -> str | None:
        return next(iter(self.sources_of(api)), None)

    def header_of(self, api: str) -> str | None:
        named = self._entries(self._api_files.get(plain_name(api), ()), _HEADERS)
        return next(iter(named.get(api) or self.headers.get(api, [])), None)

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
        if not candidates:
            return None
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


def plain_name(name: str) -> str:
    """aclnnAddRmsNorm, AddRmsNorm and add_rms_norm are one."""
    return _DECORATION.sub("", name.lower())


def is_experimental(path: str) -> bool:
    return path.startswith(f"{EXPERIMENTAL}/")


def _is_page(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return name.startswith("aclnn") and name.endswith(".md") and f"/{folder}".endswith("/docs")


def _is_api_source(path: str) -> bool:
    return "op_api/aclnn" in path and path.endswith(".cpp")


def _names(page: str, api: str) -> bool:
    return api in page.rpartition("/")[2].removesuffix(".md").split("&")
