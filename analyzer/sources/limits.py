"""How much input we take before refusing. docs/limits.md gives the reasons."""

MAX_NESTING = 8  # archives and compression layers inside one another
MAX_EXPANSION = 400  # unpacked bytes per byte read from disk...
FREE_EXPANSION = 1 << 30  # ...once this much has been unpacked
SUSPECT_EXPANSION = 2 << 20  # from here, a file that exceeds the ratio is measured before more of it is parsed
MEMBER_COST = 16 << 10  # what an archive member counts for, beyond its bytes: empty ones take time too
MAX_LINE = 64 << 20
MAX_HOLE = 8 << 30  # NUL bytes at the start of a file
MAX_TAR_HEADER = 1 << 20
MAX_IN_MEMORY = 512 << 20  # a table, or a zip inside another stream: neither can be read front to back
MAX_CELLS = 20_000_000  # rows times columns of one sheet, which the workbook reader lays out in full
MAX_XML_TESTS = 1_000_000  # in one report
MAX_XML_TAGS = 5_000_000
MAX_XML_TAG = 16 << 20  # with its attributes, or a comment
MAX_XML_DEPTH = 100
