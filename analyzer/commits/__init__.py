"""The commits that may have brought a problem."""
