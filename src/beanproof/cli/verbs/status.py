"""`beanproof status`: what is left to do."""

import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import json_option, ledger_option, today_option
from beanproof.cli.terminal.screen import Screen, print_json
from beanproof.display import place

if TYPE_CHECKING:
    from beanproof.agent.bookkeeper import Bookkeeper
    from beanproof.agent.closing.status import Standing, Status


@click.command
@ledger_option
@click.option("--book", is_flag=True, help="Go through the overdue entries, and write those that happened.")
@today_option
@json_option
def status(ledger: Path | None, book: bool, today: datetime.date | None, as_json: bool) -> None:
    """Show what waits, how far each account is reconciled, and which recurring entries are overdue.

    \b
    beanproof status -f books.beancount
    beanproof status --book

    Exit status: 0, or 2 for wrong usage or a failure.
    """
    screen = Screen.beside(as_json)
    if book and (as_json or not screen.can_ask):
        raise click.UsageError("--book asks about each entry, so it needs a terminal and no --json.")

    keeper = open_keeper(ledger, warn=False)
    if book:
        _book(keeper, screen, today)
    elif as_json:
        print_json(keeper.closing.status(today).to_json())
    else:
        _show(keeper.closing.status(today), screen)


def _show(found: "Status", screen: Screen) -> None:
    screen.problems(found.problems)
    if found.waiting:
        screen.say(f"Waiting: {found.waiting:,}. `beanproof review` settles them.", "yellow")
    else:
        screen.say("Nothing waits for review.")
    if found.accounts:
        screen.say("\nAccounts", "bold")
    names = max((len(one.account) for one in found.accounts), default=0)
    figures = max((len(f"{one.balance:f}") for one in found.accounts), default=0)
    codes = max((len(one.currency) for one in found.accounts), default=0)
    for one in found.accounts:
        since = f"reconciled to {one.reconciled}" if one.reconciled else "never reconciled"
        screen.say(f"  {one.account:{names}}  {one.balance:>{figures}f} {one.currency:{codes}}  {since}")
        for remark in _remarks(one):
            screen.say(f"    {remark}", "yellow")
    if found.overdue:
        screen.say("\nOverdue", "bold")
        width = max(len(late.amount) for late in found.overdue)
        for late in found.overdue:
            varies = "" if late.fixed else ", the amount varies"
            screen.say(
                f"  {late.entry.date}  {late.amount:>{width}}  {late.entry.words} ({late.interval}{varies})"
            )
        screen.say("`beanproof status --book` offers each one, ready to book.")


def _remarks(one: "Standing") -> list[str]:
    remarks = [f"The balance asserted for the end of {one.broken} no longer holds."] * bool(one.broken)
    remarks += [f"Rows on the queue: {one.waiting:,}."] * bool(one.waiting)
    if (found := one.statement) and found.awaits_review:
        remarks.append(f"The statement to {found.date} will agree once the queue is settled.")
    elif found:
        state = "agrees" if found.agrees else f"differs by {found.difference:f}"
        remarks.append(f"The statement to {found.date} {state}: beanproof reconcile --account {one.account}")
    return remarks


def _book(keeper: "Bookkeeper", screen: Screen, today: datetime.date | None) -> None:
    """Offer each overdue entry. Booking one may make the next month's overdue, so the list is renewed."""
    from beanproof.cli.terminal.dialogue import Dialogue

    seen = set()
    while late := next((one for one in keeper.closing.status(today).overdue if one.entry not in seen), None):
        seen.add(late.entry)
        screen.say(f"Due on {late.entry.date} ({late.interval}): {late.entry.words}", "bold")
        verdict = Dialogue(keeper, screen).settle(keeper.reconsider(late.verdict))
        if verdict.written:
            screen.say(f"Written to {place(verdict)}.", "green")
        screen.say()
    if not seen:
        screen.say("No recurring entry is overdue.")
