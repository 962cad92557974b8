"""Shows how an account compares with its bank, and offers the `balance` line."""

import datetime
from typing import TYPE_CHECKING

from beanproof.cli.terminal.screen import Screen
from beanproof.display import place
from beanproof.notes import Note

if TYPE_CHECKING:
    from beanproof.agent.bookkeeper import Bookkeeper
    from beanproof.agent.closing.reconciliation import Reconciliation

MOST_CAUSES = 10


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
        screen.say(f"Written to {place(found)}.", "green")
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
