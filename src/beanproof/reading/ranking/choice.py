"""The ranker's choice between entries that differ only in their accounts, one of which is right."""

from collections.abc import Sequence

from beanproof.reading.ranking.analysis import Analysis
from beanproof.reading.ranking.candidates import assemble
from beanproof.reading.ranking.description import candidate_table
from beanproof.reading.ranking.legs import leg_of
from beanproof.reading.ranking.shapes import shape_with
from beanproof.reading.tagging.catalogue import CREDIT, DEBIT
from beanproof.reading.weights import Weights

Pair = tuple[str, str]
"""The account to debit, and the one to credit."""


def choose(analysis: Analysis, pairs: Sequence[Pair], weights: Weights) -> list[tuple[float, Pair]]:
    """Return the likely pairs for a note of one amount, each with its chance, best first."""
    predictions, index = analysis.predictions, analysis.predictions.chart.index
    by_legs = {
        tuple(
            leg_of(predictions, analysis.chances, index[name], side)
            for name, side in zip(pair, (DEBIT, CREDIT), strict=True)
        ): pair
        for pair in pairs
    }
    shapes = [shape_with(predictions, legs) for legs in by_legs]
    if not (candidates := assemble(predictions, shapes, analysis.amounts[:1], weights.portions)):
        return []
    chances = weights.ranker.predict(candidate_table(predictions, candidates).values)
    shares = (chances / chances.sum()).tolist()
    return sorted(zip(shares, (by_legs[each.legs] for each in candidates), strict=True), reverse=True)
