"""The few signatures that code knows by their ids."""

MEMORY_LOW = "ttk.memory-low"
CPU_FALLBACK = "ttk.cpu-fallback"
PLUGIN_NOT_LOADED = "ttk.plugin-load-failed"
OUT_OF_BOUNDS = "ttk.out-of-bounds-write"
RUNS_DIFFER = ("ttk.md5-mismatch", "ttk.batch-consistency")
OWN_KERNEL_COMPILE = ("ttk.compile-failed", "ttk.compile-timeout")
KERNEL_HANG = ("device.", "ttk.kernel-timeout")  # a timeout of these is a kernel's, not the host's
HARNESS = "ttk."  # a harness's own announcements, which say what it was doing
