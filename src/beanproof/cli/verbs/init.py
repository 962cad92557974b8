"""`beanproof init`: start a ledger."""

import sys
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, TypeVar

import click

from beanproof.cli.options import ledger_option, required
from beanproof.cli.terminal.screen import Screen
from beanproof.errors import BeanproofError
from beanproof.inputs import parse_date
from beanproof.records import Books

if TYPE_CHECKING:
    from beanproof.agent.closing.starting import Setup

T = TypeVar("T")

_NONE = "none"


@click.command
@ledger_option
@click.option("--currency", metavar="CODE", help="The ledger's currency; USD unless you name another.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask: a household with two bank accounts and a card.")
def init(ledger: Path | None, currency: str | None, yes: bool) -> None:
    """Start a ledger, with a chart of accounts and your opening balances.

    \b
    beanproof init -f books.beancount
    beanproof init -f books.beancount --currency GBP --yes

    Exit status: 0 written, 2 the file exists, wrong usage or a failure.
    """
    from beanproof.agent.closing.starting import Setup, create_ledger, parse_currency, require_new

    require_new(path := required(ledger))
    screen = Screen(sys.stdout)
    try:
        setup = Setup(currency=parse_currency(currency)) if currency is not None else Setup()
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint="--currency") from None
    if not yes and not screen.can_ask:
        raise BeanproofError("Nothing was written: there is no terminal to ask at. --yes takes the defaults.")
    if not yes:
        try:
            setup = _interview(setup, screen, asks_currency=currency is None)
        except EOFError:
            screen.say()
            raise BeanproofError("Nothing was written, as the questions were not all answered.") from None
    create_ledger(path, setup)
    screen.say(f"Started {path}: {setup.chart} books in {setup.currency}, with", "green")
    screen.say("\n".join(f"  {account}" for account in setup.accounts))
    screen.say("Next, book a note or import a statement:")
    screen.say(f'  beanproof add -f {quote(str(path))} "12.50 for lunch, cash"')
    screen.say(f"  beanproof import statement.csv -f {quote(str(path))} --account {setup.accounts[0]}")


def _interview(setup: "Setup", screen: Screen, asks_currency: bool) -> "Setup":
    from beanproof.agent.closing.amounts import parse_balance
    from beanproof.agent.closing.starting import BANKS, CARDS, CASH, Chart, account_under, parse_currency

    def ask(question: str, default: str, read: Callable[[str], T]) -> T:
        while True:
            try:
                return read(screen.ask(f"{question} [{default}]" if default else question) or default)
            except ValueError as error:
                screen.say(f"{error}.", "red")

    def chart(answer: str) -> Chart:
        if not (found := [chart for chart in Chart if chart.startswith(answer.lower())]):
            raise ValueError("Answer household or business")
        return found[0]

    def accounts(question: str, parent: str) -> list[str]:
        def read(answer: str) -> list[str]:
            names = [] if answer.lower() in {_NONE, "no", "n"} else filter(str.strip, answer.split(","))
            return [account_under(parent, name) for name in names]

        usual = [name.removeprefix(f"{parent}:") for name in setup.accounts if name.startswith(parent)]
        return ask(f'{question}, with commas between, or "{_NONE}"?', ", ".join(usual), read)

    def balance(answer: str) -> Decimal | None:
        return parse_balance(answer, setup.currency, Books({})) if answer else None

    screen.say("Enter takes the answer in brackets.", "dim")
    setup = replace(setup, chart=ask("Books for a household or a business?", setup.chart, chart))
    if asks_currency:
        setup = replace(setup, currency=ask("Currency?", setup.currency, parse_currency))
    held, owed = [*accounts("Your bank accounts", BANKS), CASH], accounts("Your credit cards", CARDS)
    start = ask("The first day of the books?", str(setup.start), parse_date)
    screen.say(f"The balances on the morning of {start}. Enter leaves one to the first statement.", "dim")
    balances = {}
    for account in dict.fromkeys([*held, *owed]):
        question = f"Owed on {account}?" if account in owed else f"Held in {account}?"
        if (number := ask(question, "", balance)) is not None:
            balances[account] = -number if account in owed else number
    return replace(setup, accounts=tuple(dict.fromkeys([*held, *owed])), balances=balances, start=start)
