"""The CI step: settings, the baseline, gates, output folders, and the wrapper around a test command."""
