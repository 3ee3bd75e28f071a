"""Answers which line of a failure is its root, and what cause it states."""
