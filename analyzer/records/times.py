"""Log times are text, as 2026-11-10 20:03:33.564, which sorts as time does."""

from datetime import datetime, timedelta


def shifted(time: str, seconds: float) -> str:
    try:
        return (datetime.fromisoformat(time) + timedelta(seconds=seconds)).isoformat(" ", "milliseconds")
    except (ValueError, OverflowError):
        return time
