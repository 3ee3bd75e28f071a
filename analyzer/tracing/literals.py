"""Which files hold which runs of words in their string literals. It is built when a line has no useful hint."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from analyzer.contracts.code.outline import STRING
from analyzer.tracing.repository import File, Repository, is_kernel
from analyzer.tracing.root_line import RootLine

_LITERAL = re.compile(STRING.encode())
_BREAK = re.compile(rb"%[-+#.\dhlzjt]*[a-zA-Z]|\\[\s\S]")
_SHORTEST = 10
_KEY = 8


class LiteralIndex:
    def __init__(self, repositories: Sequence[Repository]) -> None:
        self._repositories = repositories
        self._phrases = cache(self._read)

    def _read(self, kernels: bool) -> dict[bytes, list[tuple[bytes, File]]]:
        phrases = defaultdict(list)
        for repository in self._repositories:
            for path in repository.checkout.code_files:
                if is_kernel(path) == kernels:
                    file, data = (repository, path), repository.checkout.read(path)
                    literals = b"".join(set(_LITERAL.findall(data, data.find(b"{"))))  # past the includes
                    for phrase in set(_BREAK.sub(b'"', literals).split(b'"')):
                        if len(phrase) >= _SHORTEST:
                            phrases[phrase[1 : _KEY + 1]].append((phrase, file))
        return phrases

    def files_with(self, root: RootLine) -> list[File]:
        """Those that share the most text with the line come first."""
        text = root.text[root.starts[min(1, len(root.starts) - 1)] :].encode(errors="replace")
        phrases = self._phrases(root.is_assertion)
        shared: Counter[File] = Counter()
        for key in {text[at : at + _KEY] for at in range(len(text))} & phrases.keys():
            for phrase, file in phrases[key]:
                if b" ".join(phrase.split()).rstrip(b" .") in text:
                    shared[file] += len(phrase)
        most = max(shared.values(), default=0)
        likely = [file for file, length in shared.items() if 2 * length > most]
        return sorted(likely, key=lambda file: (-shared[file], file[0].name, file[1]))
