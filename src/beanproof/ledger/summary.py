"""A ledger's entries, existing errors and currencies, in a form that can be cached."""

import os
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import numpy as np
from beancount.core import data
from numpy.typing import NDArray

from beanproof.ledger.compiler import Compiled
from beanproof.ledger.convert import history_of, transactions
from beanproof.ledger.faults import Fault, faults_of
from beanproof.ledger.table import EntryTable, groups
from beanproof.ledger.writing.growth import Growth
from beanproof.ledger.writing.placement import Insertion
from beanproof.records import Account, Books, Entry, Root

_WITHOUT_CENTS = frozenset({"CLP", "ISK", "JPY", "KRW", "PYG", "UGX", "VND", "XAF", "XOF"})
"""For a currency that is named but has no posting yet."""

Addition = tuple[Insertion, Sequence[Entry]]
"""An insertion, and its transactions with their file and line."""


@dataclass(frozen=True)
class Summary:
    """Plain records, which a write can bring up to date."""

    entries: EntryTable
    errors: Sequence[Fault]
    precisions: Mapping[tuple[str, int], int]
    """How many postings have each currency and number of decimal places."""
    named: frozenset[str]
    """The currencies that the ledger names outside its postings' units."""
    fixed_places: Mapping[str, int]
    operating_currency: str
    documents: Sequence[str]
    """The files and folders that Beancount looks for, whose absence is among the errors."""

    @classmethod
    def of(cls, compiled: Compiled) -> "Summary":
        """Summarise a loaded ledger."""
        entries, options = EntryTable.of(history_of(compiled)), compiled.options
        return cls(
            entries,
            list(faults_of(compiled)),
            _precisions(entries),
            _named_currencies(compiled),
            {
                name: max(0, -int(unit.as_tuple().exponent))
                for name, unit in options["display_precision"].items()
            },
            next(iter(options["operating_currency"]), ""),
            [
                *(
                    os.path.normpath(Path(compiled.sources.main).parent / name)
                    for name in options["documents"]
                ),
                *sorted(entry.filename for entry in compiled.booked if isinstance(entry, data.Document)),
            ],
        )

    def after(self, additions: Sequence[Addition]) -> "Summary":
        """The history with more entries, and the lines below them moved down."""
        if not additions:
            return self
        entries, growth = self.entries, Growth(insertion for insertion, _ in additions)
        for file, gaps in growth.gaps.items():
            for above, lines in sorted(gaps.items(), reverse=True):
                entries = entries.shifted(file, above, lines)
        errors = [error._replace(line=growth.moved(error.file, error.line)) for error in self.errors]
        new = [
            replace(entry, line=entry.line + line - insertion.line)
            for (insertion, added), line in zip(additions, growth.lines, strict=True)
            for entry in added
        ]
        entries = entries.plus(new)
        prices = {leg.price.currency for entry in new for leg in entry.postings if leg.price} - {""}
        precisions = Counter(self.precisions) + _precisions(EntryTable.of(new))
        return replace(self, entries=entries, errors=errors, precisions=precisions, named=self.named | prices)

    def books(self, accounts: Mapping[str, Account]) -> Books:
        """The books, as the reader and the guard see them."""
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for (currency, places), count in sorted(self.precisions.items()):
            counts[currency][places] = count
        usual = {name: 0 if name in _WITHOUT_CENTS else 2 for name in sorted(self.named)}
        usual |= {name: _usual(seen) for name, seen in counts.items()}
        declared = Counter(currency for account in accounts.values() for currency in account.currencies)
        most_used = max(counts, key=lambda name: (counts[name].total(), name in self.named), default="")
        currency = (
            self.operating_currency or most_used or max(declared, key=declared.__getitem__, default="USD")
        )
        return Books(accounts, self.entries, currency, usual | dict(self.fixed_places))

    def opened_with_balance(self, accounts: Mapping[str, Account]) -> frozenset[str]:
        """The accounts that begin with a posting against equity, or have one against opening balances."""
        table, legs = self.entries, self.entries.legs
        equity = {name for name, account in accounts.items() if account.root is Root.EQUITY}

        def in_entries_with(names: Container[str]) -> NDArray[np.bool_]:
            return np.isin(table.owners, table.owners[table.having(legs.account, names.__contains__)])

        days = table.heads.day[table.owners]
        firsts, group = groups(legs.account)
        opened = in_entries_with(equity) & (days == days[firsts][group])
        opened |= in_entries_with({name for name in equity if "opening" in name.lower()})
        return frozenset(account for account, _ in table.holdings(opened))


def _precisions(table: EntryTable) -> Counter[tuple[str, int]]:
    places = [max(0, -int(Decimal(number).as_tuple().exponent)) for number in table.numbers]
    currencies, kept = table.legs.currency, np.array(places, dtype=np.int64)[table.legs.number]
    firsts, group = groups(currencies, kept)
    counts = zip(currencies[firsts].tolist(), kept[firsts].tolist(), np.bincount(group).tolist(), strict=True)
    return Counter({(table.texts[currency], places): count for currency, places, count in counts})


def _usual(seen: Counter[int]) -> int:
    """People leave the cents off round sums, so whole numbers count only if there is hardly anything else."""
    fractions = Counter({places: count for places, count in seen.items() if places})
    return fractions.most_common(1)[0][0] if 20 * fractions.total() >= seen.total() else 0


def _named_currencies(compiled: Compiled) -> frozenset[str]:
    named = set(compiled.options["operating_currency"])
    for entry in compiled.booked:
        if isinstance(entry, data.Open):
            named.update(entry.currencies or ())
        if isinstance(entry, data.Commodity | data.Price):
            named.add(entry.currency)
        if isinstance(entry, data.Balance | data.Price):
            named.add(entry.amount.currency)
    for entry in transactions(compiled.booked):
        for posting in entry.postings:
            named.update(value.currency for value in (posting.cost, posting.price) if value is not None)
    return frozenset(name for name in named if isinstance(name, str))
