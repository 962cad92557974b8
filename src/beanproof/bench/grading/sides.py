"""The debits and credits that a scenario names, whether or not they make an event."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from beanproof.bench.grading.vocabulary import (
    ACTS,
    CREDIT,
    DEBIT,
    SIDES,
    Act,
    Heading,
    Marker,
    Meaning,
    Party,
    Vocabulary,
    stems,
)
from beanproof.records import Root

_IMMATERIAL = 10
"""A non-current twin this many times smaller than the current account is not what a bare name means."""


class Side(NamedTuple):
    """One side of the entry, with each account that the words could mean."""

    headings: tuple[Heading, ...]
    sign: int
    offset: int = -1
    """Where the text names it; -1 where it is implied."""

    @property
    def nature(self) -> str:
        return self.headings[0].nature


@dataclass
class Narrative:
    """What a scenario says."""

    sides: list[Side] = field(default_factory=list)
    acts: list[Act] = field(default_factory=list)
    parties: list[Party] = field(default_factory=list)
    vague: bool = False
    """A side is named only by a word such as "debt"."""
    traded_debt: bool = False
    """A liability is what is bought or sold."""


class _Word(NamedTuple):
    meaning: Meaning | None
    offset: int


def read_sides(text: str, vocabulary: Vocabulary) -> Narrative:
    """Put each account that is named on the side that the verb before it, or right after it, gives."""
    words, narrative = _from_our_side(list(_words(text, vocabulary))), Narrative()
    act: Act | None = None
    link: Marker | None = None
    objects: list[Heading] = []
    paid = False
    for at, (meaning, offset) in enumerate(words):
        if isinstance(meaning, Act) and act and not (link or objects) and _is_what_arrives(meaning, act):
            paid = True
        elif isinstance(meaning, Act):
            act, link, objects = meaning, None, []
            narrative.acts.append(act)
        elif isinstance(meaning, Party):
            narrative.parties.append(meaning)
        elif meaning in (Marker.SOURCE, Marker.TARGET):
            link = meaning
        elif meaning is Marker.VAGUE:
            narrative.vague = True
        elif isinstance(meaning, list) and (
            verb := _verb_after(text, words, at) or act or _first_verb(words)
        ):
            headings = _narrowed(meaning, _term_before(words, at))
            governed = verb is act
            explains = link is Marker.SOURCE and objects and objects[-1].is_result
            if governed and explains and headings[0].nature != "cash":
                # Interest on a loan leaves the loan as it is.
                continue
            sign = _sign(verb, headings[0], link if governed else None, bool(objects))
            if verb.trade and not (objects or link) and headings[0].root is Root.LIABILITIES:
                narrative.traded_debt = True
            _add(narrative, Side(headings, sign, offset))
            if headings[0].nature != "cash" or verb.turns:
                objects.append(headings[0])
            act = act if governed else None
    _imply(narrative, vocabulary, paid, any(word.meaning is Marker.ON_CREDIT for word in words))
    return narrative


def _is_what_arrives(noun: Act, verb: Act) -> bool:
    """In "receives a payment" or "collects a refund", the paying is someone else's."""
    return verb.name in ("receive", "collect") and noun.name in ("pay", "repay", "advance")


def _words(text: str, vocabulary: Vocabulary) -> Iterator[_Word]:
    found, at = list(stems(text)), 0
    said = tuple(word for word, _ in found)
    while at < len(said):
        sizes = range(min(vocabulary.longest, len(said) - at), 0, -1)
        size = next((size for size in sizes if said[at : at + size] in vocabulary.meanings), 1)
        yield _Word(vocabulary.meanings.get(said[at : at + size]), found[at][1])
        at += size


def _from_our_side(words: list[_Word]) -> list[_Word]:
    """Where a customer is the subject, what the customer pays is what the company collects."""
    subject = next((word.meaning for word in words if word.meaning is not None), None)
    if not (isinstance(subject, Party) and subject.name == "customer"):
        return words
    return [
        _Word(ACTS[meaning.mirror] if isinstance(meaning, Act) and meaning.mirror else meaning, offset)
        for meaning, offset in words
    ]


