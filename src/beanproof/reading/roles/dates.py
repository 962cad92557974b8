"""The day that a note's date words name. A day that only looks like one is taken out."""

import datetime
import re
from collections.abc import Iterator
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from beanproof.findings import Code, Finding
from beanproof.reading.phrasing import listed
from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.spans import Edit, Marked, Span
from beanproof.records import Books
from beanproof.text.dates import DateMention
from beanproof.text.facts import read_facts
from beanproof.text.tokens import vocabulary
from beanproof.text.words import tokens, words

_NO_DATE = 0.15
"""Below this chance of being the event's date, words that parse as one are something else."""
_SHORTEST_SLIP = 5
_CLOCK = re.compile(r"(?<![0-9])[0-9]{1,2}(?::[0-9]{2}){1,2}")
_COMPACT = re.compile(r"\b(20[0-9]{2})([01][0-9])([0-3][0-9])\b")


def date_edits(marked: Marked, today: datetime.date, books: Books) -> Iterator[Edit | Finding]:
    """Yield edits after which the parser finds the event's day, and doubts where it can't."""
    parsed = [mention for mention in marked.facts.dates if not mention.incidental]
    spans = marked.having(Role.DATE)
    for mention in parsed if not marked.is_prose else ():
        if _is_other(mention, marked) and not any(s.overlaps(mention.start, mention.end) for s in spans):
            yield Edit(mention.start, mention.end)
            if not spans and _may_be_the_events(mention, marked, today):
                yield _which_day(mention, marked)
    for mention in marked.facts.dates if not (parsed or spans or marked.is_prose) else ():
        # The parser passes over "order of 14 May", which may be the day of the purchase.
        is_dated = words(marked.text[: mention.start])[-1:] in (["of"], ["from"])
        if is_dated and _may_be_the_events(mention, marked, today):
            yield _which_day(mention, marked)
    for span in spans:
        near = [mention for mention in marked.facts.dates if span.overlaps(mention.start, mention.end)]
        if not near and _says_nothing(span.text):
            continue
        if len(near) == 1 and _covers(near[0], marked.text, span.start, span.end):
            has_day = any(not _is_other(mention, marked) for mention in parsed)
            if near[0].incidental and not (has_day or near[0].vague or marked.is_prose) and len(spans) == 1:
                yield _unclear(span)
        elif not near and _follows_name(span, marked):
            yield _unclear(span)
        elif day := _alone(span, today, books):
            yield Edit(min([span.start, *(m.start for m in near)]), span.end, f"on {day}")
        elif not (marked.is_prose or marked.facts.unreadable):
            yield _unclear(span)


def _is_other(mention: DateMention, marked: Marked) -> bool:
    """Whether a date is tagged as another day's, as a mere stretch of time, or as a part of a name."""
    if marked.tags.chance(mention.start, mention.end, Role.DATE) >= _NO_DATE:
        return False
    if mention.vague:
        return True
    names = marked.having(Role.PAYEE, Role.ITEM)
    return marked.tags.chance(mention.start, mention.end, Role.OTHERDATE, Role.REFERENCE) >= 0.5 or any(
        name.start <= mention.start
        and mention.end <= name.end
        and len(name.text) > mention.end - mention.start
        for name in names
    )


def _may_be_the_events(mention: DateMention, marked: Marked, today: datetime.date) -> bool:
    """A due date lies ahead. A past day that is a note's only one is too likely the event's to be dropped."""
    is_past = not mention.vague and mention.date < today
    return is_past and marked.tags.chance(mention.start, mention.end, Role.OTHERDATE) >= 0.5


def _which_day(mention: DateMention, marked: Marked) -> Finding:
    message = f'Did this happen today, or on "{marked.text[mention.start : mention.end]}"?'
    return Code.UNCLEAR_DATE.finding(message, "Give the day of the event first.")


def _follows_name(span: Span, marked: Marked) -> bool:
    """Whether a weekday in full, which the parser passed over, may end a shop's name."""
    is_weekday = span.text.istitle() and span.text.endswith("day")
    return is_weekday and any(shop.end + 1 == span.start for shop in marked.having(Role.PAYEE))


def _unclear(span: Span) -> Finding:
    return Code.UNCLEAR_DATE.finding(f'Which day is "{span.text}"?', "Give the day of the event as a date.")


def _covers(mention: DateMention, text: str, start: int, end: int) -> bool:
    """Whether a date takes in all the words of a span that matter."""
    return _says_nothing(f"{text[start : max(start, mention.start)]} {text[mention.end : end]}")


def _says_nothing(text: str) -> bool:
    """Whether some words leave the day as it is, as "at 14:30" does."""
    return all(token.stem in listed("dates", "empty") for token in tokens(_CLOCK.sub("", text)))


def _alone(span: Span, today: datetime.date, books: Books) -> datetime.date | None:
    """Read a span that is known to be a date, so "Sat", "3-16" and "yesturday" are no longer in doubt."""
    written = _COMPACT.sub(r"\1-\2-\3", " ".join(map(_respelt, span.text.split())))
    text = f"1.00 on {written}"
    found = read_facts(text, today, books).dates
    if len(found) != 1 or found[0].vague or found[0].alternative or not _covers(found[0], text, 5, len(text)):
        return None
    return found[0].date


@cache
def _date_words() -> list[str]:
    tables = (vocabulary("dates")[name].values() for name in ("offsets", "weekdays", "months"))
    spellings = {word for table in tables for entry in table for word in entry.replace("_", " ").split()}
    return sorted(word for word in spellings if word.isascii() and len(word) >= _SHORTEST_SLIP)


def _respelt(word: str) -> str:
    if len(word) < _SHORTEST_SLIP or not word.isalpha():
        return word
    near = process.extract(word.lower(), _date_words(), scorer=OSA.distance, score_cutoff=1 + (len(word) > 7))
    return near[0][0] if near and (len(near) == 1 or near[0][1] < near[1][1]) else word
