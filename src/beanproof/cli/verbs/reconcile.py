"""`beanproof reconcile`: prove an account against the bank's balance."""

import datetime
import sys
from pathlib import Path

import click

from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import STATUS, json_option, ledger_option
from beanproof.cli.terminal.reconciliation import settle
from beanproof.cli.terminal.screen import Screen, print_json
from beanproof.errors import BeanproofError
from beanproof.inputs import parse_date


@click.command
@ledger_option
@click.option("--account", "-a", required=True, metavar="ACCOUNT", help="The bank account or card.")
@click.option(
    "--balance", metavar="N", help="What the bank says, signed as in the ledger: a debt is negative."
)
@click.option("--date", type=parse_date, metavar="DATE", help="The day at whose end it held, as 2026-03-31.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask: write the `balance` line if the books agree.")
@json_option
def reconcile(
    ledger: Path | None,
    account: str,
    balance: str | None,
    date: datetime.date | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Compare an account with the bank's balance, and assert it or explain the difference.

    \b
    beanproof reconcile --account Assets:Bank:Checking --balance 1462.01 --date 2026-03-31
    beanproof reconcile --account visa --balance -412.67 --date 2026-03-20 --yes
    beanproof reconcile --account checking

    Without --balance and --date, it takes the closing balance of the account's latest imported statement.

    Exit status: 0 the books agree, 3 they differ, 1 Beancount refuses the line, 2 wrong usage or a failure.
    """
    if (balance is None) != (date is None):
        raise click.UsageError(
            "Give both --balance and --date, or neither for the latest imported statement."
        )

    keeper, screen = open_keeper(ledger), Screen.beside(as_json)
    closing = keeper.closing
    found = (
        closing.latest(account)
        if balance is None or date is None
        else closing.reconcile(account, balance, date)
    )
    if found is None:
        raise BeanproofError(
            "No imported statement has given this account a balance. Pass --balance and --date."
        )
    found = settle(found, keeper, screen, yes, quiet=as_json and (yes or not screen.can_ask))
    if as_json:
        print_json(found.to_json())
    sys.exit(STATUS["review" if not found.agrees else "reject" if found.findings else "accept"])
