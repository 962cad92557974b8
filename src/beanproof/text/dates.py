"""Finds the dates in a text, and marks those that are not the day of the event."""

import datetime
from contextlib import suppress
from typing import NamedTuple

from beanproof.records import Books
from beanproof.text.calendars import DAYS_AHEAD, add_months, nearest, shifted, work_out
from beanproof.text.currencies import is_marked
from beanproof.text.date_patterns import DateMatcher, Match
from beanproof.text.date_roles import is_incidental, is_past_month, is_upcoming
from beanproof.text.tokens import Tokens, cues, meanings, vocabulary

_RECENT = 31
"""Days within which a note is usually written."""


class DateMention(NamedTuple):
    """A date with its place in the text."""

    date: datetime.date
    start: int
    end: int
    alternative: datetime.date | None = None
    """The other reading of `3/11`, where nothing settles the order."""
    incidental: bool = False
    """Not when the event happened: "due 5 May", "for March", "last month's bill"."""
    vague: bool = False
    """The text names a stretch of time and no day: "last week", "in March"."""


class _Found(NamedTuple):
    date: datetime.date | None
    """None where the calendar has no such day."""
    stop: int
    alternative: datetime.date | None = None
    vague: bool = False


def read_dates(tokens: Tokens, today: datetime.date, books: Books) -> tuple[list[DateMention], list[str]]:
    """Claim the dates. Return them, and the words of those that no calendar has."""
    reader = _DateReader(tokens, today, books)
    mentions: list[DateMention] = []
    unreadable = []
    for index in tokens.unclaimed():
        if not (found := reader.read(index)):
            continue
        start, end = tokens.span(index, found.stop)
        incidental = is_incidental(tokens, index, found.stop, vague=found.vague)
        if found.date is None:
            unreadable.append(tokens.text[start:end])
        else:
            mentions.append(DateMention(found.date, start, end, found.alternative, incidental, found.vague))
        lead_in = None if incidental else cues("dates", "lead_in").before(tokens, index)
        # "Rent for March" is a better narration than "Rent for".
        tokens.claim(lead_in[1] if lead_in else index, found.stop, consumed=not incidental)
    return mentions, unreadable


