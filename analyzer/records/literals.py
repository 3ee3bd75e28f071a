"""Reads Python literals from logs. They are reprs, and may hold bare nan or inf and numpy wrappers."""

import ast
import warnings
from functools import lru_cache
from typing import Any

from analyzer.records import lazy

MAX_LITERAL = 1 << 20

_NOT_LITERAL = lazy.pattern(r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|\b(nan|inf)\b|np\.(True|False)_|np\.\w+(?=\()""")


@lru_cache(maxsize=256)
def literal(text: str) -> Any:
    """None if the text is not a literal."""
    if len(text) > MAX_LITERAL:
        return None
    plain = _NOT_LITERAL.sub(
        lambda match: match[1] or match[3] or {"nan": "None", "inf": "1e999"}.get(match[2], ""), text
    )
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python would remark on a damaged cell as on source code
            return ast.literal_eval(plain)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
