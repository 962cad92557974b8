"""Tells from the words around a date what it is the date of."""

from beanproof.text.tokens import Tokens, cues, meanings


def is_incidental(tokens: Tokens, first: int, stop: int, *, vague: bool) -> bool:
    """Whether the date in these tokens is not when the event happened."""
    if tokens.joins(stop, "'") or tokens[stop].text == "的":
        return (
            tokens[first].text not in ("today", "yesterday", "tonight") and tokens[stop - 1].text != "night"
        )
    cue = cues("dates", "incidental").before(tokens, first - (tokens[first - 1].text in ("the", ":")))
    if cue and tokens[first - 2].text != "as":
        # "Taxi from last night" and "lunch for today" say when it happened.
        return tokens[first - 1].text not in ("for", "from") or not meanings("dates", "offsets").at(
            tokens, first
        )
    if cues("dates", "described").at(tokens, stop):
        determined = tokens[first].text == "the" or cues("dates", "determiner").before(tokens, first)
        if vague or (determined and tokens[first - 1].text != "on"):
            return True
    # A bare month says what is paid for: "March gym", "rent March".
    names_month = meanings("dates", "months").at(tokens, first) or tokens[stop - 1].text in ("月", "份")
    if vague and names_month and not _places_event(tokens, first):
        return True
    if vague and _is_background(tokens, stop) and first > 2:
        return True
    return _follows_earlier_deal(tokens, first) or _is_deferred(tokens, first)


def _is_background(tokens: Tokens, stop: int) -> bool:
    """Whether another sentence follows, as in "It bought lamps last week. It returns two"."""
    return any(
        tokens[index].text == "." and tokens.written(index + 1).istitle() and tokens[index + 3].text
        for index in range(stop, stop + 20)
    )


def _places_event(tokens: Tokens, month: int) -> bool:
    return bool(
        cues("dates", "in_month").before(tokens, month) or meanings("dates", "stretches").at(tokens, month)
    )


def _is_deferred(tokens: Tokens, first: int) -> bool:
    """Whether a later clause says what is still to come: "got the bill; will pay next month"."""
    promised = False
    for index in range(first - 1, max(first - 12, 0), -1):
        if cues("dates", "new_clause").at(tokens, index):
            return promised
        promised = promised or bool(cues("dates", "deferral").at(tokens, index))
    return False


def _follows_earlier_deal(tokens: Tokens, first: int) -> bool:
    """Whether the date belongs to a second verb, as in "paid for the goods bought on 3 March"."""
    verb = 0
    for index in range(first - 1, max(first - 25, -1), -1):
        if cues("dates", "new_clause").at(tokens, index):
            return False
        # "Got paid on Friday" has one verb.
        apart = verb - index > 1 or tokens[index].text in ("that", "which")
        if verb and apart and cues("dates", "main_clause").at(tokens, index):
            return True
        if not verb and first - index <= 6 and cues("dates", "earlier_deal").at(tokens, index):
            verb = index
    return False


def is_upcoming(tokens: Tokens, first: int) -> bool:
    """Whether the words before a date put it ahead, as "due" does."""
    return bool(cues("dates", "upcoming").before(tokens, first - (tokens[first - 1].text in ("on", "in"))))


def is_past_month(tokens: Tokens, first: int) -> bool:
    """Whether a bare month says when something happened."""
    return _places_event(tokens, first) and not (is_upcoming(tokens, first) or _is_deferred(tokens, first))
