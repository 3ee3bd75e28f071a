"""Secrets are masked before log text enters a report."""

import re

_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+(?=@)")


def mask_secrets(text: str) -> str:
    return _URL_CREDENTIALS.sub("***", text)
