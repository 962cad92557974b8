"""Leaves a note with the figures that are money, and works out those that are sums."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal
from unicodedata import category

from beanproof.findings import Code, Finding
from beanproof.reading.phrasing import PHRASING, listed
from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.spans import CLEAR, MONEY, Edit, Marked
from beanproof.records import Books
from beanproof.text.arithmetic import read_sums
from beanproof.text.currencies import money_codes, usual_places
from beanproof.text.figure import Unit
from beanproof.text.words import stem, tokens

OPERANDS = (*MONEY, Role.QUANTITY, Role.RATE)
"""The roles of a figure from which an amount may be worked out."""
_SHARES = Unit.FRACTION, Unit.PERCENT
_NO_OPERAND = 0.1
"""Below this chance of such a role, a figure is left out."""


def is_trade(marked: Marked, books: Books) -> bool:
    """Whether the note counts shares or a commodity. Its quantities and dates then belong in the entry."""
    commodities = books.places.keys() - money_codes() - {books.currency}
    if marked.having(Role.COMMODITY) or any(word.text.upper() in commodities for word in marked.tags.words):
        return True
    for figure in marked.facts.figures:
        following = "".join(marked.text[figure.end :].split()[:1]).strip(",.")
        is_unit = stem(following) in listed("figures", "units") or (
            following.isupper() and len(following) > 1
        )
        if marked.role(figure) is Role.QUANTITY and (figure.currency or is_unit):
            return True
    return False


def sum_edits(marked: Marked, books: Books) -> Iterator[Edit]:
    """Yield the value of `3.80*4`. In "45+10 tip" the parts may belong to two accounts, and stay."""
    for value, start, end in read_sums(marked.text) if not marked.is_prose else ():
        numbers = [word for word in marked.tags.words if start <= word.start < end and word.kind == "digits"]
        written = marked.text[start:end]
        if not numbers or marked.tags.chance(numbers[0].start, numbers[0].end, *OPERANDS) < 0.5:
            continue
        if any(span.overlaps(start, end) for span in marked.having(Role.RETRACTED, Role.CORRECTION)):
            continue
        is_last = not any(span.role is Role.ITEM and 0 <= span.start - end <= 1 for span in marked.spans)
        # Neither "2/3 of" nor the "2/10" of credit terms is a division.
        is_share = any(f.unit in _SHARES and f.start == start for f in marked.facts.figures)
        if not is_share and (not {"+", "-"} & set(written) or (is_last and " -" not in written)):
            yield Edit(start, end, _rounded(value, books))


def figure_edits(marked: Marked, books: Books) -> Iterator[Edit | Finding]:
    """Yield edits that take out balances, references and the like, and multiply a price by its quantity."""
    if marked.is_prose:
        return
    for figure in marked.facts.figures:
        if figure.unit in (Unit.MONEY, Unit.NUMBER) and marked.chance(figure, *OPERANDS) < _NO_OPERAND:
            yield Edit(figure.start, figure.end)
            following = {token.stem for token in tokens(marked.text[figure.end :])[:2]}
            if following & listed("figures", "change") and marked.figures(Role.ASIDE) == [figure]:
                message = f'Is "{marked.written(figure)}" in change taken off the amount already?'
                yield Code.UNCLEAR_AMOUNT.finding(message, "Give only what it cost.")
    if not marked.having(Role.RATE, Role.DISCOUNT):
        yield from _counted(marked, books)


def _counted(marked: Marked, books: Books) -> Iterator[Edit | Finding]:
    """A count multiplies the one price, and says nothing about a total."""
    quantities, prices = marked.having(Role.QUANTITY), marked.figures(Role.PRICE)
    counted, amounts = marked.figures(Role.QUANTITY), marked.figures(Role.AMOUNT)
    if not prices and all(marked.chance(figure, Role.AMOUNT) >= CLEAR for figure in amounts):
        for figure in counted:
            if figure.unit in (Unit.NUMBER, Unit.FRACTION) and marked.chance(figure, *MONEY) < _NO_OPERAND:
                yield Edit(figure.start, figure.end)
                if not amounts:
                    message = f'"{marked.written(figure)}" says how many, and nothing says how much.'
                    yield Code.NO_AMOUNT.finding(message, "Give the price, or the total.")
    if amounts or len(prices) != 1 or len(quantities) != 1 or prices[0].alternative is not None:
        return
    (quantity,), (price,) = quantities, prices
    counts = PHRASING["counts"]
    named = [Decimal(counts[word]) for word in quantity.text.lower().split() if word in counts]
    values = [figure.value for figure in counted] or named
    if len(values) == 1 and all(figure.unit is Unit.NUMBER for figure in counted):
        yield Edit(quantity.start, quantity.end)
        yield Edit(price.start, price.end, f"{_rounded(values[0] * price.value, books)} {price.currency}")
        each = (word for word in marked.tags.words if stem(word.text) in listed("figures", "each"))
        yield from (Edit(word.start, word.end) for word in each)


def _rounded(value: Decimal, books: Books) -> str:
    places = usual_places(books.currency, books)
    return f"{value.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places):.{places}f}"


def unread_amounts(marked: Marked, edits: list[Edit], books: Books) -> Iterator[Finding]:
    """Doubt words of an amount that the parser can't read, such as a currency that it does not know."""
    read = [*marked.facts.spans, *((edit.start, edit.end) for edit in edits)]
    for span in marked.having(Role.AMOUNT, Role.PRICE) if not marked.is_prose else ():
        words = (marked.tags.words[at] for at in marked.tags.within(span.start, span.end))
        rest = [
            marked.text[word.start : word.end]
            for word in words
            if (word.kind or category(word.text[0]) == "Sc") and word.text not in listed("figures", "empty")
            if word.text.upper() not in (money_codes() if span.role is Role.PRICE else {books.currency})
            if not any(start <= word.start < end for start, end in read)
        ]
        if rest:
            message = f'What does "{" ".join(rest)}" mean here?'
            yield Code.UNCLEAR_AMOUNT.finding(message, "Give the amount in digits, with its currency's code.")
