"""`beanproof ratios`: how well a ledger covers what falls due soon."""

import datetime
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanproof.cli.options import json_option, ledger_option, required
from beanproof.cli.terminal.screen import Screen, print_json
from beanproof.inputs import parse_date

if TYPE_CHECKING:
    from beanproof.ledger.ledger import Ledger
    from beanproof.ledger.ratios import Line, Position, Quick


@click.command
@ledger_option
@click.option(
    "--date", "--today", type=parse_date, metavar="DATE", help="At the end of this day; else today."
)
@click.option(
    "--quick",
    type=click.Choice(["less-inventories", "liquid-assets"]),
    default="less-inventories",
    show_default=True,
    help="Current assets less inventories, or only cash, securities and receivables.",
)
@click.option("--currency", default="", metavar="CODE", help="Count this currency, not the main one.")
@json_option
def ratios(ledger: Path | None, date: datetime.date | None, quick: str, currency: str, as_json: bool) -> None:
    """Show the current, quick and cash ratio, with the accounts behind each.

    An account is classed by its name. To overrule that, put a line such as `liquidity: "cash"` under its
    `open`: cash, securities, receivable, inventory, current or noncurrent. Lots count at their cost.

    \b
    beanproof ratios -f books.beancount --date 2026-03-31
    """
    from beanproof.ledger.ledger import Ledger
    from beanproof.ledger.ratios import Position, Quick

    books, day = Ledger.open(required(ledger)), date or datetime.date.today()
    position, screen = Position.of(books, day, currency.upper()), Screen.beside(as_json)
    screen.problems(books.problems)
    warnings = list(_warnings(books, position))
    if as_json:
        print_json({"date": day.isoformat(), **_fields(position, Quick(quick)), "warnings": warnings})
        return
    screen.say(f"At the end of {day}, in {position.currency}\n")
    _show(screen, position, Quick(quick))
    for warning in warnings:
        screen.say(warning, "yellow")


def _warnings(ledger: "Ledger", position: "Position") -> Iterator[str]:
    from beanproof.ledger.liquidity import Basis, Liquidity, declared

    for name, account in ledger.books.accounts.items():
        if account.liquidity and not declared(account.liquidity):
            yield f'{name}: liquidity "{account.liquidity}" is ignored. Use one of {", ".join(Liquidity)}.'
    for line in position.left_out:
        yield f"{line.account}: {line.amount:,f} {line.currency} is left out, as no exchange rate is guessed."
    for line in position.lines:
        if line.basis is Basis.ASSUMED and line.currency == position.currency:
            yield f"{line.account} is taken as {line.liquidity}: its name does not tell. Set `liquidity`."


def _show(screen: Screen, position: "Position", quick: "Quick") -> None:
    from beanproof.ledger.ratios import Quick, Ratio

    other = next(kind for kind in Quick if kind is not quick)
    quotients = {ratio: position.ratio(ratio, quick) for ratio in Ratio}
    formulas = {Ratio.CURRENT: "current assets", Ratio.QUICK: quick.formula, Ratio.CASH: "cash"}
    for ratio, quotient in quotients.items():
        sums = f"{quotient.numerator:,f} / {quotient.denominator:,f}"
        screen.say(f"{ratio.title() + ' ratio':<14}{_rounded(quotient.value):>6}", "bold", end="")
        screen.say(f"  {sums}  {formulas[ratio]}")
    rival = _rounded(position.ratio(Ratio.QUICK, other).value)
    screen.say(f"With --quick {other} ({other.formula}) the quick ratio is {rival}.", "dim")
    current = quotients[Ratio.CURRENT]
    if current.value is None:
        screen.say("No current liabilities are owed, so there is nothing to divide by.")
    width = max((len(line.account) for line in position.lines), default=0)
    for title, lines in ("Current assets", current.assets), ("Current liabilities", current.liabilities):
        if lines:
            screen.say(f"\n{title}", "bold")
        for line in lines:
            behind = ", ".join(ratio for ratio, quotient in quotients.items() if line in quotient.assets)
            screen.say(f"  {line.account:<{width}}  {line.amount:>14,f}  {behind}".rstrip())


def _fields(position: "Position", quick: "Quick") -> dict[str, object]:
    from beanproof.ledger.ratios import Quick, Ratio

    fields: dict[str, object] = {"currency": position.currency, "quick_definition": quick.value}
    for ratio in Ratio:
        quotient = position.ratio(ratio, quick)
        fields[ratio.value] = {
            "value": _number(quotient.value),
            "numerator": f"{quotient.numerator:f}",
            "denominator": f"{quotient.denominator:f}",
            "assets": [_line(line) for line in quotient.assets],
            "liabilities": [_line(line) for line in quotient.liabilities],
        }
    fields["quick_by_definition"] = {kind: _number(position.ratio(Ratio.QUICK, kind).value) for kind in Quick}
    return {**fields, "left_out": [_line(line) for line in position.left_out]}


def _line(line: "Line") -> dict[str, str]:
    return {**line._asdict(), "amount": f"{line.amount:f}"}


def _number(value: Decimal | None) -> float | None:
    return None if value is None else round(float(value), 6)


def _rounded(value: Decimal | None) -> str:
    return "none" if value is None else f"{value:.2f}"
