"""What dumped tensors show of wrong values."""

from typing import Any, Literal

from msgspec import Struct
from pydantic import Field

from analyzer.records.base import Record
from analyzer.records.vocabulary import Mode
from analyzer.records.wording import Text

SHARES = "Each digit is the share of wrong elements in one part: 0 for none, 9 for all"


class ErrorMap(Record):
    """The output folded into rows, and shrunk to a small grid."""

    row_length: int
    cells: list[str] = Field(description=f"A string for each band of rows. {SHARES}")


class Plot(Record):
    """A sample of finite elements, each as (golden, output)."""

    right: list[tuple[float, float]] = []
    wrong: list[tuple[float, float]] = []


class DumpAnalysis(Record):
    """One output against its golden."""

    output_file: str
    golden_file: str
    mode: Mode | None = None
    dtype: str
    shape: list[int]
    elements: int
    wrong: int = Field(description="How many elements are outside the tolerance")
    first: int = Field(description="The flat index of the first wrong element")
    last: int
    strip: str = Field(description=f"The flat output in equal stretches. {SHARES}")
    map: ErrorMap | None = Field(default=None, description="Only for the first few cases of a problem, like `plot`")
    plot: Plot | None = None


class DumpFile(Struct, frozen=True):
    """A tensor among the inputs. One whose name gives no dtype is listed once for each that it may have."""

    name: str
    role: Literal["input", "output", "golden", "third_party"]
    index: int
    format: str
    dtype: str | None = None
    shape: tuple[int, ...] | None = None

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]


class LoggedOutput(Struct):
    """What the log says of one output that failed."""

    index: int
    matched: float | None = None  # per cent of the elements
    figures: dict[str, Any] = {}
    shape: tuple[int, ...] | None = None


class Examination(Struct):
    """What the dumps add to a failure of wrong values. Without `analysis`, only `missing`: why they add nothing."""

    analysis: DumpAnalysis | None = None
    pattern: str = ""
    summary: Text | None = None
    reasoning: list[Text] = []
    missing: list[Text] = []
    advice: list[Text] = []
    against_golden: Text | None = None  # why the golden is the first suspect
