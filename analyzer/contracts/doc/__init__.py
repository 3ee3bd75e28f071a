"""Reads the markdown pages of an operator repository."""
