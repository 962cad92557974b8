"""Checks for entries that compile but may be wrong."""

ODD_SCORE = 3.5
"""The audit's score from which an entry is reported, unless the user sets another."""
