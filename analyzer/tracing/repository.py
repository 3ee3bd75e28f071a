"""An operator repository as tracing needs it: its operators, what their files include, and their macros."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property

from analyzer.contracts.checkout import Checkout, plain_name
from analyzer.contracts.code.outline import Block, blocks
from analyzer.contracts.code.program import Program, prelude
from analyzer.contracts.code.source import Macro, SourceFile
from analyzer.contracts.folder import CPP_SUFFIXES, Folder
from analyzer.records.paths import PATTERNS

_OPERATOR_PART = re.compile(
    r"(?:^|/)(?:op_host|op_kernel|op_kernel_aicpu|op_api|op_graph|framework|tests|docs)/|/examples/"
)
_FOR_950 = re.compile(r"arch35|ascend950|ascend910_95|_apt\.")
_ROLE = re.compile(r"(?:_(?:tiling|infershape|infer|def|proto|kernel|data|key|apt|arch\d+))+$")
_CONSTANT = re.compile(rb"const(?:expr)?\b[^;=(){}]{1,200}?\b(?P<name>\w+)(?:\[\])?\s*=\s*(?P<value>[^;]{1,2000});")
_TEST_PREFIX = re.compile(r"(?i)^(?:(?:tests?_|test|l[02]_|aclnn|npu_|torch_)_?)+")
_NAME_WORD = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])\d*")
_LONGEST_NAME = 12
INTEGER = re.compile(r"(-?\d{1,20})[uUlL]*")
CONSTANT_NAME = re.compile(r"\b(?:[A-Z][A-Z\d_]+|k[A-Z]\w+)\b")

Macros = dict[str, list[Macro]]


def operator_of(path: str) -> str:
    """The operator's folder. Where all operators share one `op_host`, the name that its files start with."""
    part = _OPERATOR_PART.search(path)
    if part and not part.start():
        return _ROLE.sub("", path.rpartition("/")[2].partition(".")[0].removeprefix("aclnn_"))
    return path[: part.start()] if part else path.rpartition("/")[0]


def is_only_for_950(path: str) -> bool:
    return bool(_FOR_950.search(path))


def is_kernel(path: str) -> bool:
    """Code for the AI Core, which prints only its assertions."""
    return "op_kernel/" in path


def may_print(path: str) -> bool:
    """A fifth of a repository's files only declare an operator or its tiling's layout."""
    return not path.endswith(("_def.cpp", "_proto.h", "_tiling_data.h", "_tiling_key.h"))


def is_vendored(path: str) -> bool:
    return "/3rd/" in f"/{path}"


@cache
def toolkit() -> list[SourceFile]:
    """CANN's own macros, which a checkout uses without defining them."""
    return [SourceFile("", (PATTERNS / "macros.h").read_bytes()), prelude()]


def _macros_of(files: tuple[SourceFile, ...]) -> Macros:
    found: Macros = {}
    for file in [*files, *toolkit()]:
        for name, macro in file.macros:
            found.setdefault(name, []).append(macro)
    return found


