"""Rebuilds all shipped weights: `python -m training`."""

from training import reader, rows
from training.tagger import fitting

fitting.main()
reader.main()
rows.main()
