"""Turns files into tests, and answers whether each failed. Other stages see only `collecting` and `protocol`."""
