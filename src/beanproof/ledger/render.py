"""An entry as Beancount text, in which whatever was text stays text."""

import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal

from beanproof.records import Account, Cost, Entry, Price

UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
"""Characters that break a line, steer a terminal, reorder what is shown, or have no UTF-8 form."""

_FLAGS = frozenset("*!&#?%ABCDEFGHIJKLMNOPQRSTUVWXYZ")


def render(entry: Entry) -> str:
    """The entry with a two-space indent. A tag or link that Beancount can't spell is kept in a comment."""
    payee = printable(entry.payee)
    head = [entry.date.isoformat(), entry.flag if entry.flag in _FLAGS else "!"]
    head += [quote(payee)] if payee else []
    head.append(quote(entry.narration))
    labels = [("#", tag) for tag in entry.tags] + [("^", link) for link in entry.links]
    head += [sign + _word(name) for sign, name in labels if _word(name)]
    if respelled := [sign + printable(name) for sign, name in labels if _word(name) != name]:
        head += [";", *respelled]
    lines = [" ".join(head)]
    for posting in entry.postings:
        amount = _spaced(posting.number, posting.currency, _cost(posting.cost), _price(posting.price))
        lines.append(printable(f"  {posting.account}  {amount}"))
    return "\n".join(lines) + "\n"


def printable(text: str) -> str:
    """`text` on one line: breaks become spaces, and other unprintable characters are dropped."""
    return UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "", text)


def quote(text: str) -> str:
    """`text` as a Beancount string."""
    return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _cost(cost: Cost | None) -> str:
    if cost is None:
        return ""
    amount = _spaced(cost.each, "#" * cost.compound, cost.total, cost.currency)
    label = "" if cost.label is None else quote(cost.label)
    spec = ", ".join(filter(None, [amount, str(cost.date or ""), label, "*" * cost.merge]))
    return "{" + spec + "}" if cost.total is None or cost.compound else "{{" + spec + "}}"


def _price(price: Price | None) -> str:
    return _spaced("@@" if price.is_total else "@", price.number, price.currency) if price else ""


def _spaced(*parts: Decimal | str | None) -> str:
    return " ".join(filter(None, (f"{part:f}" if isinstance(part, Decimal) else part for part in parts)))


def _word(name: str) -> str:
    """The nearest thing to `name` in the few ASCII characters that a tag or link may have."""
    letters = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return "-".join(re.findall(r"[A-Za-z0-9_/.-]+", letters))


def render_chart(accounts: Collection[Account], currency: str) -> str:
    """The start of a ledger: its root names, its currency, and the `open` and `close` lines with hints."""
    tops = {account.root: account.name.partition(":")[0] for account in accounts}
    lines = [f'option "name_{root}" {quote(top)}' for root, top in tops.items() if top != root.title()]
    lines += [f'option "operating_currency" {quote(currency)}', ""]
    for account in accounts:
        lines.append(f"{account.opened} open {account.name} {','.join(account.currencies)}".rstrip())
        for key, value in ("liquidity", account.liquidity), ("aliases", ", ".join(account.aliases)):
            if value:
                lines.append(f"  {key}: {quote(value)}")
        if account.default:
            lines.append("  default: TRUE")
        if account.closed:
            lines.append(f"{account.closed} close {account.name}")
    return "\n".join(lines)
