"""The terms of a whole history, worked out once for each distinct text."""

from typing import NamedTuple

import numpy as np

from beanproof.cache.slots import Slot
from beanproof.ledger.compiler import collector_paused
from beanproof.ledger.table import Codes, EntryTable, Ints, groups
from beanproof.text.terms import terms

Terms = tuple[str, ...]

_MANY = 500


class EntryTexts(NamedTuple):
    """What the entries of a table say."""

    texts: list[tuple[Terms, Terms]]
    """Each distinct pair of a payee's terms and a narration's, as they first come."""
    text_of: Ints
    """For each entry, its place in `texts`."""

    @classmethod
    @collector_paused()
    def of(cls, table: EntryTable) -> "EntryTexts":
        """Read a table."""
        payees, narrations = table.heads.payee, table.heads.narration
        codes = np.flatnonzero(np.bincount(np.concatenate([payees, narrations])))
        numbers = Codes[str]()
        number_of = np.zeros(len(table.texts), dtype=np.int64)
        said = _terms_of([table.texts[at] for at in codes.tolist()], table[0].file if table else "")
        number_of[codes] = [numbers[each] for each in said]
        payees, narrations = number_of[payees], number_of[narrations]
        found = [tuple(each.split()) for each in numbers]
        firsts, text_of = groups(payees, narrations)
        pairs = zip(payees[firsts].tolist(), narrations[firsts].tolist(), strict=True)
        return cls([(found[payee], found[narration]) for payee, narration in pairs], text_of)


class _CachedTerms(NamedTuple):
    texts: list[str]
    terms: list[str]


def _terms_of(texts: list[str], ledger: str) -> list[str]:
    """Return each text's terms as one string. A ledger with many texts has them kept in the cache."""
    slot = Slot(_CachedTerms, ledger)
    kept = slot.read() if len(texts) > _MANY else None
    known = dict(zip(*kept, strict=True)) if kept else {}
    new = [text for text in texts if text not in known]
    known.update((text, " ".join(terms(text))) for text in new)
    found = list(map(known.__getitem__, texts))
    if len(new) > _MANY:
        slot.write(_CachedTerms(texts, found))
    return found
