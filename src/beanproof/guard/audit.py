"""A ledger's own entries, ranked by how unlikely each is given all the others."""

import datetime
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from beanproof.display import place
from beanproof.guard import ODD_SCORE, explanations
from beanproof.guard.anomaly.features import FlowTable
from beanproof.guard.anomaly.leave_one_out import AllCounts, LeaveOneOut
from beanproof.guard.anomaly.likelihood import Oddity, Odds, oddities
from beanproof.guard.balances import NO_EFFECT, changes_nothing
from beanproof.guard.dates import DAYS_AHEAD
from beanproof.guard.unusual import PRECEDENTS, says_refund
from beanproof.guard.vocabulary import speaks_of_refund
from beanproof.history.duplicates import Kinship, kinship, twins
from beanproof.history.flows import Profile
from beanproof.history.habits import Habits, Movement
from beanproof.history.matching import WINDOW_DAYS
from beanproof.ledger.compiler import collector_paused
from beanproof.records import Books, Entry, Root

_PLAIN = 6.0
"""The score of a fault that needs no counting."""
_COPY = 3.5
_REFUND = 4.0
"""What the word "refund" takes off the odds against a direction."""
_SHORT_OF_ODD = ODD_SCORE - 1
"""The most for what no habit is against, such as a loan and its one repayment."""
_WORDING = 0.25
"""The weight of the payee's and the words' surprise. New words are common, and seldom a mistake."""
_YOUNG = 20
"""In books of this many entries, the odds from their habits count for half."""
_RARE_CURRENCY = 50
_PAUSE_DAYS = 30
_NOTHING = "Nothing stands out."
_RANK = attrgetter("log_odds", "field")


@dataclass(frozen=True, slots=True)
class Anomaly:
    """A booked entry, and how odd it is."""

    entry: Entry
    score: float
    """Higher is odder. One point more is about e times the odds of a slip."""
    field: str
    """The oddest: direction, amount, account, currency, date, payee, words or duplicate."""
    reason: str

    def to_json(self) -> dict[str, object]:
        """Return the object that `--json` prints."""
        entry = self.entry
        return {
            "file": entry.file,
            "line": entry.line,
            "score": self.score,
            "field": self.field,
            "reason": self.reason,
            "date": entry.date.isoformat(),
            "payee": entry.payee,
            "narration": entry.narration,
        }


class _Doubt(NamedTuple):
    log_odds: float
    field: str
    reason: str | Callable[[], str]
    """A function where the wording is costly, so that it is done only for a reason that is shown."""


@collector_paused()
def audit(books: Books, today: datetime.date, since: datetime.date | None = None) -> list[Anomaly]:
    """Score the entries from `since` on, oddest first. All entries but the one in hand are evidence."""
    habits, entries = Habits(), list(books.entries)
    for entry in entries:
        habits.add(entry)
    profiles = list(habits.profiles)
    first = bisect_left(entries, since or datetime.date.min, key=attrgetter("date"))
    currencies = Counter(currency for profile in profiles for currency in _currencies(profile))
    trust, anomalies = len(profiles) / (len(profiles) + _YOUNG), []
    weighed, repeats = _weighed(profiles, first), set(_repeats(profiles))
    openings = set(_openings(entries, books))
    for at, profile in enumerate(profiles[first:], first):
        odd = next(weighed) if profile.flows else None
        doubts = [
            *(_habit_doubts(habits, profile, odd, trust, books) if odd and at not in openings else ()),
            *_timing(entries, at, today),
            *_plain_doubts(habits, profile, currencies),
            *(_duplicates(habits, profile, books) if at in repeats else ()),
        ]
        top, field = max(map(_RANK, doubts))
        # Any one slip would explain the entry, so their odds add up.
        score = round(top + math.log(sum([math.exp(doubt.log_odds - top) for doubt in doubts])), 3)
        reason = _NOTHING
        if score > 0:
            with habits.without(profile):
                reason = max(_worded(doubt) for doubt in doubts if _RANK(doubt) == (top, field))
        anomalies.append(Anomaly(profile.entry, score, field, reason))
    return sorted(anomalies, key=lambda anomaly: -anomaly.score)


def _worded(doubt: _Doubt) -> str:
    return doubt.reason if isinstance(doubt.reason, str) else doubt.reason()


def _weighed(profiles: Sequence[Profile], first: int) -> Iterator[Oddity]:
    table = FlowTable(profiles)
    yield from oddities(table, partial(LeaveOneOut, AllCounts(table)), first)


