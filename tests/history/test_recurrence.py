"""Which entries recur, and when they are late."""

from datetime import date

import pytest

from beanproof.history.recurrence import overdue
from beanproof.ledger.ledger import Ledger

CHART = "".join(f"2020-01-01 open {name}\n" for name in ("Assets:Bank", "Expenses:Bills", "Expenses:Food"))


def paid(days, payee="Landlord", amounts=None, account="Expenses:Bills"):
    return "".join(
        f'{day} * "{payee}" ""\n  {account}  {amount} USD\n  Assets:Bank\n'
        for day, amount in zip(days.split(), amounts or [900] * 9, strict=False)
    )


def late(text, today):
    found = overdue(Ledger.from_text(CHART + text).books, date.fromisoformat(today))
    return [(str(series.due()), series.interval.name) for series in found]


RENT = paid("2026-01-01 2026-02-02 2026-03-01")


@pytest.mark.parametrize(
    ("days", "due", "interval"),
    [
        ("2026-01-01 2026-02-02 2026-03-01", "2026-04-01", "monthly"),
        ("2025-12-01 2026-01-01 2026-02-01 2026-02-27", "2026-04-01", "monthly"),
        ("2025-10-31 2025-11-30 2025-12-31 2026-01-31", "2026-02-28", "monthly"),
        ("2026-02-06 2026-02-20 2026-03-06", "2026-03-20", "every two weeks"),
        ("2023-03-10 2024-03-12 2025-03-10", "2026-03-10", "yearly"),
    ],
)
def test_the_next_day_follows_the_series(days, due, interval):
    assert late(paid(days), "2026-04-10") == [(due, interval)]


def test_nothing_is_late_on_its_day():
    assert late(RENT, "2026-04-01") == []


def test_a_bill_may_vary_but_the_weekly_shop_is_no_bill():
    amounts = [61, 70, 55, 66]
    assert late(paid("2025-12-09 2026-01-09 2026-02-09 2026-03-09", amounts=amounts), "2026-04-20")
    assert not late(paid("2026-03-07 2026-03-14 2026-03-21 2026-03-28", amounts=amounts), "2026-04-20")


def test_one_that_came_under_the_banks_name_is_not_late():
    assert late(RENT + paid("2026-04-02", "RVB PROP MGMT"), "2026-04-10") == []


def test_a_series_that_the_books_have_left_behind_has_ended():
    assert late(RENT + paid("2026-08-01", "Aldi", account="Expenses:Food"), "2026-08-10") == []
