"""What a signature file may say. docs/signatures.md describes each key."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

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
_FILLED = Field(min_length=1)


@dataclass(kw_only=True, repr=False, eq=False)
class Signature:
    """A dataclass, so that a run need not build a validator for the built-in ones, which the tests have checked."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    id: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]*$")]
    component: str
    versions: str = "any"
    role: Role = "cause"
    cause: Cause | None = None
    specificity: Annotated[int | None, Field(ge=1, le=99)] = None
    # Literals, in any letter case. The pattern is compiled and tried only on a message that holds one.
    anchors: Annotated[list[Annotated[str, _FILLED]], _FILLED]
    pattern: str
    # INFO and WARNING lines are not failures, unless a signature says that this one is.
    any_level: bool = False
    # Who must act whatever the circumstances; or, with `suspect`, who leads while the question stays open.
    owner: Category | None = None
    suspect: Category | None = None
    # The named groups that tell one problem from another. They enter the fingerprint.
    key: list[str] = field(default_factory=list)
    summary: dict[Lang, str] = field(default_factory=dict)
    advice: dict[Lang, list[str]] = field(default_factory=dict)
    examples: Annotated[list[str], _FILLED]
    near_misses: Annotated[list[str], _FILLED]

    def __post_init__(self) -> None:
        if self.role in EXPLAINING_ROLES and not (self.cause and len(self.summary) == len(self.advice) == 2):
            raise ValueError(f"role {self.role} needs a cause, and summary and advice in both en and zh")

    @property
    def is_broad(self) -> bool:
        """Whether it stands for a family of wordings, and not for one message."""
        return self.role == "cause" and self.precedence < DEFAULT_SPECIFICITY["cause"]

    @property
    def precedence(self) -> int:
        return self.specificity or DEFAULT_SPECIFICITY[self.role]
