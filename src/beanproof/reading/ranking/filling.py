"""Candidates that the books fill out: a usual entry again, or an amount with its usual share taken out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from beanproof.history.recent import main_postings
from beanproof.reading.ranking.candidates import Candidate, Portion
from beanproof.reading.ranking.legs import Leg, leg_of
from beanproof.reading.ranking.shapes import Shape, shape_with
from beanproof.reading.ranking.shares import Sharing, sharing_for
from beanproof.reading.ranking.splits import estimates
from beanproof.reading.ranking.usual import usual_precedents
from beanproof.reading.tagging.catalogue import CREDIT, DEBIT
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.predictions import Predictions
from beanproof.records import Entry

USUAL, SPLIT = "usual entry", "split"
"""The events of a candidate that repeats a precedent, and of one that adapts it to a new total."""
_SHARED = 4
"""So many of the best candidates with two legs are also offered with a share."""
_LARGEST = Decimal(10) ** 15


def _filled(core: Candidate, values: dict[Leg, Decimal], event: str) -> Candidate:
    legs = tuple(sorted(values, key=lambda leg: (leg.side, leg.account)))
    stated = {portion.value: portion for portion in core.portions}
    source = core.portions[0]
    portions = tuple(stated.get(values[leg]) or source._replace(value=values[leg]) for leg in legs)
    shape = Shape(legs, event, core.shape.event_chance, core.shape.pattern_chance)
    return Candidate(shape, portions, core.harmony, core.promise, core)


def _copied(
    predictions: Predictions, chances: Floats, entry: Entry, event: str, plain: Sequence[Candidate]
) -> Candidate | None:
    index, main = predictions.chart.index, main_postings(entry)
    nets: dict[str, Decimal] = defaultdict(Decimal)
    for posting in entry.postings:
        if posting.currency == main[1].currency:
            nets[posting.account] += posting.number
    values = {
        leg_of(predictions, chances, index[name], DEBIT if net > 0 else CREDIT): abs(net)
        for name, net in nets.items()
        if net
    }
    legs = tuple(
        max(own, key=values.__getitem__) for side in (0, 1) if (own := [g for g in values if g.side == side])
    )
    if len(legs) < 2 or not all(leg.chance for leg in values):
        return None
    core = next(
        (each for each in plain if each.legs == legs and each.portions[0].value in values.values()), None
    )
    if not core:
        shape, portion = shape_with(predictions, legs), Portion(values[legs[0]], 0.5, None)
        core = Candidate(shape, (portion, portion), 0.0, shape.odds - 1)
    return _filled(core, values, event)


def _shared(
    predictions: Predictions, chances: Floats, core: Candidate, subject: Leg, sharing: Sharing, places: int
) -> Iterator[Candidate]:
    (payer,) = (leg for leg in core.legs if leg != subject)
    third = leg_of(predictions, chances, sharing.account, subject.side)
    if third.account != payer.account and third.chance and core.portions[0].value < _LARGEST:
        for own, share in sharing.amounts(core.portions[0].value, places):
            if own > 0 and share > 0:
                values = {subject: own, third: share, payer: own + share}
                filled = _filled(core, values, core.event)
                # The words may speak of the share or leave it out, so the better of the two shapes counts.
                shape = max(filled.shape, shape_with(predictions, filled.legs), key=lambda each: each.odds)
                promise = core.promise + max(shape.odds - core.shape.odds, 0)
                yield filled._replace(shape=shape, promise=promise, sharing=sharing)


def _splits_like(
    predictions: Predictions, chances: Floats, entry: Entry, plain: Sequence[Candidate], places: int
) -> Iterator[Candidate]:
    """Offer a named payee's split even where no plain candidate has its accounts."""
    for sign, posting in main_postings(entry).items():
        at = predictions.chart.index.get(posting.account)
        if at is not None and predictions.chart.pays[at] <= 0.5 and not sharing_for(predictions, at):
            for estimate in estimates(predictions, at, DEBIT if sign > 0 else CREDIT, places):
                if copy := _copied(predictions, chances, estimate.entry, SPLIT, plain):
                    yield copy._replace(estimate=estimate)


def with_precedents(
    predictions: Predictions, chances: Floats, candidates: Sequence[Candidate], places: int
) -> list[Candidate]:
    """Return the candidates, and after them those that the books fill out. No entry comes twice."""
    plain = list(candidates)
    if not predictions.history.size:
        return plain
    filled = [
        copy._replace(repeats=each)
        for each in usual_precedents(predictions)
        if (copy := _copied(predictions, chances, each.entry, USUAL, plain))
    ]
    pairs = [at for at, each in enumerate(candidates) if len(each.legs) == 2]
    for at, candidate in enumerate(candidates):
        is_offered = at in pairs[:_SHARED]
        for leg in (leg for leg in candidate.legs if predictions.chart.pays[leg.account] <= 0.5):
            if sharing := sharing_for(predictions, leg.account):
                if is_offered and not sharing.is_denied:
                    filled += _shared(predictions, chances, candidate, leg, sharing, places)
                plain[at] = candidate._replace(sharing=sharing)
                break
            for estimate in estimates(predictions, leg.account, leg.side, places) if at in pairs else ():
                plain[at] = candidate._replace(estimate=estimate._replace(is_expected=True))
                if is_offered and (copy := _copied(predictions, chances, estimate.entry, SPLIT, candidates)):
                    filled.append(copy._replace(estimate=estimate))
    if payee := predictions.history.payee:
        filled += _splits_like(predictions, chances, payee, candidates, places)
    distinct: dict[object, Candidate] = {}
    for candidate in (*plain, *filled):
        key = frozenset(candidate.numbers(predictions).items())
        if not (same := distinct.get(key)) or (candidate.copied and not same.copied):
            distinct[key] = candidate
        elif candidate.sharing and not same.core:
            # The note states the parts, and they are at the books' rate.
            distinct[key] = same._replace(core=candidate.core, sharing=candidate.sharing)
    return list(distinct.values())
