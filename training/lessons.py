"""Sets notes in books as users have them: with or without history, hints or a fitting account.

A model-written example is set at the end of a life: the one that its chart's habits describe, or else one
that is simulated over the chart. The simulator writes further notes, there and in lives of its own.
"""

import datetime
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from beanproof.models.encoder import Encoder
from beanproof.reading.roles.labels import Role
from beanproof.reading.tagging.topics import Topics
from beanproof.records import Books
from training.corpus import TODAY, Chart, Example
from training.lives.flows import Flow
from training.lives.invented import InventedLife
from training.lives.life import account_named, unrelated_accounts
from training.lives.notes import Jotter
from training.lives.owned import OwnedLife
from training.lives.written import WrittenLife

_GROUPS = 5
_JOTTED, _INVENTED_JOTTED = 10, 22
"""How many notes the simulator writes in a life over a written chart, and in one of its own."""
_SPANS = 183, 120, 50
"""The days of history that each third of an owner's notes has."""
_CURRENCY_SIGN = re.compile(r"(?<!\w)[$£€₹](?=\d)")
_TYPED = ("tidy",) * 7 + ("narration", "narration", "mixed")


@dataclass(frozen=True)
class Lesson:
    """A note with its answer."""

    example: Example
    chart: Chart
    simulated: bool = False
    needs_history: bool = False
    """Only the history can answer it, so it teaches nothing about language."""


class Setting(NamedTuple):
    """Books, and the notes that are written with them at hand."""

    books: Books
    lessons: list[Lesson]


def _run_together(examples: Sequence[Example], rng: random.Random) -> Iterator[Example]:
    """Two events in one note. They share no account, or they might pass for one split entry."""
    for _ in range(2):
        one, two = rng.sample(examples, 2)
        debits = [{p.account.split(":")[0] for p in e.postings if p.number > 0} for e in (one, two)]
        if debits[0] != debits[1] and len(one.text) + len(two.text) < 220:
            joint = rng.choice([". ", "; ", ", and ", ". Also ", " and then "])
            yield Example(one.text.rstrip(".") + joint + two.text, refusal="several")


def _jotted(jotter: Jotter, flows: Sequence[Flow], chart: Chart, most: int) -> list[Lesson]:
    lessons: list[Lesson] = []
    for flow in flows:
        jotting = jotter.jot(flow) if len(lessons) < most else None
        if jotting and all(leg.account in chart.kinds for leg in jotting.example.postings):
            lessons.append(Lesson(jotting.example, chart, True, jotting.needs_history))
    return lessons


def _without_sign(example: Example) -> Example:
    drops = random.Random(example.text).random() < 0.15
    return replace(example, text=_CURRENCY_SIGN.sub("", example.text)) if drops else example


def settings_of(source: Chart, encoder: Encoder) -> Iterator[Setting]:
    """Yield a chart's examples in groups, each in a life of its own."""
    return _in_own_life(source) if source.habits else _in_simulated_lives(source, encoder)


def _in_own_life(source: Chart) -> Iterator[Setting]:
    rng = random.Random(source.name)
    examples = rng.sample(source.examples, len(source.examples))
    for group, days in enumerate(_SPANS):
        life, own = OwnedLife(source, rng), examples[group :: len(_SPANS)]
        spare = unrelated_accounts(rng, rng.choice([0] * 18 + [30, 100]))
        accounts = {name: account_named(name) for name in (*spare, *source.accounts)}
        chart = Chart(source.name, source.currency, accounts, spare | source.kinds, habits=source.habits)
        lessons = [
            Lesson(each, chart, needs_history=bool(each.postings) and not _states_amount(each))
            for each in own
        ]
        yield Setting(life.books(accounts, life.lately(life.dealings(_TYPED), days, own)), lessons)


def _states_amount(example: Example) -> bool:
    return any(piece.roles & {Role.AMOUNT, Role.PRICE} for piece in example.pieces)


def _in_simulated_lives(source: Chart, encoder: Encoder) -> Iterator[Setting]:
    rng, topics = random.Random(source.name), Topics(list(source.accounts.values()), encoder)
    lengths = sorted(len(example.text.split()) for example in source.examples)
    is_everyday = "salary" in source.kinds.values() or (
        "card" in source.kinds.values() and lengths[len(lengths) // 2] < 13
    )
    examples = rng.sample(source.examples, len(source.examples))
    for group in range(_GROUPS):
        own = examples[group::_GROUPS]
        others = [example for example in examples if example.postings and example not in own]
        hinted, gaps = rng.random() < (0.15 if is_everyday else 0.3), 0.08 * (rng.random() < 0.2)
        life = WrittenLife(source, topics, rng, hinted)
        if size := rng.choice([5, 10, 15, 25]) if rng.random() < (0.87 if is_everyday else 0.3) else 0:
            life.repeat(others, size)
            for example in own:
                if example.payee and example.postings and rng.random() < 0.35:
                    life.meet_before(example)
        if size and is_everyday:
            life.shop(size / 40)
            life.bank_and_lend(size / 40)
        spare = unrelated_accounts(rng, rng.choice([0] * 18 + [30, 100]))
        every = {name: account_named(name) for name in spare} | source.accounts
        chart = Chart(source.name, source.currency, every, spare | source.kinds)
        accounts = {
            name: replace(account, default=account.default and hinted)
            for name, account in every.items()
            if chart.kinds[name] in ("cash", "card") or rng.random() >= gaps
        }
        dealings = [
            each
            for each in life.dealings(_TYPED)
            if all(leg.account in accounts for leg in each.entry.postings)
        ]
        if is_everyday and dealings:
            own = [life.as_paid(example, dealings) for example in own]
        lessons = [Lesson(_without_sign(example), chart) for example in own]
        lessons += [Lesson(example, chart) for example in (_run_together(others, rng) if group % 2 else ())]
        if is_everyday and dealings:
            weights = [
                0.5 + len(f.times) ** 0.5 + 2 * bool(f.share) + 4 * (f.sort == "wage") for f in life.flows
            ]
            flows = rng.choices(life.flows, weights, k=3 * _JOTTED)
            lessons += _jotted(Jotter(life, source.kinds, dealings, 1), flows, chart, _JOTTED)
        yield Setting(life.books(accounts, dealings), lessons)


def invented_setting(seed: int) -> Setting:
    """Return a life with a chart of its own, as it stands on some day, and notes for what comes next."""
    life = InventedLife(seed, (30, 60, 120, 300), "firm" if seed % 3 else "household", is_orderly=True)
    dealings = life.dealings(_TYPED)
    kinds = life.chart(dealings)
    chart = Chart(f"life {seed}", life.currency, {name: account_named(name) for name in kinds}, kinds)
    cut = int(len(dealings) * life.rng.uniform(0.4, 0.85))
    time, later = dealings[cut].time, [each.flow for each in dealings[cut : cut + 3 * _INVENTED_JOTTED]]
    shift: datetime.timedelta = TODAY - dealings[cut].entry.date
    booked = [
        each._replace(entry=replace(each.entry, date=each.entry.date + shift)) for each in dealings[:cut]
    ]
    lessons = _jotted(Jotter(life, kinds, booked, time), later, chart, _INVENTED_JOTTED)
    return Setting(life.books(chart.accounts, booked), lessons)
