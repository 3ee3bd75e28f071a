"""Resolves names across the files of a checkout, as its includes and the linker would."""

from functools import cache
from pathlib import Path

from analyzer.contracts.checkout import Checkout
from analyzer.contracts.code.diagram import Value
from analyzer.contracts.code.source import Constant, Definition, Function, SourceFile

ENTRY_SUFFIX = "GetWorkspaceSize"


@cache
def prelude() -> SourceFile:
    return SourceFile("", Path(__file__).with_name("prelude.h").read_bytes())


class Program:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.constants: dict[Constant, Value] = {}
        self._files: dict[str, SourceFile] = {}
        self._included: dict[SourceFile, list[SourceFile]] = {}
        self._visible: dict[SourceFile, list[SourceFile]] = {}
        self._found: dict[tuple[SourceFile, str], list[Definition]] = {}

    def file(self, path: str) -> SourceFile:
        if path not in self._files:
            self._files[path] = SourceFile(path, self.checkout.read(path))
        return self._files[path]

    def release(self, path: str) -> None:
        """Forget a source file's tree once its APIs are read; an audit would otherwise hold them all."""
        if file := self._files.pop(path, None):
            self._found = {key: found for key, found in self._found.items() if key[0] is not file}
            self.constants = {key: value for key, value in self.constants.items() if key.file is not file}
            self._included.pop(file, None)
            self._visible.pop(file, None)

    def visible(self, file: SourceFile) -> list[SourceFile]:
        """The file and all that it includes, nearest first."""
        if file not in self._visible:
            queue = [file]
            for current in queue:
                if current not in self._included:
                    paths = (self.checkout.resolve(name, current.path) for name in current.includes)
                    self._included[current] = [self.file(path) for path in dict.fromkeys(paths) if path]
                queue += [other for other in self._included[current] if other not in queue]
            self._visible[file] = queue
        return self._visible[file]

    def find(self, name: str, file: SourceFile) -> list[Definition]:
        key = file, name
        if key not in self._found:
            self._found[key] = self._search(name, file)
        return self._found[key]

    def _search(self, name: str, file: SourceFile) -> list[Definition]:
        spelling = name.encode()
        mentioning = [other for other in self.visible(file) if spelling in other.data]
        found = [definition for other in mentioning for definition in other.define(name)]
        for header in mentioning:
            if header.path.endswith(".h") and name in header.prototypes:
                found += [item for item in self._implementation(header, name) if item not in found]
        if not found and name.endswith(ENTRY_SUFFIX):
            path = self.checkout.source_of(name.removesuffix(ENTRY_SUFFIX))
            found = self.file(path).define(name) if path else []
        return found or prelude().define(name)

    def _implementation(self, header: SourceFile, name: str) -> list[Definition]:
        twin = header.path.removesuffix(".h") + ".cpp"
        for path in sorted(self.checkout.beside(header.path), key=lambda path: path != twin):
            if path.endswith(".cpp") and name.encode() in self.checkout.read(path):
                found = self.file(path).define(name)
                if functions := [item for item in found if isinstance(item, Function)]:
                    return list(functions)
        return []
