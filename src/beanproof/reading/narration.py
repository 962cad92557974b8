"""A tidy payee and narration for an entry, in the ledger's own habit."""

import datetime
import re
import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

from beanproof.history.precedents import Precedent, Precedents
from beanproof.records import Books, Entry, Posting, Root
from beanproof.text import phrases
from beanproof.text.phrases import Word
from beanproof.text.terms import WORDS, terms
from beanproof.text.words import words

_NAMED = 0.7
_SENTENCE_WORDS = 14
"""With more words than this, a note would fall apart if its amounts were cut out."""
_MOST_CHARACTERS = 160
_NAME_WORDS = 5
_NOT_NAMES = frozenset(WORDS["joining"] + WORDS["not_names"] + WORDS["means"] + WORDS["empty"])


def word(
    text: str,
    consumed: Sequence[tuple[int, int]],
    postings: Sequence[Posting],
    books: Books,
    precedents: Precedents,
    day: datetime.date,
) -> tuple[str, str]:
    """Return the payee and narration for a note, whose amounts and dates stand at the `consumed` spans."""
    text = phrases.printable(text[:2000])
    row = phrases.split(text, consumed)
    from_bank = phrases.is_bank_text(" ".join(each.text for each in row), bool(consumed))
    # In "40, of which 10 was wine" an amount is a subject, and can't be cut out either.
    is_long = sum(not each.struck for each in row) > _SENTENCE_WORDS or any(
        first.struck and second.key in ("was", "were", "is") for first, second in pairwise(row)
    )
    phrases.strike([each for each in row if each.key.isdigit() and len(each.key) > 6])
    paying = _paying_phrases(row, postings, books)
    free = [each for each in row if not each.struck and each not in paying]
    known = _known(" ".join(each.text for each in free), postings, precedents, day)
    if any(_is_category(leg, books) for leg in postings):  # In a transfer, the accounts are the story.
        phrases.strike(paying)

    recent = precedents.latest
    uses_payees = not recent or len([entry for entry in recent if entry.payee]) >= len(recent) / 5
    payee = known.entry.payee if known else ""
    if from_bank:
        name = payee or phrases.merchant(" ".join(each.text or "000" for each in row))
        memo = phrases.memo(text)
        payee, rest = (name, memo) if uses_payees else ("", f"{name} {memo}".strip())
    else:
        named = _spelling(free, payee) if payee else _new_name(row, paying, postings, books)
        if uses_payees:
            payee = payee or _as_payee(named, recent)
            phrases.strike(named)
        rest = _sentence(text, consumed) if is_long else phrases.remainder(row)

    if known and known.usual_narration and terms(rest) in ((), terms(known.usual_narration)):
        return payee, known.usual_narration
    if not rest and payee and recent and not any(entry.payee and entry.narration for entry in recent):
        return payee, ""
    narration = _shortened(rest) or leaf_narration(postings, books)
    return _shortened(payee), _cased(narration, [entry.narration for entry in recent])


def _is_category(posting: Posting, books: Books) -> bool:
    account = books.accounts.get(posting.account)
    return account is None or account.root in (Root.EXPENSES, Root.INCOME)


@lru_cache(maxsize=4096)
def _leaf_terms(account: str) -> tuple[str, ...]:
    return terms(" ".join(words(account.rpartition(":")[2])))


@lru_cache(maxsize=4096)
def _is_personal(account: str) -> bool:
    return any(part in WORDS["personal"] for part in words(account))


def _paying_phrases(row: list[Word], postings: Sequence[Posting], books: Books) -> list[Word]:
    """Return the words of phrases such as "on the Visa", and of a bare "cash" that ends the note."""
    names = set(WORDS["means"])
    for leg in postings:
        if not _is_category(leg, books) and not _is_personal(leg.account):
            for name in *leg.account.split(":")[1:], *books.accounts[leg.account].aliases:
                names.update(words(name), [name.lower()])
    found: list[Word] = []
    for at, each in enumerate(row):
        led = each.key in WORDS["before_account"]
        start = phrases.run_of(row, at + 1, WORDS["articles"]) if led else at
        end = phrases.run_of(row, start, names)
        closes = end == len(row) or row[end].struck or not row[end].key or row[end - 1].ends_phrase
        if led:
            closes = closes or row[end].key in WORDS["joining"] or row[end - 1].key in WORDS["means"]
        # A bare means of payment stands apart: "birthday card" and "Bank of Mum" are none.
        apart = at > 0 and (row[at - 1].struck or row[at - 1].ends_phrase or row[at - 1].key == "paid")
        if end > start and closes and (led or apart):
            found += row[at:end]
    return found


def _known(
    text: str, postings: Sequence[Posting], precedents: Precedents, day: datetime.date
) -> Precedent | None:
    """Return the precedent of the payee that the text names, if possible one with the same accounts."""
    accounts = {leg.account for leg in postings}
    return max(
        (found for found in precedents.like(text, day) if found.named >= _NAMED),
        key=lambda found: (
            bool(found.entry.payee),
            found.named,
            len(accounts & {leg.account for leg in found.entry.postings}),
        ),
        default=None,
    )


