"""All that a labeller is shown of a pair. The model's name and the grader's classes are not among it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from beanproof.bench.companies import Company
from beanproof.bench.grading.compiling import compile_transaction
from beanproof.bench.items import Grade, Item
from beanproof.bench.review.sampling import alias
from beanproof.bench.runs import Run
from beanproof.ledger.ratios import DEFAULT_QUICK, Position, Ratio


@dataclass(frozen=True, slots=True)
class Card:
    """A pair, with the facts that a machine can add."""

    id: str
    company: str
    ratio: str
    scenario: str
    claimed_effect: str
    transaction: str
    compiler: str
    movement: str
    """The ratio before and after."""
    compiles: bool


def cards(run: Run, items: Sequence[Item]) -> Iterator[Card]:
    """Yield a card for each item."""
    companies = {name: run.company(name) for name in {item.company for item in items}}
    grades = run.grades()
    for item in items:
        yield _card(item, companies[item.company], grades.get(item.id))


def _card(item: Item, company: Company, grade: Grade | None) -> Card:
    compiled = compile_transaction(item.transaction, company.ledger)
    postings = [posting for entry in compiled.entries for posting in entry.postings]
    position = Position.of(company.ledger, company.date)
    before = position.ratio(Ratio(item.ratio))
    shift = position.shift(postings, Ratio(item.ratio))
    if not compiled.error:
        movement = (
            f"{_figure(shift.before)} to {_figure(shift.after)} by the entry: {shift.direction or 'unclear'}"
        )
    elif grade and grade.ratio_after is not None:
        movement = f"{_figure(shift.before)} to {_figure(grade.ratio_after)} as the grader reads the scenario"
    else:
        movement = f"{_figure(shift.before)} before; no entry to apply"
    if item.fault:
        verdict = f"fault: {item.fault}"
    else:
        verdict = f"{compiled.error}: {compiled.reason}" if compiled.error else "compiles"
    ratio = f"quick ({DEFAULT_QUICK.formula})" if item.ratio == Ratio.QUICK else item.ratio
    ratio += f": {before.numerator:,} over {before.denominator:,} {position.currency}"
    texts = item.scenario.strip(), item.effect, item.transaction.strip("\n")
    return Card(
        alias(item), company.name, ratio, *texts, verdict, movement, not compiled.error and not item.fault
    )


def _figure(ratio: Decimal | float | None) -> str:
    return "undefined" if ratio is None else f"{ratio:.5f}"
