"""Dumped tensors: where an output differs from its golden, and in what pattern. Importing a module imports numpy."""
