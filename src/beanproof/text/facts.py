"""What a text states outright: its figures, dates, tags and links."""

import datetime
import re
from typing import NamedTuple

from beanproof.records import Books
from beanproof.text.amounts import read_figures
from beanproof.text.credit_terms import read_terms
from beanproof.text.dates import DateMention, read_dates
from beanproof.text.figure import Figure
from beanproof.text.identifiers import claim_identifiers, claim_names
from beanproof.text.tokens import Span, Tokens

# Beancount allows only these characters in a tag or a link.
_MARK = re.compile(r"[#^]([A-Za-z0-9_/.-]*[A-Za-z0-9])(?![A-Za-z0-9_/.-]*\w)")
_REFERENCE = re.compile(r"[0-9][0-9_/.-]*[A-Za-z]?|[A-Z]{1,4}-?[0-9][0-9-]*")


class Facts(NamedTuple):
    """All that parsing finds in a text. Spans are offsets into the text as it was given."""

    figures: tuple[Figure, ...]
    dates: tuple[DateMention, ...]
    date: datetime.date
    """When the event happened, or else today."""
    date_stated: bool
    date_alternative: datetime.date | None = None
    date_vague: bool = False
    """The text says only "last week" or "in March", so the day is a guess."""
    tags: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    spans: tuple[Span, ...] = ()
    """What a narration leaves out, in order: figures, the event's date with its "on", tags and links.
    Identifiers and incidental dates stay in."""
    unreadable: tuple[str, ...] = ()
    """Dates that no calendar has, such as "31 February". A note with one needs a question."""


def read_facts(text: str, today: datetime.date, books: Books) -> Facts:
    """Parse a text. Each stage claims its tokens, and the later ones read what is left."""
    tokens = Tokens(text)
    marks = _read_marks(tokens)
    claim_names(tokens)
    terms = read_terms(tokens)
    dates, unreadable = read_dates(tokens, today, books)
    claim_identifiers(tokens, today, books)
    figures = sorted(terms + read_figures(tokens, books), key=lambda figure: figure.start)
    event = min((date for date in dates if not date.incidental), key=lambda date: date.vague, default=None)
    return Facts(
        figures=tuple(figures),
        dates=tuple(dates),
        date=event.date if event else today,
        date_stated=event is not None,
        date_alternative=event.alternative if event else None,
        date_vague=event is not None and event.vague,
        tags=tuple(dict.fromkeys(marks["#"])),
        links=tuple(dict.fromkeys(marks["^"])),
        spans=tuple(sorted(tokens.spans)),
        unreadable=tuple(unreadable),
    )


def _read_marks(tokens: Tokens) -> dict[str, list[str]]:
    """Claim the tags and links, and return them by their sign. `#221` and `#A12` are references."""
    marks: dict[str, list[str]] = {"#": [], "^": []}
    for index in tokens.unclaimed():
        sign = tokens[index]
        if sign.text not in marks or (sign.glued and tokens[index - 1].kind):
            continue
        found = _MARK.match(tokens.text, sign.start, sign.start + 200)
        if found and not (sign.text == "#" and _REFERENCE.fullmatch(found[1])):
            stop = index + 1
            while stop < len(tokens) and tokens[stop].start < found.end():
                stop += 1
            marks[sign.text].append(found[1])
            tokens.claim(index, stop)
    return marks
