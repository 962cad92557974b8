"""Rebuilds the tagger's weights alone."""

from training.tagger.fitting import main

main()
