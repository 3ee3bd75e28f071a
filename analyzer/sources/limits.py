"""How much input we take before refusing. docs/limits.md gives the reasons."""

MAX_NESTING = 8  # archives and compression layers inside one another
MAX_EXPANSION = 400  # unpacked bytes per byte on disk...
FREE_EXPANSION = 512 << 20  # ...once this much has been unpacked
MAX_LINE = 64 << 20
MAX_IN_MEMORY = 1 << 30  # a table, or a zip inside another stream: neither can be read front to back


class LimitError(Exception):
    """The input is past a stated limit. The message says which."""
