"""The life that a chart's own habits describe."""

import datetime
import random
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from beanproof.history.precedents import shape_of
from beanproof.history.recent import main_postings
from beanproof.reading.roles.labels import Role
from beanproof.records import Entry
from training.corpus import TODAY, Chart, Example, Habit
from training.lives.flows import Flow
from training.lives.life import Dealing, Life

_DAYS = 183
_PERIODS = {"weekly": 7, "fortnightly": 14, "monthly": 30.44}
_SPANS = {"": (0, 1), "early": (0, 2 / 3), "late": (2 / 3, 1)}


def _share(part: float, whole: float) -> float:
    """A tax or a half stays at its exact rate, although the habit gives it to the cent."""
    rate = float(Fraction(part / whole).limit_denominator(120))
    return rate if abs(rate * whole - part) < 0.006 else part / whole


class OwnedLife(Life):
    """Half a year of the dealings that the chart's owner lists."""

    def __init__(self, chart: Chart, rng: random.Random) -> None:
        super().__init__(rng, TODAY - datetime.timedelta(_DAYS), _DAYS, chart.currency)
        self._chart = chart
        self.flows = [self._flow(habit) for habit in chart.habits]

    def _times(self, habit: Habit) -> list[float]:
        first, last = _SPANS[habit.when]
        if habit.how_often.isdigit():
            return [self.rng.uniform(first, last) for _ in range(int(habit.how_often))]
        step = _PERIODS[habit.how_often] / _DAYS
        latest = last - step * self.rng.uniform(0.5, 1)
        return [latest - step * count for count in range(int((latest - first) / step) + 1)]

    def _flow(self, habit: Habit) -> Flow:
        example, kinds = habit.example, self._chart.kinds
        main = main_postings(Entry(TODAY, "", "", example.postings)).values()
        bank, other = sorted(main, key=lambda leg: (kinds[leg.account] not in ("cash", "card"), leg.number))
        usual, places = float(bank.number), 2 * bool(bank.number % 1)
        spread = habit.varies * (0.4 if habit.how_often.isdigit() else 0.15)
        rest = [
            (leg.account, _share(float(leg.number), usual))
            for leg in example.postings
            if leg not in (bank, other)
        ]
        return Flow(
            example.payee,
            [thing.strip() for thing in example.text.split("/")],
            other.account,
            lambda: round(usual * self.rng.lognormvariate(0, spread), places) or usual,
            self._times(habit),
            bank.account,
            sort="",
            split=lambda amount, _: [(account, amount * share) for account, share in rest],
        )

    def lately(self, dealings: Sequence[Dealing], days: int, notes: Sequence[Example]) -> list[Dealing]:
        """Return the dealings of some last days, as in younger books.

        Nobody leaves out an unusual payer that the books don't show. So the latest dealing like such a
        note stays, however old it is.
        """
        ((usual, _),) = Counter(each.entry.postings[0].account for each in dealings).most_common(1)
        latest = {shape_of(each.entry): each.time for each in dealings}
        needed = {
            latest.get(shape_of(Entry(TODAY, "", "", note.postings)))
            for note in notes
            if all(leg.account != usual for leg in note.postings)
            and not any(Role.ACCOUNT in piece.roles for piece in note.pieces)
        }
        return [each for each in dealings if each.time >= 1 - days / _DAYS or each.time in needed]