def _habit_doubts(
    habits: Habits, profile: Profile, odd: Oddity, trust: float, books: Books
) -> Iterator[_Doubt]:
    direction, amount, account, (of_payee, of_words) = odd
    reason = partial(explanations.odd_direction, habits, profile, direction.flow)
    yield _Doubt(_against_direction(habits, profile, direction, trust, books), "direction", reason)
    reason = partial(explanations.odd_amount, habits, profile, amount.flow, amount.power)
    yield _Doubt(trust * amount.log, "amount", reason)
    reason = partial(explanations.odd_account, habits, profile, account.flow, account.account)
    yield _Doubt(_against_account(habits, profile, account, trust), "account", reason)
    if profile.words:
        seldom = f"Entries from {profile.flows[0].credit} to {profile.flows[0].debit} seldom have"
        yield _Doubt(_WORDING * of_payee - 4, "payee", f"{seldom} this payee.")
        yield _Doubt(_WORDING * of_words - 4, "words", f"{seldom} such words.")


def _against_direction(habits: Habits, profile: Profile, odds: Odds, trust: float, books: Books) -> float:
    """As in the guard, it takes a habit to make a direction odd, and words of a refund excuse it."""
    if (log_odds := trust * odds.log - _REFUND * speaks_of_refund(profile.entry.words)) <= _SHORT_OF_ODD:
        return log_odds
    with habits.without(profile):
        against, along, _ = explanations.reversals(habits, profile, odds.flow)
        is_refund = says_refund(habits, profile, odds.flow, books)
    return log_odds if against >= PRECEDENTS and against > along and not is_refund else _SHORT_OF_ODD


def _against_account(habits: Habits, profile: Profile, odds: Odds, trust: float) -> float:
    """An account is not out of place where the same payee's money has gone between the two the other way."""
    if (log_odds := trust * odds.log) <= _SHORT_OF_ODD:
        return log_odds
    flow = odds.flow
    returns = habits.tally("name", flow.currency, profile.name).counts.get((flow.credit, flow.debit))
    return _SHORT_OF_ODD if returns else log_odds


def _openings(entries: Sequence[Entry], books: Books) -> Iterator[int]:
    """Yield the places of opening balances. They record no payment, so no habit applies to them."""
    equity = {name for name, account in books.accounts.items() if account.root is Root.EQUITY}
    held = {name for name, one in books.accounts.items() if one.root in (Root.ASSETS, Root.LIABILITIES)}
    for at, entry in enumerate(entries):
        names = {posting.account for posting in entry.postings}
        if names & equity and names - equity and names - equity <= held:
            yield at
        held -= names


def _timing(entries: Sequence[Entry], at: int, today: datetime.date) -> Iterator[_Doubt]:
    """A wrong year leaves an entry far from any other, in books that otherwise have no such gaps."""
    date = entries[at].date
    if (date - today).days > DAYS_AHEAD:
        yield _Doubt(_PLAIN if (date - today).days > 366 else 0, "date", f"{date} is in the future.")
    near = [*entries[max(0, at - 1) : at], *entries[at + 1 : at + 2]]
    gap = min([abs((other.date - date).days) for other in near], default=0)
    # The middle half of the books sets the pace, whatever strays lie outside it.
    span = (entries[len(entries) * 3 // 4].date - entries[len(entries) // 4].date).days
    pause = _PAUSE_DAYS + 4 * span / len(entries)
    reason = f"No other entry is within {gap:,} days of {date}." if gap else _NOTHING
    yield _Doubt(min(2 * _PLAIN, 2 * math.log((gap + 0.1) / pause)), "date", reason)


def _plain_doubts(habits: Habits, profile: Profile, currencies: Counter[str]) -> Iterator[_Doubt]:
    if changes_nothing(profile):
        yield _Doubt(_COPY, "account", NO_EFFECT)
    for currency in _currencies(profile):
        if currencies[currency] == 1 and len(habits.profiles) >= _RARE_CURRENCY:
            yield _Doubt(_COPY, "currency", f"No other entry is in {currency}.")


def _repeats(profiles: Sequence[Profile]) -> Iterator[int]:
    """The few entries that move an account by the same amount as one shortly before them."""
    latest: dict[Movement, int] = {}
    for at, profile in enumerate(profiles):
        day = profile.entry.date.toordinal()
        for movement in profile.totals.items():
            if day - latest.get(movement, -WINDOW_DAYS) <= WINDOW_DAYS:
                yield at
            latest[movement] = day


def _duplicates(habits: Habits, profile: Profile, books: Books) -> Iterator[_Doubt]:
    for twin in dict.fromkeys(twins(habits, profile, books)):
        # Only the later of two is the copy.
        if _position(twin.entry) < _position(profile.entry):
            reason = f'"{twin.entry.words}" on {twin.entry.date} has the same amount ({place(twin.entry)}).'
            exact = kinship(profile, twin) is Kinship.COPY and twin.totals == profile.totals
            yield _Doubt(_COPY if exact else -1, "duplicate", reason)
            if exact:
                return


def _currencies(profile: Profile) -> list[str]:
    return sorted({posting.currency for posting in profile.entry.postings if posting.is_plain})


def _position(entry: Entry) -> tuple[datetime.date, int, str]:
    return entry.date, entry.line, entry.file
