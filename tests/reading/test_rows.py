from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.errors import BeanproofError
from beanproof.history.history import History
from beanproof.models.encoder import Encoder
from beanproof.notes import BankRow, Note
from beanproof.reading.rows.ranker import RowRanker
from beanproof.reading.rows.reader import RowReader
from beanproof.records import Account, Books, Entry, Posting, Root
from training import rows as training

DAY = date(2026, 3, 18)
BANK, OLD_CARD, NEW_CARD = "Assets:Checking", "Liabilities:OldCard", "Liabilities:NewCard"
FOOD, GYM, RENT, PETS = "Expenses:Groceries", "Expenses:Health", "Expenses:Rent", "Expenses:Pets"
SALARY, TAX, MISC = "Income:Salary", "Expenses:Tax", "Expenses:Misc"
LOAN, INTEREST = "Liabilities:Loan", "Expenses:Interest"
NAMES = BANK, OLD_CARD, NEW_CARD, FOOD, GYM, RENT, PETS, SALARY, TAX, MISC, LOAN, INTEREST
ENCODER = Encoder.load()


def entry(age, payee, bank, *legs):
    postings = [Posting(account, Decimal(number), "USD") for account, number in legs]
    postings.append(Posting(bank, -sum(leg.number for leg in postings), "USD"))
    return Entry(DAY - timedelta(age), payee, "", tuple(postings))


def month(n):
    return [
        entry(30 * n, "Oak Lettings", BANK, (RENT, 950)),
        entry(30 * n + 1, "Gym", OLD_CARD, (GYM, 35)),
        entry(30 * n + 2, "Initech", BANK, (SALARY, -3000), (TAX, 600)),
        entry(30 * n + 3, "Northern Lending", BANK, (LOAN, 400 - n), (INTEREST, 100 + n)),
        entry(30 * n - 9, "Goba Goba", OLD_CARD, (FOOD, 40 + n)),
        entry(30 * n - 20, "Goba Goba", BANK, (FOOD, 61 - n)),
        entry(30 * n - 5, "全家便利店", BANK, (FOOD, 7 + n)),
    ]


HISTORY = [booked for n in range(12, 0, -1) for booked in month(n)]


def history_of(entries, **hints):
    accounts = {
        name: Account(name, Root(name.split(":")[0].lower()), **hints.get(name, {})) for name in NAMES
    }
    return History(Books(accounts, entries))


def reader_of(entries, **hints):
    return RowReader(history_of(entries, **hints), ENCODER)


def note(text, amount, bank=BANK, day=DAY):
    return Note(text, day, BankRow(day, bank, Decimal(amount), "USD"))


def read(text, amount, bank=BANK, more=(), **hints):
    return reader_of([*HISTORY, *more], **hints).read(note(text, amount, bank))


def legs(proposal):
    return {leg.account: leg.number for leg in proposal.entry.postings}


@pytest.mark.parametrize("text", ["GOBA GOBA #221 NYC", "POS DEBIT GOBA GOBA 4YA5CR6HL", "全家便利店 0317"])
def test_a_known_shop_is_sure_through_bank_noise(text):
    best = read(text, "-23.10")[0]
    assert legs(best) == {BANK: Decimal("-23.10"), FOOD: Decimal("23.10")}
    assert best.confidence >= 0.9
    assert best.entry.payee in ("Goba Goba", "全家便利店")


def test_a_habit_carries_over_to_a_new_card():
    best = read("Gym", -35, NEW_CARD, **{OLD_CARD: {"closed": DAY - timedelta(9)}})[0]
    assert legs(best) == {NEW_CARD: -35, GYM: 35}
    assert best.confidence >= 0.9


def test_recent_beats_old():
    moved = [entry(age, "Gym", OLD_CARD, (MISC, 35)) for age in (20, 14, 8, 2)]
    assert MISC in legs(read("Gym", -35, OLD_CARD, moved)[0])


def test_the_amount_speaks_where_there_is_no_text():
    assert RENT in legs(read("", -950)[0])


def test_a_refund_goes_back_to_its_expense():
    assert legs(read("GOBA GOBA", 12)[0]) == {BANK: 12, FOOD: -12}


def test_an_account_never_used_is_found_by_its_name():
    assert PETS in legs(read("RIVERSIDE PET SUPPLIES dog food", -18)[0])


def test_a_stranger_is_doubted():
    assert read("ZORVEX 0042", "-77.70")[0].confidence < 0.7


