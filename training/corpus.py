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
follows the bar. A note may give its words their roles, in the markup of tagger/markup.py.

Before its notes, a chart may say what its owner did in the half year that leads up to them:

    @habits
    24~ big shop / top-up => gro 42.10 <- cur | Morrisons
    monthly broadband => net 31 <- cur | Plusnet
    late 4 swim => gym 5.50 <- cur | Lido

A habit has a count, or is `weekly`, `fortnightly` or `monthly`. With `~` its amounts vary around those
given. `early` and `late` confine it to the first four months or the last two. Slashes part its narrations.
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
from training.tagger.markup import Piece, pieces_of

EXAMPLES = Path(__file__).parent / "examples"
TODAY = datetime.date(2026, 12, 31)
"""The day on which every note is written."""
_HABIT = re.compile(r"(?:(early|late) )?(\d+|weekly|fortnightly|monthly)(~?) (.*)")


@dataclass(frozen=True)
class Example:
    """A note with its right postings, or with the reason why it has none."""

    text: str
    postings: tuple[Posting, ...] = ()
    payee: str = ""
    refusal: str = ""
    pieces: tuple[Piece, ...] = ()
    """The text with its roles, where they are given."""


@dataclass(frozen=True)
class Habit:
    """A dealing that comes again and again. The example's text is its narrations."""

    example: Example
    how_often: str
    varies: bool
    when: str


@dataclass
class Chart:
    """A chart of accounts and the notes written over it."""

    name: str
    currency: str
    accounts: dict[str, Account] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    handles: dict[str, str] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)
    habits: list[Habit] = field(default_factory=list)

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


def _example(line: str, chart: Chart) -> Example:
    marked, answer = (part.strip() for part in line.rsplit("=>", 1))
    answer, _, payee = (part.strip() for part in answer.partition("|"))
    pieces = pieces_of(marked)
    text = "".join(piece.text for piece in pieces)
    pieces = pieces if text != marked else ()
    if answer in REFUSALS:
        return Example(text, refusal=answer, pieces=pieces)
    return Example(text, _postings(answer, chart), payee, pieces=pieces)


def _add_example(line: str, chart: Chart) -> None:
    chart.examples.append(_example(line, chart))


def _add_habit(line: str, chart: Chart) -> None:
    if not (found := _HABIT.fullmatch(line)):
        raise ValueError("a habit begins with a count, or with weekly, fortnightly or monthly")
    when, how_often, varies, rest = found.groups("")
    if not (example := _example(rest, chart)).postings:
        raise ValueError("a habit needs postings")
    chart.habits.append(Habit(example, how_often, bool(varies), when))


def read_charts(path: Path) -> list[Chart]:
    """Return the charts of one file, or raise a ValueError that lists every bad line."""
    charts: list[Chart] = []
    problems, add = [], _add_account
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        try:
            if line.startswith("@chart"):
                charts.append(Chart(*line.split()[1:3]))
                add = _add_account
            elif line.startswith("@habits"):
                add = _add_habit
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
