"""`beanproof log`: what was written, by whom and why."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanproof.agent.verdict import PERSON
from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import json_option, ledger_option
from beanproof.cli.terminal.screen import Screen, print_json, short
from beanproof.display import place

if TYPE_CHECKING:
    from beanproof.agent.journal.log import Logged


@click.command
@click.argument("words", nargs=-1, help="List only what has all these words in its note or its entry.")
@ledger_option
@click.option(
    "--limit", "-n", type=click.IntRange(1), default=20, show_default=True, metavar="N", help="List so many."
)
@click.option("--all", "everything", is_flag=True, help="List everything.")
@json_option
def log(words: tuple[str, ...], ledger: Path | None, limit: int, everything: bool, as_json: bool) -> None:
    """List what was written or rejected, newest first.

    \b
    beanproof log -f books.beancount
    beanproof log aldi --all

    `beanproof undo ID` takes one back, and `beanproof amend ID` corrects it.
    """

    screen = Screen.beside(as_json)
    listed = open_keeper(ledger, warn=False).log(None if everything else limit, " ".join(words))
    for logged in listed:
        if as_json:
            print_json(logged.to_json())
        else:
            _show(logged, screen)
    if not listed:
        screen.say("Nothing in the log has those words." if words else "Nothing has been written yet.")


def _show(logged: "Logged", screen: Screen) -> None:
    verdict, author = logged.verdict, logged.verdict.draft.author
    by = "you" if author == PERSON or logged.action == "rejected" else author or "beanproof"
    since = "" if logged.state == "stands" else f" ({logged.state} since)"
    where = f"  {place(verdict)}" if verdict.file else ""
    screen.say(
        f"{short(verdict.key)}  {logged.at:%Y-%m-%d %H:%M}  {logged.action} by {by}{since}{where}", "bold"
    )
    screen.entry(verdict)
    if verdict.note.text:
        screen.say(f"From: {verdict.note.text}")
    if logged.batch:
        screen.say(f"With: {logged.batch_name} ({short(logged.batch)})")
    screen.say(f"Why: {logged.why}\n")
