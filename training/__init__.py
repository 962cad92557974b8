"""Builds the weights that ship in `beanproof.reading` from the examples beside this file."""
