"""The accounts of a trade: where the units are kept, and where the money, the fee and the gain go."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from beanproof.ledger.findings import Finding
from beanproof.ledger.records import Posting, Root
from beanproof.reading.absent import new_name
from beanproof.reading.clues import Clues
from beanproof.reading.dealing import Deal
from beanproof.reading.desk import Desk
from beanproof.reading.note import doubt
from beanproof.reading.phrasing import is_called


@dataclass
class TradeAccounts:
    """Picks each account by the note, then by earlier trades, then by its name. It records its guesses."""

    desk: Desk
    clues: Clues
    deal: Deal
    doubts: list[Finding] = field(default_factory=list)

    def holding(self, holders: Sequence[str] = ()) -> str | None:
        """Return the account for the units; for a sale, one of their `holders`."""
        desk, commodity = self.desk, self.deal.commodity
        assets = desk.open_on(self.deal.day, Root.ASSETS)
        own = holders or [n for n in assets if commodity in desk.kept_in(n) or n.endswith(f":{commodity}")]
        able = [name for name in assets if desk.takes(name, commodity) and not self._is_for_another(name)]
        brokers = [n for n in able if desk.kind(n) == "investment" or is_called(n, "trades", "brokers")]
        brokers = [name for name in brokers if not name.endswith(":Cash")]
        if not holders and (elsewhere := desk.named(self.clues, [*own, *brokers])):
            own = elsewhere
        if found := own or brokers:
            return self._one(desk.named(self.clues, found) or found, f"keeps the {commodity}")
        earlier = [leg.account for entries in desk.at_cost.values() for leg in entries[-1].postings]
        siblings = [name for name in earlier if self._is_for_another(name)]
        return f"{siblings[-1].rpartition(':')[0]}:{commodity.replace('.', '-')}" if siblings else None

    def cash(self, holding: str, currency: str) -> str | None:
        """Return the account that pays, or is paid."""
        desk, parent = self.desk, holding.rpartition(":")[0]
        able = [
            name
            for name in desk.open_on(self.deal.day, Root.ASSETS, Root.LIABILITIES)
            if desk.takes(name, currency) and not self._is_for_another(name)
        ]
        purses = [name for name in able if desk.is_purse(name) and name != holding]
        beside = [n for n in able if ":" in parent and n.startswith(f"{parent}:") and n != holding]
        beside = [name for name in beside if name in purses or currency in desk.kept_in(name)]
        usual = self._earlier(holding, lambda leg: leg.account in able and leg.currency == currency)
        if named := desk.named(self.clues, dict.fromkeys([*purses, *beside])):
            return self._one([name for name in named if name in (*usual, *beside)] or named, "has the money")
        if found := usual[:1] or beside or [name for name in purses if desk.books.accounts[name].default]:
            return self._one(found, "has the money")
        guesses = sorted(purses, key=lambda name: -desk.precedents.count(name)) or able
        return self._one(guesses, "has the money") if guesses else None

    def fee(self, holding: str) -> str:
        """Return the account for the commission."""
        expenses = self.desk.open_on(self.deal.day, Root.EXPENSES)
        called = [name for name in expenses if is_called(name, "trades", "fee")]
        usual = self._earlier(holding, lambda leg: leg.account in called)
        found = usual[:1] or self.desk.named(self.clues, called) or called
        return (
            self._one(found, "takes the fee") if found else new_name(self.desk, Root.EXPENSES, "commissions")
        )

    def gain(self, holding: str, lost: bool) -> str:
        """Return the account for the gain or the loss."""
        desk = self.desk
        both = desk.open_on(self.deal.day, Root.INCOME, Root.EXPENSES)
        losses = [name for name in both if is_called(name, "trades", "losses")]
        gains = [n for n in desk.open_on(self.deal.day, Root.INCOME) if is_called(n, "trades", "gains")]
        gains = [name for name in gains if name not in losses] or gains
        called = (losses if lost else []) or gains
        usual = self._earlier(holding, lambda leg: leg.account in called)
        # Beancount's own examples keep a gains account for each broker.
        parts = set(holding.split(":")[1:])
        nearest = max((len(parts & set(name.split(":"))) for name in called), default=0)
        found = usual[:1] or [name for name in called if len(parts & set(name.split(":"))) == nearest]
        return self._one(found, "takes the gain") if found else new_name(desk, Root.INCOME, "capital gains")

    def _is_for_another(self, account: str) -> bool:
        leaf = account.rpartition(":")[2]
        return leaf != self.deal.commodity and leaf in self.desk.at_cost

    def _earlier(self, holding: str, fits: Callable[[Posting], bool]) -> list[str]:
        """The fitting accounts of earlier trades at the same broker, the latest first."""
        parent = holding.rpartition(":")[0]
        broker = f"{parent}:" if ":" in parent else holding
        trades = [
            entry
            for entries in self.desk.at_cost.values()
            for entry in entries
            if any("{" in leg.valuation and leg.account.startswith(broker) for leg in entry.postings)
        ]
        trades.sort(key=lambda entry: (any(leg.account == holding for leg in entry.postings), entry.date))
        return [leg.account for entry in reversed(trades) for leg in entry.postings if fits(leg)]

    def _one(self, found: Sequence[str], role: str) -> str:
        if len(found) > 1:
            message = f"It isn't clear whether {found[0]} or {found[1]} {role}."
            self.doubts.append(doubt("unsure", message, "Name the account."))
        return found[0]
