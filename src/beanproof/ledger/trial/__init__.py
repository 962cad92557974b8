"""Trying untrusted text in its place, without touching a file."""
