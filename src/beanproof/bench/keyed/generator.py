"""Scenarios with known entries, drawn from a seed over the five balance sheets."""

import datetime
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import cycle, islice
from random import Random
from string import Template

from beanproof.agent.llm.replies import work_out
from beanproof.bench.companies import Company
from beanproof.bench.items import Key
from beanproof.bench.keyed.track import Case, CaseSet
from beanproof.cache.tables import read_table
from beanproof.errors import BeanproofError

CASES_PER_COMPANY = 60

_DAYS_AFTER_BALANCE_SHEET = 15


@dataclass(frozen=True, slots=True)
class _Event:
    draw: Mapping[str, list[int]]
    phrasings: list[str]
    postings: Mapping[str, str] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return {0: "unanswerable", 2: "simple"}.get(len(self.postings), "compound")


def generate(company: Company, count: int = CASES_PER_COMPANY, seed: int = 0) -> CaseSet:
    """Set `count` cases on a company's books. A smaller count gives the first cases of a larger one."""
    track = read_table("bench", "keyed")
    if company.name not in track["roles"]:
        raise BeanproofError(
            f"Keyed scenarios are generated for {', '.join(track['roles'])}. "
            f"For {company.name}, give your own with --cases."
        )
    accounts = track["roles"][company.name] | track["added"]
    events = [_Event(**fields) for fields in read_table("bench", "keyed_events").values()]
    possible = [event for event in events if event.postings.keys() <= accounts.keys()]
    chance = Random(f"{seed} {company.name}")
    decks = {
        kind: _deck([event for event in possible if event.kind == kind], chance) for kind in track["mix"]
    }
    cases = tuple(
        _case(next(decks[kind]), number, company, accounts, chance)
        for number, kind in enumerate(islice(cycle(track["mix"]), count), 1)
    )
    return CaseSet(company, cases)


def _deck(events: list[_Event], chance: Random) -> Iterator[_Event]:
    """Deal every event once before any comes again."""
    while True:
        yield from sorted(events, key=lambda _: chance.random())


def _case(event: _Event, number: int, company: Company, accounts: Mapping[str, str], chance: Random) -> Case:
    figures = {
        name: least + step * _below((most - least) // step + 1, chance)
        for name, (least, most, step) in event.draw.items()
    }
    phrasing = Template(event.phrasings[_below(len(event.phrasings), chance)])
    postings = tuple((accounts[role], _worked_out(sum_, figures)) for role, sum_ in event.postings.items())
    tags = [event.kind]
    if any(sum_.lstrip("-") not in figures for sum_ in event.postings.values()):
        tags.append("computed")
    return Case(
        f"{number:02}",
        phrasing.substitute(figures, company=company.name),
        Key(postings or None, company.ledger.books.currency, tuple(tags)),
        company.date + datetime.timedelta(_DAYS_AFTER_BALANCE_SHEET),
    )


def _below(limit: int, chance: Random) -> int:
    # Python promises the same sequence in every version only for `random()`.
    return int(chance.random() * limit)


def _worked_out(formula: str, figures: Mapping[str, int]) -> Decimal:
    """The value of a formula such as `price * share * 0.01 - price`."""
    total = work_out(
        re.sub(
            r"[a-z_]+", lambda name: str(figures[name[0]]), f"0 {formula}" if formula[0] == "-" else formula
        )
    )
    return round(total, 0 if total == total.to_integral_value() else 2)
