from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beanproof.agent.admission import plain
from beanproof.models.encoder import Encoder
from beanproof.notes import Note
from beanproof.reading.narration import word_row
from beanproof.reading.reader import Reader
from beanproof.records import Account, Books, Entry, Posting, Root

DAY = date(2026, 3, 18)
FOOD, GYM, REPAIRS = "Expenses:Food:Groceries", "Expenses:Gym", "Expenses:HomeRepairs"
VISA, BANK, SAVINGS = "Liabilities:Card:Visa", "Assets:Monzo:Checking", "Assets:Savings"
SAM = "Assets:Receivable:Sam"
NAMES = FOOD, GYM, REPAIRS, VISA, BANK, SAVINGS, SAM
BOOKS = Books({name: Account(name, Root(name.split(":")[0].lower())) for name in NAMES})


def legs(debit, credit):
    return Posting(debit, Decimal(10), "USD"), Posting(credit, Decimal(-10), "USD")


HISTORY = [
    Entry(DAY, "Trader Joe's", "Birthday cake", legs(FOOD, VISA)),
    Entry(DAY, "PureGym", "Monthly membership", legs(GYM, BANK)),
    Entry(DAY, "PureGym", "Monthly membership", legs(GYM, BANK)),
    Entry(DAY, "Visa", "Card payment", legs(VISA, BANK)),
]


@cache
def encoder():
    return Encoder.load()


@cache
def reader(history):
    return Reader(replace(BOOKS, entries=history), encoder())


def worded(text, debit=FOOD, credit=VISA, history=HISTORY):
    entry = reader(tuple(history)).entry(Note(text, DAY), legs(debit, credit))
    return entry.payee, entry.narration


@pytest.mark.parametrize(
    ("note", "debit", "credit", "payee", "narration"),
    [
        ("31.80 at Aldi on the Visa last night", FOOD, VISA, "Aldi", "Groceries"),
        ("spent $12 on milk and eggs at corner shop, cash", FOOD, BANK, "Corner Shop", "Milk and eggs"),
        ("trader joes 40 with my visa card", FOOD, VISA, "Trader Joe's", "Groceries"),
        ("puregym", GYM, BANK, "PureGym", "Monthly membership"),
        ("Paid Ng & Sons 90 to fix the sink from monzo", REPAIRS, BANK, "Ng & Sons", "Fix the sink"),
        ("15 from checking", REPAIRS, BANK, "", "Home repairs"),
        ("birthday card 4", FOOD, VISA, "", "Birthday card"),
        ("moved 200 from checking to savings", SAVINGS, BANK, "", "Transfer to Savings"),
        ("lent 50 to sam for the train", SAM, BANK, "Sam", "Train"),
        ("Priya sent 20 for pizza", BANK, FOOD, "Priya", "Pizza"),
        ("12,50 € bei Rewe für Brot", FOOD, BANK, "Rewe", "Brot"),
        ("taxi to Heathrow 60, paid by card", FOOD, VISA, "", "Taxi to Heathrow"),
        ("Shopping 40, of which 10 was wine", FOOD, BANK, "", "Shopping, wine"),
        ("RENT FOR MARCH 900", FOOD, BANK, "", "RENT FOR MARCH"),
        ("", FOOD, VISA, "", "Groceries"),
    ],
)
def test_payee_and_narration(note, debit, credit, payee, narration):
    assert worded(note, debit, credit) == (payee, narration)


def row_worded(text, debit=FOOD, credit=VISA):
    return word_row(text, legs(debit, credit), reader(tuple(HISTORY)).history, DAY, encoder())


@pytest.mark.parametrize(
    ("text", "debit", "credit", "payee", "narration"),
    [
        ("SQ *BLUE DOOR CAFE #12 AUSTIN TX", FOOD, VISA, "Blue Door Cafe", "Groceries"),
        ("POS DEBIT 0317 TRADER JOE S #552", FOOD, VISA, "Trader Joe's", "Groceries"),
        ("Zelle payment to Ann Lee 12345678", FOOD, BANK, "Ann Lee", "Zelle payment"),
        ("Zelle payment to Ann Lee QRS77K8D5BE8", FOOD, BANK, "Ann Lee", "Zelle payment"),
        ("SQ *LA PALMA #4 Santa Monica", FOOD, VISA, "La Palma", "Groceries"),
        ("7-ELEVEN 3412 DALLAS TX", FOOD, BANK, "7-Eleven", "Groceries"),
        ("ORIG CO NAME:ACME POWER ORIG ID:123456", REPAIRS, BANK, "Acme Power", "Home repairs"),
        ("Etsy.com*K2M9PQ4 NY 07/22 Door handle", REPAIRS, BANK, "Etsy", "Door handle"),
    ],
)
def test_payee_and_narration_of_a_bank_row(text, debit, credit, payee, narration):
    assert row_worded(text, debit, credit) == (payee, narration)


def test_a_long_sentence_stays_a_sentence():
    sentence = (
        "the company hired a roofer from Apex Roofing for $900 and agreed to settle the whole bill in a month"
    )
    payee, narration = worded(f"On May 3, {sentence}.", REPAIRS, BANK)
    assert payee == "Apex Roofing"
    assert narration == "The" + sentence[3:]


def test_a_ledger_without_payees_gets_none():
    history = [replace(entry, payee="") for entry in HISTORY]
    assert worded("bread at Aldi 3 on the Visa", history=history) == ("", "Bread at Aldi")


def test_a_ledger_in_lower_case_stays_so():
    history = [replace(e, payee=e.payee.lower(), narration=e.narration.lower()) for e in HISTORY]
    assert worded("Bread at Aldi 3", history=history) == ("aldi", "bread")


NOISE = st.lists(
    st.sampled_from(["at", "on", "the", "Visa", "from", "&", "(", ",", "Sam", "\n", "PAID", "of"])
)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.text(st.characters(exclude_categories=())) | NOISE.map(" ".join),
    st.sampled_from([1, 200]),
)
def test_any_text_gives_short_single_lines(text, times):
    for part in (*worded(plain(Note(text * times, DAY)).text), *row_worded(text * times)):
        assert len(part.encode().decode()) <= 170
        assert not set(part) & set("\n\r\0\x1b")


def test_a_name_that_only_begins_like_a_payees_is_another():
    history = [*HISTORY, Entry(DAY, "Oakland City Council", "Permit", legs(REPAIRS, BANK))]
    assert worded("Paid Oakland Plumbing 90 for the sink", REPAIRS, BANK, history)[0] == "Oakland Plumbing"
