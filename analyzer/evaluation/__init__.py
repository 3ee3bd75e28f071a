"""Scores the analysis against labelled logs."""
