"""Splits a message into the words that stay and the values that vary."""

import re
from functools import lru_cache

from msgspec import Struct

_TOKEN = re.compile(
    r"""(?P<list>[\[(]-?\d[-\d, ]{0,198}[\])])
      | (?P<space>\s+)
      | (?P<word>(?:[A-Za-z_][\w.+-]{0,199}|[1-5]\d{5}\.?)(?![\w./+-]))  # six digits are an error code
      | (?P<value>[./+-]{0,3}\w[\w./+-]*)
      | (?P<other>[\u4e00-\u9fff]+|.)""",
    re.VERBOSE | re.ASCII,
)


class Token(Struct, frozen=True):
    kind: str
    text: str

    @property
    def fixed(self) -> str:
        """The text, or for a value only its kind."""
        return self.text if self.kind in ("word", "other") else f"<{self.kind}>"


def tokens(message: str) -> list[Token]:
    return [Token(match.lastgroup or "", match[0]) for match in _TOKEN.finditer(message.strip())]


@lru_cache(maxsize=4096)
def without_values(message: str) -> str:
    """Stored histories hold digests of this, so it cannot give way to `records.shapes.shape_of`."""
    return "".join(token.fixed for token in tokens(message))
