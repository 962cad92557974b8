"""From the options of a keyed run to its chats: one message for each case."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from beanproof.bench.chats import Chat
from beanproof.bench.keyed import Paper
from beanproof.bench.keyed_cases import read_cases
from beanproof.bench.keyed_generator import CASES_PER_COMPANY, generate
from beanproof.bench.plans import Plan, Script, load_companies
from beanproof.errors import BeanproofError

REPLY_TOKENS = 512


def load_papers(
    companies: list[str], count: int | None, seed: int, cases: Path | None = None, ledger: Path | None = None
) -> list[Paper]:
    """The first `count` of a user's cases, or else that many generated for each company."""
    if cases is None:
        if ledger:
            raise BeanproofError("--ledger names the ledger of a cases file, so it needs --cases.")
        chosen = load_companies(companies).values()
        return [generate(company, count or CASES_PER_COMPANY, seed) for company in chosen]
    if companies:
        raise BeanproofError("Cases come with their own ledger: give --cases or --company, not both.")
    paper = read_cases(cases, ledger)
    return [Paper(paper.company, paper.cases[:count])]


def keyed_scripts(plan: Plan, model: str, papers: Sequence[Paper]) -> Iterator[Script]:
    """Yield a model's chats. A paper's prompts differ only near their end, so a server reuses the rest."""
    for paper in papers:
        company = paper.company.name
        for number, case in enumerate(paper.cases, 1):
            name = f"{model}-keyed-{company.replace(' ', '_')}-{case.id}"
            chat = Chat(name, model, company, "", 1, scenario=case.text, key=case.key, number=number)
            yield Script(chat, (paper.prompt(case),), (plan.max_tokens or REPLY_TOKENS,))
