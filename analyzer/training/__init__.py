"""Fits the classifier and the ranker with scikit-learn. `analyze` imports nothing from here."""
