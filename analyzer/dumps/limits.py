"""How much of the dumps we take before refusing. docs/dumps.md gives the reasons."""

MAX_ELEMENTS = 1 << 33  # of one tensor
MAX_COLUMN_MAJOR = 64 << 20  # bytes of a .npy that must be reordered in memory
MAX_UNPACKED = 8 << 30  # bytes copied out of archives into temporary files, for one run
MAX_DIMENSIONS = 32
