"""How an owner pays: by shop, by category and by size, with exceptions and changes of habit."""

import random
from collections.abc import Collection, Sequence

from training.lives.flows import Flow


class Wallet:
    """One owner's paying habits. `small` is the amount below which some people pay in cash."""

    def __init__(
        self, rng: random.Random, bank: str, cards: Sequence[str], pockets: Sequence[str], small: float
    ) -> None:
        self._rng, self.pockets = rng, pockets
        self.purses = [bank, *cards, *pockets]
        self._shops = rng.choice(cards) if cards and rng.random() < 0.62 else bank
        self._bills = self._shops if rng.random() < 0.15 else bank
        self._small = small * rng.uniform(0.5, 1.5) if pockets and rng.random() < 0.25 else 0
        self._particular = rng.choice([0, 0.5, 1, 1, 2])
        self._own: dict[object, str | None] = {}
        self._changes: list[tuple[float, str, str, str]] = []
        """From a time on, for one account or for all, a new purse in place of an old one."""
        self.exceptions = rng.choice([0, 0, 0, 0, 0.03, 0.03, 0.06, 0.06, 0.1, 0.1, 0.15, 0.15, 0.6])
        self.is_careless = self.exceptions > 0.5
        """Whether there is no habit to speak of, so that a note that leaves the payer out can't be read."""
        self._bank_and_cards = [bank, *cards]
        if cards and rng.random() < 0.15:
            self._changes.append((rng.uniform(0.4, 0.9), "", self._shops, self._other_than(self._shops)))

    def _other_than(self, purse: str) -> str:
        return self._rng.choice([each for each in self._bank_and_cards if each != purse] or [purse])

    def settle_on(self, purse: str) -> None:
        """Pay for all but a few payees with one purse, as an owner does who has named a default."""
        self._shops = self._bills = purse
        self._small, self._particular, self._changes, self.is_careless = 0, -1, [], False
        self.exceptions = min(self.exceptions, 0.1)

    def change(self, flow: Flow, time: float) -> None:
        """Pay for a flow's account from another purse from a time on."""
        old = self.usual(flow, flow.amount(), time)
        self._changes.append((time, flow.account, old, self._other_than(old)))

    def _particular_for(self, key: str, chance: float, billed: bool) -> str | None:
        if key not in self._own:
            purses = self._bank_and_cards if billed else self.purses
            self._own[key] = self._rng.choice(purses) if self._rng.random() < chance else None
        return self._own[key]

    def usual(self, flow: Flow, amount: float, time: float, is_new: bool = False) -> str:
        """Return the purse that goes without saying. For something new, that is the general habit."""
        parent, billed = flow.account.rpartition(":")[0], flow.sort == "bill"
        purse = self._bills if billed else self._shops
        if not is_new:
            purse = (
                self._particular_for(
                    f"payee {flow.payee or flow.things}", 0.07 * abs(self._particular), billed
                )
                or self._particular_for(flow.account, 0.14 * self._particular, billed)
                or self._particular_for(
                    parent, 0.08 * self._particular * (":" in parent and not billed), billed
                )
                or (self.pockets[0] if abs(amount) < self._small and not billed else purse)
            )
        for when, account, old, new in self._changes:
            if time >= when and purse == old and account in ("", "" if is_new else flow.account):
                purse = new
        return purse

    def pays(self, flow: Flow, amount: float, time: float) -> str:
        """Return the purse that pays this time. Bills have fewer exceptions."""
        if self._rng.random() < self.exceptions * (0.3 if flow.sort == "bill" else 1):
            return self._rng.choice(self.purses)
        return self.usual(flow, amount, time)

    def unsaid(self, flow: Flow, amount: float, time: float, shown: Collection[str]) -> str:
        """Return the purse that paid where a note names none, given those that have paid for the like.

        People mention an exception, and a habit that their books don't show yet.
        """
        if self.is_careless or self._rng.random() < 0.008:
            return self.pays(flow, amount, time)
        usual = self.usual(flow, amount, time)
        if usual in shown or self._rng.random() < 0.05:
            return usual
        general = self.usual(flow, amount, time, is_new=True)
        return general if general in shown or len(shown) != 1 else min(shown)