def _verb_after(text: str, words: Sequence[_Word], at: int) -> Act | None:
    """The verb of "goods rise" or "goods are sold". In "sells goods, reducing cash" it has its own object."""
    following = words[at + 1 : at + 4]
    later = [word for word in following if word.meaning is not Marker.AUXILIARY]
    if not (later and isinstance(verb := later[0].meaning, Act)):
        return None
    if not verb.outcome and following[0].meaning is not Marker.AUXILIARY:
        return None
    between = text[words[at].offset : later[0].offset]
    verb_word = text[later[0].offset :].split()[0].rstrip(".,;")
    joined = between.rstrip().endswith((",", ";", ".", " and", "(")) or verb_word.endswith("ing")
    return None if joined else verb


def _first_verb(words: Sequence[_Word]) -> Act | None:
    """The verb of an account that opens the sentence: "machinery for the mill is bought"."""
    return next((word.meaning for word in words if isinstance(word.meaning, Act)), None)


def _term_before(words: Sequence[_Word], at: int) -> Marker | None:
    for word in reversed(words[max(at - 3, 0) : at]):
        if word.meaning in (Marker.CURRENT, Marker.NONCURRENT):
            return word.meaning
        if word.meaning is not None:
            break
    return None


def _narrowed(headings: Sequence[Heading], term: Marker | None) -> tuple[Heading, ...]:
    if term and headings[0].root in (Root.ASSETS, Root.LIABILITIES):
        fitting = tuple(heading for heading in headings if heading.current == (term is Marker.CURRENT))
        return fitting or (Heading("", headings[0].root, headings[0].nature),)
    largest = max((abs(heading.balance) for heading in headings if heading.current), default=0)
    material = (h for h in headings if h.current or abs(h.balance) * _IMMATERIAL >= largest)
    return tuple(sorted(material, key=lambda heading: not heading.current))


def _sign(act: Act, heading: Heading, link: Marker | None, has_object: bool) -> int:
    if heading.nature == "cash":
        sign = SIDES[act.cash]
    elif heading.nature in act.takes_delivery.split() and not (link or has_object):
        sign = DEBIT
    else:
        sign = DEBIT if heading.root in act.debits.split() else CREDIT
    if act.turns and link and has_object:
        return -sign
    if act.outcome:
        # Treasury shares are a deduction from equity, so they grow by a debit.
        return -sign if heading.nature == "treasury" and act.name not in SIDES else sign
    funds = heading.root is not Root.EXPENSES and act.cash == "credit" and link is Marker.SOURCE
    return CREDIT if funds and has_object and heading.nature in ("debt", "capital") else sign


def _add(narrative: Narrative, side: Side) -> None:
    """A second mention of one side can only narrow it down."""
    for at, known in enumerate(narrative.sides):
        shared = tuple(heading for heading in known.headings if heading in side.headings)
        if shared and known.sign == side.sign:
            narrative.sides[at] = known._replace(headings=shared)
            return
    narrative.sides.append(side)


def _imply(narrative: Narrative, vocabulary: Vocabulary, paid: bool, on_credit: bool) -> None:
    """Supply a missing side where the words leave only one account for it."""

    def supply(sign: int, *natures: str) -> None:
        if all(side.sign != sign for side in narrative.sides):
            headings = vocabulary.of_nature(*natures)
            current = tuple(heading for heading in headings if heading.current)
            narrative.sides.append(Side(current or tuple(headings), sign))

    if [(side.nature, side.sign) for side in narrative.sides] == [("unearned", CREDIT), ("revenue", CREDIT)]:
        # An advance that is recognised as revenue is no longer owed.
        narrative.sides[0] = narrative.sides[0]._replace(sign=DEBIT)
    for act in narrative.acts:
        if act.implies:
            side, *natures = act.implies.split()
            supply(SIDES[side], *natures)
        elif on_credit and act.cash == "debit" and act.trade:
            supply(DEBIT, "receivable")
        elif on_credit and not act.outcome:
            supply(CREDIT, "payable")
        elif act.names_cash or ((paid or narrative.parties) and act.name in ("pay", "receive")):
            supply(SIDES[act.cash], "cash")
