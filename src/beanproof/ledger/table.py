"""Entries as columns of numbers, which are quick to cache and search. An `Entry` is built on demand."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar, overload

import msgspec
import numpy as np
from numpy.typing import NDArray

from beanproof.records import Cost, Entry, Mark, Posting, Price

T = TypeVar("T")
Ints = NDArray[np.int64]


class Heads(NamedTuple):
    """The columns with a cell for each entry. All but `day`, `line` and `size` point into the texts."""

    day: Ints
    line: Ints
    size: Ints
    """The number of postings."""
    file: Ints
    payee: Ints
    narration: Ints
    labels: Ints
    """The flag, the tags and the links."""
    sides: Ints
    """The accounts in their order, each with its side."""


class Legs(NamedTuple):
    """The columns with a cell for each posting. `number` and `net` point into the numbers."""

    account: Ints
    currency: Ints
    cost: Ints
    """As JSON, or empty; `price` and `mark` likewise."""
    price: Ints
    mark: Ints
    number: Ints
    net: Ints
    """All that the entry moves in this account and currency, at the first such posting; zero at others."""


class _Fetched(Sequence[T]):
    """A sequence whose items are made on demand."""

    def _fetch(self, at: int) -> T:
        """Return an item, by the rules of a list's index."""
        raise NotImplementedError

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice) -> list[T]: ...
    def __getitem__(self, at: int | slice) -> T | list[T]:
        if isinstance(at, slice):
            return list(map(self._fetch, range(len(self))[at]))
        return self._fetch(at)

    def __iter__(self) -> Iterator[T]:
        return map(self._fetch, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


class Selection(_Fetched[T], Generic[T]):
    """The items at some places. It follows `places` as that grows."""

    def __init__(self, item: Callable[[int], T], places: Sequence[int]) -> None:
        self._item, self._places = item, places

    def __len__(self) -> int:
        return len(self._places)

    def _fetch(self, at: int) -> T:
        return self._item(self._places[at])


@dataclass(frozen=True, eq=False)
class EntryTable(_Fetched[Entry]):
    """Entries by date, line and file. The order of the texts and of the numbers means nothing."""

    texts: list[str]
    numbers: list[str]
    values: NDArray[np.float64]
    """Each of the numbers as a float, which is good for sorting and searching but is no money."""
    head_cells: NDArray[np.int32]
    leg_cells: NDArray[np.int32]

    @classmethod
    def of(cls, entries: Iterable[Entry] = ()) -> "EntryTable":
        """Tabulate entries that come in any order."""
        heads, legs = (np.zeros((0, len(kind._fields)), np.int32) for kind in (Heads, Legs))
        ordered = sorted(entries, key=attrgetter("date", "line", "file"))
        table = cls([], [], np.zeros(0), heads, legs).plus(ordered)
        table._made.update(enumerate(ordered))
        return table

    def __len__(self) -> int:
        return len(self.head_cells)

    @cached_property
    def heads(self) -> Heads:
        return Heads(*self.head_cells.T.astype(np.int64, order="C"))

    @cached_property
    def legs(self) -> Legs:
        return Legs(*self.leg_cells.T.astype(np.int64, order="C"))

    @cached_property
    def owners(self) -> Ints:
        """The entry of each posting."""
        return np.repeat(np.arange(len(self)), self.heads.size)

    @cached_property
    def codes(self) -> dict[str, int]:
        """The place of each text."""
        return _codes(self.texts)

    def having(self, column: Ints, test: Callable[[str], object]) -> NDArray[np.bool_]:
        """Return where a column's text passes a test, which is put once to each text."""
        passes = np.zeros(len(self.texts), dtype=bool)
        passes[column] = True
        passes[[code for code in np.flatnonzero(passes).tolist() if not test(self.texts[code])]] = False
        return passes[column]

    def having_postings(self, chosen: NDArray[np.bool_]) -> Sequence[Entry]:
        """Return the entries that have any of the chosen postings."""
        return Selection(self._fetch, np.flatnonzero(np.bincount(self.owners[chosen])).tolist())

    def at(self, file: str, line: int) -> tuple[Entry, ...]:
        """Return the entry that begins on a line, if one does."""
        chosen = (self.heads.line == line) & (self.heads.file == self.codes.get(file, -1))
        return tuple(map(self._fetch, np.flatnonzero(chosen).tolist()))

    def holdings(self, chosen: NDArray[np.bool_] | slice = slice(None)) -> dict[tuple[str, str], int]:
        """Count the postings, or the chosen ones, by account and currency."""
        accounts, currencies = self.legs.account[chosen], self.legs.currency[chosen]
        firsts, group = groups(accounts, currencies)
        found = zip(accounts[firsts], currencies[firsts], np.bincount(group).tolist(), strict=True)
        return {(self.texts[account], self.texts[currency]): count for account, currency, count in found}

    def shifted(self, file: str, first: int, lines: int) -> "EntryTable":
        """Return the table with a file's entries moved down from its line `first` on. `plus` sorts it."""
        cells = self.head_cells.copy()
        heads = Heads(*cells.T)
        heads.line[(heads.file == self.codes.get(file, -1)) & (heads.line >= first)] += lines
        return EntryTable(self.texts, self.numbers, self.values, cells, self.leg_cells)

    def plus(self, entries: Iterable[Entry]) -> "EntryTable":
        """Return the table with more entries."""
        texts, numbers = Codes(self.codes), Codes(_codes(self.numbers))
        heads: list[int] = []
        legs: list[int] = []
        for entry in entries:
            labels = entry.flag
            if entry.tags or entry.links:
                labels = "\n".join([labels, " ".join(entry.tags), " ".join(entry.links)])
            sides = ""
            for leg, net in zip(entry.postings, _nets(entry.postings), strict=True):
                number = numbers[str(leg.number)]
                legs += (
                    texts[leg.account],
                    texts[leg.currency],
                    texts[_packed(leg.cost)],
                    texts[_packed(leg.price)],
                    texts[_packed(leg.mark)],
                )
                legs += number, number if net is leg.number else numbers[str(net)]
                sides += leg.account + ("<" if leg.number < 0 else ">")
            heads += entry.date.toordinal(), entry.line, len(entry.postings), texts[entry.file]
            heads += texts[entry.payee], texts[entry.narration], texts[labels], texts[sides]
        written = list(numbers)
        values = np.concatenate([self.values, [float(number) for number in written[len(self.numbers) :]]])
        cells = _stacked(self.head_cells, heads), _stacked(self.leg_cells, legs)
        return EntryTable(list(texts), written, values, *cells)._sorted()

    def ranks(self, column: Ints) -> Ints:
        """Return numbers that sort as a column's texts do."""
        ranks = np.zeros(len(self.texts), dtype=np.int64)
        codes = sorted(np.flatnonzero(np.bincount(column)).tolist(), key=self.texts.__getitem__)
        ranks[codes] = range(len(codes))
        return ranks[column]

    def _sorted(self) -> "EntryTable":
        heads = self.heads
        order = np.lexsort((self.ranks(heads.file), heads.line, heads.day))
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        legs = self.leg_cells[np.argsort(places[self.owners], kind="stable")]
        return EntryTable(self.texts, self.numbers, self.values, self.head_cells[order], legs)

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self.heads.size)

    @cached_property
    def _made(self) -> dict[int, Entry]:
        return {}

    def _fetch(self, at: int) -> Entry:
        if entry := self._made.get(at):
            return entry
        if at < 0:
            return self._fetch(range(len(self))[at])
        texts, end = self.texts, self._ends.item(at)
        day, line, size, file, payee, narration, labels, _ = self.head_cells[at].tolist()
        postings = [
            Posting(
                texts[account],
                Decimal(self.numbers[number]),
                texts[currency],
                _unpacked(texts[cost], Cost),
                _unpacked(texts[price], Price),
                _unpacked(texts[mark], Mark),
            )
            for account, currency, cost, price, mark, number, _ in self.leg_cells[end - size : end].tolist()
        ]
        flag, tags, links, *_ = f"{texts[labels]}\n\n".split("\n")
        words = datetime.date.fromordinal(day), texts[payee], texts[narration]
        entry = self._made[at] = Entry(
            *words, tuple(postings), flag, tuple(tags.split()), tuple(links.split()), texts[file], line
        )
        return entry


