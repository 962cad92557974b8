"""A history that is indexed as a table gives what it gives entry by entry."""

import datetime
import random
from decimal import Decimal
from functools import partial

import pytest

from beanproof.guard.anomaly import likelihood
from beanproof.guard.anomaly.features import FlowTable
from beanproof.guard.anomaly.leave_one_out import AllCounts, LeaveOneOut
from beanproof.guard.anomaly.likelihood import oddities, oddity
from beanproof.history.flows import profile_of
from beanproof.history.habits import Habits, Tally, _contexts
from beanproof.history.precedents import Precedents
from beanproof.ledger.table import EntryTable
from beanproof.records import Cost, Entry, Posting, Price

ACCOUNTS = ["Assets:Bank", "Assets:Cash", "Expenses:Food", "Expenses:咖啡", "Income:Pay"]
NUMBERS = ["5", "5.00", "12.50", "300", "0", "0.004", "1E+3", "5.0000000000000000001", "12345678901234567.5"]
WORDS = ["", "Aldi", "ALDI #12", "Whole Foods", "the", "Lunch with Ann", "星巴克", "a\nb"]
DAY = datetime.date(2026, 1, 1)


def history(seed):
    rng = random.Random(seed)

    def posting():
        number = Decimal(rng.choice(["", "-"]) + rng.choice(NUMBERS))
        valuation = rng.choice(
            [()] * 6 + [(Cost(Decimal(2), currency="USD"),), (None, Price(Decimal(2), "USD"))]
        )
        return Posting(rng.choice(ACCOUNTS), number, rng.choice(["USD", "USD", "EUR"]), *valuation)

    entries = [
        Entry(
            DAY + datetime.timedelta(40 * rng.randrange(9)),
            *rng.choices(WORDS, k=2),
            tuple(posting() for _ in range(rng.choice([0, 1, 2, 2, 2, 3, 6]))),
            rng.choice("*!"),
            *rng.choices([(), ("trip", "x")], k=2),
            rng.choice(["b.bean", "a.bean"]),
            line // 2,
        )
        for line in range(rng.randrange(40))
    ]
    entries = sorted({(e.date, e.line, e.file): e for e in entries}.items())
    return [entry for _, entry in entries]


@pytest.mark.parametrize("seed", range(40))
def test_a_table_gives_its_entries_back_however_it_grew(seed):
    entries = history(seed)
    table = EntryTable.of(entries[::2][::-1]).plus(entries[1::2])
    assert repr(list(table)) == repr(entries)
    assert (table[-3:], list(reversed(table))) == (entries[-3:], entries[::-1])


def counts(tally):
    return [getattr(tally, name) for name in Tally.__slots__]


@pytest.mark.parametrize("seed", range(40))
def test_habits(seed):
    entries, later = history(seed), history(seed + 1)[:3]
    tabled, added = Habits(EntryTable.of(entries)), Habits()
    for habits, more in (tabled, later), (added, entries + later):
        for entry in more:
            habits.add(entry)
    assert (tabled.accounts, tabled.first_uses) == (added.accounts, added.first_uses)
    for profile in added.profiles:
        for movement in profile.totals.items():
            assert [p.entry for p in tabled.moving(movement)] == [p.entry for p in added.moving(movement)]
        for context in (context for flow in profile.flows for context in _contexts(profile, flow)):
            assert counts(tabled.tally(*context)) == counts(added.tally(*context)), context


@pytest.mark.parametrize("seed", range(40))
def test_precedents(seed):
    entries, later = history(seed), history(seed + 1)[:3]
    tabled, added = Precedents(EntryTable.of(entries)), Precedents(entries + later)
    for entry in later:
        tabled.add(entry)
    assert tabled.entries == entries + later
    for text in *WORDS, "wholefoods", "lunhc":
        assert tabled.like(text, DAY) == added.like(text, DAY)
    for name in ACCOUNTS:
        having = [
            e
            for e in reversed(added.entries)
            if (name, "EUR") in {(p.account, p.currency) for p in e.postings}
        ]
        assert [entry for entry in tabled.latest_on([name], "EUR") if entry in having] == having
        assert (tabled.usage(name, 1, DAY), tabled.count(name)) == (
            added.usage(name, 1, DAY),
            added.count(name),
        )


@pytest.mark.parametrize("seed", range(15))
def test_leaving_one_out_weighs_each_entry_as_books_without_it_would(seed, monkeypatch):
    entries = history(seed) + history(0)
    profiles = list(map(profile_of, entries))
    table = FlowTable(profiles)
    monkeypatch.setattr(likelihood, "_AT_A_TIME", 7)
    at_once = oddities(table, partial(LeaveOneOut, AllCounts(table)))
    for at, profile in enumerate(profiles):
        if alone := oddity(Habits(EntryTable.of(entries[:at] + entries[at + 1 :])), profile):
            assert logs(next(at_once)) == pytest.approx(logs(alone))
    assert next(at_once, None) is None


def logs(odd):
    return [odd.direction.log, odd.amount.log, odd.account.log, *odd.surprises]
