"""Reads example files. `python -m training.corpus FILE...` checks them.

A file holds charts of accounts, each followed by its notes:

    @chart flat-in-leeds GBP
    cur* Assets:Monzo:Current cash
    gro  Expenses:Food:Groceries expense
    @notes
    42.10 at Morrisons on the monzo => gro 42.10 <- cur | Morrisons
    2 crates at 7.50 each => gro 2*7.50 <- cur
    shall I go shopping with 40? => question

An account line has a handle, the name and the kind (see kinds.toml); a star marks the account that
usually pays. Debits stand left of the arrow and credits right of it, separated by semicolons. An
amount is arithmetic without spaces, and one posting may leave it out to take the remainder. The payee
follows the bar.
"""

import ast
import datetime
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from beanproof.reading.ranking.formulas import evaluate
from beanproof.reading.tagging.catalogue import KINDS, REFUSALS
from beanproof.records import Account, Books, Posting, Root

EXAMPLES = Path(__file__).parent / "examples"
TODAY = datetime.date(2026, 12, 31)
"""The day on which every note is written."""


@dataclass(frozen=True)
class Example:
    """A note with its right postings, or with the reason why it has none."""

    text: str
    postings: tuple[Posting, ...] = ()
    payee: str = ""
    refusal: str = ""


@dataclass
class Chart:
    """A chart of accounts and the notes written over it."""

    name: str
    currency: str
    accounts: dict[str, Account] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    handles: dict[str, str] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)

    def books(self) -> Books:
        """Return books with these accounts and no entries."""
        return Books(self.accounts, currency=self.currency, places={self.currency: 2})


def _amount(text: str) -> Decimal:
    tree = ast.parse(re.sub(r"([\d.]+)%", r"(\1/100)", text), mode="eval")
    return evaluate(tree.body, {}).quantize(Decimal("0.01"), ROUND_HALF_UP)


def _postings(answer: str, chart: Chart) -> tuple[Posting, ...]:
    debits, credits = answer.split("<-")
    legs = [(sign, *leg.split()) for sign, side in ((1, debits), (-1, credits)) for leg in side.split(";")]
    if sum(len(leg) == 2 for leg in legs) > 1:
        raise ValueError("only one posting may leave out its amount")
    stated = sum(leg[0] * _amount(leg[2]) for leg in legs if len(leg) > 2)
    postings = []
    for sign, handle, *amount in legs:
        number = sign * _amount("".join(amount)) if amount else -stated
        if number * sign <= 0:
            raise ValueError(f"{handle} comes to {number}, which is the wrong side")
        postings.append(Posting(chart.handles[handle], number, chart.currency))
    if residue := sum(posting.number for posting in postings):
        raise ValueError(f"the entry is out of balance by {residue}")
    if len({posting.account for posting in postings}) < len(postings):
        raise ValueError("an account stands twice; give its net amount once")
    return tuple(postings)


def _add_account(line: str, chart: Chart) -> None:
    handle, name, kind = line.split()
    if kind not in KINDS:
        raise ValueError(f"{kind} is not in kinds.toml")
    if handle.rstrip("*") in chart.handles:
        raise ValueError(f"the handle {handle} is taken")
    chart.accounts[name] = Account(name, Root(name.split(":")[0].lower()), default=handle.endswith("*"))
    chart.kinds[name] = kind
    chart.handles[handle.rstrip("*")] = name


def _add_example(line: str, chart: Chart) -> None:
    text, answer = (part.strip() for part in line.rsplit("=>", 1))
    answer, _, payee = (part.strip() for part in answer.partition("|"))
    if answer in REFUSALS:
        chart.examples.append(Example(text, refusal=answer))
    else:
        chart.examples.append(Example(text, _postings(answer, chart), payee))


def read_charts(path: Path) -> list[Chart]:
    """Return the charts of one file, or raise a ValueError that lists every bad line."""
    charts: list[Chart] = []
    problems, add = [], _add_account
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            if line.startswith("@chart"):
                charts.append(Chart(*line.split()[1:3]))
                add = _add_account
            elif line.startswith("@notes"):
                add = _add_example
            elif line.strip() and not line.startswith("# "):
                add(line, charts[-1])
        except (ValueError, LookupError, SyntaxError, ArithmeticError) as error:
            problems.append(f"{path}:{number}: {type(error).__name__}: {error}")
    if problems:
        raise ValueError("\n".join(problems))
    return charts


def all_charts(folder: Path = EXAMPLES) -> Iterator[Chart]:
    """Yield every chart in a folder, in a fixed order."""
    for path in sorted(folder.glob("*.txt")):
        yield from read_charts(path)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        try:
            found = read_charts(Path(argument))
        except ValueError as error:
            sys.exit(str(error))
        print(f"{argument}: {len(found)} charts, {sum(len(chart.examples) for chart in found)} notes")
