"""What a signature file may say. docs/signatures.md describes each key."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from analyzer.records.vocabulary import Category, Cause, Lang

Role = Literal["proof", "cause", "symptom", "wrapper", "cascade", "context", "noise"]

# Which of two signatures that match one message wins, unless one declares its own specificity.
DEFAULT_SPECIFICITY: dict[Role, int] = {
    "proof": 80,
    "noise": 70,
    "context": 70,
    "cascade": 60,
    "cause": 50,
    "symptom": 30,
    "wrapper": 10,
}
EXPLAINING_ROLES: frozenset[Role] = frozenset({"proof", "cause", "symptom"})


class Signature(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str = Field(pattern=r"^[a-z0-9][a-z0-9._-]*$")
    component: str
    versions: str = "any"
    role: Role = "cause"
    cause: Cause | None = None
    specificity: int | None = Field(None, ge=1, le=99)
    # Literals, in any letter case. The pattern is compiled and tried only on a message that holds one.
    anchors: list[Annotated[str, Field(min_length=1)]] = Field(min_length=1)
    pattern: str
    # INFO and WARNING lines are not failures, unless a signature says that this one is.
    any_level: bool = False
    # Who must act whatever the circumstances; or, with `suspect`, who leads while the question stays open.
    owner: Category | None = None
    suspect: Category | None = None
    # The named groups that tell one problem from another. They enter the fingerprint.
    key: list[str] = []
    summary: dict[Lang, str] = {}
    advice: dict[Lang, list[str]] = {}
    examples: list[str] = Field(min_length=1)
    near_misses: list[str] = Field(min_length=1)

    @model_validator(mode="after")
    def _explains_itself(self) -> "Signature":
        if self.role in EXPLAINING_ROLES and not (self.cause and len(self.summary) == len(self.advice) == 2):
            raise ValueError(f"role {self.role} needs a cause, and summary and advice in both en and zh")
        return self

    @property
    def is_broad(self) -> bool:
        """Whether it stands for a family of wordings, and not for one message."""
        return self.role == "cause" and self.precedence < DEFAULT_SPECIFICITY["cause"]

    @property
    def precedence(self) -> int:
        return self.specificity or DEFAULT_SPECIFICITY[self.role]
