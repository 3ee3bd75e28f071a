"""Sorts the events of all files into cases, and each case's entries into failures."""
