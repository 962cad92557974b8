"""A life as its owner books it, with wording and slips of their own."""

import datetime
import random
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from beanproof.records import Account, Books, Entry, Posting, Root
from training.lives.flows import Flow
from training.lives.voice import Voice, invent
from training.lives.wallet import Wallet
from training.lives.world import WORLD

_SEEDED = random.Random(0)
# There are only so many, so that the encoder reads each of them once.
_UNRELATED = sorted(
    {
        _SEEDED.choice(WORLD["unrelated"]).format(
            name=invent(_SEEDED),
            pastime=_SEEDED.choice(WORLD["pastimes"].split()),
            number=_SEEDED.randrange(300),
        )
        for _ in range(500)
    }
)


class Dealing(NamedTuple):
    """A booked entry with its origin. The first posting is the bank's."""

    entry: Entry
    flow: Flow
    time: float


def payers_of(flow: Flow, booked: Sequence[Dealing]) -> set[str]:
    """Return the accounts that have paid a flow's payee, or else for its account."""
    like = [each for each in booked if each.flow.account == flow.account]
    own = [each for each in like if flow.payee and each.flow.payee == flow.payee]
    return {each.entry.postings[0].account for each in own or like}


def account_named(name: str) -> Account:
    """Return an account under one of the usual five roots."""
    return Account(name, Root(name.partition(":")[0].lower()))


def unrelated_accounts(rng: random.Random, count: int) -> dict[str, str]:
    """Return the names and kinds of accounts that no dealing touches."""
    kinds = {"Expenses": "expense", "Income": "other_income", "Assets": "lent", "Liabilities": "payable"}
    return {name: kinds[name.partition(":")[0]] for name in rng.sample(_UNRELATED, count)}


class Life:
    """Flows and paying habits over a span of days. A subclass makes them up."""

    wallet: Wallet

    def __init__(self, rng: random.Random, start: datetime.date, days: int, currency: str) -> None:
        self.rng, self.start, self.days, self.currency = rng, start, days, currency
        self.flows: list[Flow] = []
        self.slips = 0.0
        """The share of entries that are booked to a wrong account."""

    def postings(
        self, flow: Flow, time: float, bank: str, account: str, amount: float
    ) -> tuple[Posting, ...]:
        """Return the postings of one dealing: the bank's first, and the main one last."""
        amount = round(amount, 2)
        legs = [(bank, amount), *(flow.split(amount, time) if flow.split else ())]
        if flow.share:
            legs.append((flow.share[0], -amount * flow.share[1] / (1 + flow.share[1]) * (1 + 1e-9)))
        postings = [Posting(name, Decimal(f"{number:.2f}"), self.currency) for name, number in legs]
        postings.append(Posting(account, -sum(leg.number for leg in postings), self.currency))
        distinct = len({leg.account for leg in postings}) == len(postings)
        return tuple(postings) if distinct and all(leg.number for leg in postings) else ()

    def dealings(self, styles: Sequence[str] = ()) -> list[Dealing]:
        """Book every flow, in date order. `styles` narrows the owner's ways of wording an entry."""
        rng, found = self.rng, []
        voice, later_voice, voice_changes = Voice(rng, styles), Voice(rng, styles), rng.uniform(0, 4)
        categories = sorted({flow.account for flow in self.flows})
        for flow in self.flows:
            peers = [name for name in categories if name[:3] == flow.account[:3]]
            rival, doubt = rng.choice(peers), self.slips * rng.choice([0, 0.3, 0.7, 3])
            for time in flow.times:
                account, amount, thing = flow.account_at(time), flow.amount() or 1, rng.choice(flow.things)
                bank = flow.bank or self.wallet.pays(flow, amount, time)
                if rng.random() < doubt:
                    account = rival if rng.random() < 0.6 else rng.choice(peers)
                if flow.sort == "spend" and not flow.split and not flow.bank and rng.random() < 0.02:
                    amount, thing = -amount, rng.choice([thing, "refund"])
                day = self.start + datetime.timedelta(int(time * self.days))
                wording = (later_voice if time > voice_changes else voice).say(flow.payee, thing, day)
                if postings := self.postings(flow, time, bank, account, amount):
                    found.append(Dealing(Entry(day, *wording, postings), flow, time))
        return sorted(found, key=lambda each: each.time)

    def books(self, accounts: dict[str, Account], dealings: Sequence[Dealing]) -> Books:
        """Return books with some dealings."""
        return Books(accounts, [each.entry for each in dealings], self.currency, {self.currency: 2})
