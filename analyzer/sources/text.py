"""The one place where bytes become text."""

ENCODINGS = ["utf_8", "gb18030"]  # the two that ttk itself reads
MAX_HALVINGS = 8


def encoding_of(data: bytes) -> str | None:
    """The first of ENCODINGS that fits. A sample of one byte keeps the library from weighing how the text looks."""
    from charset_normalizer import from_bytes

    best = from_bytes(data, steps=1, chunk_size=1, threshold=1.0, cp_isolation=ENCODINGS, preemptive_behaviour=False)
    return best[0].encoding if best else None


def plain(text: str) -> str:
    """Without a byte order mark, and without the no-break spaces of text that was copied from a page."""
    return text.removeprefix("\ufeff").replace("\xa0", " ")


def decoded(data: bytes, halvings: int = MAX_HALVINGS) -> str:
    """Several programs write to one log, each in its own encoding, so lines that fit none together are parted."""
    encoding = "ascii" if data.isascii() else encoding_of(data)
    middle = data.find(b"\n", len(data) // 2, -1) + 1 or data.rfind(b"\n", 0, -1) + 1
    if encoding or not halvings or not middle:
        return plain(data.decode(encoding or "utf_8", "replace"))
    return decoded(data[:middle], halvings - 1) + decoded(data[middle:], halvings - 1)


def as_utf8(data: bytes) -> bytes:
    return data if data.isascii() else decoded(data).encode()
