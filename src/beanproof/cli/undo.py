"""`beanproof undo`: take back the last write."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from beanproof.agent.verdict import Decision
from beanproof.cli.options import STATUS, json_option, ledger_option, required
from beanproof.cli.screen import Screen, print_json
from beanproof.findings import Code, Finding

_NOTHING = Code.NOTHING_TO_UNDO.finding("The journal has no write left to take back.")
_DECLINED = Code.DECLINED.finding("The entry stays, as you said no.")
_UNASKED = Code.UNCONFIRMED.finding("There is no terminal to ask at, so the entry stays. --yes removes it.")


@click.command
@ledger_option
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@json_option
def undo(ledger: Path | None, yes: bool, as_json: bool) -> None:
    """Take back the last entry that beanproof wrote.

    It refuses if that entry was edited since. Run it again to take back the one before.

    Exit status: 0 removed, 1 refused or nothing to undo, 3 not confirmed, 2 wrong usage or a failure.
    """
    from beanproof.agent.bookkeeper import Bookkeeper

    keeper, screen = Bookkeeper.open(required(ledger)), Screen.beside(as_json)
    asks, last = screen.can_ask and not yes, keeper.last_write()
    if last is not None and (asks or not as_json):
        screen.say(f"{last.entry}".rstrip() + "\n", "cyan")
    findings: tuple[Finding, ...]
    if last is None:
        findings = (_NOTHING,)
    elif yes or (asks and screen.confirm("Remove it?")):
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
        screen.say(f"Removed from {Path(last.file).name}.", "green")
    else:
        screen.say("\n".join(finding.message for finding in findings), "yellow")
    sys.exit(STATUS[decision])
