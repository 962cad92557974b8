"""Entries that differ only in a current or a non-current account, where the note tells which it is."""

from beanproof.reading.ranking.candidates import Candidate
from beanproof.reading.ranking.legs import length
from beanproof.reading.tagging.predictions import Predictions
from beanproof.reading.tagging.senses import term

_TERM_WORDS = frozenset({"non", "current", "noncurrent", "short", "long", "term"})


def settle_terms(
    predictions: Predictions, ranked: list[tuple[float, Candidate]]
) -> list[tuple[float, Candidate]]:
    """Add to the best entry the chances of its copies that have the wrong term.

    The note and the ranker must agree: an entry is never moved ahead of another.
    """
    chart, told = predictions.chart, term(predictions.passage.stems) or length(predictions)
    if not told or not ranked:
        return ranked

    def postings(candidate: Candidate) -> dict[tuple[object, ...], int]:
        """Each posting without its term, and its account."""
        found: dict[tuple[object, ...], int] = {}
        for leg, portion in zip(candidate.legs, candidate.portions, strict=True):
            name = tuple(word for word in chart.stems[leg.account] if word not in _TERM_WORDS)
            found[chart.roots[leg.account], name, leg.side, portion.value] = leg.account
        return found

    (chance, best), kept = ranked[0], []
    own = postings(best)
    for other_chance, other in ranked[1:]:
        theirs = postings(other)
        is_copy = theirs.keys() == own.keys() and len(other.legs) == len(best.legs)
        if is_copy and all(
            at == theirs[key] or chart.terms[at] == told == -chart.terms[theirs[key]]
            for key, at in own.items()
        ):
            chance += other_chance
        else:
            kept.append((other_chance, other))
    return [(chance, best), *kept]
