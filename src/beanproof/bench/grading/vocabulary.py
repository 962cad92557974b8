"""The grader's knowledge, read from grading.toml, and one company's accounts in its terms."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from typing import NamedTuple

from beanproof.bench.companies import Company
from beanproof.cache.tables import read_table
from beanproof.ledger.liquidity import Liquidity
from beanproof.ledger.ratios import Position
from beanproof.records import Root
from beanproof.text.words import stem, tokens, words

DEBIT, CREDIT = 1, -1
SIDES = {"debit": DEBIT, "credit": CREDIT}
Phrase = tuple[str, ...]

_DATA = read_table("bench", "grading")
_IGNORED = frozenset(stem(word) for word in _DATA["words"]["ignored"].split(", "))


def stems(text: str) -> Iterator[tuple[str, int]]:
    """The words that count, each with its offset. An account's name falls into its words."""
    for token in tokens(text):
        for word in words(text[token.start : token.end]):
            if word.endswith("ings"):
                # "Borrowings" and "earnings" are accounts, where "borrowing" and "earning" are acts.
                yield word, token.start
            elif stem(word) not in _IGNORED:
                # A short stem keeps its final e, which its other forms have lost: "use", "using".
                yield stem(word).removesuffix("e"), token.start


def _phrases(listed: str) -> list[Phrase]:
    return [tuple(word for word, _ in stems(phrase)) for phrase in listed.split(",")]


def _natures(listed: str) -> frozenset[str]:
    return frozenset(nature for name in listed.split() for nature in _DATA["groups"].get(name, name).split())


class Marker(Enum):
    """A phrase that is no account, act or party."""

    CURRENT = auto()
    NONCURRENT = auto()
    TOTALS = auto()
    VAGUE = auto()
    ON_CREDIT = auto()
    SOURCE = auto()
    TARGET = auto()
    AUXILIARY = auto()


@dataclass(frozen=True)
class Act:
    """A verb, and the side on which it puts what follows it. The fields are those of grading.toml."""

    name: str
    cash: str
    debits: str = ""
    credits: str = ""
    names_cash: bool = False
    trade: bool = False
    takes_delivery: str = ""
    implies: str = ""
    mirror: str = ""
    turns: bool = False
    outcome: bool = False


@dataclass(frozen=True)
class Party:
    """Someone that the company deals with."""

    name: str
    natures: frozenset[str]


class Event(NamedTuple):
    """A real kind of event."""

    name: str
    debits: frozenset[str]
    credits: frozenset[str]
    acts: frozenset[str]


class Heading(NamedTuple):
    """A line of the balance sheet. Its account is empty where the sheet has no such line."""

    account: str
    root: Root
    nature: str
    current: bool = False
    balance: Decimal = Decimal()
    """A debit is positive."""

    @property
    def is_result(self) -> bool:
        """Whether it is an income, an expense or a distribution."""
        return self.nature in _natures("result")


Meaning = Marker | Act | Party | list[Heading]

ROOTS = {nature: Root(root) for root, natures in _DATA["natures"].items() for nature in natures}
EVENTS = tuple(
    Event(name, _natures(event["debit"]), _natures(event["credit"]), frozenset(event.get("acts", "").split()))
    for name, event in _DATA["events"].items()
)
ACTS = {
    name: Act(name, **{key: value for key, value in fields.items() if key != "phrases"})
    for name, fields in _DATA["acts"].items()
}
_NAMES = {nature: _phrases(_DATA["natures"][root][nature]) for nature, root in ROOTS.items()}


class Vocabulary:
    """What each phrase means on one balance sheet."""

    def __init__(self, company: Company) -> None:
        self.position = Position.of(company.ledger, company.date)
        self.headings = {
            name: self._heading(name, a.root) for name, a in company.ledger.books.accounts.items()
        }
        self.meanings: dict[Phrase, Meaning] = {**self._by_nature(), **self._by_name(company)}
        for marker in Marker:
            self.meanings.update(dict.fromkeys(_phrases(_DATA["words"][marker.name.lower()]), marker))
        for name, party in _DATA["parties"].items():
            meaning = Party(name, _natures(party["natures"]))
            self.meanings.update(dict.fromkeys(_phrases(party["phrases"]), meaning))
        for name, act in ACTS.items():
            self.meanings.update(dict.fromkeys(_phrases(_DATA["acts"][name]["phrases"]), act))
        self.longest = max(map(len, self.meanings))

    def of_nature(self, *natures: str) -> list[Heading]:
        """The lines of the first of these natures that has any, or else a stand-in with no account."""
        own = ([line for line in self.headings.values() if line.nature == nature] for nature in natures)
        return next(filter(None, own), [Heading("", ROOTS[natures[0]], natures[0])])

    def _heading(self, account: str, root: Root) -> Heading:
        name = _spelled(account.partition(":")[2])
        natures = [nature for nature in ROOTS if ROOTS[nature] is root]
        fits = {nature: max(len(p) * _holds(name, p) for p in _NAMES[nature]) for nature in natures}
        nature = max(fits, key=fits.__getitem__) if any(fits.values()) else natures[-1]
        classed = self.position.classes.get(account)
        liquidity = classed[1].liquidity if classed else Liquidity.NONCURRENT
        balance = self.position.held.get((account, self.position.currency), Decimal())
        nature = "cash" if liquidity is Liquidity.CASH else nature
        return Heading(account, root, nature, liquidity is not Liquidity.NONCURRENT, balance)

    def _by_nature(self) -> dict[Phrase, list[Heading]]:
        found: dict[Phrase, list[Heading]] = defaultdict(list)
        for nature, phrases in _NAMES.items():
            headings = self.of_nature(nature)
            names = [_spelled(heading.account) for heading in headings]
            for phrase in phrases:
                named = [
                    heading for heading, name in zip(headings, names, strict=True) if _holds(name, phrase)
                ]
                found[phrase] += named or headings
        return {
            phrase: [heading for heading in headings if heading.account] or headings
            for phrase, headings in found.items()
        }

    def _by_name(self, company: Company) -> dict[Phrase, list[Heading]]:
        found: dict[Phrase, list[Heading]] = defaultdict(list)
        for name, account in company.ledger.books.accounts.items():
            for spelling in {name.rpartition(":")[2], *account.aliases}:
                heading, phrase = self.headings[name], _spelled(spelling)
                found[phrase].append(heading)
                # The term may stand inside a name: "other current assets".
                terms = _phrases(_DATA["words"]["current" if heading.current else "noncurrent"])
                for term in terms if len(phrase) > 1 else ():
                    found[phrase[0], *term, *phrase[1:]].append(heading)
        return found


def _spelled(name: str) -> Phrase:
    return tuple(word for word, _ in stems(name))


def _holds(name: Phrase, phrase: Phrase) -> bool:
    return any(name[at : at + len(phrase)] == phrase for at in range(len(name)))
