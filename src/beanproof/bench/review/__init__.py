"""Labelling a sample of a run, without knowing which model wrote what."""
