"""The flows of a whole history as arrays: what `profile_of` gives, without building each entry."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from beanproof.history.flows import SEASON_DAYS, Flow, name_and_words, root_name, sizes_of
from beanproof.history.payees import key_of_terms
from beanproof.history.texts import EntryTexts, Terms
from beanproof.ledger.table import EntryTable, Ints, groups

_EXACT_DIGITS = 15
"""Numbers of no more digits than this keep their order, and their cents, as floats."""


class FlowColumns:
    """Columns with a row for each flow, in the order of the entries."""

    def __init__(self, table: EntryTable, entry_texts: EntryTexts) -> None:
        self._table, self._entry_texts = table, entry_texts
        legs = table.legs
        self._nets = table.values[legs.net]
        amounts = self._amounts()
        # The postings by entry, then debits before credits, then as `flows` sorts them: the largest first.
        is_credit, currencies = self._nets < 0, table.ranks(legs.currency)
        rank = np.argsort(np.lexsort((currencies, table.ranks(legs.account), amounts)))
        order = np.lexsort((-rank, is_credit, table.owners))
        order = order[self._nets[order] != 0]
        largest = np.full((2, len(table)), -1)
        leads = order[groups(table.owners[order], is_credit[order].astype(np.int64))[0]]
        largest[is_credit[leads].astype(np.int64), table.owners[leads]] = leads
        debits, credits_ = largest[:, table.owners[order]]
        kept = (debits >= 0) & (credits_ >= 0) & (order != credits_)
        debits = np.where(is_credit[order], debits, order)[kept]
        credits_ = np.where(is_credit[order], order, credits_)[kept]
        alike = legs.currency[debits] == legs.currency[credits_]
        measured = np.where((rank[debits] < rank[credits_]) == alike, debits, credits_)
        self._entry, self._number = table.owners[measured], legs.net[measured]
        self._debit, self._credit = legs.account[debits], legs.account[credits_]
        self._currency, self._text = legs.currency[measured], entry_texts.text_of[self._entry]

    def moving(self, account: str, currency: str, number: Decimal) -> list[int]:
        """Return the entries that change an account by just this much."""
        table, legs = self._table, self._table.legs
        found = np.flatnonzero(self._nets == float(number))
        found = found[legs.account[found] == self._code(account)]
        found = found[legs.currency[found] == self._code(currency)]
        nets = legs.net[found].tolist()
        is_equal = {code: Decimal(table.numbers[code]) == number for code in set(nets)}
        return list(compress(table.owners[found].tolist(), map(is_equal.__getitem__, nets)))

    def within(self, kind: Hashable, currency: Hashable, *key: Hashable) -> Iterator[tuple[Flow, int]]:
        """Yield a context's flows, one for each pair of accounts, size and roundness, with their number."""
        at = np.flatnonzero((self._currency == self._code(currency)) & self._share(kind, key))
        if not len(at):
            return
        firsts, group = groups(self._debit[at], self._credit[at], self._sorts[at])
        texts, at = self._table.texts, at[firsts]
        columns = self._debit[at], self._credit[at], self._number[at], np.bincount(group)
        for debit, credit, code, times in zip(*(column.tolist() for column in columns), strict=True):
            number = Decimal(self._table.numbers[code]).copy_abs()
            yield Flow.of(texts[debit], texts[credit], str(currency), number), times

    def _share(self, kind: Hashable, key: tuple[Hashable, ...]) -> NDArray[np.bool_] | bool:
        """Return which flows have what a context names beside its currency."""
        if kind == "all":
            return True
        if kind in ("debit", "credit"):
            return np.equal(self._debit if kind == "debit" else self._credit, self._code(key[0]))
        if kind == "roots":
            debited = self._table.having(self._debit, lambda account: root_name(account) == key[0])
            return debited & self._table.having(self._credit, lambda account: root_name(account) == key[1])
        if kind == "season":
            return np.asarray(self._table.heads.day[self._entry] // SEASON_DAYS == key[0])
        said = np.zeros(len(self._entry_texts.texts), dtype=bool)
        said[(self._texts_by_name if kind == "name" else self._texts_by_words).get(key[0], [])] = True
        return said[self._text]

    @cached_property
    def _texts_by_name(self) -> dict[Hashable, list[int]]:
        """The texts of each payee key. A note needs only this index, which is the quicker to build."""
        by_payee: dict[Terms, list[int]] = defaultdict(list)
        texts: dict[Hashable, list[int]] = defaultdict(list)
        for at, (payee, narration) in enumerate(self._entry_texts.texts):
            if payee:
                by_payee[payee].append(at)
            elif narration:
                texts[key_of_terms(payee, narration)].append(at)
        for payee, places in by_payee.items():
            texts[key_of_terms(payee, ())] += places
        return texts

    @cached_property
    def _texts_by_words(self) -> dict[Hashable, list[int]]:
        """Under each single word, and under all of a text's words together."""
        texts: dict[Hashable, list[int]] = defaultdict(list)
        for at, text in enumerate(self._entry_texts.texts):
            words = name_and_words(*text)[1]
            for key in (words, *words) if words else ():
                texts[key].append(at)
        return texts

    @cached_property
    def _sorts(self) -> Ints:
        """A number that flows share only if they have one size and are equally round."""
        amounts = abs(self._table.values).clip(max=1e99)
        sorts = 3 * sizes_of(amounts) + (amounts % 1 == 0) + (amounts % 100 == 0)
        sorts[self._long] = sorts.max(initial=0) + 1 + np.arange(len(self._long))
        return np.asarray(sorts[self._number])

    @cached_property
    def _long(self) -> list[int]:
        """The numbers that a float may not hold."""
        return [at for at, number in enumerate(self._table.numbers) if len(number) > _EXACT_DIGITS]

    def _amounts(self) -> Ints:
        """Return, for each posting, a number that sorts as the size of its net amount does."""
        table = self._table
        ranks = np.unique(abs(table.values), return_inverse=True)[1]
        # Where floats can't tell two numbers apart, their digits do.
        close = np.flatnonzero(np.isin(ranks, ranks[self._long]))
        exact = [Decimal(table.numbers[at]).copy_abs() for at in close.tolist()]
        places = {number: place for place, number in enumerate(sorted(set(exact)))}
        ranks *= len(places) + 1
        ranks[close] += np.array([places[number] for number in exact], dtype=np.int64)
        return np.asarray(ranks[table.legs.net])

    def _code(self, text: Hashable) -> int:
        return self._table.codes.get(str(text), -1)
