"""Which figures count things, and which are the price of one such thing."""

import numpy as np

from beanproof.reading.ranking.formulas import Amount
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.passage import Passage
from beanproof.reading.tagging.senses import LISTS
from beanproof.text.figure import Unit, is_whole

_REACH = 4


def _counts(passage: Passage, at: int) -> bool:
    """A bare number with a plural soon after it: "300 new shares"."""
    figure = passage.figures[at]
    if figure.unit is Unit.MONEY or not is_whole(figure.value):
        return False
    for word in passage.text[figure.end : figure.end + 60].lower().split()[:_REACH]:
        bare = word.strip(".,;:)")
        if bare in LISTS["not_things"] or not bare:
            return bare in LISTS["times"]
        if bare.endswith("s") and not bare.endswith("ss"):
            return True
        if bare != word:
            break
    return False


def _is_each(passage: Passage, at: int) -> bool:
    place = int(passage.places[at])
    after = {passage.stem_at(place + step) for step in (1, 2)}
    before = {passage.stem_at(place - step) for step in (1, 2, 3)}
    is_sum = passage.figures[at].unit in (Unit.MONEY, Unit.NUMBER)
    return is_sum and bool(after & LISTS["each_after"] or before & LISTS["each_before"])


def tallies(passage: Passage) -> tuple[Floats, Floats]:
    """For each figure, whether it reads as a count, and whether as a unit price beside some count."""
    figures = range(len(passage.figures))
    counts = np.array([_counts(passage, at) for at in figures], float)
    each = np.array([_is_each(passage, at) for at in figures], float) * (1 - counts)
    return counts, each * counts.max(initial=0)


def misfits(amount: Amount, counts: Floats, each: Floats) -> tuple[float, float, float]:
    """Whether an amount takes a count for money, a unit price for a total, and a count for what it is."""
    operands = list(zip(amount.formula.sorts, amount.operands, strict=True))
    money = [at for sort, at in operands if sort == "money"]
    counted = max((counts[at] for sort, at in operands if sort not in ("money", "share")), default=0)
    return counts[money].max(initial=0), each[money].max(initial=0) * (1 - counted), counted
