"""Settles an argument rejection with the contract of the API that made it."""

from collections.abc import Sequence
from pathlib import Path

from analyzer.contracts.checkout import Checkout
from analyzer.contracts.settlement import Settlement

__all__ = ["Settlement", "Settler"]


class Settler:
    def __init__(self, repos: Sequence[Path]) -> None:
        self._checkouts = [Checkout(repo) for repo in repos]

    def settle(self, api: str, message: str, soc: str | None, case_dtypes: str | None = None) -> Settlement | None:
        known = any(checkout.doc_of(api) or checkout.source_of(api) for checkout in self._checkouts)
        return Settlement() if known else None
