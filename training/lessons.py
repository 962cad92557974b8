"""Puts each example into books as users have them: with or without history, hints or a fitting account."""

import datetime
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from beanproof.records import Books, Entry, Posting, Root
from beanproof.text.words import words
from training.corpus import Chart, Example

TODAY = datetime.date(2026, 12, 31)
_GROUPS = 5
_CURRENCY_SIGN = re.compile(r"(?<!\w)[$£€₹](?=\d)")
_SYLLABLES = (
    "ka lo mer tin vus bra do zel ny pra gor fi shu",
    "ка ло мер тин ву бра до зел",
    "明 华 东 福 海 星 德 源",
)
_SPENDING = ("{p} {a}", "{a} {p}", "{a} at {p}", "paid {p} {a}", "{p}, {a} yesterday", "spent {a} at {p}")
_EARNING = ("{p} {a}", "{a} from {p}", "{p} paid {a}")
_PAYING_WORDS = frozenset({"card", "debit", "cash", "bank", "cheque", "check", "transfer", "account", "upi"})


@dataclass(frozen=True)
class Lesson:
    """An example in its setting."""

    example: Example
    chart: Chart
    books: Books
    """Shared by a group of lessons; it has no entries."""
    history: tuple[Entry, ...]
    made_up: bool = False
    """Only the history can answer it, so it teaches nothing about language."""


def _booked(example: Example, rng: random.Random) -> Entry:
    said = [word for word in example.text.split() if word.isalpha() and len(word) > 3]
    leaves = [" ".join(words(posting.account.rpartition(":")[2])) for posting in example.postings]
    narration = " ".join(rng.sample(said, min(len(said), 2))) if rng.random() < 0.5 else leaves[0]
    return Entry(
        TODAY - datetime.timedelta(rng.randrange(1, 300)), example.payee, narration, example.postings
    )


def _payer(example: Example, chart: Chart) -> Posting | None:
    paying = [posting for posting in example.postings if chart.kinds[posting.account] in ("cash", "card")]
    return paying[0] if len(paying) == 1 else None


def _moved(
    example: Example, posting: Posting, chart: Chart, kinds: Sequence[str], rng: random.Random
) -> Example:
    """Return the example with one posting on another account, drawn as often as the chart's notes use it."""
    taken = {leg.account for leg in example.postings} - {posting.account}
    used = [leg for other in chart.examples for leg in other.postings if leg.number * posting.number > 0]
    choices = [leg.account for leg in used if chart.kinds[leg.account] in kinds and leg.account not in taken]
    account = rng.choice(choices or [posting.account])
    legs = (replace(leg, account=account) if leg is posting else leg for leg in example.postings)
    return replace(example, postings=tuple(legs))


def _earlier(example: Example, chart: Chart, rng: random.Random) -> list[Entry]:
    """Earlier dealings with the payee. Some differ from the note, whose own words must then win."""
    payer, draw = _payer(example, chart), rng.random()
    if payer and draw < 0.25 and not chart.accounts[payer.account].default:
        example = _moved(example, payer, chart, ("cash", "card"), rng)
    elif draw > 0.88 and len(example.text.split()) > len(example.payee.split()) + 4:
        example = _moved(example, example.postings[0], chart, [chart.kinds[example.postings[0].account]], rng)
    elif 0.8 < draw <= 0.88 and len(example.text.split()) > 4:
        example = replace(
            example, postings=tuple(replace(leg, number=-leg.number) for leg in example.postings)
        )
    return [_booked(example, rng) for _ in range(rng.choice([1, 1, 2, 4]))]


def _invented_name(rng: random.Random) -> str:
    syllables = rng.choices(_SYLLABLES, [6, 1, 1])[0].split()
    return " ".join("".join(rng.choices(syllables, k=3)).title() for _ in range(rng.choice([1, 1, 2])))


def _by_habit(example: Example, chart: Chart, rng: random.Random) -> tuple[Example, list[Entry]] | None:
    """A note so short that only a precedent tells how it was paid, or what it was for."""
    payer = _payer(example, chart)
    if not payer or len(example.postings) != 2:
        return None
    (other,) = (posting for posting in example.postings if posting is not payer)
    if chart.accounts[other.account].root is not (Root.EXPENSES if payer.number < 0 else Root.INCOME):
        return None
    said, habit = words(example.text), _moved(example, payer, chart, ("cash", "card"), rng)
    silent = not set(said) & (_PAYING_WORDS | set(words(payer.account)))
    if silent and len(said) <= 6 and chart.accounts[payer.account].default:
        narration = " ".join(word for word in said if word.isalpha())
        return habit, [
            replace(_booked(habit, rng), narration=narration) for _ in range(rng.choice([1, 2, 3]))
        ]
    if rng.random() < 0.5:
        return None
    payee = example.payee if example.payee and rng.random() < 0.6 else _invented_name(rng)
    amount = abs(payer.number).normalize() if payer.number % 1 == 0 else abs(payer.number)
    text = rng.choice(_SPENDING if payer.number < 0 else _EARNING).format(p=payee, a=f"{Decimal(amount):f}")
    habit = replace(habit, text=text.lower() if rng.random() < 0.3 else text, payee=payee)
    if payee != example.payee and rng.random() < 0.3:
        return habit, []
    return habit, [_booked(habit, rng) for _ in range(rng.choice([1, 1, 2, 4]))]


def _run_together(examples: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """Two events in one note. They share no account, or they might pass for one split entry."""
    for _ in range(2):
        one, two = rng.sample(examples, 2)
        debits = [{p.account.split(":")[0] for p in e.postings if p.number > 0} for e in (one, two)]
        if debits[0] != debits[1] and len(one.text) + len(two.text) < 220:
            joint = rng.choice([". ", "; ", ", and ", ". Also ", " and then "])
            yield Example(one.text.rstrip(".") + joint + two.text, refusal="several")


def lessons_of(chart: Chart) -> Iterator[Lesson]:
    rng = random.Random(chart.name)
    household = any(kind == "salary" for kind in chart.kinds.values())
    examples = rng.sample(chart.examples, len(chart.examples))
    for group in range(_GROUPS):
        own = examples[group::_GROUPS]
        others = [example for example in examples if example.postings and example not in own]
        hinted, gaps = rng.random() < 0.3, 0.08 * (rng.random() < 0.2)
        accounts = {
            name: replace(account, default=account.default and hinted)
            for name, account in chart.accounts.items()
            if account.default or rng.random() >= gaps
        }
        books = Books(accounts, currency=chart.currency, places={chart.currency: 2})
        size = rng.choice([8, 15, 30, 80]) if rng.random() < (0.8 if household else 0.3) else 0
        history = [_booked(example, rng) for example in rng.sample(others, min(size, len(others)))]
        for example in own:
            if rng.random() < 0.15:
                example = replace(example, text=_CURRENCY_SIGN.sub("", example.text))
            known = example.payee and example.postings and size and rng.random() < 0.4
            yield Lesson(example, chart, books, (*history, *(_earlier(example, chart, rng) if known else ())))
            if size and (made := _by_habit(example, chart, rng)):
                habit, entries = made
                strangers = [entry for entry in history if not habit.payee or entry.payee != habit.payee]
                yield Lesson(habit, chart, books, (*strangers, *entries), made_up=True)
        for example in _run_together(others, rng) if group % 2 else ():
            yield Lesson(example, chart, books, tuple(history))
