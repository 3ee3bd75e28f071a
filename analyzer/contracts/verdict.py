"""A verdict on one product, before it is put into words."""

from dataclasses import dataclass, field

from analyzer.contracts.checkout import Place
from analyzer.contracts.findings import Finding
from analyzer.records.vocabulary import Category

Sentence = tuple[str, dict[str, object]]


@dataclass
class Answer:
    """The part of a verdict that its settlement takes over unchanged."""

    category: Category = "unknown"
    runner_up: Category | None = None
    operator_at_fault: bool | None = None
    decided: bool = False
    facts: dict[str, str] = field(default_factory=dict)


@dataclass
class Verdict(Answer):
    places: list[Place] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    reasons: list[Sentence] = field(default_factory=list)
    advice: list[Sentence] = field(default_factory=list)

    def because(self, key: str, **fields: object) -> "Verdict":
        self.reasons.append((f"settle.{key}", fields))
        return self

    def advise(self, key: str, **fields: object) -> "Verdict":
        self.advice.append((f"advice.{key}", fields))
        return self

    def blame(self, category: Category, operator_at_fault: bool | None, runner_up: Category | None = None) -> "Verdict":
        self.category, self.operator_at_fault, self.runner_up = category, operator_at_fault, runner_up
        self.decided = True
        return self

    def note(self, finding: Finding | None) -> None:
        """A defect on the side, which makes the documentation the second suspect."""
        if finding:
            self.findings.append(finding)
            self.runner_up = self.runner_up or "documentation"


def where(place: Place) -> str:
    return f"{place.file}:{place.line}"
