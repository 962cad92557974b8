"""Made-up ledgers, each with wording, drift and slips of its own."""

import datetime
from decimal import Decimal

from beanproof.records import Account, Books, Entry, Posting, Root
from training.rows_dealings import WORLD, Dealings
from training.rows_voice import Voice, invent

MISC = "Expenses:Misc"


class Ledger(Dealings):
    """Dealings as somebody books them."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._drift()

    def _drift(self) -> None:
        """Rename, divide and merge accounts over time, and move single payees."""
        rng = self.rng
        accounts = sorted({flow.account for flow in self.flows} - set(self.banks))
        restless = rng.choice([0, 0.1, 0.25, 0.5])
        for account in accounts:
            root, leaf = account.partition(":")[0], account.rpartition(":")[2]
            peers = [other for other in accounts if other.startswith(root)]
            flows = [flow for flow in self.flows if flow.account == account]
            if rng.random() < restless:
                topic = rng.choice([*(rng.choice(flows).things), rng.choice(flows).payee]).title()
                topic = "".join(filter(str.isalnum, topic)) or invent(rng)
                heirs = [
                    f"{account}:{topic}",
                    f"{account}:{invent(rng)}",
                    f"{root}:{invent(rng)}:{leaf}",
                    f"{root}:{invent(rng)}",
                ]
                when, heir, reach = (
                    rng.random(),
                    rng.choice([*heirs, rng.choice(peers)]),
                    rng.choice([1, 1, 0.5]),
                )
                for flow in flows:
                    said = "".join(filter(str.isalnum, "".join([flow.payee, *flow.things]).title()))
                    if topic in said if heir == heirs[0] else rng.random() < reach:
                        flow.moves.append((when, heir))
            elif rng.random() < 0.02:
                for year in range(self.start.year, self.start.year + self.days // 365 + 2):
                    when = (datetime.date(year, 1, 1) - self.start).days / self.days
                    for flow in flows:
                        flow.moves.append((when, f"{account}:Y{year}"))
            for flow in flows:
                if rng.random() < restless / 4:
                    flow.moves.append((rng.random(), rng.choice(peers)))

    def books(self) -> Books:
        """Write the entries. The first posting of each is the bank's."""
        rng = self.rng
        voice, later_voice = Voice(rng, WORLD), Voice(rng, WORLD)
        voice_changes, card_changes = rng.uniform(0, 4), rng.uniform(0, 3)
        slips = rng.choice([0, 0, 0.005, 0.02, 0.05, 0.12])
        categories = sorted({flow.account for flow in self.flows})
        entries = []
        for flow in self.flows:
            peers = [name for name in [*categories, MISC] if name[:3] == flow.account[:3]]
            usual, rival = flow.bank or rng.choice(self.banks), rng.choice(peers)
            doubt = slips * rng.choice([0, 0.3, 0.7, 3])
            for time in flow.times:
                bank = usual if flow.bank or rng.random() < 0.8 else rng.choice(self.banks)
                if time > card_changes and bank == self.banks[-1]:
                    bank = f"{bank}New"
                account = max([(-9.0, flow.account), *(move for move in flow.moves if move[0] <= time)])[1]
                if rng.random() < doubt:
                    account = rival if rng.random() < 0.6 else rng.choice(peers)
                amount, thing = flow.amount() or 1, rng.choice(flow.things)
                if not flow.split and not flow.bank and rng.random() < 0.02:
                    amount, thing = -amount, rng.choice([thing, "refund"])
                legs = [(bank, amount), *(flow.split(amount, time) if flow.split else ())]
                postings = [Posting(name, Decimal(f"{number:.2f}"), "USD") for name, number in legs]
                postings.append(Posting(account, -sum(leg.number for leg in postings), "USD"))
                day = self.start + datetime.timedelta(int(time * self.days))
                payee, narration = (later_voice if time > voice_changes else voice).say(
                    flow.payee, thing, day
                )
                if account != bank and postings[0].number:
                    entries.append(Entry(day, payee, narration, tuple(postings)))
        rng.shuffle(entries)
        entries.sort(key=lambda entry: entry.date)
        names = {leg.account for entry in entries for leg in entry.postings}
        spare = rng.sample(WORLD["household"] + WORLD["firm"] + WORLD["bills"], rng.choice([0, 0, 3, 15]))
        names |= {self._line(line, "Expenses")[0] for line in spare}
        names |= {
            name.rpartition(":")[0] for name in sorted(names) if name.count(":") > 1 and rng.random() < 0.05
        }
        return Books(
            {name: Account(name, Root(name.split(":")[0].lower())) for name in sorted(names)}, entries
        )
