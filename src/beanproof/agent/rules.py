"""Following a ledger's rules: "always book this so"."""

import re
from collections.abc import Iterable

from beanproof.notes import Note
from beanproof.records import Books, Rule
from beanproof.text.terms import terms

_NUMBER = re.compile(r"\d+")


def fits(words: str, text: str) -> bool:
    """Whether a text has all of a rule's words and numbers, in any order and any case."""
    asked = {*terms(words)}
    return bool(asked) and asked <= {*terms(text)} and {*_NUMBER.findall(words)} <= {*_NUMBER.findall(text)}


def rule_for(note: Note, books: Books) -> Rule | None:
    """Return the rule that applies to a note: the one with the most words, and of those the latest."""
    own = note.row.account if note.row else ""
    usable: Iterable[Rule] = (
        rule for rule in reversed(books.rules) if rule.account in books.accounts and rule.account != own
    )
    fitting = (rule for rule in usable if fits(rule.words, note.text))
    return max(fitting, key=lambda rule: len(rule.words.split()), default=None)
