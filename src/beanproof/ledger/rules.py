"""The directive for "always book this so": `2026-03-18 custom "beanproof-rule" "Maria" Expenses:Rent`."""

import datetime
from collections.abc import Container, Iterable, Iterator

from beancount.core import data

from beanproof.ledger.compiler import Compiled
from beanproof.ledger.render import quote
from beanproof.records import Rule

_TYPE = "beanproof-rule"


def rules_of(compiled: Compiled) -> Iterator[Rule]:
    """Yield a ledger's rules in date order. One of another form comes with no account."""
    for entry in compiled.booked:
        if isinstance(entry, data.Custom) and entry.type == _TYPE:
            words, *rest = [str(value.value) for value in entry.values] or [""]
            yield Rule(words, rest[0] if len(rest) == 1 else "")


def faults(rules: Iterable[Rule], accounts: Container[str]) -> Iterator[str]:
    """Yield a message for each rule that can't be followed."""
    for rule in rules:
        if not rule.account or not any(map(str.isalpha, rule.words)):
            yield f"The {_TYPE} {quote(rule.words)} is not used: it takes words in quotes, then one account."
        elif rule.account not in accounts:
            yield f"The {_TYPE} {quote(rule.words)} is not used: the ledger has no {rule.account}."


def render_rule(rule: Rule, day: datetime.date) -> str:
    """Return a rule as a directive."""
    return f"{day} custom {quote(_TYPE)} {quote(rule.words)} {rule.account}\n"
