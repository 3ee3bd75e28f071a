"""The `analyze` command."""

from pathlib import Path


def analyze(paths: list[Path]) -> None:
    """Diagnose one run: folders, files, archives, or - for standard input."""
    from analyzer.api import analyze

    print(analyze(paths).model_dump_json(indent=1))
