"""Propose, check, decide and write; the journal of what was decided."""
