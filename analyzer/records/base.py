"""What the parts of a report are built from."""

from pydantic import BaseModel, ConfigDict, Field


class Record(BaseModel):
    # Validators are built on first use, so a run pays only for the types that it meets.
    model_config = ConfigDict(defer_build=True)


class Line(Record):
    file: str
    line: int = Field(description="Counts from 1")
    text: str
