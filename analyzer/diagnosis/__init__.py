"""Chooses each failure's root, applies the rules of blame, and builds the report."""
