"""The candidates in order, each with its chance."""

from collections.abc import Sequence

import numpy as np

from beanproof.reading.ranking.candidates import Candidate
from beanproof.reading.ranking.description import candidate_table
from beanproof.reading.ranking.forest import Forest
from beanproof.reading.ranking.legs import TOLD, Leg, is_a_guess
from beanproof.reading.tagging.catalogue import CREDIT
from beanproof.reading.tagging.predictions import Predictions

_GUESSED = 0.45
"""The most that an entry with an unfounded expense can get."""
_SETTLED = 30
_UNDECIDED, _MORE_USUAL = 0.75, 3
"""Below this chance an entry is for review anyway, and a payer with so many times the habit leads."""


def _is_unfounded(predictions: Predictions, leg: Leg) -> bool:
    """Whether an expense is a guess, of another kind than the note's, or a refund of what was never spent."""
    chart, history, at = predictions.chart, predictions.history, leg.account
    if chart.kind_of(at) not in ("expense", "tax") or history.by_payee[at].max() > 0.5:
        return False
    return (
        is_a_guess(predictions, leg)
        or chart.is_another_kind(at, predictions.passage, predictions.mentions)
        or (leg.side == CREDIT and history.size >= _SETTLED and not history.background.uses[at].any())
    )


def _as_usually_paid(predictions: Predictions, ranked: list[Candidate]) -> Candidate:
    """Return the best entry, or its twin with a far more usual payer if nothing tells who paid."""
    best, paying = ranked[0], ranked[0].paying(predictions)
    if not paying or paying.side != CREDIT or predictions.payer_evidence.max() >= TOLD:
        return best
    rest = {
        (leg, p.value) for leg, p in zip(best.legs, best.portions, strict=True) if leg.account != paying.payer
    }
    for each in ranked[1:]:
        own = {(leg, p.value) for leg, p in zip(each.legs, each.portions, strict=True)}
        if rest < own and len(own) == len(best.legs) and (other := each.paying(predictions)):
            is_allowed = predictions.payers_said[other.payer]
            return each if is_allowed and other.chance > _MORE_USUAL * paying.chance else best
    return best


def rank(
    predictions: Predictions, candidates: Sequence[Candidate], forest: Forest
) -> list[tuple[float, Candidate]]:
    """Return the candidates with their chances, best first. At most one of them is right."""
    if not candidates:
        return []
    chances = forest.predict(candidate_table(predictions, candidates).values)
    chances /= max(chances.sum(), 1)
    order = np.argsort(-chances, kind="stable")
    ranked = [candidates[at] for at in order]
    if any(_is_unfounded(predictions, leg) for leg in ranked[0].legs):
        chances = chances.clip(max=_GUESSED)
    if chances.max() < _UNDECIDED:
        usual = _as_usually_paid(predictions, ranked)
        ranked = [usual, *(each for each in ranked if each is not usual)]
    # Where the books split such entries as a rule, the split leads. Its parts are seldom right to the cent.
    if not ranked[0].repeats and (ranked[0].estimate or (predictions.history.payee and chances.max() < 0.5)):
        splits = [each for each in ranked if each.core and each.estimate and each.estimate.is_expected]
        ranked = [*splits[:1], *(each for each in ranked if each not in splits[:1])]
    return list(zip(chances[order].tolist(), ranked, strict=True))