def _spelling(free: list[Word], payee: str) -> list[Word]:
    """Return the words that spell a known payee, with a slip or a break in them."""
    parts = terms(payee)
    whole = "".join(parts)
    spelled: list[Word] = []
    for each in free:
        letters = "".join(terms(each.text))
        is_slip = any(OSA.distance(letters, part) <= (len(part) > 3) for part in (*parts, whole))
        is_piece = len(letters) > 2 and (whole.endswith(letters) if spelled else whole.startswith(letters))
        if is_slip or is_piece:
            spelled.append(each)
    return spelled


def _new_name(row: list[Word], paying: list[Word], postings: Sequence[Posting], books: Books) -> list[Word]:
    """Return the words of a payee that the ledger doesn't know."""
    people = {leg.account.rpartition(":")[2].lower() for leg in postings if _is_personal(leg.account)}
    people -= set(WORDS["personal"])
    leaves = {_leaf_terms(name) for name in books.accounts if not _is_personal(name)}
    for lead in WORDS["before_payee"]:
        for at in (at for at, each in enumerate(row) if each.key == lead and each not in paying):
            if lead == "to" and at and not (row[at - 1].struck or row[at - 1].key in WORDS["before_to"]):
                continue
            start = phrases.run_of(row, at + 1, WORDS["articles"])
            name = _name_at(row, start, any_case=lead in WORDS["before_any_payee"] and start == at + 1)
            spelled = terms(" ".join(each.text for each in name))
            if name and name[0] not in paying and (spelled not in leaves or name[0].bare[0].isupper()):
                return name
    name = _name_at(row, 0, any_case=False)
    if name and phrases.run_of(row, len(name), WORDS["after_payee"]) > len(name):
        return name
    return [each for each in row if each.key in people][:1]


def _name_at(row: list[Word], start: int, any_case: bool) -> list[Word]:
    name: list[Word] = []
    for each in row[start : start + _NAME_WORDS]:
        capital = any(map(str.isupper, each.bare[:2]))
        if name and each.key in ("&", "of") and any(map(str.isupper, name[0].bare)):
            name.append(each)
            continue
        in_capitals = bool(name) and any(map(str.isupper, name[0].bare))
        small = each.key in _NOT_NAMES or each.key in WORDS["articles"]
        if (
            each.struck
            or not any(map(str.isalpha, each.key))
            or (small and not (in_capitals and each.bare.istitle()))
        ):
            break
        if not capital and (in_capitals or not any_case or len(name) > 1 or each.key.endswith("ing")):
            break
        name.append(each)
        if each.ends_phrase:
            break
    while name and name[-1].key in ("&", "of", "i"):
        name.pop()
    return name


def _as_payee(name: list[Word], recent: Sequence[Entry]) -> str:
    payee = Word(" ".join(each.text for each in name)).bare
    if payee.islower():
        payee = " ".join(piece.capitalize() for piece in payee.split())
    return _cased(payee, [entry.payee for entry in recent], capital=False)


def _sentence(text: str, consumed: Sequence[tuple[int, int]]) -> str:
    """Return a long note whole, but for a date that opens it."""
    for start, end in sorted(consumed):
        if text[:start].strip().lower() in ("", "on") and text[end : end + 1] in (",", ":"):
            text = text[end + 1 :]
            break
    return " ".join(text.split()).rstrip(".")


def _shortened(text: str) -> str:
    if len(text) <= _MOST_CHARACTERS:
        return text
    stops = [stop.start() for stop in re.finditer(r"(?<=\w{4})\. ", text[:_MOST_CHARACTERS])]
    return text[: stops[-1]] if stops else textwrap.wrap(text, _MOST_CHARACTERS - 1)[0] + "…"


def leaf_narration(postings: Sequence[Posting], books: Books) -> str:
    """Name what the entry is for: its largest category, or else where the money goes."""
    if not postings:
        return ""
    main = max(postings, key=lambda leg: (_is_category(leg, books), abs(leg.number), leg.number))
    leaf = main.account.rpartition(":")[2]
    spaced = leaf if leaf.isupper() or not leaf.isascii() else " ".join(words(leaf))
    return spaced if _is_category(main, books) else f"transfer to {leaf}"


@lru_cache(maxsize=8)
def _usual_case(booked: tuple[str, ...]) -> Callable[[str], str] | None:
    cased = [each for each in booked if each.lower() != each.upper()]
    for has_case, to_case in (str.islower, str.lower), (str.isupper, str.upper):
        if len(cased) >= 3 and sum(map(has_case, cased)) >= 0.8 * len(cased):
            return to_case
    return None


def _cased(text: str, booked: list[str], capital: bool = True) -> str:
    """Follow the case that nearly all of the booked texts have; else begin with a capital."""
    if to_case := _usual_case(tuple(booked)):
        return to_case(text)
    return text[:1].upper() + text[1:] if capital and not text[1:2].isupper() else text