class Repository:
    def __init__(self, folder: Folder) -> None:
        self.name = folder.name
        self.checkout = Checkout(folder, whole=True)
        self.program = Program(self.checkout)
        self._blocks: dict[str, list[Block]] = {}
        self._macros: dict[str, Macros] = {}
        self._defined_by = cache(_macros_of)  # most files see the same few headers' macros
        self._constants: dict[tuple[str, str, bytes], str | None] = {}

    @cached_property
    def files_by_operator(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path in self.checkout.code_files:
            files[operator_of(path)].append(path)
        return dict(files)

    @cached_property
    def _operators_by_name(self) -> dict[str, list[str]]:
        """By the folder's name, or else by that of a file in it: a project's folder need not be named for it."""
        by_folder, by_file = defaultdict(list), defaultdict(list)
        for operator, paths in self.files_by_operator.items():
            by_folder[plain_name(operator.rpartition("/")[2])].append(operator)
            for name in {
                path.rpartition("/")[2].partition(".")[0]
                for path in paths
                if "op_host/" in path and "op_api/" not in path
            }:
                by_file[plain_name(_ROLE.sub("", name))].append(operator)
        return by_file | by_folder

    @cached_property
    def shared_folders(self) -> list[str]:
        return [folder for folder in self.files_by_operator if not self.is_operator(folder)]

    def is_operator(self, folder: str) -> bool:
        """Not shared code, which may have the same parts."""
        is_shared = not {"common", "3rd", "utils"}.isdisjoint(folder.split("/"))
        return not is_shared and any(map(_OPERATOR_PART.search, self.files_by_operator.get(folder, ())))

    def operators_named(self, name: str) -> list[str]:
        """A graph numbers its nodes, as in Add12 or Add_3, and a kernel's name goes on after its operator's."""
        known = self._operators_by_name
        guesses = [name, *(name[:-cut] for cut in range(1, 6) if name[-cut:].isdigit()), name.partition("_")[0]]
        return next((list(dict.fromkeys(known[key])) for key in map(plain_name, guesses) if key and key in known), [])

    def operators_tested_by(self, test: str) -> list[str]:
        """Those that the parts of a test's name start with, as in `st/test_add.py::test_fp16` or `AddTiling.wide`."""
        test = test.partition("[")[0]
        found = [folder] if self.is_operator(folder := operator_of(test.partition("::")[0])) else []
        for part in re.split(r"::|[./]", test):
            words = [word.lower() for word in _NAME_WORD.findall(_TEST_PREFIX.sub("", part))][:_LONGEST_NAME]
            starts = ("_".join(words[:count]) for count in range(len(words), 0, -1))
            found += next(filter(None, map(self._exactly_named, starts)), [])
        return found

    def _exactly_named(self, name: str) -> list[str]:
        apis = map(operator_of, self.checkout.named(f"aclnn_{name}.cpp"))
        return list(filter(self.is_operator, [*self._operators_by_name.get(plain_name(name), ()), *apis]))

    def files_named(self, logged_path: str) -> list[str]:
        """Those whose path agrees furthest with the logged one. Releases have changed `.cc` to `.cpp`."""
        *folders, name = logged_path.split("/")
        stem = name.rpartition(".")[0]
        paths = self.checkout.named(name) or [
            path for suffix in CPP_SUFFIXES if suffix[1] == "c" for path in self.checkout.named(stem + suffix)
        ]
        for depth, folder in enumerate(reversed(folders), 2):
            agreeing = [path for path in paths if path.split("/")[-depth : 1 - depth] == [folder]]
            if not agreeing:
                break
            paths = agreeing
        return paths

    def with_includes(self, paths: Iterable[str]) -> list[str]:
        """The files, the headers that they include, and the sources beside those headers that implement them."""
        seen = [file.path for path in paths for file in self.program.visible(self.program.file(path))]
        twins = [path.removesuffix(".h") + ".cpp" for path in dict.fromkeys(seen) if path.endswith(".h")]
        seen += [twin for twin in twins if twin in self.checkout.named(twin.rpartition("/")[2])]
        return list(dict.fromkeys(seen))

    def blocks(self, path: str) -> list[Block]:
        if path not in self._blocks:
            self._blocks[path] = list(blocks(self.program.file(path).without_macros.decode("utf-8", "replace")))
        return self._blocks[path]

    def macros(self, path: str) -> Macros:
        """Each macro's definitions, nearest first. There may be several: stubs for tests, or other releases."""
        if path not in self._macros:
            visible = self.program.visible(self.program.file(path))
            self._macros[path] = self._defined_by(tuple(file for file in visible if file.macros))
        return self._macros[path]

    def constant(self, name: str, path: str, starting: bytes = b"") -> str | None:
        """The initialiser of the nearest constant of that name, unless that file has two that differ."""
        key = name, path, starting
        if key not in self._constants:
            self._constants[key] = self._initialiser(name.encode(), path, starting)
        return self._constants[key]

    def integer(self, name: str, path: str) -> str | None:
        """The value of a macro or constant that is set to a plain number."""
        defined = self.macros(path).get(name)
        value = defined[0].text if defined else self.constant(name, path) or ""
        return number[1] if (number := INTEGER.fullmatch(value.strip("() "))) else None

    def _initialiser(self, name: bytes, path: str, starting: bytes) -> str | None:
        for file in [*self.program.visible(self.program.file(path)), *toolkit()]:
            if name in file.data:
                values = {
                    found["value"]
                    for found in _CONSTANT.finditer(file.code)
                    if found["name"] == name and found["value"].startswith(starting)
                }
                if values:
                    return values.pop().decode("utf-8", "replace").strip() if len(values) == 1 else None
        return None


File = tuple[Repository, str]
Operator = tuple[Repository, str]  # with its folder, or one of shared code
