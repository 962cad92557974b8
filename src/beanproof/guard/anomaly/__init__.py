"""The statistical model of how odd an entry is among the others."""
