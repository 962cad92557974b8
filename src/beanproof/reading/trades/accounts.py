"""The accounts of a trade: where the units are kept, and where the money, the fee and the gain go."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from beanproof.findings import Code, Finding
from beanproof.reading.context import Context
from beanproof.reading.missing_accounts import new_name
from beanproof.reading.phrasing import is_called
from beanproof.reading.roles.labels import Role
from beanproof.reading.tagging.predictions import Predictions
from beanproof.reading.trades.deal import Deal
from beanproof.records import Posting, Root

_LATEST = 4


@dataclass
class TradeAccounts:
    """Finds each account by the note, then by earlier trades, then by its name. It records its guesses.

    Where the money is, it leaves to the ranker.
    """

    context: Context
    predictions: Predictions
    deal: Deal
    doubts: list[Finding] = field(default_factory=list)

    def holding(self, holders: Sequence[str] = ()) -> str | None:
        """Return the account for the units; for a sale, one of their `holders`."""
        context, commodity = self.context, self.deal.commodity
        assets = context.open_on(self.deal.day, Root.ASSETS)
        own = holders or [n for n in assets if commodity in context.kept_in(n) or n.endswith(f":{commodity}")]
        able = [name for name in assets if context.takes(name, commodity) and not self._is_for_another(name)]
        brokers = [n for n in able if context.kind(n) == "investment" or is_called(n, "trades", "brokers")]
        brokers = [name for name in brokers if not name.endswith(":Cash")]
        if not holders and (elsewhere := context.named(self.predictions, [*own, *brokers])):
            own = elsewhere
        if found := own or brokers:
            return self._one(context.named(self.predictions, found) or found, f"keeps the {commodity}")
        siblings = self.siblings()
        return f"{siblings[-1].rpartition(':')[0]}:{commodity.replace('.', '-')}" if siblings else None

    def siblings(self) -> list[str]:
        """Return the accounts that are kept for one other commodity each."""
        earlier = (leg.account for entries in self.context.at_cost.values() for leg in entries[-1].postings)
        return [name for name in earlier if self._is_for_another(name)]

    def purses(self, holding: str, currency: str) -> list[str]:
        """Return the accounts that can pay, or be paid."""
        context, parent = self.context, holding.rpartition(":")[0]
        able = [
            name
            for name in context.open_on(self.deal.day, Root.ASSETS, Root.LIABILITIES)
            if name != holding and context.takes(name, currency) and not self._is_for_another(name)
        ]
        usual = self._earlier(
            holding, lambda leg: leg.currency == currency and leg.account in (holding, *able)
        )
        if usual[:1] == [holding] and not context.named(self.predictions, filter(context.is_purse, able)):
            # The broker's one account has both the units and the money.
            return [holding]
        beside = [
            n for n in able if ":" in parent and n.startswith(f"{parent}:") and currency in context.kept_in(n)
        ]
        return [name for name in able if context.is_purse(name) or name in (*usual, *beside)] or able

    def doubt_purse(self, holding: str, purse: str) -> None:
        """Ask where the note names no account, and half of the latest trades had their money elsewhere."""
        latest = self._earlier(holding, lambda leg: self.context.is_purse(leg.account))[:_LATEST]
        others = [name for name in latest if name != purse]
        if others and 2 * len(others) >= len(latest) and not self.deal.marked.having(Role.ACCOUNT):
            self._one([purse, *others], "has the money")

    def fee(self, holding: str) -> str:
        """Return the account for the commission."""
        expenses = self.context.open_on(self.deal.day, Root.EXPENSES)
        called = [name for name in expenses if is_called(name, "trades", "fee")]
        usual = self._earlier(holding, lambda leg: leg.account in called)
        found = usual[:1] or self.context.named(self.predictions, called) or called
        return (
            self._one(found, "takes the fee")
            if found
            else new_name(self.context, Root.EXPENSES, "commissions")
        )

    def gain(self, holding: str, lost: bool) -> str:
        """Return the account for the gain or the loss."""
        context = self.context
        both = context.open_on(self.deal.day, Root.INCOME, Root.EXPENSES)
        losses = [name for name in both if is_called(name, "trades", "losses")]
        gains = [n for n in context.open_on(self.deal.day, Root.INCOME) if is_called(n, "trades", "gains")]
        gains = [name for name in gains if name not in losses] or gains
        called = (losses if lost else []) or gains
        usual = self._earlier(holding, lambda leg: leg.account in called)
        # Beancount's own examples keep a gains account for each broker.
        parts = set(holding.split(":")[1:])
        nearest = max((len(parts & set(name.split(":"))) for name in called), default=0)
        found = usual[:1] or [name for name in called if len(parts & set(name.split(":"))) == nearest]
        return (
            self._one(found, "takes the gain") if found else new_name(context, Root.INCOME, "capital gains")
        )

    def _is_for_another(self, account: str) -> bool:
        leaf = account.rpartition(":")[2]
        return leaf != self.deal.commodity and leaf in self.context.at_cost

    def _earlier(self, holding: str, fits: Callable[[Posting], bool]) -> list[str]:
        """The fitting accounts of earlier trades at the same broker, the latest first."""
        parent = holding.rpartition(":")[0]
        broker = f"{parent}:" if ":" in parent else holding
        trades = [
            entry
            for entries in self.context.at_cost.values()
            for entry in entries
            if any(leg.cost and leg.account.startswith(broker) for leg in entry.postings)
        ]
        trades.sort(key=lambda entry: (any(leg.account == holding for leg in entry.postings), entry.date))
        return [leg.account for entry in reversed(trades) for leg in entry.postings if fits(leg)]

    def _one(self, found: Sequence[str], role: str) -> str:
        if len(found) > 1:
            message = f"It isn't clear whether {found[0]} or {found[1]} {role}."
            self.doubts.append(Code.UNSURE.finding(message, "Name the account."))
        return found[0]
