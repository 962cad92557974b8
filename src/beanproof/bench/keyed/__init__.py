"""The keyed track: scenarios whose right entry is known."""
