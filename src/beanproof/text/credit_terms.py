"""Reads credit terms: a discount, the days to earn it, and the days to pay."""

from decimal import Decimal

from beanproof.text.figure import Figure, Unit
from beanproof.text.numerals import readings
from beanproof.text.tokens import Tokens


def read_terms(tokens: Tokens) -> list[Figure]:
    """Claim credit terms such as `2/10, n/30`, which would otherwise pass for dates."""
    figures = []
    if tokens.words.isdisjoint(("n", "net", "terms", "eom")):
        return []
    for index in tokens.unclaimed():
        slash = index + 1 + (tokens[index + 1].text == "%")
        if tokens[index].kind == "digits" and tokens[slash].text == "/" and _is_days(tokens, slash + 1):
            rate, follower = (
                readings(tokens[index].text)[0],
                slash + 2 + (tokens[slash + 2].text in (",", ";")),
            )
            announced = "terms" in (tokens[index - 1].text, tokens[index - 2].text, tokens[follower].text)
            if rate and rate <= 10 and (announced or tokens[follower].text in ("n", "net", "eom")):
                figures.append(Figure(rate / 100, Unit.PERCENT, *tokens.span(index, slash)))
                figures.append(_days(tokens, slash + 1))
                tokens.claim(index, slash + 2)
        elif tokens[index].text in ("n", "net"):
            days = index + 1 + (tokens[index + 1].text in ("/", "-"))
            # "Gross 100, net 90" gives an amount.
            is_term = days > index + 1 or (
                tokens[days].text in ("7", "10", "14", "15", "30", "45", "60", "90")
                and "gross" not in tokens.words
            )
            if is_term and _is_days(tokens, days):
                figures.append(_days(tokens, days))
                tokens.claim(index, days + 1)
    return figures


def _is_days(tokens: Tokens, index: int) -> bool:
    return tokens.free(index).whole and int(tokens[index].text) <= 180 and not tokens.joins(index + 1, "/")


def _days(tokens: Tokens, index: int) -> Figure:
    return Figure(Decimal(tokens[index].text), Unit.DAYS, *tokens.span(index, index + 1))
