"""Over random months, typed notes and overlapping statements in any order book each payment exactly once."""

import datetime
import random
import shutil
from collections import Counter
from decimal import Decimal
from typing import NamedTuple

import pytest

from beanproof import BankRow, Bookkeeper, Entry, Note, Posting, Proposal, Reading
from beanproof.ledger.ledger import Ledger
from beanproof.statements.statement import Item, Statement

VISA, BANK = "Liabilities:Visa", "Assets:Checking"
START, TODAY = datetime.date(2026, 3, 1), datetime.date(2026, 4, 10)
SHOPS = {
    "Metro": ("METRO TRANSIT 0441", "Expenses:Fares", ["2.75"]),
    "Blue Door": ("SQ *BLUE DOOR CAFE", "Expenses:Coffee", ["4.50", "2.75"]),
    "Aldi": ("ALDI 71 SPRINGFIELD", "Expenses:Groceries", []),
    "Amazon": ("AMZN Mktp US*2K4", "Expenses:Shopping", ["14.20"]),
    "Kin Soy": ("TST* KIN SOY", "Expenses:Restaurant", ["14.20"]),
}


class Payment(NamedTuple):
    day: datetime.date
    payee: str
    debit: str
    credit: str
    amount: Decimal

    def entry(self, day):
        legs = Posting(self.debit, self.amount, "USD"), Posting(self.credit, -self.amount, "USD")
        return Entry(day, self.payee, "", legs)


class Life:
    """A month of payments. As the proposer it knows each one's entry, and is now and then unsure."""

    name = "life"

    def __init__(self, rng):
        self.rng, self.payments, self.rows, self.known = rng, [], {VISA: [], BANK: []}, {}
        has_ids, has_both_days = rng.random() < 0.5, rng.random() < 0.5
        for number in range(30):
            day = START + datetime.timedelta(rng.randrange(20))
            if number % 10:
                payee, (text, category, prices) = rng.choice(list(SHOPS.items()))
                amount = Decimal(rng.choice(prices) if prices else f"{rng.uniform(5, 90):.2f}")
                payment = Payment(day, payee, category, VISA if rng.random() < 0.8 else BANK, amount)
                listed = [(payment.credit, text, -amount)]
            else:
                payment = Payment(day, "Card payment", VISA, BANK, Decimal(rng.choice(["200.00", "350.00"])))
                listed = [(BANK, "VISA EPAY", -payment.amount), (VISA, "PAYMENT THANK YOU", payment.amount)]
            self.payments.append(payment)
            for account, text, amount in listed:
                posted = day + datetime.timedelta(rng.randrange(3))
                days = {"made": day, "posted": posted} if has_both_days else {}
                row = BankRow(day if has_both_days else posted, account, amount, "USD")
                self.rows[account].append((posted, Item(number, text, row, id=f"{number}" * has_ids, **days)))
                self.known[text, account, amount] = payment

    def statements(self):
        for rows in self.rows.values():
            for first, last in (0, 9), (6, 16), (12, 30):
                own = [
                    item
                    for posted, item in sorted(rows, key=lambda row: row[0])
                    if first <= (posted - START).days <= last
                ]
                yield Statement(tuple(own), name="statement")

    def propose(self, note, books):
        entry = self.known[note.text, note.row.account, note.row.amount].entry(note.row.date)
        return Reading((Proposal(entry, 0.5 if self.rng.random() < 0.2 else 1.0),))


def counted(entries):
    return Counter(frozenset((leg.account, leg.number) for leg in entry.postings) for entry in entries)


@pytest.mark.parametrize("seed", range(6))
def test_each_payment_is_booked_exactly_once(tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "main.beancount"
    life = Life(rng)
    accounts = VISA, BANK, *(category for _, category, _ in SHOPS.values())
    path.write_text("".join(f"2026-01-01 open {name} USD\n" for name in accounts), "utf-8")
    real = counted(payment.entry(payment.day) for payment in life.payments)
    keeper = Bookkeeper.open(path, models=[life])

    def take(statement):
        keeper.importer.commit(keeper.importer.plan(statement, TODAY))

    steps = [*life.statements(), *rng.sample(life.payments, 12)]
    rng.shuffle(steps)
    for step in steps:
        if isinstance(step, Statement):
            take(step)
        else:
            entry = step.entry(step.day)
            text = f'{entry.date} * "{entry.payee}" ""\n  {step.debit}  {step.amount} USD\n  {step.credit}\n'
            if "duplicate" not in {found.code for found in keeper.check(text, Note("", TODAY)).findings}:
                path.write_text(f"{path.read_text('utf-8')}\n{text}", "utf-8")
        if rng.random() < 0.15:
            shutil.rmtree(tmp_path / ".beanproof", ignore_errors=True)
            keeper = Bookkeeper.open(path, models=[life])
        assert not counted(Ledger.open(path).books.entries) - real

    for statement in life.statements():
        take(statement)
    waiting = Counter((v.note.row.account, v.note.text, v.note.row.amount) for v in keeper.queue())
    entries = Ledger.open(path).books.entries
    marked = Counter(
        (p.account, p.mark.text, p.number) for entry in entries for p in entry.postings if p.mark
    )
    rows = (item for own in life.rows.values() for _, item in own)
    assert marked + waiting == Counter((item.row.account, item.text, item.row.amount) for item in rows)

    for verdict in keeper.queue():
        assert keeper.approve(keeper.reconsider(verdict)).written
    assert counted(Ledger.open(path).books.entries) == real
    before = path.read_bytes()
    for statement in life.statements():
        take(statement)
    assert (path.read_bytes(), keeper.queue()) == (before, [])
