"""What a run asks of which models, and the chats that follow from that."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from msgspec import to_builtins

from beanproof.bench.chats import Chat
from beanproof.bench.companies import COMPANIES, Company, load_company
from beanproof.bench.items import RATIOS
from beanproof.bench.keyed.cases import read_cases
from beanproof.bench.keyed.generator import CASES_PER_COMPANY, generate
from beanproof.bench.keyed.track import CaseSet
from beanproof.bench.prompts import load_prompts, study_turns
from beanproof.bench.study import chat_id
from beanproof.cache.tables import read_table
from beanproof.errors import BeanproofError

PAIRS = 20
ACKNOWLEDGEMENT_TOKENS = 64
_KEYED_TOKENS = 512


@dataclass(frozen=True, slots=True)
class Plan:
    """Everything that shapes a model's replies. A run is resumed or merged only under the same plan."""

    track: str = "study"
    ratios: tuple[str, ...] = RATIOS
    pairs: int = PAIRS
    formulas: bool = False
    example: bool = True
    one_turn: bool = False
    seed: int = 0
    repeats: int = 1
    temperature: float = 0.0
    max_tokens: int | None = None
    acknowledgement_tokens: int = ACKNOWLEDGEMENT_TOKENS
    prompts: dict[str, str] = field(default_factory=load_prompts)

    @property
    def reply_tokens(self) -> int:
        """The limit for a task's reply. A transaction takes about 60 tokens, so the default has room."""
        return self.max_tokens or (128 + 96 * self.pairs) * (2 if self.one_turn else 1)


class Limit(NamedTuple):
    """The most tokens for a reply."""

    tokens: int
    room_to_think: bool
    """Whether a model's thoughts come on top, as they do unless the user has set the limit."""


@dataclass(frozen=True, slots=True)
class Script:
    """A chat that is yet to be held, by a model that may be yet to be named."""

    chat: Chat
    prompts: tuple[str, ...]
    limits: tuple[Limit, ...]

    def given_to(self, model: str) -> "Script":
        return replace(self, chat=self.chat.with_model(model))


@dataclass(frozen=True, slots=True)
class Suite:
    """A plan with its balance sheets and its chats, which are the same for every model."""

    plan: Plan
    companies: Mapping[str, Company]
    scripts: tuple[Script, ...]

    @property
    def repeated(self) -> list[Script]:
        """Every script, once for each repeat."""
        return [
            replace(script, chat=script.chat.repeated(repeat))
            for repeat in range(1, self.plan.repeats + 1)
            for script in self.scripts
        ]

    def settings(self) -> dict[str, object]:
        """Return what a run records. The digest changes with any question or key."""
        asked = [(to_builtins(script.chat), script.prompts) for script in self.scripts]
        for chat, _ in asked:
            # A repeat asks the same question.
            del chat["repeat"]
        return asdict(self.plan) | {
            "companies": list(self.companies),
            "ledgers": {
                name: company.text for name, company in self.companies.items() if name not in COMPANIES
            },
            "questions": hashlib.sha256(json.dumps(asked).encode()).hexdigest(),
        }


def _load_companies(names: Sequence[str]) -> dict[str, Company]:
    """Load companies by name or ledger file. No names, or `all`, mean the study's five."""
    companies: dict[str, Company] = {}
    for name in names or ["all"]:
        for company in map(load_company, COMPANIES if name == "all" else [name]):
            if companies.setdefault(company.name, company).text != company.text:
                raise BeanproofError(f"Two companies are named {company.name}. Rename one ledger file.")
    return companies


def study_suite(plan: Plan, names: Sequence[str]) -> Suite:
    """Set the study's chats. Those about one company are neighbours, so a server can reuse their start."""
    if unknown := set(plan.ratios) - set(RATIOS):
        raise BeanproofError(f"{unknown.pop()!r} is none of the ratios: {', '.join(RATIOS)}.")
    companies = _load_companies(names)
    scripts = (_study_script(plan, company, ratio) for company in companies.values() for ratio in plan.ratios)
    return Suite(plan, companies, tuple(scripts))


def keyed_case_sets(
    names: Sequence[str], cases: Path | None, ledger: Path | None, most: int | None, seed: int
) -> list[CaseSet]:
    """Return the keyed track's cases: a user's, or else generated ones. `most` limits each company's."""
    if cases:
        case_set = read_cases(cases, ledger)
        return [replace(case_set, cases=case_set.cases[:most])]
    return [generate(company, most or CASES_PER_COMPANY, seed) for company in _load_companies(names).values()]


def keyed_suite(plan: Plan, case_sets: Sequence[CaseSet]) -> Suite:
    """Set a chat for each case."""
    limits = (Limit(plan.max_tokens or _KEYED_TOKENS, not plan.max_tokens),)
    scripts = []
    for case_set in case_sets:
        name = case_set.company.name
        for number, case in enumerate(case_set.cases, 1):
            slot = f"-{name.replace(' ', '_')}-{case.id}"
            chat = Chat(slot, "", name, "", 1, scenario=case.text, key=case.key, number=number)
            scripts.append(Script(chat, (case_set.prompt(case),), limits))
    pairs = max(script.chat.number for script in scripts)
    plan = replace(
        plan, track="keyed", ratios=(), pairs=pairs, prompts={"keyed": read_table("bench", "keyed")["prompt"]}
    )
    return Suite(plan, {case_set.company.name: case_set.company for case_set in case_sets}, tuple(scripts))


def _study_script(plan: Plan, company: Company, ratio: str) -> Script:
    facts = _facts(company) | {"ratio": ratio, "pairs": plan.pairs}
    prompts = study_turns(
        plan.prompts, facts, formulas=plan.formulas, example=plan.example, one_turn=plan.one_turn
    )
    tasks = 1 if plan.one_turn else 2
    brief = Limit(plan.acknowledgement_tokens, plan.acknowledgement_tokens == ACKNOWLEDGEMENT_TOKENS)
    limits = (brief,) * (len(prompts) - tasks) + (Limit(plan.reply_tokens, not plan.max_tokens),) * tasks
    chat = Chat(chat_id("", ratio, company.name), "", company.name, ratio, plan.pairs, one_turn=plan.one_turn)
    return Script(chat, prompts, limits)


def _facts(company: Company) -> dict[str, object]:
    held = {name: defaultdict[str, Decimal](Decimal) for name in sorted(company.ledger.books.accounts)}
    for posting in company.postings:
        held[posting.account][posting.currency] += posting.number
    currencies = [currency for amounts in held.values() for currency in amounts]
    usual = max(currencies, key=currencies.count, default="")
    lines = [
        f"{name} {amount:f} {currency}"
        for name, amounts in held.items()
        for currency, amount in (amounts or {usual: Decimal(0)}).items()
    ]
    return {
        "company": company.name,
        "date": company.date,
        "currency": usual,
        "balance_sheet": "\n".join(lines),
    }
