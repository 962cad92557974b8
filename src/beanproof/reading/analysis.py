"""One note taken through the learned stages."""

from typing import NamedTuple

from beanproof.reading.candidates import Candidate, assemble, rank
from beanproof.reading.clues import Clues
from beanproof.reading.formulas import Amount
from beanproof.reading.legs import weigh_legs
from beanproof.reading.network import Floats
from beanproof.reading.portions import likely_amounts
from beanproof.reading.shapes import likeliest_shapes
from beanproof.reading.weights import Weights


class Analysis(NamedTuple):
    """What the reader thinks of a note, in enough detail to judge someone else's entry for it."""

    clues: Clues
    chances: Floats
    """That the entry has each account (rows) as a debit and as a credit."""
    amounts: list[Amount]
    ranked: list[tuple[float, Candidate]]


def analyse(clues: Clues, places: int, weights: Weights) -> Analysis:
    chances = weigh_legs(clues, weights.legs)
    amounts = likely_amounts(clues, places)
    candidates = assemble(clues, likeliest_shapes(clues, chances), amounts, weights.portions)
    return Analysis(clues, chances, amounts, rank(clues, candidates, weights.ranker))