def test_a_payee_booked_two_ways_is_doubted():
    mixed = [entry(n, "Megamart", BANK, ((FOOD, MISC)[n * n % 7 < 2], 20 + n)) for n in range(14, 0, -1)]
    assert read("Megamart", "-26.50", more=mixed)[0].confidence < 0.9


def test_a_paycheck_follows_its_split():
    best = read("INITECH PAYROLL", 2400)[0]
    assert legs(best) == {BANK: 2400, SALARY: -3000, TAX: 600}
    assert best.confidence >= 0.9


@pytest.mark.parametrize(
    ("text", "amount", "part"), [("Initech", "2500.01", TAX), ("Northern Lending", -500, LOAN)]
)
def test_a_split_whose_amounts_are_a_guess_balances_and_is_doubted(text, amount, part):
    best = read(text, amount)[0]
    assert part in legs(best)
    assert sum(legs(best).values()) == 0
    assert all(number.as_tuple().exponent >= -2 for number in legs(best).values())
    assert best.confidence < 0.5


@pytest.mark.parametrize(
    "hint", [{"closed": DAY - timedelta(1)}, {"opened": date(2027, 1, 1)}, {"currencies": ("EUR",)}]
)
def test_an_account_that_cannot_take_the_row_is_not_offered(hint):
    assert all(RENT not in legs(proposal) for proposal in read("Oak Lettings", -950, **{RENT: hint}))


def test_entries_added_later_are_learned():
    history = history_of(HISTORY)
    reader = RowReader(history, ENCODER)
    assert PETS not in legs(reader.read(note("Zorvex", -9))[0])
    history.add(entry(0, "Zorvex", BANK, (PETS, 9)))
    assert PETS in legs(reader.read(note("Zorvex", -9))[0])


@pytest.mark.parametrize("names", [[], [BANK]])
def test_with_no_other_account_there_is_no_proposal(names):
    books = Books({name: Account(name, Root.ASSETS) for name in names})
    assert RowReader(History(books), ENCODER).read(note("Rent", -5)) == []


READERS = reader_of(HISTORY), reader_of([])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(READERS),
    st.text(st.characters(exclude_categories=())) | st.just("Initech"),
    st.decimals(-(10**18), 10**18, places=2),
    st.sampled_from([*NAMES, "Assets:Unknown"]),
    st.dates(),
)
def test_any_row_gives_balanced_entries_best_first(reader, text, amount, bank, day):
    proposals = reader.read(note(text, amount, bank, day))
    confidences = [proposal.confidence for proposal in proposals]
    assert confidences == sorted(confidences, reverse=True)
    assert 0 <= sum(confidences) <= 1.001
    assert bool(proposals) == bool(amount)
    for proposal in proposals:
        assert (legs(proposal)[bank], sum(legs(proposal).values()), proposal.entry.date) == (amount, 0, day)


def test_the_shipped_weights_are_calibrated_on_ledgers_they_never_saw():
    features, present, right = training.gather(range(10_000, 10_040), ENCODER)
    chances = [
        RowRanker.load().weigh(rows[exists > 0]) for rows, exists in zip(features, present, strict=True)
    ]
    sure = [answer[each.argmax()] for each, answer in zip(chances, right, strict=True) if each.max() >= 0.9]
    assert len(sure) > 0.2 * len(chances)
    assert np.mean(sure) >= 0.95


def test_training_is_reproducible(tmp_path):
    for name in "a.npz", "b.npz":
        training.main(tmp_path / name, ledgers=2)
    assert np.array_equal(
        RowRanker.load(tmp_path / "a.npz").hidden, RowRanker.load(tmp_path / "b.npz").hidden
    )


def test_missing_weights_are_named(tmp_path):
    with pytest.raises(BeanproofError, match=r"rows\.npz can't be read"):
        RowRanker.load(tmp_path / "rows.npz")


def test_a_first_word_in_common_with_a_payee_is_not_sure():
    visits = [entry(7 * n, "Juniper Table", BANK, (MISC, 30 + n)) for n in range(30, 0, -1)]
    reader = reader_of(visits)
    assert reader.read(note("JUNIPER TABLE 0042", "-36.80"))[0].confidence >= 0.9
    assert reader.read(note("JUNIPER OKSA 0042", "-36.80"))[0].confidence < 0.9


def test_the_owners_own_bank_is_no_namesake():
    payments = [entry(30 * n, "Juniper Platinum", BANK, (OLD_CARD, 300 + n)) for n in range(24, 0, -1)]
    assert reader_of(payments).read(note("JUNIPER EPAY 0042", "-412.80"))[0].confidence > 0.5
