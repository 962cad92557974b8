"""One note taken through the learned stages."""

from typing import NamedTuple

from beanproof.reading.ranking.allocation import likely_amounts
from beanproof.reading.ranking.candidates import Candidate, assemble
from beanproof.reading.ranking.filling import with_precedents
from beanproof.reading.ranking.formulas import Amount
from beanproof.reading.ranking.legs import weigh_legs
from beanproof.reading.ranking.order import rank
from beanproof.reading.ranking.shapes import likeliest_shapes
from beanproof.reading.ranking.terms import settle_terms
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.predictions import Predictions
from beanproof.reading.weights import Weights


class Analysis(NamedTuple):
    """What the reader thinks of a note, in enough detail to judge someone else's entry for it."""

    predictions: Predictions
    chances: Floats
    """That the entry has each account (rows) as a debit and as a credit."""
    amounts: list[Amount]
    ranked: list[tuple[float, Candidate]]


def analyse(predictions: Predictions, places: int, weights: Weights) -> Analysis:
    chances = weigh_legs(predictions, weights.legs)
    amounts = likely_amounts(predictions, places)
    candidates = assemble(predictions, likeliest_shapes(predictions, chances), amounts, weights.portions)
    candidates = with_precedents(predictions, chances, candidates, places)
    ranked = settle_terms(predictions, rank(predictions, candidates, weights.ranker))
    return Analysis(predictions, chances, amounts, ranked)
