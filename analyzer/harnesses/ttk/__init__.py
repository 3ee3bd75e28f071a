"""ttk, in both of its generations: consoles, per-case logs, result tables and case tables."""