def groups(*columns: Ints) -> tuple[Ints, Ints]:
    """Number the distinct rows as they first come. Return where each does so, and each row's number."""
    key = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        width = int(column.max(initial=0)) + 1
        if int(key.max(initial=0)) * width >= 2**62:
            key = np.unique(key, return_inverse=True)[1]
        key = key * width + column
    _, firsts, group = np.unique(key, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[group]


def members(group: Ints, cells: Ints) -> list[list[int]]:
    """Return the cells of each group, in their order."""
    ordered = cells[np.argsort(group, kind="stable")].tolist()
    return [ordered[start:end] for start, end in pairwise([0, *np.cumsum(np.bincount(group)).tolist()])]


class Codes(dict[T, int]):
    """Gives a new key the next number."""

    def __missing__(self, key: T) -> int:
        code = self[key] = len(self)
        return code


def _codes(texts: Sequence[str]) -> dict[str, int]:
    return dict(zip(texts, range(len(texts)), strict=True))


def _packed(record: Cost | Price | Mark | None) -> str:
    return msgspec.json.encode(record).decode() if record else ""


def _unpacked(text: str, kind: type[T]) -> T | None:
    return msgspec.json.decode(text, type=kind) if text else None


def _stacked(cells: NDArray[np.int32], more: Sequence[int]) -> NDArray[np.int32]:
    return np.concatenate([cells, np.array(more, dtype=np.int32).reshape(-1, cells.shape[1])])


def _nets(postings: Sequence[Posting]) -> list[Decimal]:
    if len({leg.account for leg in postings}) == len(postings):
        return [leg.number for leg in postings]
    nets = [Decimal()] * len(postings)
    firsts: dict[tuple[str, str], int] = {}
    for at, leg in enumerate(postings):
        nets[firsts.setdefault((leg.account, leg.currency), at)] += leg.number
    return nets
