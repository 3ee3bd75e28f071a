"""The answer to "who must act on this rejection?"."""

from dataclasses import dataclass, field

from analyzer.records.report import Drift, Line
from analyzer.records.vocabulary import Category, Lang


@dataclass
class Settlement:
    category: Category = "unknown"
    runner_up: Category | None = None
    operator_at_fault: bool | None = None
    decided: bool = False
    drift: list[Drift] = field(default_factory=list)
    evidence: list[Line] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    reasoning: dict[Lang, list[str]] = field(default_factory=lambda: {"en": [], "zh": []})
    advice: dict[Lang, list[str]] = field(default_factory=lambda: {"en": [], "zh": []})
