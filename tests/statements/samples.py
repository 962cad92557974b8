"""The ledger and the three rows that the statements of these tests share. All are model-written."""

from beanproof.ledger.ledger import Ledger
from beanproof.notes import BankRow

BOOKS = Ledger.from_text("""\
2026-01-01 open Assets:Bank EUR
2026-01-01 open Liabilities:Card EUR
2026-01-01 open Expenses:Food

2026-01-05 * "Aldi" "Groceries"
  Expenses:Food     10.25 EUR
  Liabilities:Card
""").books
CARD = "Liabilities:Card"
MARCH = ["2026-03-02 -1080.00 EUR", "2026-03-17 -4.50 EUR", "2026-03-18 20.00 EUR"]
HEAD = "Date,Description,Amount\n"


def rows(statement):
    found = (item.row for item in statement.items)
    return [f"{r.date} {r.amount} {r.currency}" if isinstance(r, BankRow) else r.code for r in found]
