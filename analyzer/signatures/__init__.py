"""Signatures: known messages, loaded from `patterns/` and matched against parsed lines."""
