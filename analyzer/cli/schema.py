"""The `schema` command."""

from analyzer.cli.options import OutputOption
from analyzer.cli.output import emit


def schema(output: OutputOption = None) -> None:
    """Print the JSON Schema of `analyze --format json`."""
    import json

    from analyzer.records.own_output import MARK
    from analyzer.records.report import Report

    document = {"$comment": MARK, "$schema": "https://json-schema.org/draft/2020-12/schema"}
    emit(json.dumps(document | Report.model_json_schema(mode="serialization"), indent=2, ensure_ascii=False), output)
