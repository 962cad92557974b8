"""`beanproof undo`: take back a write or a rejection."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from beanproof.agent.verdict import Decision, Verdict
from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import STATUS, json_option, ledger_option
from beanproof.cli.terminal.screen import Screen, print_json
from beanproof.findings import Code, Finding

_NOTHING = Code.NOTHING_TO_UNDO.finding("The journal has no write left to take back.")
_DONE = Code.NOTHING_TO_UNDO.finding("That has been taken back already.")
_DECLINED = Code.DECLINED.finding("The entry stays, as you said no.")
_UNASKED = Code.UNCONFIRMED.finding("There is no terminal to ask at, so the entry stays. --yes removes it.")


@click.command
@click.argument(
    "key", metavar="[ID]", required=False, help="From `beanproof log`. The default is the last write."
)
@ledger_option
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@json_option
def undo(key: str | None, ledger: Path | None, yes: bool, as_json: bool) -> None:
    """Take back the last write, or any write or rejection by its ID.

    Run it again to take back the one before. What came from the queue goes back there. An entry that was
    edited since is left alone.

    Exit status: 0 undone, 1 refused or nothing to undo, 3 not confirmed, 2 wrong usage or a failure.
    """

    keeper, screen = open_keeper(ledger, warn=False), Screen.beside(as_json)
    asks, last = screen.can_ask and not yes, keeper.find_write(key) if key else keeper.last_write()
    if last is not None and (asks or not as_json):
        screen.entry(last)
        screen.say()
    waiting = {verdict.key for verdict in keeper.queue()}
    findings: tuple[Finding, ...]
    if last is None:
        findings = (_DONE if key else _NOTHING,)
    elif yes or (asks and screen.confirm(_question(last))):
        findings = keeper.undo(last)
    else:
        findings = (_DECLINED if asks else _UNASKED,)
    decision = Decision(findings[0].severity.value) if findings else Decision.ACCEPT
    if as_json:
        print_json(
            {
                "decision": decision.value,
                "undone": not findings,
                "entry": last.entry if last else None,
                "findings": [asdict(finding) for finding in findings],
            }
        )
    elif last is not None and not findings:
        back = sum(verdict.key not in waiting for verdict in keeper.queue())
        screen.say(" ".join([*_outcome(last), *[f"Back on the queue: {back:,}."] * bool(back)]), "green")
    else:
        screen.say("\n".join(f"{found.message} {found.hint}".strip() for found in findings), "yellow")
    sys.exit(STATUS[decision])


def _question(last: Verdict) -> str:
    if not last.written:
        return "Put it back on the queue?"
    return "Take the change back?" if last.draft.replaces else "Remove it?"


def _outcome(last: Verdict) -> list[str]:
    if gone := [found.message for found in last.findings if found.code == Code.ALREADY_GONE]:
        return [*gone, "The next undo goes on to the write before."]
    if not last.line:
        return ["Undone."]
    return [f"{'Restored in' if last.draft.replaces else 'Removed from'} {Path(last.file).name}."]
