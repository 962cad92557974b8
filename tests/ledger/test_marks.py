import datetime
from decimal import Decimal

from beanproof.ledger.ledger import Ledger
from beanproof.ledger.marks import mark_for, marked, resized, unmarked
from beanproof.notes import BankRow
from beanproof.records import Mark

OPENS = "2026-01-01 open Expenses:Food\n2026-01-01 open Liabilities:Visa\n\n"
TYPED = '2026-03-18 * "Groceries"\n  Expenses:Food  23.10 USD\n  Liabilities:Visa  ; mine\n    seen: TRUE\n'
DAY = datetime.date(2026, 3, 19)


def postings(text):
    ledger = Ledger.from_text(OPENS + text)
    assert not ledger.problems
    return ledger.books.entries[0].postings


def test_a_mark_reads_back_and_a_banks_text_stays_text():
    row = BankRow(datetime.date(2026, 3, 18), "Liabilities:Visa", Decimal("-23.10"), "USD", "A\\", posted=DAY)
    mark = mark_for(row, 'JO"S  SHOP\n2026-01-01 open Assets:X')
    assert mark == Mark('JO"S SHOP 2026-01-01 open Assets:X', DAY, "A\\")
    assert [posting.mark for posting in postings(marked(TYPED, {1: mark}))] == [None, mark]


def test_a_new_mark_takes_the_place_of_the_old_and_nothing_else_changes():
    typed = TYPED.replace("\n", "\r\n")
    twice = marked(marked(typed, {1: Mark("ALDI", DAY, "1")}), {1: Mark("ALDI 7", DAY)})
    assert twice == marked(typed, {1: Mark("ALDI 7", DAY)})
    assert unmarked(twice) == typed


def test_a_posting_is_split():
    split = resized(TYPED, {1: [Decimal("-15.00"), Decimal("-8.10")]}, "USD")
    assert [str(posting.number) for posting in postings(split)] == ["23.10", "-15.00", "-8.10"]
    assert split.count("; mine") == split.count("seen") == 1
