"""pytest's console: progress, the reports on failed tests, the summary and the totals. Any of them may be missing."""

from analyzer.harnesses.suites.pytest.ids import NAME, reproduce
from analyzer.harnesses.suites.pytest.layout import OPENING
from analyzer.harnesses.suites.pytest.session import read_session

__all__ = ["NAME", "OPENING", "read_session", "reproduce"]
