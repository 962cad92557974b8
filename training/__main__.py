"""Rebuilds all shipped weights: `python -m training`."""

from training import reader, rows

reader.main()
rows.main()
