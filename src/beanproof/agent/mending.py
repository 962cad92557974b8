"""Slips that need no model: an account one step from a real one, and two equal postings with one sign.

No posting is ever added or dropped, and no amount changes its size.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeVar

from rapidfuzz.distance import OSA

from beanproof.agent.new_accounts import unopened
from beanproof.findings import Code, Finding
from beanproof.ledger.ledger import Ledger, Trial
from beanproof.notes import Note
from beanproof.reading.claims import read_claims
from beanproof.reading.reader import Reader
from beanproof.reading.tagging.catalogue import CREDIT, DEBIT
from beanproof.reading.tagging.network import Floats

T = TypeVar("T")

ODDS = 10.0
"""How many times likelier the words must make one way of mending than the next."""
_FLOOR = 1e-4
_SHORTEST_MISSPELT = 3


@dataclass(frozen=True, slots=True)
class Mending:
    """Text that compiles now, with a notice of each change; or the text as it came, with none."""

    text: str
    changes: tuple[Finding, ...] = ()


def mend(text: str, note: Note, ledger: Ledger, reader: Reader) -> Mending:
    """Mend anyone's Beancount text by the words that it should record. It still has to pass the guard."""
    trial, mended, changes = ledger.attempt(text), text, []
    for name in unopened(text, trial.findings, ledger.books):
        if not (meant := _meant(name, note, reader)):
            return Mending(text)
        mended = re.sub(rf"(?m)^([ \t]+(?:[*!] +)?){re.escape(name)}(?![^\s;])", rf"\g<1>{meant}", mended)
        changes.append(f"{name} is not in the ledger, so {meant} stands for it.")
    if changes:
        trial = ledger.attempt(mended)
    if turned := _turned(trial, note, reader):
        account, number = turned
        posting = rf"(?m)^([ \t]+(?:[*!] +)?{re.escape(account)}[ \t]+)[-+]?[ \t]*(?=[\d.])"
        mended = re.sub(posting, r"\g<1>" + "-" * (number < 0), mended, count=1)
        changes.append(f"Both postings had one sign; going by the words, {account} gets {number:,f}.")
        trial = ledger.attempt(mended)
    if not changes or not trial.passes:
        return Mending(text)
    return Mending(mended, tuple(Code.MENDED.finding(f"Mended: {change}") for change in changes))


def _meant(name: str, note: Note, reader: Reader) -> str | None:
    accounts = reader.books.accounts.values()
    near = [account.name for account in accounts if not account.closed and _is_one_step(name, account.name)]
    if len(near) > 1 and (chances := _chances(note, reader)) is not None:
        return _clear({real: float(chances[reader.chart.index[real]].max()) + _FLOOR for real in near})
    return near[0] if len(near) == 1 else None


def _is_one_step(written: str, real: str) -> bool:
    """A slip of one letter, a plural, or one level too many or too few. Never another root or number."""
    (root, *own), (real_root, *parts) = (
        [re.sub(r"[-_]", "", part).casefold() for part in name.split(":")] for name in (written, real)
    )
    if root.rstrip("s") != real_root.rstrip("s") or re.findall(r"\d+", written) != re.findall(r"\d+", real):
        return False
    if len(own) == len(parts):
        differing = [(one, two) for one, two in zip(own, parts, strict=True) if one != two]
        return len(differing) <= 1 and all(_is_slip(one, two) for one, two in differing)
    # A leaf that is left out would be a guess, so the real name may only have one more level above it.
    shorter = [own[:at] + own[at + 1 :] for at in range(len(own))]
    return parts in shorter or own in [parts[:at] + parts[at + 1 :] for at in range(len(parts) - 1)]


def _is_slip(one: str, two: str) -> bool:
    if re.sub("ies$", "y", one) == re.sub("ies$", "y", two):
        return True
    # Short words that differ in a letter are other words: Car and Cat.
    least = _SHORTEST_MISSPELT + 2 * (len(one) == len(two) and sorted(one) != sorted(two))
    return min(len(one), len(two)) >= least and one[0] == two[0] and OSA.distance(one, two) == 1


def _turned(trial: Trial, note: Note, reader: Reader) -> tuple[str, Decimal] | None:
    """Of two equal postings, the one that the words put on the other side, with its new amount."""
    if trial.passes or len(trial.entries) != 1 or len(postings := trial.entries[0].postings) != 2:
        return None
    one, two = postings
    if (one.number, one.currency) != (two.number, two.currency) or not (one.is_plain and two.is_plain):
        return None
    index, pairs = reader.chart.index, {one.account: two.account, two.account: one.account}
    if len(pairs) != 2 or not pairs.keys() <= index.keys():
        return None
    debited = None
    if note.row and note.row.account in pairs:
        debited = note.row.account if note.row.amount > 0 else pairs[note.row.account]
    elif (chances := _chances(note, reader)) is not None:
        debited = _clear(
            {
                debit: float(
                    (chances[index[debit], DEBIT] + _FLOOR) * (chances[index[credit], CREDIT] + _FLOOR)
                )
                for debit, credit in pairs.items()
            }
        )
    if debited is None:
        return None
    return pairs[debited] if one.number > 0 else debited, -one.number


def _chances(note: Note, reader: Reader) -> Floats | None:
    words = read_claims(note.text).rest or note.text
    return reader.analyse(words, note.today).chances if words.strip() else None


def _clear(chances: Mapping[T, float]) -> T | None:
    best, second, *_ = sorted(chances, key=chances.__getitem__, reverse=True)
    return best if chances[best] >= ODDS * chances[second] else None
