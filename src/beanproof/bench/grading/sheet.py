"""A balance sheet, completed with the accounts that events are told in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from beanproof.agent.pipeline import Pipeline
from beanproof.bench.companies import Company
from beanproof.bench.grading.phrases import Phrase, has, listed, phrases, plain, spans
from beanproof.cache.tables import read_table
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.liquidity import Liquidity, classify
from beanproof.ledger.ratios import Position
from beanproof.models.encoder import Encoder
from beanproof.records import Account, Root
from beanproof.text.words import stem, words

LOANS = "loan", "bond"
_DATA = read_table("bench", "sheets")
_SPECIAL, _UNTRADED = (phrases(_DATA["lines"][name]) for name in ("special", "untraded"))
_SYNONYMS = [phrases(group) for group in _DATA["synonyms"]]
_ALIKE = {kind: group for group in _DATA["alike"] for kind in group.split()}


@dataclass(frozen=True, order=True)
class Line:
    """An account, as the grader knows it."""

    name: str
    root: Root = field(compare=False)
    kind: str = field(compare=False)
    current: bool | None = field(compare=False)
    """None for what has no term: equity, income and expenses."""
    stems: Phrase = field(compare=False)
    """The last part of its name, without the words for its term."""
    balance: Decimal = field(compare=False)
    """A debit is positive."""

    @cached_property
    def is_special(self) -> bool:
        return has(self.stems, _SPECIAL)

    @cached_property
    def is_untraded(self) -> bool:
        return has(self.stems, _UNTRADED)

    @cached_property
    def growth(self) -> int:
        """1 where a debit makes it larger, and -1 where a credit does."""
        return 1 if self.root in (Root.ASSETS, Root.EXPENSES) or self.kind == "treasury" else -1

    @cached_property
    def synonyms(self) -> frozenset[Phrase]:
        groups = (group for group in _SYNONYMS if any(set(telling(p)) <= set(self.stems) for p in group))
        return frozenset() if "deferr" in self.stems and "tax" in self.stems else frozenset().union(*groups)


def fused(stems: list[str]) -> list[str]:
    """Join "non" to the next word, and leave an empty stem in its place."""
    befores = ["", *stems]
    return [
        "" if word == "non" else f"non{plain(word)}" if before == "non" else _plain_non(word)
        for before, word in zip(befores, stems, strict=False)
    ]


def _plain_non(word: str) -> str:
    return f"non{plain(word[3:])}" if word.startswith("non") else plain(word)


def telling(stems: Phrase) -> Phrase:
    """Return the words of a name that tell it from others, its term aside."""
    terms = spans(stems, listed("terms", "current") | listed("terms", "noncurrent"))
    skipped = {at for span in [*terms, *spans(stems, listed("names", "skipped"))] for at in range(*span)}
    return tuple(word for at, word in enumerate(stems) if word and at not in skipped)


class Sheet:
    """A company's own lines, the stand-ins that are added for reading, and which holds which."""

    def __init__(self, company: Company, encoder: Callable[[], Encoder]) -> None:
        self.company, self.position = company, Position.of(company.ledger, company.date)
        chart = Pipeline(company.ledger, encoder=encoder).reader.chart
        self.lines = {a.name: self._line(a, chart.kind_of(at)) for at, a in enumerate(chart.accounts)}
        self.profit = self._having(None, "retained") or self._having(None, "reserve")[:1]
        """The lines that hold the year's result."""
        self.stand_ins: dict[Line, list[Line]] = {}
        """Each added account, with the lines that may hold it."""
        if not any(line.root in (Root.INCOME, Root.EXPENSES) for line in self.lines.values()):
            self._add_stand_ins()
        opened = "".join(f"\n{company.date} open {line.name}" for line in self.stand_ins)
        self.reader = Pipeline(Ledger.from_text(f"{company.text}{opened}\n"), encoder=encoder).reader

    def twins(self, line: Line) -> list[Line]:
        """Return the same line with the other term."""
        return [
            other
            for other in self.lines.values()
            if (other.root, other.stems) == (line.root, line.stems) and other.current != line.current
        ]

    def are_alike(self, one: Line, other: Line) -> bool:
        """Return whether either is a sound choice, where the words name neither. Terms are not compared."""
        if (one.root, one.stems) == (other.root, other.stems) or (
            one in self.profit and other in self.profit
        ):
            return True
        is_one_group = one.kind in _ALIKE and _ALIKE[one.kind] == _ALIKE.get(other.kind)
        return is_one_group and not (one.is_special or other.is_special)

    def _line(self, account: Account, kind: str) -> Line:
        current, accounts = None, self.company.ledger.books.accounts
        if account.root in (Root.ASSETS, Root.LIABILITIES):
            liquidity = classify(account, accounts).liquidity
            current = liquidity is not Liquidity.NONCURRENT
            kind = "cash" if liquidity is Liquidity.CASH else kind
        stems = telling(tuple(fused([stem(word) for word in words(account.name.rpartition(":")[2])])))
        balance = self.position.held.get((account.name, self.position.currency), Decimal())
        return Line(account.name, account.root, kind, current, stems, balance)

    def _having(self, current: bool | None, *kinds: str) -> list[Line]:
        """The lines of some kinds that have a term, the largest first."""
        found = (line for line in self.lines.values() if line.kind in kinds and not line.is_special)
        return sorted((line for line in found if line.current == current), key=lambda x: -abs(x.balance))

    def _add_stand_ins(self) -> None:
        def added(name: str, kind: str) -> Line:
            return self._line(Account(name, Root(name.partition(":")[0].lower())), kind)

        for name, (kind, *holders) in _DATA["stand_ins"].items():
            line = added(name, kind)
            if name not in self.lines and not self._having(line.current, kind):
                self.stand_ins[line] = (
                    self.profit if kind == "retained" else self._having(line.current, *holders)
                )
        self.stand_ins |= {added(name, "result"): self.profit for name in _DATA["results"]}
