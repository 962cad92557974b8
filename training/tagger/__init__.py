"""Trains the tagger's adapter: `python -m training.tagger`. It needs torch."""
