"""A life over the chart of some model-written examples, in which their notes can be set."""

import datetime
import random
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from beanproof.history.recent import main_postings
from beanproof.reading.tagging.senses import LISTS, PURSES, means_said, purse
from beanproof.reading.tagging.topics import Topics
from beanproof.records import Entry, Root
from beanproof.text.words import stem, tokens, words
from training.corpus import TODAY, Chart, Example
from training.lives.flows import Flow, amounts
from training.lives.life import Dealing, Life, payers_of
from training.lives.voice import invent
from training.lives.wallet import Wallet
from training.lives.world import TOPICS, WORLD

_PAYING = ("cash", "card")
_SMALL_WORDS = frozenset(WORLD["small_words"].split())


def _stems(text: str) -> list[str]:
    return [token.stem for token in tokens(text)]


class WrittenLife(Life):
    """Some of a chart's examples happen again and again, among dealings that the topics suggest."""

    def __init__(self, chart: Chart, topics: Topics, rng: random.Random, has_default: bool) -> None:
        days = rng.choice([45, 90, 90, 180, 500])
        super().__init__(rng, TODAY - datetime.timedelta(days), days, chart.currency)
        self._chart, self._topics = chart, topics
        self._billed = {
            name: (billed > 0.5) != (rng.random() < 0.03)
            for name, billed in zip(chart.accounts, topics.billed, strict=True)
        }
        self._sizes = defaultdict(list)
        for leg in (leg for example in chart.examples for leg in example.postings):
            self._sizes[leg.account].append(float(abs(leg.number)))
        self.purses = purses = self._of_kind(*_PAYING)
        self._purse_words = {stem(word) for name in purses for word in words(name)[1:]}
        starred = [name for name in purses if chart.accounts[name].default]
        self.bank = (starred or purses or list(chart.accounts))[0]
        pockets = [name for name in self._of_kind("cash") if name != self.bank and _is_pocket(name)]
        spent = [size for name in self._of_kind("expense") for size in self._sizes[name]]
        self._usual_size = statistics.median(spent or [50])
        cards = [name for name in self._of_kind("card") if name != self.bank]
        self.wallet = Wallet(rng, self.bank, cards, pockets[:1], self._usual_size / 4)
        if has_default:
            self.wallet.settle_on(self.bank)

    def _of_kind(self, *kinds: str) -> list[str]:
        return [name for name, kind in self._chart.kinds.items() if kind in kinds]

    def _times(self, count: int, is_monthly: bool = False) -> list[float]:
        if not is_monthly:
            return [self.rng.random() for _ in range(count)]
        last, step = self.rng.uniform(0.5, 1), 30.44 / self.days
        return [time for n in range(count) if (time := 1 - (last + n) * step) >= 0]

    def flow_of(self, example: Example, count: int) -> Flow:
        """Return a flow of dealings like an example's. The owner's habits pay for its ordinary expenses."""
        rng, kinds = self.rng, self._chart.kinds
        main = main_postings(Entry(TODAY, "", "", example.postings))
        bank, other = sorted(main.values(), key=lambda leg: (kinds[leg.account] not in _PAYING, leg.number))
        said = [
            word
            for word in words(example.text)
            if word.isalpha() and len(word) > 2 and word not in _SMALL_WORDS | LISTS["skeleton"]
            if stem(word) not in {*self._purse_words, *_stems(example.payee)}
        ]
        things = [" ".join(words(other.account.rpartition(":")[2])), " ".join(said[:2] or [example.payee])]
        is_spending = kinds[other.account] == "expense" and kinds[bank.account] in _PAYING
        is_bill = self._billed[other.account] and is_spending
        amount = amounts(rng, float(bank.number), fixed=0.7 if is_bill or not is_spending else 0.1)
        if (is_bill or kinds[other.account] == "salary") and rng.random() < 0.5:
            amount = float(bank.number).__float__
        flow = Flow(
            example.payee, things, other.account, amount, self._times(count, is_bill), bank.account, ""
        )
        if is_spending:
            flow.bank, flow.sort = "", "bill" if is_bill else "spend"
        elif kinds[other.account] == "salary" and kinds[bank.account] == "cash":
            flow.sort, flow.times = "wage", self._times(count + 1, is_monthly=True)
        if rest := [leg for leg in example.postings if leg not in (bank, other)]:
            flow.split = lambda amount, _: [
                (leg.account, amount * float(leg.number / bank.number)) for leg in rest
            ]
        if is_spending and (rest or bank.number > 0):
            flow.sort, flow.times = "", flow.times[:1]
        return flow

    def repeat(self, examples: Sequence[Example], count: int) -> None:
        """Let some examples have happened, the everyday ones often."""

        def rarity(example: Example) -> float:
            is_everyday = any(
                self._chart.kinds[leg.account] in ("expense", "salary") for leg in example.postings
            )
            return self.rng.random() * (1 if is_everyday else 3)

        for example in sorted(examples, key=rarity)[:count]:
            flow = self.flow_of(example, self.rng.choice([1, 1, 1, 2, 3, 5]))
            self.flows.append(flow if flow.sort else replace(flow, times=flow.times[:2]))

    def meet_before(self, example: Example) -> None:
        """Let an example's payee be known. Where earlier dealings differ, the note's words must win."""
        flow, draw, length = (
            self.flow_of(example, self.rng.choice([1, 1, 2, 4])),
            self.rng.random(),
            len(example.text.split()),
        )
        flow.things = flow.things[: self.rng.choice([1, 1, 2])]
        if draw > 0.88 and length > len(example.payee.split()) + 3:
            flow.account = self.rng.choice(self._of_kind(self._chart.kinds[flow.account]))
            flow.things, flow.sort = [" ".join(words(flow.account.rpartition(":")[2]))], ""
        elif (draw < 0.08 and length > 4) or (not flow.bank and not flow.sort and flow.amount() > 0):
            flow.amount, flow.sort = amounts(self.rng, -flow.amount(), fixed=0), ""
        self.flows.append(flow)

    def shop(self, busy: float) -> None:
        """Add shopping and bills for the accounts that have a topic. Some of it has not happened yet."""
        rng, homed = self.rng, defaultdict(list)
        for at, topic in enumerate(TOPICS):
            if topic.root is Root.EXPENSES and topic.terms and (home := self._topics.home(at)) is not None:
                homed[list(self._chart.accounts)[home]].append(topic)
        names = [name for name in homed if self._chart.kinds[name] == "expense"]
        for name in names:
            for _ in range(1 if self._billed[name] else rng.choice([1, 1, 2, 3])):
                topic = rng.choices(homed[name], [len(each.terms) for each in homed[name]])[0]
                known = topic.merchants and rng.random() < 0.6
                payee = rng.choice(topic.merchants).title() if known else self._shop_name()
                count = rng.choice([1, 1, 2, 3, 6, 12]) if rng.random() < busy else 0
                size = statistics.median(self._sizes[name] or [self._usual_size])
                # People have their own ideas of where a shop belongs.
                booked = rng.choice(names) if rng.random() < 0.04 else name
                is_bill = self._billed[booked]
                amount = amounts(rng, -size, fixed=0.7 if is_bill else 0.1)
                things = rng.choices(topic.terms, k=1 if is_bill else 4)
                flow = Flow(
                    payee,
                    things,
                    booked,
                    amount,
                    self._times(count, is_bill),
                    sort="bill" if is_bill else "spend",
                )
                self.flows.append(flow)
                if len(flow.times) > 5 and rng.random() < 0.3:
                    self.wallet.change(flow, sorted(flow.times)[-rng.randint(2, 5)])

    def _shop_name(self) -> str:
        met, draw = [flow.payee for flow in self.flows if " " in flow.payee], self.rng.random()
        if met and draw < 0.2:
            return f"{self.rng.choice(met).split()[0]} {invent(self.rng)}"
        if draw < 0.3:
            return "".join(self.rng.choices(self.rng.choice(WORLD["syllables"]).split(), k=3)).title()
        return " ".join(invent(self.rng) for _ in range(self.rng.choice([1, 1, 2])))

    def bank_and_lend(self, busy: float) -> None:
        """Add payments of cards, transfers, loans between friends and a shared cost."""
        rng, size = self.rng, self._usual_size

        def add(account: str, sort: str, typical: float, thing: str) -> None:
            times = self._times(rng.randint(1, 3) if rng.random() < busy else 0)
            payee = person_of(account).title() if sort in ("lend", "repaid", "repay") else ""
            self.flows.append(
                Flow(payee, [thing], account, amounts(rng, typical, 0.1), times, self.bank, sort)
            )

        for name in self.purses:
            if name != self.bank and self._chart.kinds[self.bank] == "cash":
                is_card = self._chart.kinds[name] == "card"
                sort = "card" if is_card else "withdraw" if name in self.wallet.pockets else "move"
                add(name, sort, -size * (8 if is_card else 3), "card payment" if is_card else "transfer")
        friends = [name for name in self._of_kind("lent") if person_of(name)]
        for name in friends:
            add(name, "lend", -size, "loan")
            add(name, "repaid", size, "paid back")
        for name in filter(person_of, self._of_kind("borrowed")):
            add(name, "repay", -size, "paid back")
        shared = [
            flow for flow in self.flows if flow.sort in ("spend", "bill") and not flow.split and flow.payee
        ]
        if friends and shared and rng.random() < 0.3:
            for flow in rng.sample(shared, min(len(shared), 2)):
                flow.share = (rng.choice(friends), 1.0)

    def as_paid(self, example: Example, booked: Sequence[Dealing]) -> Example:
        """Return the example with the payer that goes without saying in this life, if it names none."""
        stems = _stems(example.text)
        payers = [leg for leg in example.postings if self._chart.kinds[leg.account] in _PAYING]
        if [leg.account for leg in payers] != [self.bank] or any(means_said(stems)):
            return example
        flow = self.flow_of(example, 0)
        if flow.bank or not self._purse_words.isdisjoint(stems):
            return example
        if self._billed[flow.account]:
            flow.sort = "bill"
        paid = self.wallet.unsaid(flow, float(payers[0].number), 1, payers_of(flow, booked))
        legs = (replace(leg, account=paid) if leg in payers else leg for leg in example.postings)
        return replace(example, postings=tuple(legs))


def _is_pocket(name: str) -> bool:
    named = dict(zip(PURSES, purse(name), strict=True))
    return (named["pocket"] or named["cash"]) and not (
        named["everyday"] or named["bank"] or named["savings"] or "app" in words(name)
    )


def person_of(account: str) -> str:
    """Return the name of the person whose account this is, or nothing."""
    personal = [word for word in words(account.rpartition(":")[2]) if word not in WORLD["impersonal"].split()]
    return " ".join(personal) if all(word.isalpha() and len(word) > 1 for word in personal) else ""
