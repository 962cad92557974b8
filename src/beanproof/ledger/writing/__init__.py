"""Putting entries into the files, and taking them out."""
