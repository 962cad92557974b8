"""How each leg of an entry stands against its mirror image and its best rival.

The reader's first choice is often wrong on hard words, but it seldom thinks a right leg far less likely
than another. So a leg is judged by ratios of chances, never by whether the reader would have chosen it.
"""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from beanproof.guard.comparison import Comparison
from beanproof.guard.vocabulary import listed, places
from beanproof.reading.ranking.legs import Leg, is_a_guess
from beanproof.reading.ranking.payers import paying_in
from beanproof.reading.tagging.catalogue import CREDIT, DEBIT, KINDS, fitting
from beanproof.reading.tagging.predictions import NoteAnswers, Predictions
from beanproof.records import Root

MIRROR_ODDS = 3.0
"""How many times likelier the mirror image of an entry must be before its direction is doubted."""
CERTAIN_ODDS = 1000.0
"""From these odds against each leg, the direction contradicts the words."""
RIVAL_ODDS = 12.0
"""How many times likelier another account, or the other side, must be for one leg."""
CREDIBLE = 0.3
"""The least chance of a rival that is worth naming."""
UNSUPPORTED = 0.01
"""Below this chance a leg is unverified."""
IMPLIED = 0.001
"""The same for a leg that the others imply."""
EXPECTED = 0.8
"""From this chance a leg is missed."""
UNUSUAL = 0.1
"""Below this share of the owner's habit, a paying account needs the words on its side."""
_FLOOR = 1e-4
_LONGER = 0.25
_HINTED = 0.3
_PAYING = ("cash", "card")


class Fault(Enum):
    """What seems wrong with a leg."""

    BACKWARDS = auto()
    OUTDONE = auto()
    UNSUPPORTED = auto()
    MISSING = auto()


class Misfit(NamedTuple):
    """An account on one side that is in doubt."""

    account: int
    side: int
    fault: Fault
    rival: int | None = None
    certain: bool = False


def grows_on(root: Root) -> int:
    """Return the side on which such an account gets larger."""
    return DEBIT if root in (Root.ASSETS, Root.EXPENSES) else CREDIT


def misfits(comparison: Comparison) -> list[Misfit]:
    """Return the legs that the words speak against or say nothing for, or else one that they miss."""
    predictions, chances, legs = comparison.analysis.predictions, comparison.analysis.chances, comparison.legs
    gainsaid = [leg for leg in legs if _side_stated(predictions, leg.account) == 1 - leg.side]
    if comparison.is_evident or not legs:
        return [Misfit(leg.account, leg.side, Fault.BACKWARDS) for leg in gainsaid]
    mirror = {leg: (chances[leg.account, 1 - leg.side] + _FLOOR) / (leg.chance + _FLOOR) for leg in legs}
    if math.prod(mirror.values()) > MIRROR_ODDS and min(mirror.values()) > 1 / 2:
        certain = min(mirror.values()) > CERTAIN_ODDS
        return [Misfit(leg.account, leg.side, Fault.BACKWARDS, certain=certain) for leg in legs]
    free = chances.copy()
    free[[line.leg.account for line in comparison.all_lines if line.leg]] = 0
    found = []
    for leg in legs:
        rival, opposite = int(free[:, leg.side].argmax()), chances[leg.account, 1 - leg.side]
        if leg in gainsaid or opposite > _bar(leg):
            found.append(Misfit(leg.account, leg.side, Fault.BACKWARDS))
        elif _may_pay(comparison, leg):
            free[_paying(predictions), leg.side] = 0
        elif free[rival, leg.side] > _bar(leg):
            found.append(Misfit(leg.account, leg.side, Fault.OUTDONE, rival))
        elif leg.chance < _least_chance(leg, legs) or is_a_guess(predictions, leg):
            found.append(Misfit(leg.account, leg.side, Fault.UNSUPPORTED))
    if not found and free.max() > EXPECTED and _is_short(comparison):
        return [Misfit(*divmod(int(free.argmax()), 2), Fault.MISSING)]
    return found


def _bar(leg: Leg) -> float:
    return max(RIVAL_ODDS * leg.chance, CREDIBLE)


def _is_short(comparison: Comparison) -> bool:
    """Whether the words suggest more postings. If not, a leg that is left out is only a rival."""
    sizes = comparison.analysis.predictions.note[NoteAnswers.sizes]
    return bool(sizes[len(comparison.all_lines) - 1 :].sum() > _LONGER)


def _least_chance(leg: Leg, legs: Sequence[Leg]) -> float:
    """Words seldom name every leg of a known kind of event, and only arithmetic shows a gain or a loss."""
    moves = frozenset(other.move for other in legs)
    if len(legs) == 2:
        return UNSUPPORTED
    if KINDS[leg.move // 2] in ("gain", "loss") and (fitting(moves) or fitting(moves - {leg.move})):
        return 0.0
    return IMPLIED if fitting(moves) else UNSUPPORTED


def _paying(predictions: Predictions) -> list[int]:
    return [at for at in range(len(predictions.chart.accounts)) if predictions.chart.kind_of(at) in _PAYING]


def _may_pay(comparison: Comparison, leg: Leg) -> bool:
    """Whether a leg is the cash or card that is called for, with no word, default or habit against it."""
    predictions, paying = comparison.analysis.predictions, _paying(comparison.analysis.predictions)
    lines = {(line.leg.account, line.side): line.value for line in comparison.lines if line.leg}
    payer, chart = paying_in(predictions, lines), predictions.chart
    if not payer or (payer.payer, payer.side) != (leg.account, leg.side):
        return False
    rivals = [at for at in paying if all(at != other.account for other in comparison.legs)]
    if (
        comparison.analysis.chances[[*rivals, leg.account], leg.side].sum() <= 0.5
        or predictions.mentions.strength[rivals].max(initial=0) >= _HINTED
        or any(chart.accounts[at].default for at in rivals)
        or not predictions.payers_said[leg.account]
    ):
        return False
    if not payer.habit.votes.any():
        return leg.side == CREDIT
    allowed = payer.habit.chances * predictions.payers_said
    return bool(allowed[leg.account] >= UNUSUAL * allowed.sum())


def _side_stated(predictions: Predictions, account: int) -> int | None:
    """The side that a verb gives to the account named right after it: "reducing its trade payables"."""
    root, mentions, stems = (
        predictions.chart.accounts[account].root,
        predictions.mentions,
        predictions.passage.stems,
    )
    if mentions.leaf_cover[account] < 0.9 or predictions.chart.kind_of(account) in listed(
        "movement", "contra"
    ):
        return None
    if root in (Root.INCOME, Root.EXPENSES):
        return None
    between, named = set(places("movement", "between", stems)), mentions.spelled[account] > 0
    sides = set()
    for way, side in ("up", grows_on(root)), ("down", 1 - grows_on(root)):
        for verb in places("movement", way, stems):
            end = verb + 1
            while end < len(stems) and (end in between or named[end]):
                end += 1
            # In "cash falls, reducing current assets" only a part of the path follows the verb.
            if mentions.spelled[account, verb + 1 : end].sum() >= 0.9 and any(
                named[at] and at not in between for at in range(verb + 1, end)
            ):
                sides.add(side)
    return sides.pop() if len(sides) == 1 else None
