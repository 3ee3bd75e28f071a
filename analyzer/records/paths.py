"""Where things live. The shipped knowledge is inside the package in a wheel, and beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

PATTERNS = _DATA / "patterns"
MODELS = _DATA / "models"

# What `run` leaves in the folder of each run.
CONSOLE = "console.log"
EXIT_STATUS = "exit-status.txt"
