"""Gives each wanted dump a path. One that is packed is copied out, since it is not read front to back."""

from collections.abc import Collection
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from analyzer.dumps import limits
from analyzer.dumps.tensors import Tensor, UnusableError
from analyzer.records.dumps import DumpFile
from analyzer.sources.excerpts import streams_again
from analyzer.sources.formats import COMPRESSED
from analyzer.sources.reading import CHUNK, Read, UnreadableError, blamed_on_input
from analyzer.sources.walking import File


class Dumps:
    def __init__(self, files: list[File], names: Collection[str], scratch: Path) -> None:
        self._paths = {file.name: Path(file.path) for file in files if file.name in names}
        self._problems: dict[str, UnusableError] = {}
        self._room = limits.MAX_UNPACKED
        packed = {name for name in names if name not in self._paths or name.endswith(COMPRESSED)}
        for number, stream in enumerate(islice(streams_again(files, packed), len(packed))):
            path = self._paths[stream.name] = scratch / str(number)
            try:
                if not stream.open_tensor:
                    raise UnreadableError(stream.problem or "it is no tensor")
                self._copy(stream.open_tensor(), path, stream.name)
            except (UnreadableError, OSError) as error:
                self._problems[stream.name] = _unreadable(stream.name, error)
            except UnusableError as error:
                self._problems[stream.name] = error
            if stream.name in self._problems:
                path.unlink(missing_ok=True)

    def _copy(self, read: Read, path: Path, name: str) -> None:
        with path.open("wb") as copy:
            while copy.write(read(CHUNK)):
                if copy.tell() > self._room:
                    raise UnusableError("packed", name, limit=limits.MAX_UNPACKED >> 30)
            self._room -= copy.tell()

    def open(self, file: DumpFile, stack: ExitStack) -> Tensor:
        if file.format == "pt":
            raise UnusableError("pickle", file.name)
        if file.name in self._problems or file.name not in self._paths:
            raise self._problems.get(file.name) or UnusableError("piped", file.name)
        try:
            return Tensor(file, stack.enter_context(self._paths[file.name].open("rb")))
        except OSError as error:
            raise _unreadable(file.name, error) from None


def _unreadable(name: str, error: Exception) -> UnusableError:
    return UnusableError("unreadable", name, why=str(blamed_on_input(error)))