class _DateReader:
    def __init__(self, tokens: Tokens, today: datetime.date, books: Books) -> None:
        self.tokens, self.today, self.books = tokens, today, books
        self.matcher = DateMatcher(tokens, today, books)

    def read(self, first: int) -> _Found | None:
        """Return the longest date that starts here."""
        readings = (self._numeric(first), self._patterned(first), self._phrase(first))
        return max((found for found in readings if found), key=lambda found: found.stop, default=None)

    def _phrase(self, first: int) -> _Found | None:
        tokens = self.tokens
        with suppress(ValueError, OverflowError):
            if offset := meanings("dates", "offsets").at(tokens, first):
                # "Morgen" is also the morning.
                if tokens[first - 1].text in ("usa", "guten", "am", "gestern"):
                    return None
                return _Found(self.today + datetime.timedelta(int(offset[0])), offset[1])
            if (stretch := meanings("dates", "stretches").at(tokens, first)) and tokens[
                first - 1
            ].text != "the":
                unit, count = stretch[0].split()
                return _Found(shifted(self.today, unit, int(count)), stretch[1], vague=True)
        return None

    def _patterned(self, first: int) -> _Found | None:
        match = self.matcher.longest(first)
        if not match or not self._is_meant(first, match):
            return None
        if match.rule == "weekday":
            # "Friday, 11 March" is one date.
            after = match.stop + (self.tokens[match.stop].text == ",")
            exact = self.matcher.longest(after)
            if exact and exact.rule in ("calendar", "day_of_month") and self._is_meant(after, exact):
                match = exact
        vague = match.rule == "month" or match.values.get("period", 0) < 0
        try:
            day = work_out(match.rule, match.values, self.today, upcoming=is_upcoming(self.tokens, first))
            # "Rent for April" may be paid ahead, but "worked in April" was last year.
            if "lone_month" in match.values and day > self.today and is_past_month(self.tokens, first):
                day = add_months(day, -12)
        except (ValueError, OverflowError):
            return _Found(None, match.stop)
        return _Found(day, match.stop, vague=vague)

    def _is_meant(self, first: int, match: Match) -> bool:
        """Whether words that fit a pattern are used as a date."""
        tokens, stop = self.tokens, match.stop
        if match.rule == "weekday":
            return not (
                cues("dates", "not_after").before(tokens, first)
                or cues("dates", "not_before").at(tokens, stop)
            )
        if match.rule == "day_of_month" and "ordinal" in match.values:
            if tokens.joins(stop, "-") or cues("dates", "ranked").at(tokens, stop):
                return False
            ends = tokens[stop].kind != "word" or cues("dates", "after_day").at(tokens, stop)
            introduced = "on" in (tokens[first - 1].text, tokens[first].text) or is_upcoming(
                self.tokens, first
            )
            return sum(map(bool, (ends, introduced, tokens[first + 1].whole))) > 1
        if match.rule == "day_of_month":
            return tokens[stop].text not in ("线", "楼", "元")
        if match.rule == "calendar" and tokens[first].whole and stop == first + 2:
            return self._day_comes_first(first)
        is_doubtful = cues("dates", "doubtful").at(tokens, first)
        return not (is_doubtful and cues("dates", "before_no_month").before(tokens, first))

    def _day_comes_first(self, first: int) -> bool:
        """`12 may` starts a date, but not in "12 may be wrong" or "lunch 12 May 3rd"."""
        tokens = self.tokens
        if tokens[first + 1].text == "may" and cues("dates", "after_may").at(tokens, first + 2):
            return False
        if first == 0 or tokens[first - 1].text == "on" or tokens[first + 1].text == "月":
            return True
        rival = self.matcher.longest(first + 1)
        if rival and rival.rule == "calendar" and tokens[first + 1].text.isascii():
            return False
        # "Paid 30 March rent" has no other amount.
        described = cues("dates", "described").at(tokens, first + 2)
        return not described or self.matcher.has_number_outside(first, first + 2)

    def _numeric(self, first: int) -> _Found | None:
        tokens = self.tokens
        if (
            tokens[first].kind != "digits"
            or tokens.joins(first - 1, "-", "/")
            or tokens[first - 1].text == "#"
        ):
            return None
        parts, stop, separator = tokens[first].text.split("."), first + 1, "."
        if len(parts) == 1 and tokens.joins(stop, "/", "-"):
            separator = tokens[stop].text
            while len(parts) < 4 and tokens.joins(stop, separator) and tokens.free(stop + 1).kind == "digits":
                parts.append(tokens[stop + 1].text)
                stop += 2
        shape = tuple(len(part) if part.isdigit() else 0 for part in parts)
        if len(shape) == 3 and shape[0] == 4 and {*shape[1:]} <= {1, 2}:
            with suppress(ValueError):
                return _Found(datetime.date(*map(int, parts)), stop)
            return _Found(None, stop)
        if len(shape) not in (2, 3) or not {*shape[:2]} <= {1, 2} or shape[2:] not in ((), (2,), (4,)):
            return None
        one, two, *rest = map(int, parts)
        if not rest and not self._is_short_date(first, stop, separator, one, two):
            return None
        if min(one, two) > 12 or max(one, two) > 31 or not one * two:
            return _Found(None, stop) if shape[2:] == (4,) else None
        year = rest[0] + (2000 if shape[2] == 2 else 0) if rest else None
        stop += separator == "." and not rest and tokens[stop].text == "." and tokens[stop].glued
        return self._ordered(one, two, year, separator, first, stop)

    def _is_short_date(self, first: int, stop: int, separator: str, one: int, two: int) -> bool:
        """Whether `11/03` or `11.03` is a date, and neither a share, a range nor a price."""
        tokens = self.tokens
        if is_marked(tokens, first, self.books) or is_marked(tokens, stop - 1, self.books):
            return False
        introduced = tokens[first - 1].text in ("on", "am", "vom", "bis", "от", "due", "dated")
        if separator == "/":
            is_share = one < two <= 12 and tokens[first].text[0] != "0" and tokens[stop - 1].text[0] != "0"
            if not is_share or introduced:
                return tokens[stop].text != "of"
            shares = cues("dates", "after_fraction").at(tokens, stop) or (
                tokens[stop].glued and tokens[stop].kind
            )
            return not shares and (
                first == 0 or two > 4 or (stop == len(tokens) and tokens[first - 1].kind == "digits")
            )
        if not self.matcher.has_number_outside(first, stop) and tokens[first - 1].text != "am":
            return False
        if separator == "-":
            return introduced
        dotted = tokens[stop].text == "." and tokens[stop].glued
        opens = first == 0 and dotted
        return two <= 12 and (
            opens or (introduced and (dotted or tokens[first - 1].text not in ("due", "on")))
        )

    def _ordered(self, one: int, two: int, year: int | None, separator: str, first: int, stop: int) -> _Found:
        """Settle which of two numbers is the month."""
        orders = vocabulary("dates")["order"]
        month_first = separator != "." and self.books.currency in orders["month_first"].split()
        ahead = 270 if is_upcoming(self.tokens, first) else DAYS_AHEAD
        days = []
        for month, day in ((one, two), (two, one)) if month_first else ((two, one), (one, two)):
            with suppress(ValueError):
                days.append(
                    datetime.date(year, month, day) if year else nearest(self.today, month, day, ahead=ahead)
                )
        if len(set(days)) < 2 or separator == ".":
            return _Found(days[0] if days else None, stop)
        near, far = sorted(days, key=lambda day: abs(day - self.today))
        is_recent = [-DAYS_AHEAD <= (self.today - day).days <= _RECENT for day in (near, far)]
        if self.books.currency in orders["either"].split():
            return _Found(near, stop, None if is_recent == [True, False] else far)
        if near != days[0] and is_recent[0]:
            # The currency's usual order gives one day, but the other is nearer to today.
            return _Found(days[0], stop, near) if is_recent[1] else _Found(near, stop, far)
        return _Found(days[0], stop)
