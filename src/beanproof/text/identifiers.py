"""Marks the digits that are no amounts: names, references, clock times, years and ordinals."""

from datetime import date

from beanproof.records import Books
from beanproof.text.currencies import currency_after, currency_before, is_marked
from beanproof.text.tokens import Tokens, cues, meanings


def claim_names(tokens: Tokens) -> None:
    """Claim names such as 7-Eleven and 401k, before any part of them is read as a date or a number."""
    for index in tokens.unclaimed():
        found = cues("amounts", "names_with_digits").at(tokens, index)
        if (
            found
            and tokens[index - 1].text not in ("$", "€", "£", "-")
            and not tokens.joins(found[1], "-", "/")
        ):
            tokens.claim(index, found[1], consumed=False)


def claim_identifiers(tokens: Tokens, today: date, books: Books) -> None:
    """Claim each run of digits that is no figure. They stay in the narration."""
    numbers = [index for index in tokens.unclaimed() if tokens[index].kind == "digits"]
    marked = {index for index in numbers if is_marked(tokens, index, books)}
    large = marked | {index for index in numbers if len(tokens[index].text) > 1}
    has_amount = bool(marked) or any(not tokens[index].whole for index in numbers)
    for index in numbers:
        if not tokens.free(index).text:
            continue
        stop = _clock(tokens, index)
        if not stop and tokens[index].whole:
            stop = _reference(tokens, index, books, marked=index in marked)
            if not stop and index not in marked:
                alone = not large or large == {index}
                named = _document(tokens, index, alone, has_amount) or _year(tokens, index, alone, today)
                stop = _chain_end(tokens, index) if named else 0
        if stop:
            tokens.claim(index, stop, consumed=False)


def _clock(tokens: Tokens, index: int) -> int:
    """Where a time such as `14:30`, `5pm` or `7.30 am` stops, or 0."""
    hour, _, minute = tokens[index].text.partition(".")
    if not (hour.isdigit() and len(hour) < 3 and int(hour) < 25 and len(minute) in (0, 2) and minute < "60"):
        return 0
    stop = index + 1
    while tokens.joins(stop, ":") and tokens[stop + 1].whole and len(tokens[stop + 1].text) == 2:
        stop += 2
    if found := cues("amounts", "clock").at(tokens, stop):
        return found[1]
    # In German, "12 am Kiosk" is an amount and a place.
    if tokens[stop].text == "am" and (tokens[stop].glued or tokens[index - 1].text in ("at", "around")):
        return stop + 1
    return stop if stop > index + 1 else 0


def _chain_end(tokens: Tokens, index: int) -> int:
    """Where a reference such as `2026-0042/B` stops."""
    stop = index + 1
    while True:
        step = tokens.joins(stop, "-", "/")
        token = tokens.free(stop + step)
        if not token.glued or not (token.whole or token.kind == "word"):
            return stop
        stop += step + 1


def _reference(tokens: Tokens, index: int, books: Books, *, marked: bool) -> int:
    """Where a reference stops that its spelling gives away, such as `#221`, `A12` or `0042`; or 0."""
    token, previous = tokens[index], tokens[index - 1]
    if token.glued and currency_before(tokens, index, books):
        return 0
    if previous.text == "#" or (not marked and cues("amounts", "labels").before(tokens, index)):
        return _chain_end(tokens, index)
    if tokens[index + 1].glued and (ordinal := cues("amounts", "ordinal").at(tokens, index + 1)):
        return 0 if tokens.joins(index - 1, "/") else ordinal[1]
    if marked or tokens[index + 1].text == "000":
        return 0
    if phone := _phone(tokens, index):
        return phone
    if token.glued and cues("amounts", "times").before(tokens, index):
        masks_card = len(token.text) == 4 and tokens[index - 2].kind != "digits"
        return index + 1 if masks_card else 0
    if token.glued and previous.kind == "word":
        is_code = len(previous.text) < 4 or tokens.written(index - 1).isupper()
        return _chain_end(tokens, index) if is_code and not currency_after(tokens, index - 1, books) else 0
    if tokens.joins(index - 1, "-") and tokens[index - 2].kind == "word":
        document = cues("amounts", "documents").before(tokens, index - 1)
        return _chain_end(tokens, index) if document or tokens.written(index - 2).isupper() else 0
    continues = (previous.kind == "digits" and len(token.text) == 3) or (
        previous.text in (".", ",") and token.glued
    )
    if len(token.text) > 9 or (token.text[0] == "0" and len(token.text) > 2 and not continues):
        return _chain_end(tokens, index)
    return 0


def _phone(tokens: Tokens, index: int) -> int:
    """Where `555-0142`, `(415) 555-0142` or `+49 30 901820` stops, or 0."""
    international = tokens[index - 1].text == "+" and tokens[index].glued and len(tokens[index].text) < 3
    stop = index + 1 + (tokens[index - 1].text == "(" and tokens[index + 1].text == ")")
    groups = [tokens[index].text]
    while len(groups) < 6:
        step = tokens.joins(stop, "-")
        if not tokens.free(stop + step).whole or not (step or international or tokens[stop - 1].text == ")"):
            break
        groups.append(tokens[stop + step].text)
        stop += step + 1
    lengths = [len(group) for group in groups]
    is_local = lengths == [3, 4] and not groups[1].endswith("00")
    return stop if is_local or (len(groups) > 2 and sum(lengths) > 8) else 0


def _document(tokens: Tokens, index: int, alone: bool, has_amount: bool) -> bool:
    """`invoice 1042` names an invoice, but `invoice 500` and `dinner check 84` may well give its amount."""
    if not cues("amounts", "documents").before(tokens, index):
        return False
    after = index + 1 + tokens.joins(index + 1, "-")
    if cues("amounts", "measures").at(tokens, after) or meanings("amounts", "periods").at(tokens, after):
        return False
    if tokens[after].text in ("k", "x", "@", "at", "plus", "+") or tokens[after].text.startswith("000"):
        return False
    number = int(tokens[index].text)
    return (has_amount and number % 50 != 0) or (number % 5 != 0 and not (alone and number < 1000))


def _year(tokens: Tokens, index: int, alone: bool, today: date) -> bool:
    year = int(tokens[index].text)
    if not 1950 <= year <= today.year + 40:
        return False
    if cues("amounts", "before_year").before(tokens, index):
        return year % 50 != 0
    if year % 50 == 0 or year > today.year + 1:
        return False
    if after := cues("amounts", "after_year").at(tokens, index + 1):
        return not alone or not tokens[after[1] - 1].text.isascii()
    return not alone and year > 2000 and bool(cues("amounts", "before_likely_year").before(tokens, index))
