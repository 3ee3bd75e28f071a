"""What a harness hands over when its commands depend on the diagnosis."""

from collections.abc import Mapping
from typing import Protocol

from analyzer.records.commands import Rerun
from analyzer.records.report import Case
from analyzer.records.tests import Test


class Launch(Protocol):
    """How one run was started. Each method takes the cases of all runs, and heeds its own."""

    def add_commands(self, cases: Mapping[Test, Case]) -> None:
        """Sets `reproduce`, `from_table` and `inputs` of those with findings."""

    def reruns(self, cases: Mapping[Test, Case]) -> list[Rerun]:
        """For these cases, and for those that the run never started."""
