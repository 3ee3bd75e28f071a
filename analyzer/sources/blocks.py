"""Cuts a stream into blocks of whole lines."""

from collections.abc import Callable, Iterator

from analyzer.sources import limits

BLOCK_SIZE = 1 << 19  # stays in the processor's cache over the few passes that a block gets


def blocks(head: bytes, read: Callable[[int], bytes]) -> Iterator[bytes]:
    """Each block starts with the newline before its first line, and lacks the one after its last.

    Patterns can then find the start of any line by a literal, which is many times faster than `^`.
    """
    pending = [b"\n", head.removeprefix(b"\xef\xbb\xbf")]
    size = 0
    try:
        while data := read(BLOCK_SIZE):
            end = data.rfind(b"\n")
            if end < 0:
                pending.append(data)
                size += len(data)
                if size > limits.MAX_LINE:
                    del pending[2:]
                    raise limits.LimitError(f"a line longer than {limits.MAX_LINE >> 20} MiB")
                continue
            yield b"".join((*pending, memoryview(data)[:end]))
            pending, size = [data[end:]], 0
    except Exception:
        yield b"".join(pending)  # what came before the damage is still evidence
        raise
    if (rest := b"".join(pending)) != b"\n":
        yield rest
