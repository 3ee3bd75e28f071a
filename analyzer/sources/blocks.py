"""Cuts a stream into blocks of whole lines."""

import re
from collections.abc import Iterator

from analyzer.sources import limits
from analyzer.sources.reading import LimitError, Read, UnreadableError

BLOCK_SIZE = 1 << 18  # stays in the processor's cache over the few passes that a block gets

_DOCKER_OPENING = b'{"log":'


def blocks(head: bytes, read: Read) -> Iterator[bytes]:
    """Each block starts with the newline before its first line, and lacks the one after its last.

    Patterns can then find the start of any line by a literal, which is many times faster than `^`.
    """
    head = head.removeprefix(b"\xef\xbb\xbf")
    return map(_without_docker_json, _cut(head, read)) if is_wrapped(head) else _cut(head, read)


def is_wrapped(head: bytes) -> bool:
    return head.startswith(_DOCKER_OPENING)


def _cut(head: bytes, read: Read) -> Iterator[bytes]:
    pending = [b"\n", head]
    size = 0
    try:
        while data := read(BLOCK_SIZE):
            end = data.rfind(b"\n")
            if end < 0:
                pending.append(data)
                size += len(data)
                if size > limits.MAX_LINE:
                    del pending[2:]
                    raise LimitError(f"it has a line longer than {limits.MAX_LINE >> 20} MiB")
                continue
            yield b"".join((*pending, memoryview(data)[:end]))
            pending, size = [data[end:]], 0
    except UnreadableError:
        yield b"".join(pending)  # what came before the damage is still evidence
        raise
    if rest := b"".join(pending).removesuffix(b"\n"):
        yield rest


def _without_docker_json(block: bytes) -> bytes:
    """Docker's json-file driver wraps each line in an object. Lines keep their numbers."""
    return re.sub(rb'\n\{"log": ?(".*"), ?"stream":.*', _logged_line, block)


def _logged_line(match: re.Match[bytes]) -> bytes:
    import json

    try:
        text: str = json.loads(match[1].decode("utf-8", "replace"), strict=False)
    except ValueError:
        return match[0]
    return b"\n" + text.removesuffix("\n").replace("\n", "\\n").encode("utf-8", "replace")
