"""Who must act on a rejection on one product, and why."""

from msgspec import Struct

from analyzer.contracts.checkout import Place
from analyzer.contracts.findings import Finding
from analyzer.records.vocabulary import Category
from analyzer.records.wording import Text, say


class Answer(Struct):
    """The part of an attribution that its settlement takes over unchanged."""

    category: Category = "unknown"
    runner_up: Category | None = None
    operator_at_fault: bool | None = None
    decided: bool = False
    facts: dict[str, str] = {}


class Attribution(Answer):
    places: list[Place] = []
    findings: list[Finding] = []
    reasons: list[Text] = []
    advice: list[Text] = []

    def because(self, key: str, **fields: str | int | Text) -> "Attribution":
        self.reasons.append(say(f"contracts.settle.{key}", fields))
        return self

    def advise(self, key: str, **fields: str | int | Text) -> "Attribution":
        self.advice.append(say(f"contracts.advice.{key}", fields))
        return self

    def blame(
        self, category: Category, operator_at_fault: bool | None, runner_up: Category | None = None
    ) -> "Attribution":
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
