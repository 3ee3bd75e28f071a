"""What the parts of a report are built from."""

from pydantic import BaseModel, ConfigDict, Field, ValidationError


class Record(BaseModel):
    # Validators are built on first use, so a run pays only for the types that it meets.
    model_config = ConfigDict(defer_build=True)


class Line(Record):
    file: str
    line: int = Field(description="Counts from 1")
    text: str


def reason_of(error: Exception) -> str:
    """In a few words, why a document is not the record that it should be."""
    if not isinstance(error, ValidationError):
        return f"{error!s:.200}"
    first = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))[:200]
