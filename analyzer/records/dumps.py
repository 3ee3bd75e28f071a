"""What dumped tensors show of wrong values."""

from analyzer.records.base import Record


class DumpAnalysis(Record):
    """One output against its golden."""
