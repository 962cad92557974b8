"""`beanproof review`: settle the queue, and look over some of what was written unseen."""

import sys
from pathlib import Path

import click

from beanproof.agent.verdict import Verdict
from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import STATUS, json_option, ledger_option
from beanproof.cli.terminal.screen import Screen, print_json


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
@click.option(
    "--yes", "-y", is_flag=True, help="Ask nothing: write what has become sure, and leave the rest."
)
@json_option
def review(ledger: Path | None, spot_check: float, export: bool, yes: bool, as_json: bool) -> None:
    """Work through the notes that wait for you, a payee at a time.

    \b
    beanproof review -f books.beancount
    beanproof review --yes
    beanproof review --spot-check 0.1
    beanproof review --export > pairs.jsonl

    Without --yes, and with --json or no terminal, it lists them and changes nothing.

    Exit status: 0 nothing waits, 3 something still does, 2 wrong usage or a failure.
    """
    if not 0 <= spot_check <= 1:
        raise click.UsageError("--spot-check is a share from 0 to 1, such as 0.1.")
    from beanproof.agent.journal.approvals import as_chat

    keeper, screen = open_keeper(ledger, warn=False), Screen.beside(as_json)
    if export:
        for verdict in (approved := keeper.approved()):
            print_json(as_chat(verdict))
        Screen(sys.stderr).say(f"Approved pairs: {len(approved):,}.")
        return
    checks = keeper.spot_checks(spot_check)
    written = keeper.review().write_sure() if yes else []
    waiting = [*keeper.queue(), *checks]
    if as_json:
        for verdict in written:
            print_json(_to_json(verdict, "written"))
        for verdict in waiting:
            print_json(_to_json(verdict, "spot-check" if verdict.written else "queued"))
    elif yes:
        for verdict in written:
            screen.entry(verdict)
            screen.say()
        screen.say(f"Written: {len(written):,}. Still waiting: {len(waiting):,}.", "green" if written else "")
    elif not waiting:
        screen.say("Nothing waits for review.")
    elif screen.can_ask:
        from beanproof.cli.terminal.cards import Cards

        Screen(sys.stderr).problems(keeper.problems)
        Cards(keeper, screen).work_through(checks)
        waiting = [*keeper.queue(), *keeper.spot_checks(spot_check)]
    else:
        for number, verdict in enumerate(waiting, 1):
            screen.note(verdict, f"[{number}/{len(waiting)}]")
            screen.verdict(verdict)
            screen.say()
        screen.say(f"Waiting: {len(waiting):,}. Run `beanproof review` at a terminal to settle them.")
    sys.exit(STATUS["review" if waiting else "accept"])


def _to_json(verdict: Verdict, kind: str) -> dict[str, object]:
    from beanproof.agent.journal.stored import store

    return {"id": verdict.key, "kind": kind, "note": store(verdict)["note"], **verdict.to_json()}
