"""Bank rows, whose date, account and amount are known."""
