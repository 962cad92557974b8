"""Uses earlier entries to tell whether a bank's text and an entry in other words have the same payee."""

from collections import Counter, defaultdict
from decimal import Decimal
from typing import NamedTuple

from beanproof.history.movements import Movement, is_transfer, others_of
from beanproof.history.payees import Party, party, payee_key
from beanproof.history.texts import Terms
from beanproof.records import Books, Entry, Root
from beanproof.text.phrases import is_bank_text
from beanproof.text.terms import WORDS, telling, terms

MOST_ENTRIES = 3000

_TRANSFER = frozenset(terms(" ".join(WORDS["transfers"])))


class _Known(NamedTuple):
    """Words that an entry goes by, its own or a bank's, and how it was booked."""

    words: str
    name: Terms
    accounts: frozenset[str]


class Parties:
    """An index of entries by the first term of their name, and of each bank's text that they have."""

    def __init__(self, books: Books) -> None:
        self.seen = 0
        self._books = books
        self._known: dict[Terms, set[_Known]] = defaultdict(set)
        self._names: Counter[Terms] = Counter()
        self._amounts: Counter[tuple[str, Decimal]] = Counter()

    def add(self, entry: Entry) -> None:
        """Learn from one more entry."""
        name = payee_key(entry.payee, entry.narration)
        accounts = frozenset(leg.account for leg in entry.postings)
        self._names[name] += 1
        self._amounts.update((leg.account, leg.number) for leg in entry.postings)
        for words in entry.payee or entry.narration, *(leg.mark.text for leg in entry.postings if leg.mark):
            self._known[payee_key(words)[:1]].add(_Known(words, name, accounts))

    def behind(self, text: str, found: Movement) -> Party:
        """Compare a bank's text with an entry: by their words, and by how that text was booked before."""
        entry, who = found.entry, by_words(text, found.entry)
        name, others = payee_key(entry.payee, entry.narration), others_of(entry, found.account)
        met = [
            known
            for term in telling(terms(text))
            for known in self._known.get((term,), ())
            if party(text, known.words) is Party.SAME
        ]
        if any(known.name == name for known in met):
            return Party.SAME
        agrees = any(known.accounts - {found.account} == others for known in met)
        if is_transfer(entry, self._books):
            is_said = agrees or (not met and self._says_transfer(text, found))
            return Party.SAME if is_said else max(who, Party.UNKNOWN)
        if who is Party.ALIKE or (who is Party.UNKNOWN and not is_bank_text(entry.narration)):
            # "Groceries" is the grocer's row, unless the amount comes up so often that it proves nothing.
            return Party.SAME if agrees and self._amounts[found.account, found.amount] <= 1 else who
        return Party.DISTINCT if met and (not agrees or self._names[name] > 1) else Party.OTHER

    def _says_transfer(self, text: str, found: Movement) -> bool:
        """Whether a text has a word for it or names the other account, or the row pays into a card."""
        names = (part for name in others_of(found.entry, found.account) for part in name.split(":")[1:])
        words = _TRANSFER.union(term for term in telling(terms(" ".join(names))) if len(term) > 2)
        is_card = self._books.accounts[found.account].root is Root.LIABILITIES
        return (is_card and found.amount > 0) or not words.isdisjoint(terms(text))


def by_words(text: str, entry: Entry) -> Party:
    """Compare a text with an entry's own words, and with those of the rows that it has had."""
    marks = (party(text, leg.mark.text) for leg in entry.postings if leg.mark)
    return max([party(text, entry.payee, entry.narration), *(who for who in marks if who is Party.SAME)])
