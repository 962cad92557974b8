import numpy as np
import pytest

from beanproof.models.encoder import Encoder
from beanproof.reading.tagging.topics import Topics
from beanproof.records import Account, Root

HOUSEHOLD = """
    Assets:Cash Assets:Bank:Checking Assets:Bank:Savings Liabilities:CreditCard Income:Salary Income:Rent
    Expenses:Food:Groceries Expenses:Food:EatingOut Expenses:Car:Gas Expenses:Car:Insurance
    Expenses:Car:Repairs Expenses:Home:Repairs Expenses:Utilities:Gas Expenses:Insurance:Health
    Expenses:Health:Dentist Expenses:Transport:Public-Transit Expenses:Education Expenses:Books
    Expenses:Pets Expenses:Misc
"""


@pytest.fixture(scope="module")
def encoder():
    return Encoder.load()


def chart(names):
    return [Account(name, Root[name.partition(":")[0].upper()]) for name in names.split()]


def scores(encoder, names, text):
    return dict(zip(names.split(), Topics(chart(names), encoder).affinity(text), strict=True))


@pytest.mark.parametrize(
    ("text", "account"),
    [
        ("SAINSBURYS S/MKTS 0412", "Expenses:Food:Groceries"),
        ("Trader Joe’s", "Expenses:Food:Groceries"),
        ("two lattes", "Expenses:Food:EatingOut"),
        ("at the café", "Expenses:Food:EatingOut"),
        ("Uber Eats", "Expenses:Food:EatingOut"),
        ("diesel", "Expenses:Car:Gas"),
        ("the gas bill", "Expenses:Utilities:Gas"),
        ("GEICO *AUTO", "Expenses:Car:Insurance"),
        ("Aetna", "Expenses:Insurance:Health"),
        ("root canal", "Expenses:Health:Dentist"),
        ("new tyres", "Expenses:Car:Repairs"),
        ("the plumber", "Expenses:Home:Repairs"),
        ("booked a train", "Expenses:Transport:Public-Transit"),
        ("training", "Expenses:Education"),
        ("dog food at Aldi", "Expenses:Pets"),
        ("a haircut", "Expenses:Misc"),
        ("by debit card", "Assets:Bank:Checking"),
        ("my paycheck", "Income:Salary"),
        ("from the tenant", "Income:Rent"),
    ],
)
def test_one_account_fits_best(encoder, text, account):
    found = scores(encoder, HOUSEHOLD, text)
    assert 1 >= found.pop(account) > max(found.values())


def test_a_broader_account_counts_less_at_each_step(encoder):
    names = "Expenses:Coffee Expenses:Restaurants Expenses:Food Expenses:Other Expenses:Rent"
    coffee, restaurants, food, other, rent = scores(encoder, names, "espresso").values()
    assert 1 == coffee > restaurants > food > other > rent == 0


def test_other_under_a_topic_is_only_for_that_topic(encoder):
    assert scores(encoder, "Expenses:Food:Other", "espresso")["Expenses:Food:Other"] > 0.3
    assert scores(encoder, "Expenses:Food:Other", "taxi")["Expenses:Food:Other"] == 0


@pytest.mark.parametrize("name", ["Expenses:Lebensmittel", "Expenses:Продукты", "Expenses:Home:买菜"])
def test_names_in_other_languages(encoder, name):
    assert scores(encoder, name, "milk")[name] == 1


@pytest.mark.parametrize(
    ("name", "belongs", "does_not"),
    [
        ("Expenses:Pets:Food", "kibble", "milk"),
        ("Expenses:Food:Delivery", "DoorDash", "stamps"),
        ("Expenses:Repairs:Car", "brake pads", "plumber"),
        ("Expenses:Home:Gas", "heating", "diesel"),
        ("Expenses:Vehicle:Insurance", "Geico", "Aetna"),
    ],
)
def test_the_path_settles_what_a_leaf_means(encoder, name, belongs, does_not):
    assert scores(encoder, name, belongs)[name] > 0.8
    assert scores(encoder, name, does_not)[name] == 0


def test_an_alias_ties_an_account_under_a_renamed_root(encoder):
    account = Account("Расходы:A17", Root.EXPENSES, aliases=("groceries",))
    assert Topics([account], encoder).affinity("milk")[0] == 1


def test_the_encoder_places_an_unknown_name(encoder):
    found = scores(encoder, "Expenses:Toothcare Expenses:Zxqv", "root canal")
    assert 1 > found["Expenses:Toothcare"] > found["Expenses:Zxqv"] == 0


def test_mentions_tell_the_parts_of_a_split_apart(encoder):
    text = "30 on cat litter and 12 on paperbacks"
    mentions = Topics(chart(HOUSEHOLD), encoder).mentions(text)
    assert [(text[start:end], HOUSEHOLD.split()[fit.argmax()]) for start, end, fit in mentions] == [
        ("cat litter", "Expenses:Pets"),
        ("paperbacks", "Expenses:Books"),
    ]


@pytest.mark.parametrize("text", ["", "  \n", "12.50", "a scattered barrage", "\x00🙂"])
def test_text_with_no_whole_term_fits_nowhere(encoder, text):
    fit = Topics(chart(HOUSEHOLD), encoder).affinity(text)
    assert fit.dtype == np.float32
    assert not fit.any()


def test_an_empty_chart(encoder):
    assert Topics([], encoder).affinity("milk at Aldi").shape == (0,)
