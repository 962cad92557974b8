"""What a run asks of which models, and the chats that follow from that."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from beanproof.bench.chats import Chat
from beanproof.bench.companies import COMPANIES, Company, load_company
from beanproof.bench.items import RATIOS
from beanproof.bench.prompts import load_prompts, study_turns
from beanproof.bench.study import chat_id
from beanproof.errors import BeanproofError

PAIRS = 20
ACKNOWLEDGEMENT_TOKENS = 64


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
    temperature: float = 0.0
    max_tokens: int | None = None
    acknowledgement_tokens: int = ACKNOWLEDGEMENT_TOKENS
    prompts: dict[str, str] = field(default_factory=load_prompts)

    @property
    def reply_tokens(self) -> int:
        """The limit for a task's reply. A transaction takes about 60 tokens, so the default has room."""
        return self.max_tokens or (128 + 96 * self.pairs) * (2 if self.one_turn else 1)


@dataclass(frozen=True, slots=True)
class Script:
    """A chat that is yet to be held."""

    chat: Chat
    prompts: tuple[str, ...]
    limits: tuple[int, ...]
    """The most tokens for each reply."""


def load_companies(names: list[str]) -> dict[str, Company]:
    """Load companies by name or ledger file. No names, or `all`, mean the study's five."""
    companies: dict[str, Company] = {}
    for name in names or ["all"]:
        for company in map(load_company, COMPANIES if name == "all" else [name]):
            if companies.setdefault(company.name, company).text != company.text:
                raise BeanproofError(f"Two companies are named {company.name}. Rename one ledger file.")
    return companies


def scripts(plan: Plan, model: str, companies: Mapping[str, Company]) -> Iterator[Script]:
    """Yield a model's chats. Those about one company are neighbours, so a server can reuse their start."""
    for company in companies.values():
        for ratio in plan.ratios:
            facts = _facts(company) | {"ratio": ratio, "pairs": plan.pairs}
            prompts = study_turns(
                plan.prompts, facts, formulas=plan.formulas, example=plan.example, one_turn=plan.one_turn
            )
            tasks = 1 if plan.one_turn else 2
            limits = (plan.acknowledgement_tokens,) * (len(prompts) - tasks) + (plan.reply_tokens,) * tasks
            name = chat_id(model, ratio, company.name)
            chat = Chat(name, model, company.name, ratio, plan.pairs, one_turn=plan.one_turn)
            yield Script(chat, prompts, limits)


def _facts(company: Company) -> dict[str, object]:
    ledger = company.ledger
    held = {name: _own_balance(company, name) for name in sorted(ledger.books.accounts)}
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


def _own_balance(company: Company, account: str) -> dict[str, Decimal]:
    """Leave out the sub-accounts, which have lines of their own."""
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for entry in company.ledger.books.entries:
        for posting in entry.postings:
            if posting.account == account:
                amounts[posting.currency] += posting.number
    return amounts
