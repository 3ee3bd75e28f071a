"""Which files hold which runs of words in their string literals. Only the operators that are asked about are read."""

import re
from collections import Counter, defaultdict

from analyzer.contracts.code.outline import STRING
from analyzer.tracing.repository import File, Operator, is_kernel, may_print
from analyzer.tracing.root_line import RootLine

_LITERAL = re.compile(STRING.encode())
_BREAK = re.compile(rb"%[-+#.\dhlzjt]*[a-zA-Z]|\\[\s\S]")
_SHORTEST = 10
_KEY = 8


class LiteralIndex:
    def __init__(self) -> None:
        self._phrases: dict[bytes, list[tuple[bytes, File, Operator]]] = defaultdict(list)
        self._indexed: dict[bool, set[Operator]] = {False: set(), True: set()}  # their host code, and their kernels

    def _add(self, operator: Operator, kernels: bool) -> None:
        repository, folder = operator
        for path in repository.files_by_operator[folder]:
            if is_kernel(path) == kernels and may_print(path):
                file, data = (repository, path), repository.checkout.read(path)
                literals = b"".join(set(_LITERAL.findall(data, data.find(b"{"))))  # past the includes
                for phrase in set(_BREAK.sub(b'"', literals).split(b'"')):
                    if len(phrase) >= _SHORTEST:
                        self._phrases[phrase[1 : _KEY + 1]].append((phrase, file, operator))

    def files_with(self, root: RootLine, among: set[Operator]) -> list[File]:
        """Those that share the most text with the line come first."""
        for operator in among - self._indexed[root.is_assertion]:
            self._add(operator, root.is_assertion)
        self._indexed[root.is_assertion] |= among
        text = root.text[root.starts[min(1, len(root.starts) - 1)] :].encode(errors="replace")
        shared: Counter[File] = Counter()
        for key in {text[at : at + _KEY] for at in range(len(text))} & self._phrases.keys():
            for phrase, file, operator in self._phrases[key]:
                is_wanted = operator in among and is_kernel(file[1]) == root.is_assertion
                if is_wanted and b" ".join(phrase.split()).rstrip(b" .") in text:
                    shared[file] += len(phrase)
        most = max(shared.values(), default=0)
        likely = [file for file, length in shared.items() if 2 * length > most]
        return sorted(likely, key=lambda file: (-shared[file], file[0].name, file[1]))
