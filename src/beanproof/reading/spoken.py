"""The terms of a whole history, worked out once for each distinct text."""

from typing import NamedTuple

import numpy as np

from beanproof.ledger.table import EntryTable, Ints, groups
from beanproof.reading.terms import terms

Terms = tuple[str, ...]


class Spoken(NamedTuple):
    """What the entries of a table say."""

    texts: list[tuple[Terms, Terms]]
    """Each distinct pair of a payee's terms and a narration's, as they first come."""
    text_of: Ints
    """For each entry, its place in `texts`."""

    @classmethod
    def of(cls, table: EntryTable) -> "Spoken":
        """Read a table."""
        payees, narrations = table.heads.payee, table.heads.narration
        codes = np.flatnonzero(np.bincount(np.concatenate([payees, narrations])))
        numbers: dict[Terms, int] = {}
        number_of = np.zeros(len(table.texts), dtype=np.int64)
        number_of[codes] = [numbers.setdefault(terms(table.texts[at]), len(numbers)) for at in codes.tolist()]
        payees, narrations, found = number_of[payees], number_of[narrations], list(numbers)
        firsts, text_of = groups(payees, narrations)
        pairs = zip(payees[firsts].tolist(), narrations[firsts].tolist(), strict=True)
        return cls([(found[payee], found[narration]) for payee, narration in pairs], text_of)
