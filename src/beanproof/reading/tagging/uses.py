"""What the entries show of each account, whatever its name suggests."""

from collections import Counter, defaultdict
from typing import NamedTuple

from beanproof.history.history import History
from beanproof.history.recent import name_of
from beanproof.reading.tagging.senses import MEANS, PURSES, means_said, purse
from beanproof.records import Root
from beanproof.text.words import tokens

_MANY_SHOPS, _LATEST = 4, 8
_MOST_TEXTS, _MOST_WORDS = 6, 4


class Uses(NamedTuple):
    """How the accounts have lately been used."""

    spenders: list[str]
    """Those that have paid for expenses at several payees."""
    pockets: list[str]
    """Those that are mostly filled at a cash machine."""
    holders: list[str]
    """Those that keep units at a cost."""
    settlers: list[str]
    """Those that have paid for such units, or been paid."""
    words: dict[str, str]
    """For each income or expense with entries, their commonest narrations and payees."""


def _is_pocket(name: str, history: History) -> bool:
    """Cash that is paid in goes to a bank account, so such a name says otherwise."""
    named, filled = dict(zip(PURSES, purse(name), strict=True)), history.recent.on(name, 1)[:_LATEST]
    if named["everyday"] or named["bank"] or named["savings"] or named["stored"]:
        return False
    stems = ([token.stem for token in tokens(each.entry.words)] for each in filled)
    drawn = sum(means_said(said)[MEANS.index("cash")] and "deposit" not in said for said in stems)
    return 2 * drawn > len(filled)


def _in_trades(history: History) -> tuple[list[str], list[str]]:
    """The assets that keep the units of the latest trades, and the others that have the money for them."""
    trades = (entry for entries in history.holdings.trades.values() for entry in entries[-_LATEST:])
    assets = {name for name, account in history.books.accounts.items() if account.root is Root.ASSETS}
    legs = [leg for entry in trades for leg in entry.postings if leg.account in assets]
    holders = {leg.account for leg in legs if leg.cost}
    return sorted(holders), sorted({leg.account for leg in legs} - holders)


def uses_in(history: History) -> Uses:
    """Look through the latest entries of each account."""
    accounts, payees, words = history.books.accounts, defaultdict(set), {}
    for name, account in accounts.items():
        if account.root not in (Root.EXPENSES, Root.INCOME):
            continue
        dealings = history.recent.on(name, 1 if account.root is Root.EXPENSES else -1)
        for dealing in dealings if account.root is Root.EXPENSES else ():
            payees[dealing.facing].add(name_of(dealing.entry))
        texts = Counter(
            " ".join([word for word in text.lower().split() if not any(map(str.isdigit, word))][:_MOST_WORDS])
            for dealing in dealings
            if dealing.is_main
            for text in (dealing.entry.narration, dealing.entry.payee)
        )
        del texts[""]
        if texts:
            words[name] = ", ".join(sorted(text for text, _ in texts.most_common(_MOST_TEXTS)))
    purses = (name for name, account in accounts.items() if account.root in (Root.ASSETS, Root.LIABILITIES))
    pockets = [
        name for name, each in accounts.items() if each.root is Root.ASSETS and _is_pocket(name, history)
    ]
    spenders = [name for name in purses if len(payees[name]) >= _MANY_SHOPS]
    return Uses(spenders, pockets, *_in_trades(history), words)
