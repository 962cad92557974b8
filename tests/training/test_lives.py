import random
from collections import Counter

import pytest

from training.corpus import read_charts
from training.lessons import invented_setting, settings_of
from training.lives.flows import Flow
from training.lives.invented import InventedLife
from training.lives.wallet import Wallet


@pytest.mark.parametrize("seed", range(8))
def test_a_life_is_balanced_in_order_and_the_same_each_time(seed):
    life = InventedLife(seed, sizes=[120])
    dealings = life.dealings()
    entries, chart = [each.entry for each in dealings], life.chart(dealings)
    assert entries == [each.entry for each in InventedLife(seed, sizes=[120]).dealings()]
    assert entries == sorted(entries, key=lambda entry: entry.date)
    assert all(sum(leg.number for leg in entry.postings) == 0 for entry in entries)
    assert {leg.account for entry in entries for leg in entry.postings} <= chart.keys()


def test_a_habit_holds_until_it_changes():
    wallet = Wallet(random.Random(1), "Assets:Bank", ["Liabilities:Visa"], [], small=10)
    gym = Flow("Iron Works", ["gym"], "Expenses:Gym", lambda: -35, [], sort="bill")
    wallet.change(gym, 0.6)
    before, after = (Counter(wallet.pays(gym, -35, time) for _ in range(50)) for time in (0.5, 0.7))
    assert before.most_common(1)[0][0] != after.most_common(1)[0][0]


def test_notes_are_answered_on_the_accounts_of_their_books():
    for books, lessons in map(invented_setting, range(4)):
        assert lessons
        for example in (lesson.example for lesson in lessons):
            assert example.refusal or {leg.account for leg in example.postings} <= books.accounts.keys()
            assert sum(leg.number for leg in example.postings) == 0


OWNER = """@chart owner GBP
cur* Assets:Bank cash
tin Assets:Tin cash
mat Expenses:Materials expense
vat Assets:VAT tax_receivable
tea Expenses:Tea expense
@habits
weekly~ screws / glue => mat 38.33; vat 7.67 <- cur | Yard
early 1 urn => tea 2 <- tin | Stall
@notes
[stall|payee] [2|amount] => tea 2 <- tin | Stall
"""


def test_an_owners_habits_become_the_history_of_their_notes(tmp_path):
    (tmp_path / "owner.txt").write_text(OWNER, "utf-8")
    (chart,) = read_charts(tmp_path / "owner.txt")
    whole, _, young = settings_of(chart, encoder=None)
    assert [lesson.example.text for lesson in whole.lessons] == ["stall 2"]
    assert (len(whole.books.entries), len(young.books.entries)) == (27, 7)
    taxed = [entry.postings for entry in whole.books.entries if len(entry.postings) == 3]
    assert all(abs(5 * vat.number - net.number) < 0.04 for _, vat, net in taxed)
