"""Books a bank row: the date, the account and the amount are known, and the other side is sought."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import takewhile

import numpy as np

from beanproof.history.history import History
from beanproof.history.movements import is_transfer
from beanproof.history.payees import Party, is_namesake, party
from beanproof.history.rows import Booking, facing, log_size
from beanproof.models.encoder import Encoder
from beanproof.notes import BankRow, Note
from beanproof.reading.narration import word_row
from beanproof.reading.proposals import MOST_PROPOSALS, Proposal, as_before
from beanproof.reading.rows.evidence import Evidence, Witness
from beanproof.reading.rows.ranker import RowRanker
from beanproof.records import Books, Entry, Posting
from beanproof.text.terms import is_faint, terms

_WEIGHED = 5
_MODELS = 60
_ALIKE, _RUN = 0.5, 3
_NUMBERED = terms("check cheque chq chk no number")
# The chance that a split's amounts are right where they had to be scaled to a new total, or where
# entries like this one had a cost or a price, which a bank row can't supply.
_GUESSED = 0.3


class RowReader:
    """Reads notes that have a bank row. It sees whatever is added to the history later."""

    def __init__(self, history: History, encoder: Encoder) -> None:
        self._books, self._history, self._encoder = history.books, history, encoder
        self._witness = Witness(history, encoder)
        self._ranker = RowRanker.load()

    def read(self, note: Note) -> list[Proposal]:
        """Return the likeliest entries, best first; none if there is no row or no account to face it."""
        row = note.row
        if row is None or not row.amount.is_finite() or not row.amount:
            return []
        evidence = self._witness.evidence(note.text, row)
        chances = self._ranker.weigh(evidence.features)
        if _names_nobody(note.text) and evidence.likeness.any() and not _has_run(row, evidence):
            chances /= 2
        options = []
        for at in np.argsort(-chances, kind="stable")[:_WEIGHED]:
            booking = evidence.bookings[at]
            models = self._models(booking, row, evidence)
            if _rests_on_namesake(note.text, row, models, self._books) and not self._witness.is_topic(
                note.text, booking[0]
            ):
                chances[at] /= 2
            others, sureness = _amounts(booking, row, models, self._books)
            if others:
                options.append((float(chances[at]) * sureness, others, _payee(note.text, models), booking))
        options.sort(key=lambda option: -option[0])
        return [
            Proposal(
                self._entry(note.text, row, others, payee),
                chance,
                reason=self._reason(booking, row, evidence),
            )
            for chance, others, payee, booking in options[:MOST_PROPOSALS]
        ]

    def _reason(self, booking: Booking, row: BankRow, evidence: Evidence) -> str:
        past, least = evidence.past, max(_ALIKE, 0.7 * evidence.likeness.max(initial=0))
        alike = past.booking[(evidence.likeness >= least) & ((past.sign < 0) == (row.amount < 0))]
        agreeing = (alike == self._witness.history.numbers[booking]).tolist()
        return as_before(" and ".join(booking), agreeing, "with such words")

    def _models(self, booking: Booking, row: BankRow, evidence: Evidence) -> list[tuple[Entry, str]]:
        """Return the likest past entries with a booking, latest first, each with its own bank account."""
        history, past = self._witness.history, evidence.past
        own = np.flatnonzero(
            (past.booking == history.numbers[booking]) & ((past.sign < 0) == (row.amount < 0))
        )
        own = own[evidence.likeness[own] >= 0.7 * evidence.likeness[own].max(initial=0)]
        own = own[: _MODELS if len(booking) > 1 else 1]
        return [(history.entries[int(past.entry[at])], history.bookings[int(past.bank[at])][0]) for at in own]

    def _entry(self, text: str, row: BankRow, others: Sequence[Posting], known: str) -> Entry:
        bank = Posting(row.account, row.amount, row.currency)
        postings = (bank, *others) if row.amount > 0 else (*others, bank)
        payee, narration = word_row(text, postings, self._history, row.date, self._encoder)
        return Entry(row.date, known or payee, narration, postings)


def _payee(text: str, models: list[tuple[Entry, str]]) -> str:
    """Return the payee that the books gave this bank's text before, as Verizon for VZW WEBPAY."""
    marks = ((entry.payee, leg.mark) for entry, _ in models[:1] for leg in entry.postings)
    return next((payee for payee, mark in marks if mark and party(text, mark.text) is Party.SAME), "")


def _names_nobody(text: str) -> bool:
    return is_faint(tuple(term for term in terms(text) if term not in _NUMBERED))


def _has_run(row: BankRow, evidence: Evidence) -> bool:
    """Whether rows with such words have had this amount, or are many. "Check 1042" alone says nothing."""
    alike = evidence.likeness >= _ALIKE
    return bool(alike.sum() >= _RUN or (evidence.past.amount[alike] == log_size(float(row.amount))).any())


def _rests_on_namesake(text: str, row: BankRow, models: list[tuple[Entry, str]], books: Books) -> bool:
    """Whether the likest entry may be another firm's, as only the first word of its name is the row's.

    A transfer's payee is the owner's bank, which words its rows in many ways.
    """

    def is_own(earlier: str) -> bool:
        return party(text, earlier) is Party.SAME and not is_namesake(text, earlier)

    return any(
        is_namesake(text, entry.payee)
        and not any(is_own(leg.mark.text) for leg in entry.postings if leg.mark)
        and not is_transfer(entry, books)
        and all(leg.number != row.amount for leg in entry.postings)
        for entry, _ in models[:1]
    )


def _amounts(
    booking: Booking, row: BankRow, models: list[tuple[Entry, str]], books: Books
) -> tuple[list[Posting], float]:
    """Return the postings that face a row, and the chance that their amounts are right."""
    if len(booking) == 1:
        plain = not models or models[0][0].is_plain
        return [Posting(booking[0], row.amount.copy_negate(), row.currency)], 1.0 if plain else _GUESSED
    splits = [split for entry, bank in models if _total(split := facing(entry, bank), row.currency)]
    if same := [split for split in splits if _total(split, row.currency) == -row.amount]:
        # A paycheck repeats to the cent. A loan's instalment keeps its total while the interest falls.
        run = sum(1 for _ in takewhile(lambda split: set(split) == set(same[0]), same))
        return same[0], 1 - 0.3 / run**2 if run > 1 else 0.7 if len(same) == 1 else _GUESSED / 2
    if not splits:
        return [], 0.0
    # A payslip's other units, such as hours of leave, balance by themselves and stay as they were.
    money, units = (
        [leg for leg in splits[0] if (leg.currency == row.currency) is own] for own in (True, False)
    )
    return _scaled(money, -row.amount, books.places.get(row.currency, 2)) + units, _GUESSED


def _total(postings: Sequence[Posting], currency: str) -> Decimal:
    return sum((leg.number for leg in postings if leg.currency == currency), Decimal(0))


def _scaled(split: list[Posting], total: Decimal, places: int) -> list[Posting]:
    """Share out a total as a past split did. The largest posting takes what rounding leaves."""
    largest = max(split, key=lambda leg: abs(leg.number))
    ratio = total / _total(split, largest.currency)
    rest = [
        Posting(
            leg.account, (leg.number * ratio).scaleb(places).to_integral_value().scaleb(-places), leg.currency
        )
        for leg in split
        if leg is not largest
    ]
    rest.insert(
        split.index(largest),
        Posting(largest.account, total - _total(rest, largest.currency), largest.currency),
    )
    return [leg for leg in rest if leg.number]
