"""Thresholds of confidence, measured on known answers."""
