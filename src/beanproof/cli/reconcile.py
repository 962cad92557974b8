"""`beanproof reconcile`: prove an account against the bank's balance."""

import datetime
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanproof.cli.options import STATUS, json_option, ledger_option, required
from beanproof.cli.screen import Screen, print_json
from beanproof.errors import BeanproofError
from beanproof.inputs import parse_date
from beanproof.notes import Note

if TYPE_CHECKING:
    from beanproof.agent.bookkeeper import Bookkeeper
    from beanproof.agent.closing.reconciliation import Reconciliation

MOST_CAUSES = 10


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
    from beanproof.agent.bookkeeper import Bookkeeper

    keeper, screen = Bookkeeper.open(required(ledger)), Screen.beside(as_json)
    Screen(sys.stderr).problems(keeper.problems)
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


def settle(
    found: "Reconciliation", keeper: "Bookkeeper", screen: Screen, yes: bool, quiet: bool = False
) -> "Reconciliation":
    """Show a comparison, and write its `balance` line if the books agree and the person does too."""
    if yes:
        found = keeper.closing.tie(found)
    if not quiet:
        show(found, screen)
    if yes or quiet or not found.agrees or found.asserted:
        return found
    if not screen.can_ask:
        screen.say("Nothing was written: there is no terminal to ask at. --yes writes the line.")
    elif not screen.confirm("Write it?"):
        screen.say("Nothing was written.")
    elif (found := keeper.closing.tie(found)).agrees:
        _show_outcome(found, screen)
    else:
        show(found, screen)
    return found


def settle_note(note: Note, keeper: "Bookkeeper", screen: Screen, asks: bool) -> bool:
    """Compare the balance that a note states with the books. Return whether its line was written.

    The figure was read from words, so only a person's yes writes it, and only once its day is over.
    """
    if not (found := keeper.closing.stated(note)):
        return False
    screen.say()
    if asks and found.date < min(note.today, datetime.date.today()):
        return settle(found, keeper, screen, yes=False).written
    show(found, screen)
    if found.agrees and not found.asserted:
        flags = (
            f'--account {found.account} --balance "{found.statement:f} {found.currency}" --date {found.date}'
        )
        screen.say(f"If that is the day's last balance, this writes the line:\n  beanproof reconcile {flags}")
    return False


def show(found: "Reconciliation", screen: Screen) -> None:
    """Print the two balances, and then the `balance` line or what would explain the difference."""
    screen.say(f"{found.account} at the end of {found.date}", "bold")
    figures = {"Statement": found.statement, "Books": found.books, "Difference": found.difference}
    width = max(len(f"{number:f}") for number in figures.values())
    for label, number in figures.items():
        screen.say(f"  {label:10}  {number:>{width}f} {found.currency}")
    if not found.agrees:
        _show_causes(found, screen)
        return
    screen.say("The books agree.", "green")
    screen.say(found.assertion.rstrip(), "cyan")
    if found.waiting:
        screen.say(
            f"But {found.waiting:,} on the queue would change them; `beanproof review` first.", "yellow"
        )
    _show_outcome(found, screen)


def _show_outcome(found: "Reconciliation", screen: Screen) -> None:
    screen.findings(found.findings)
    if found.written:
        screen.say(f"Written to {Path(found.file).name}:{found.line}.", "green")
    elif found.asserted:
        screen.say("The ledger has that line already.")


def _show_causes(found: "Reconciliation", screen: Screen) -> None:
    if not found.causes:
        screen.say(
            "Nothing in the books explains it. Importing the statement shows what they lack.", "yellow"
        )
        return
    screen.say("What would explain it:", "yellow")
    shown = found.causes[:MOST_CAUSES]
    width = max(len(f"{cause.amount:+f}") for cause in shown)
    for cause, following in zip(shown, [*shown[1:], None], strict=True):
        screen.say(f"  {cause.amount:>+{width}f}  {cause.message}")
        if not following or following.hint != cause.hint:
            screen.say(f"  {'':{width}}  {cause.hint}", "dim")
    if more := len(found.causes) - len(shown):
        screen.say(f"  and {more:,} more, which `beanproof reconcile --json` lists")
    if not found.unexplained:
        screen.say("The bank's rows account for all of the difference.")
    elif found.unexplained != found.difference:
        screen.say(f"The bank's rows account for all of the difference but {found.unexplained:f}.")
