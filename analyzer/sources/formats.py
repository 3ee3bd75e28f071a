"""Tells from its first bytes what a stream holds."""

import re

from analyzer.sources.text import decoded

# The layout of a line that only a program's log has.
LOG_LINE = (
    r"Traceback \(most|\[(?:ERROR|WARNING|INFO|DEBUG)\]|[a-z]Error: |\d:\d\d[.,\d]{0,7}\W{1,3}(?:ERROR|WARN|INFO)"
)

_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<bz2>BZh\d(?:1AY|\x17rE))|(?P<lzma>\xfd7zXZ)"
    rb"|(?P<zstd>(?:\x50\x2a\x4d\x18.{8})?\x28\xb5\x2f\xfd)|(?P<zip>PK(?:\x03\x04|\x05\x06))"
    rb"|(?P<sealed>7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18|\xd0\xcf\x11\xe0)"
    rb"|(?P<binary>\x7fELF|\x93NUMPY|%PDF-|SQLite format 3\0|!<arch>\n|b0VIM )"
    rb"|(?P<utf_16>(?:\xff\xfe|\xfe\xff).*?(?:[ -~]\0){5})|(?P<tar>.{257}ustar(?:\0|  \0))",
    re.DOTALL,
)
_PACKED_SUFFIXES = (".gz", ".tgz", ".bz2", ".xz", ".zst", ".tar", ".zip", ".xlsx")
_TENSOR_NAME = re.compile(r"(?:^|_)(?:input|output|golden|xpu)_(?:[\w.-]+_)?\d+(?:_\w+)?\.(?:bin|npy)$")
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_CONTROL = bytes(set(range(32)) - set(b"\t\n\r\x1b\x08\x0c\x07"))
_NUL_RUN = re.compile(rb"\0{16,}")
_WORD = re.compile(rb"[a-z]{5}|[A-Za-z]{3} [A-Za-z]{3}")


def format_of(head: bytes) -> str:
    """The name of a group in _MAGIC, or `text`."""
    if magic := _MAGIC.match(head):
        return str(magic.lastgroup)
    return "binary" if _is_binary(head) else "text"


def without_compression(name: str) -> str:
    return name.rpartition(".")[0] if name.endswith(COMPRESSED) else name


def is_named_as_tensor(name: str) -> bool:
    """A tensor's bytes can look like anything, so only its name tells."""
    name = without_compression(name)
    return name.endswith((".bin", ".npy")) and bool(_TENSOR_NAME.search(name.rpartition("/")[2][-255:]))


def has_lost_its_start(name: str, head: bytes, format: str) -> bool:
    """Whether a file is named as an archive, and is neither one nor text."""
    is_no_text = format == "binary" or (format == "text" and (head.startswith(b"\x1f") or b"\n" not in head))
    return is_no_text and name.endswith(_PACKED_SUFFIXES)


def is_wordless(head: bytes) -> bool:
    """True of a tensor whose bytes all happen to be printable, but also of the start of some very long lines."""
    return b"\n" not in head and b"\r" not in head and not _WORD.search(head)


def _is_binary(head: bytes) -> bool:
    controls = len(head) - len(head.translate(None, _CONTROL))
    if not controls and head.isascii():
        return False
    sample = _NUL_RUN.sub(b"", head)
    controls -= len(head) - len(sample)
    if _WORD.search(sample):
        # A program may print raw bytes into its log.
        return controls > max(len(sample) // 25, 15) and not re.search(LOG_LINE.encode(), sample)
    # A small tensor, or one of a repeated value, can be free of control bytes.
    return not sample or controls * 25 > len(sample) or decoded(sample).count("\ufffd") * 8 > len(sample)
