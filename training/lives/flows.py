"""Dealings of one kind with one party."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(eq=False)
class Flow:
    """Dealings of one kind with one party. Times run from 0 to 1 over the ledger's life."""

    payee: str
    things: list[str]
    account: str
    amount: Callable[[], float]
    """Signed as the bank's posting."""
    times: list[float]
    bank: str = ""
    """The account that always pays or is paid. Without one, the owner's habits decide."""
    sort: str = "spend"
    """Which of the forms in world.toml a note about it takes; none is written for an unknown sort."""
    split: Callable[[float, float], list[tuple[str, float]]] | None = None
    """From the amount and the time, the postings beside the main one."""
    share: tuple[str, float] | None = None
    """An account that takes a fixed rate of the main posting, such as VAT."""
    moves: list[tuple[float, str]] = field(default_factory=list)
    """When the flow begins to be booked to another account."""

    def account_at(self, time: float) -> str:
        """Return the account to which the flow is booked at a time."""
        return max([(-9.0, self.account), *(move for move in self.moves if move[0] <= time)])[1]


def amounts(rng: random.Random, typical: float, fixed: float) -> Callable[[], float]:
    """Return a source of amounts around a typical one. With the chance `fixed`, they are set prices."""
    typical *= rng.lognormvariate(0, 0.5)
    if rng.random() < fixed:
        count = rng.choice([1, 1, 3])
        prices = [round(typical * rng.uniform(0.7, 1.4), rng.choice([0, 2])) for _ in range(count)]
        return lambda: rng.choice(prices) if rng.random() < 0.93 else typical * rng.uniform(0.5, 2)
    spread, step = rng.uniform(0.15, 1), rng.choice([0.01, 0.01, 0.01, 5])
    return lambda: round(typical * rng.lognormvariate(0, spread) / step) * step or typical
