"""The account that pays or is paid in a candidate, and what the owner's habits say of it."""

from decimal import Decimal
from typing import NamedTuple

import numpy as np

from beanproof.reading.tagging.catalogue import SIGNS
from beanproof.reading.tagging.paying import CIRCLES, Habit
from beanproof.reading.tagging.predictions import Predictions

_NO_FEATURES = {
    **dict.fromkeys(
        ("habit+", "habit, lead+", "habit among those said+", "payer named+", "way agrees+"), 0.0
    ),
    **{f"{circle} share+": 0.0 for circle in CIRCLES},
    **{f"{circle} votes": -1.0 for circle in CIRCLES},
    **dict.fromkeys(("run+", "rival's run-", "payer's side", "billed", "other payers in use"), -1.0),
}


class Paying(NamedTuple):
    """A paying account on one side, the account that it pays for, and the habit for that."""

    payer: int
    side: int
    subject: int
    habit: Habit

    @property
    def chance(self) -> float:
        """The habit's chance for the payer."""
        return float(self.habit.chances[self.payer])


def paying_in(predictions: Predictions, legs: dict[tuple[int, int], Decimal]) -> Paying | None:
    """Find the payer among amounts by account and side. Of two, it is the one that the note names less."""
    chart, history = predictions.chart, predictions.history
    purses = [leg for leg in legs if chart.pays[leg[0]] > 0.5]
    if not purses:
        return None
    payer, side = min(purses, key=lambda leg: (round(predictions.mentions.strength[leg[0]], 1), -leg[1]))
    opposite = [leg for leg in legs if leg[1] != side]
    if not opposite:
        return None
    subject, _ = max(opposite, key=lambda leg: (legs[leg], chart.accounts[leg[0]].root == "expenses"))
    habit = history.habits.habit(subject, SIGNS[1 - side], float(legs[payer, side]), history.payee)
    return Paying(payer, side, subject, habit)


def payer_features(predictions: Predictions, paying: Paying | None) -> dict[str, float]:
    """Return what the ranker sees of a candidate's payer."""
    if not paying:
        return _NO_FEATURES
    at, habit = paying.payer, paying.habit
    others = (predictions.chart.pays > 0.5) & (np.arange(len(habit.chances)) != at)
    others[paying.subject] = False
    leads = habit.shares[:, at] - habit.shares[:, others].max(axis=1, initial=0)
    said = habit.chances * predictions.payers_said
    return {
        "habit+": paying.chance,
        "habit, lead+": paying.chance - habit.chances[others].max(initial=0),
        "habit among those said+": said[at] / (said.sum() + 0.01),
        "payer named+": predictions.mentions.strength[at],
        "way agrees+": predictions.way_agrees[at],
        **{f"{circle} share+": lead for circle, lead in zip(CIRCLES, leads, strict=True)},
        **{f"{circle} votes": votes for circle, votes in zip(CIRCLES, habit.votes, strict=True)},
        "run+": habit.run(at),
        "rival's run-": habit.run(habit.own[0]) if habit.own and habit.own[0] != at else 0,
        "payer's side": paying.side,
        "billed": predictions.chart.billed[paying.subject],
        "other payers in use": np.count_nonzero(habit.shares[0, others] > 0.03),
    }
