"""Takes one layer of compression or encoding off a stream."""

import codecs
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import Any

from analyzer.sources.reading import CutOffError, Meter, Reader

_STEP = 8192
_PART = 1 << 17  # the allocator gives larger ones back to the system each time
_GZIP_EXTRA = 4
# Module, class and arguments. ISA-L inflates five times faster than zlib; 1 is its DECOMP_GZIP.
_DECOMPRESSORS: dict[str, tuple[Any, ...]] = {
    "gzip": ("isal.igzip_lib", "IgzipDecompressor", 1),
    "bz2": ("bz2", "BZ2Decompressor"),
    "lzma": ("lzma", "LZMADecompressor"),
    "zstd": ("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd", "ZstdDecompressor"),
}
LAYERS = frozenset({"utf_16", *_DECOMPRESSORS})


def without_layer(reader: Reader, format: str, meter: Meter) -> Reader:
    if format in _DECOMPRESSORS:
        module, name, *arguments = _DECOMPRESSORS[format]
        parts = filter(None, _decompressed(reader, partial(getattr(import_module(module), name), *arguments)))
        return Reader(lambda _: next(parts, b""), meter.on_unpack)
    texts = codecs.iterdecode(iter(lambda: reader.read(_STEP), b""), format, "replace")
    return Reader(lambda _: next(texts, "").encode())


def _decompressed(reader: Reader, new_decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """Parallel compressors write many streams in a row. `bz2.open` and `lzma.open` end quietly at a damaged one."""
    while data := reader.read(_STEP):
        if data[:3] == b"\x1f\x8b\x08" and data[3:4] and data[3] & _GZIP_EXTRA:
            data += reader.read(1 << 16)  # ISA-L needs a header in one piece, and that field can be this long
        decompressor, step = new_decompressor(), _STEP
        yield decompressor.decompress(data, _PART)
        while not decompressor.eof:
            data = b""
            if decompressor.needs_input:
                # Larger steps are faster, but at the start they would hide a bomb's ratio from the meter.
                step = min(step + 64, 8 * _STEP)
                if not (data := reader.read(step)):
                    raise CutOffError
            yield decompressor.decompress(data, _PART)
        reader.put_back(decompressor.unused_data)
        if (following := reader.read(1)) == b"\0":
            reader.skip_nuls()
        else:
            reader.put_back(following)
