"""Shared by OFX, CAMT and MT940: picks one account's statements from a file, and checks their balances."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from beanproof.findings import Code
from beanproof.notes import BankRow
from beanproof.statements.proof import Step, end_balances, in_order
from beanproof.statements.statement import Form, Item, Statement, choose_part


@dataclass
class Page:
    """One statement of one account. A file may have several of each."""

    number: str
    """The bank's for the account."""
    items: list[Item] = field(default_factory=list)
    opening: Step | None = None
    closing: Step | None = None


def pages_of_one_account(pages: Sequence[Page], form: Form) -> list[Page]:
    """Return the pages of the only account that has rows, or of the one that `form.sheet` names."""
    samples = {page.number: page.items[0].text or "rows" for page in pages if page.items}
    if form.sheet or not samples:
        samples = {page.number: "no rows" for page in pages if form.sheet} | samples
    number = choose_part(samples, form.sheet, "accounts")
    return [page for page in pages if page.number == number]


def join_pages(pages: Sequence[Page], form: Form, name: str, currency: str) -> Statement:
    """Return one account's rows, or raise an error where they don't lead from one balance to the next."""
    pages = pages_of_one_account(pages, form)
    items = tuple(item for page in pages for item in page.items)
    remarks = [f"Format: {name}."]
    if form.ignore_balances:
        return Statement(items, (*remarks, "Balances: not checked, as --ignore-balances says."))
    if all(page.closing for page in pages):
        pages = sorted(pages, key=lambda page: page.closing.day if page.closing else 0)
    proof = in_order([step for page in pages for step in _steps(page)])
    proof.require()
    if proof.holds:
        remarks.append("Balances: the rows add up from the opening to the closing balance.")
    opening, closing = end_balances(items, proof.closing, currency)
    if closing and (last := pages[-1].closing) and last.currency == closing.currency:
        closing = replace(closing, date=max(closing.date, last.day))
    return Statement(items, tuple(remarks), opening=opening, closing=closing)


def _steps(page: Page) -> Iterable[Step]:
    ends = page.opening or page.closing
    yield from filter(None, [page.opening])
    for item in page.items:
        if isinstance(row := item.row, BankRow):
            yield Step(item.line, row.date, row.amount, None, row.currency)
        elif ends and row.code == Code.BAD_ROW:
            yield ends._replace(line=item.line, amount=None, balance=None)
    yield from filter(None, [page.closing])


def joined(*texts: str | None) -> str:
    """Join a row's texts, less any that another has in it: a name is often cut, and repeated in full."""
    kept: list[str] = []
    for text in (" ".join(text.split()) for text in texts if text):
        if kept and text.startswith(kept[-1]):
            kept[-1] = text
        elif not any(text in other for other in kept):
            kept.append(text)
    return " ".join(kept)
