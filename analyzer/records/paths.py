"""Where the shipped knowledge lives: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

PATTERNS = _DATA / "patterns"
MODELS = _DATA / "models"
