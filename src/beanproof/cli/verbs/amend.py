"""`beanproof amend`: correct or remove any booked entry."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanproof.agent.verdict import Decision, Verdict
from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import PATH, STATUS, json_option, ledger_option
from beanproof.cli.terminal.screen import Screen, print_json
from beanproof.display import place
from beanproof.errors import BeanproofError
from beanproof.inputs import read_text

if TYPE_CHECKING:
    from beanproof.agent.bookkeeper import Bookkeeper

_MOST_LISTED = 9


@click.command
@click.argument("which", nargs=-1, help="An id from `beanproof log`, FILE:LINE, or words of the entry.")
@ledger_option
@click.option("--account", "-a", metavar="[OLD=]NEW", help="Book it to this account instead.")
@click.option("--entry", type=PATH, metavar="FILE", help="The text that replaces it; - is standard input.")
@click.option("--remove", is_flag=True, help="Take it out of the ledger.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@json_option
def amend(
    which: tuple[str, ...],
    ledger: Path | None,
    account: str | None,
    entry: Path | None,
    remove: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Correct or remove any entry, through the same checks as a new one.

    \b
    beanproof amend aldi 31.80
    beanproof amend 4058e139 --account Expenses:Gifts --yes
    beanproof amend main.beancount:212 --remove

    `beanproof undo` takes the change back.

    Exit status: 0 changed, 1 refused, 3 in doubt or not confirmed, 2 wrong usage or a failure.
    """

    screen, given = Screen.beside(as_json), sum(map(bool, (account, entry, remove)))
    asks = screen.can_ask and not yes
    if given > 1 or not (given or asks):
        raise click.UsageError("Give one of --account, --entry and --remove, or be asked at a terminal.")
    if not which and not asks:
        raise click.UsageError("Say which entry: an id from `beanproof log`, FILE:LINE, or words of it.")
    keeper = open_keeper(ledger, warn=False)
    verdict = booked = _one(keeper, " ".join(which), screen, asks)
    if account:
        old, _, new = account.rpartition("=")
        verdict = keeper.rebook(booked, new, old)
    elif entry:
        if not (text := read_text(entry)).strip():
            raise BeanproofError("The new text is empty. To take the entry out, use --remove.")
        verdict = keeper.revise(booked, text)
    if asks:
        verdict = _ask(keeper, screen, booked, verdict, remove)
    else:
        if yes and remove:
            verdict = keeper.remove(booked)
        elif yes and verdict is not booked and not _is_doubted(verdict):
            verdict = keeper.approve(verdict)
        if not as_json:
            _show(screen, booked, verdict)
    is_right = verdict is booked and bool(given) and not remove and not asks
    decision = verdict.decision if verdict.written or is_right or verdict.findings else Decision.REVIEW
    if as_json:
        print_json({"id": verdict.key, **verdict.to_json(), "decision": decision.value})
    screen.say(*_outcome(verdict, is_right, asks))
    sys.exit(STATUS[decision])


def _one(keeper: "Bookkeeper", query: str, screen: Screen, asks: bool) -> Verdict:
    found = keeper.booked(query, _MOST_LISTED + 1)
    if not found:
        raise BeanproofError(f"No entry in the ledger fits {query[:80]!r}. `beanproof log` lists the latest.")
    if len(found) == 1:
        return found[0]
    listed = dict(enumerate(found[:_MOST_LISTED], 1))
    for number, verdict in listed.items():
        (one,) = verdict.transactions
        size = "".join(f"{leg.number:,f} {leg.currency}" for leg in one.postings[:1])
        screen.say(f"  {number}  {one.date}  {one.words}  {size}  ({place(one)})")
    if len(found) > _MOST_LISTED:
        screen.say("  and older ones, which more words would find", "dim")
    if not asks:
        raise BeanproofError("More than one entry fits. Name one by FILE:LINE, or add its date or amount.")
    from beanproof.cli.terminal.dialogue import Dialogue

    menu = {**dict.fromkeys(map(str, listed), ""), "1": f"[1-{len(listed)}]", "quit": "[q]uit"}
    if (answer := Dialogue(keeper, screen).ask("Which?", menu, at_end="quit")) == "quit":
        sys.exit(STATUS[Decision.REVIEW])
    screen.say()
    return listed[int(answer)]


def _ask(keeper: "Bookkeeper", screen: Screen, booked: Verdict, verdict: Verdict, remove: bool) -> Verdict:
    from beanproof.cli.terminal.dialogue import LOOK_AGAIN, Dialogue

    dialogue = Dialogue(keeper, screen)
    while True:
        _show(screen, booked, verdict)
        if remove:
            answer = dialogue.ask("Remove it?", {"remove": "[y]es", "quit": "[n]o"}, at_end="quit")
        elif verdict is booked:
            menu = {**dialogue.changes(verdict), "remove": "[r]emove", "quit": "[q]uit"}
            answer = dialogue.ask("Amend it?", menu, at_end="quit")
        else:
            menu = {"yes": "[y]es"} if verdict.writable else {}
            menu |= {"quit": "[n]o", **dialogue.changes(verdict), "back": "[b]ack"}
            answer = dialogue.ask("Write it?" if verdict.writable else "Keep trying?", menu, at_end="quit")
        if answer == "quit":
            return booked
        if answer == "remove":
            screen.findings((verdict := keeper.remove(booked)).findings)
            return verdict
        if answer != "yes":
            verdict = booked if answer == "back" else dialogue.change(verdict, answer)
        elif (verdict := keeper.approve(verdict)).written:
            return verdict
        else:
            screen.say(LOOK_AGAIN, "yellow")
        screen.say()


def _is_doubted(verdict: Verdict) -> bool:
    """Whether there is a doubt that naming the account does not answer."""
    from beanproof.agent.review.groups import is_about_payee

    return not is_about_payee(verdict.findings)


def _show(screen: Screen, booked: Verdict, verdict: Verdict) -> None:
    if verdict is booked:
        screen.say(booked.draft.text.rstrip(), "cyan")
    else:
        screen.verdict(verdict)
    screen.say()


def _outcome(verdict: Verdict, is_right: bool, asks: bool) -> tuple[str, str]:
    if verdict.written:
        done = "Changed at" if verdict.entry else "Removed from"
        return f"{done} {place(verdict)}. `beanproof undo` takes that back.", "green"
    if is_right or asks or verdict.decision is Decision.REJECT:
        return "Nothing was changed.", ""
    if _is_doubted(verdict):
        return "Nothing was changed: this doubt needs your answer at a terminal.", "yellow"
    return "Nothing was changed: there is no terminal to ask at. --yes changes it.", ""
