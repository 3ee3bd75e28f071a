"""Finds the byte streams in folders, archives and standard input."""
