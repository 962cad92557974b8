"""A tidy payee and narration for an entry, in the ledger's own habit."""

import datetime
import re
import textwrap
from collections.abc import Callable, Sequence
from functools import lru_cache

from beanproof.history.history import History
from beanproof.history.precedents import Precedent
from beanproof.models.encoder import Encoder
from beanproof.reading.roles.inputs import Known
from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.spans import CLEAR, Marked, Span
from beanproof.reading.roles.tagger import tagger_of
from beanproof.reading.tagging.recall import NAMED, WHOLLY_NAMED
from beanproof.reading.tagging.topics import known_terms
from beanproof.records import Books, Posting, Root
from beanproof.text import phrases
from beanproof.text.facts import read_facts
from beanproof.text.terms import terms
from beanproof.text.words import words

_MOST_CHARACTERS = 160
_ARTICLES = "a", "an", "the"
_PURPOSE = re.compile(r"to (\w+ (?:the|an?|my|our))")
_MAY_BE_SHOP = 0.1
_JOINING_WORDS = 3
"""So many words of filler between two parts of a narration stay in it."""


def word_note(
    marked: Marked, postings: Sequence[Posting], history: History, day: datetime.date
) -> tuple[str, str]:
    """Return the payee and narration for a note, from its spans."""
    party = _party(marked)
    place = party if party and _is_destination(party, marked) else None
    party = None if place else party
    said = party.text if party else " ".join(span.text for span in marked.having(Role.ITEM))
    known = _known(said, postings, history, day, marked.tags.is_alert) if said else None
    items = " ".join(span.text for span in marked.having(Role.ITEM))
    if party and party.role is Role.PERSON and not known and items:
        # A shop that the books know may have been tagged as a thing.
        known = (
            found if (found := _known(items, postings, history, day, False)) and found.entry.payee else None
        )
    name = " ".join(phrases.printable(party.text).split()) if party else ""
    if marked.tags.is_alert or (phrases.is_bank_text(name) and not name.isalpha()):
        name = phrases.merchant(name) or name
    stands_apart = not place and (_uses_payees(history) or marked.tags.is_alert)
    rest = _sentence(marked) if marked.is_prose else _subject(marked, party or place, stands_apart)
    if known and not party and terms(rest) == terms(known.entry.payee):
        rest = ""
    return _in_habit(name.strip(" ,;:-"), rest, known, postings, history)


def word_row(
    text: str, postings: Sequence[Posting], history: History, day: datetime.date, encoder: Encoder
) -> tuple[str, str]:
    """Return the payee and narration for a bank row's text. Only a stranger's plain words need the tagger."""
    text = phrases.printable(text[:2000])
    row = [each for each in phrases.split(text) if not _is_reference(each.key)]
    known = _known(" ".join(each.text for each in row), postings, history, day, True)
    if phrases.is_bank_text(text):
        return _in_habit(phrases.merchant(text), phrases.memo(text), known, postings, history)
    name = known.entry.payee if known else ""
    if not name and _uses_payees(history):
        party = _party(
            Marked(text, tagger_of(encoder).tag(text, Known()), read_facts(text, day, history.books))
        )
        name = party.text if party else ""
    phrases.strike(phrases.spelling(row, name))
    return _in_habit(name, phrases.remainder(row), known, postings, history)


def _is_reference(word: str) -> bool:
    """Whether a word is a long number, or a long code of letters and digits."""
    return (
        len(word) > 6
        if word.isdigit()
        else len(word) > 8 and word.isalnum() and sum(map(str.isdigit, word)) > 1
    )


def _names(marked: Marked) -> list[Span]:
    """The shops and people. A name whose words are tagged as some of each is one name."""
    names: list[Span] = []
    for span in marked.having(Role.PAYEE, Role.PERSON):
        if (
            names
            and marked.text[names[-1].end : span.start] == " "
            and min(span.chance, names[-1].chance) < CLEAR
        ):
            start = names.pop().start
            span = Span(Role.PAYEE, start, span.end, marked.text[start : span.end], span.chance)
        names.append(span)
    return [span for span in names if span.text.lower() not in _ARTICLES]


def _is_destination(name: Span, marked: Marked) -> bool:
    """Whether a name ends the words for what was bought, as in "taxi to Heathrow"."""
    return any(item.end + 1 == name.start and item.text.endswith(" to") for item in marked.having(Role.ITEM))


def _party(marked: Marked) -> Span | None:
    """The shop; or else a person who pays or is paid, as one after "for" or "with" is not."""
    names = _names(marked)
    if shops := [span for span in names if span.role is Role.PAYEE]:
        shop = max(shops, key=lambda span: span.chance > 0.6)
        # The tagger may end a known name early, as at "corner" in "corner shop".
        ends = (end for start, end, _ in known_terms(marked.text) if start == shop.start)
        end = max([shop.end, *ends])
        return shop._replace(end=end, text=marked.text[shop.start : end])
    for start, end, is_shop in known_terms(marked.text) if not marked.is_prose else ():
        # The tagger takes a brand for the thing that it sells, as in "Uber home".
        if is_shop and marked.tags.chance(start, end, Role.PAYEE) >= _MAY_BE_SHOP:
            return Span(Role.PAYEE, start, end, marked.text[start:end], _MAY_BE_SHOP)
    for span in names:
        before = marked.text[: span.start].lower().split()[-2:]
        if not {"for", "with"} & set(before) and "'" not in marked.text[span.start : span.end + 1]:
            return span
    return None


