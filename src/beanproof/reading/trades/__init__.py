"""Entries with a cost or a price: trades and foreign amounts."""
