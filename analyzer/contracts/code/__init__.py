"""Reads what the first phase of an API accepts, by interpreting its C++ source for all dtypes and chips at once."""
