"""`beanproof review`: settle the queue, and look over some of what was written unseen."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from beanproof.agent.verdict import Verdict
from beanproof.cli.options import STATUS, json_option, ledger_option, required
from beanproof.cli.screen import Screen, print_json

if TYPE_CHECKING:
    from beanproof.agent.bookkeeper import Bookkeeper


@click.command
@ledger_option
@click.option(
    "--spot-check",
    type=float,
    default=0.0,
    show_default=True,
    metavar="SHARE",
    envvar="BEANPROOF_SPOT_CHECK",
    show_envvar=True,
    help="Also look over this share of the entries that were written unseen, as 0.1.",
)
@click.option(
    "--export", is_flag=True, help="Print the approved notes and entries as chat-format JSON Lines."
)
@json_option
def review(ledger: Path | None, spot_check: float, export: bool, as_json: bool) -> None:
    """Work through the notes that wait for you.

    \b
    beanproof review -f books.beancount
    beanproof review --spot-check 0.1
    beanproof review --export > pairs.jsonl

    With --json, or with no terminal, it lists them and changes nothing.

    Exit status: 0 nothing waits, 3 something still does, 2 wrong usage or a failure.
    """
    if not 0 <= spot_check <= 1:
        raise click.UsageError("--spot-check is a share from 0 to 1, such as 0.1.")
    from beanproof.agent.bookkeeper import Bookkeeper
    from beanproof.agent.journal.approvals import as_chat

    keeper, screen = Bookkeeper.open(required(ledger), progress=sys.stderr.isatty()), Screen.beside(as_json)
    if export:
        for verdict in (approved := keeper.approved()):
            print_json(as_chat(verdict))
        Screen(sys.stderr).say(f"Approved pairs: {len(approved):,}.")
        return
    waiting = [*keeper.queue(), *keeper.spot_checks(spot_check)]
    if as_json:
        for verdict in waiting:
            print_json(_to_json(verdict))
    elif not waiting:
        screen.say("Nothing waits for review.")
    elif screen.can_ask:
        Screen(sys.stderr).problems(keeper.problems)
        _work_through(waiting, keeper, screen)
        waiting = [*keeper.queue(), *keeper.spot_checks(spot_check)]
    else:
        for number, verdict in enumerate(waiting, 1):
            _introduce(verdict, f"{number}/{len(waiting)}", screen)
            screen.verdict(verdict)
            screen.say()
        screen.say(f"Waiting: {len(waiting):,}. Run `beanproof review` at a terminal to settle them.")
    sys.exit(STATUS["review" if waiting else "accept"])


def _work_through(waiting: list[Verdict], keeper: "Bookkeeper", screen: Screen) -> None:
    from beanproof.cli.dialogue import Dialogue, Quit

    dialogue, tally = Dialogue(keeper, screen, queued=True), Counter[str]()
    try:
        for number, verdict in enumerate(waiting, 1):
            _introduce(verdict, f"{number}/{len(waiting)}", screen)
            outcome = dialogue.spot_check(verdict) if verdict.written else dialogue.review(verdict)
            tally[outcome] += 1
            screen.say()
    except (Quit, KeyboardInterrupt):
        screen.say()
    tally["not reached"] = len(waiting) - tally.total()
    screen.say(", ".join(f"{count:,} {outcome}" for outcome, count in tally.items() if count) + ".")


def _introduce(verdict: Verdict, place: str, screen: Screen) -> None:
    note = verdict.note
    screen.say(f"[{place}] {note.today}: {note.text}", "bold")
    if row := note.row:
        screen.say(f"Bank row: {row.date} {row.account} {row.amount:f} {row.currency}")
    if verdict.written:
        screen.say(f"Spot check: this was written to {Path(verdict.file).name} unseen.", "yellow")


def _to_json(verdict: Verdict) -> dict[str, object]:
    from beanproof.agent.journal.stored import store

    kind = "spot-check" if verdict.written else "queued"
    return {"id": verdict.key, "kind": kind, "note": store(verdict)["note"], **verdict.to_json()}
