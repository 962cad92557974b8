"""Kinds of note that are read by rule, outside the ranker."""
