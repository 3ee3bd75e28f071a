"""Knows the layout of logs, not their meaning, and no harness: turns lines into entries."""