def _whole(marked: Marked, run: Sequence[Span]) -> str:
    """Return a run of spans, with the place that its "to" leads to, and the purpose that leads up to it."""
    start, end = run[0].start, run[-1].end
    for filler in marked.having(Role.FILLER):
        if filler.start == end + 1 and run[-1].text.endswith(" to"):
            end = filler.start + len(filler.text.split(",")[0])
        elif filler.end + 1 == start and (purpose := _PURPOSE.fullmatch(filler.text)):
            start = filler.start + purpose.start(1)
    return marked.text[start:end]


def _subject(marked: Marked, party: Span | None, stands_apart: bool) -> str:
    """The things bought, with the people, periods and references that stand right beside them.

    The party is one of those, unless it `stands_apart` as the payee.
    """
    spans, runs = marked.spans, list[list[Span]]()
    beside = () if marked.tags.is_alert else (Role.PERSON, Role.OTHERDATE, Role.QUANTITY, Role.REFERENCE)
    for at, span in enumerate(spans):
        if (
            stands_apart
            if party and span.overlaps(party.start, party.end)
            else span.role not in (Role.ITEM, *beside)
        ):
            continue
        between = spans[at - 1]
        is_joined = between.role is Role.FILLER and len(between.text.split()) <= _JOINING_WORDS
        if runs and runs[-1][-1] in (between, spans[at - 2] if is_joined else None):
            runs[-1].append(span)
        else:
            runs.append([span])
    parts = [_whole(marked, run) for run in runs if any(s.role is Role.ITEM for s in run)]
    purposes = (
        span.text.split(maxsplit=1) for span in marked.having(Role.FILLER) if not marked.tags.is_alert
    )
    parts = parts or [
        said[1].removeprefix("the ")
        for said in purposes
        if said[0] in ("for", "für") and said[1:] not in ([], ["the"])
    ]
    subject = " ".join(phrases.printable(", ".join(parts)).split()).strip(" ,;:-/")
    if subject.count("(") != subject.count(")"):
        subject = subject.replace("(", "").replace(")", "")
    if marked.tags.is_alert:
        subject = subject.lower()
    return f"refund for {subject}".removesuffix(" for ") if marked.having(Role.REFUND) else subject


def _uses_payees(history: History) -> bool:
    """Opening balances and transfers have no payee in anyone's books, so they say nothing of the habit."""
    latest, books = history.precedents.latest, history.books
    recent = [one for one in latest if one.payee or any(_is_category(leg, books) for leg in one.postings)]
    return len([entry for entry in recent if entry.payee]) >= len(recent) / 5


def _in_habit(
    name: str, rest: str, known: Precedent | None, postings: Sequence[Posting], history: History
) -> tuple[str, str]:
    """Spell a name and the other words as the books do."""
    recent = history.precedents.latest
    if name.islower():
        name = " ".join(piece.capitalize() for piece in name.split())
    payee = known.entry.payee if known else ""
    if _uses_payees(history):
        payee = payee or _cased(name, [entry.payee for entry in recent], capital=False)
    elif not set(terms(name)) <= set(terms(rest)):
        payee, rest = "", f"{payee or name} {rest}".strip()
    if known and known.usual_narration and terms(rest) in ((), terms(known.usual_narration)):
        return payee, known.usual_narration
    named = [entry for entry in recent if entry.payee]
    if not rest and payee and named and not any(entry.narration for entry in named):
        return payee, ""
    narration = _shortened(rest) or leaf_narration(postings, history.books)
    return _shortened(payee), _cased(narration, [entry.narration for entry in recent])


def _is_category(posting: Posting, books: Books) -> bool:
    account = books.accounts.get(posting.account)
    return account is None or account.root in (Root.EXPENSES, Root.INCOME)


def _is_named(found: Precedent, text: str, is_bank_text: bool) -> bool:
    """A part of a name will do, but not with other words: "Oakland Plumbing" is not Oakland City Council."""
    if found.named >= WHOLLY_NAMED or is_bank_text:
        return found.named >= NAMED
    own = terms(found.entry.payee or found.entry.narration)
    if found.entry.payee and terms(text) == tuple(each for each in own if len(each) > 1):
        return True  # Only initials are left out.
    return found.named >= NAMED and all(
        any(each.startswith(said[:4]) for each in own) for said in terms(text)
    )


def _known(
    text: str, postings: Sequence[Posting], history: History, day: datetime.date, is_bank_text: bool
) -> Precedent | None:
    """Return the precedent of the payee that the text names, if possible one with the same accounts."""
    accounts = {leg.account for leg in postings}
    return max(
        (found for found in history.precedents.like(text, day) if _is_named(found, text, is_bank_text)),
        key=lambda found: (
            bool(found.entry.payee),
            found.named,
            len(accounts & {leg.account for leg in found.entry.postings}),
        ),
        default=None,
    )


def _sentence(marked: Marked) -> str:
    """Return a long note whole, but for a date that opens it."""
    text = phrases.printable(marked.text[:2000])
    for start, end in marked.facts.spans:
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
