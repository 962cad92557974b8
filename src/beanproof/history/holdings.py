"""Which currencies and lots each account has held."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from beanproof.ledger.table import EntryTable
from beanproof.records import Entry


class Holdings:
    """The currencies of every account, and the entries that move commodities at a cost."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        table = entries if isinstance(entries, EntryTable) else EntryTable.of(entries)
        self.uses: dict[str, Counter[str]] = {}
        """How many postings each account has in each currency."""
        self.trades: dict[str, list[Entry]] = defaultdict(list)
        """By commodity."""
        for (account, currency), count in table.holdings().items():
            self.uses.setdefault(account, Counter())[currency] = count
        for entry in table.having_postings(table.having(table.legs.cost, bool)):
            self._add_lots(entry)

    def add(self, entry: Entry) -> None:
        """Count one more entry."""
        for posting in entry.postings:
            self.uses.setdefault(posting.account, Counter())[posting.currency] += 1
        self._add_lots(entry)

    def _add_lots(self, entry: Entry) -> None:
        for posting in entry.postings:
            if posting.cost:
                self.trades[posting.currency].append(entry)
