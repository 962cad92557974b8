"""Checks for entries that compile but may be wrong."""
