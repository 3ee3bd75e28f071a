"""The record types and names that every stage shares."""
