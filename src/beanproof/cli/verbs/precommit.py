"""`beanproof pre-commit`: check the entries added since the last commit."""

import datetime
import sys
from pathlib import Path

import click

from beanproof.cli.options import STATUS, ledger_option, required, today_option
from beanproof.cli.terminal.screen import Screen


@click.command("pre-commit")
@ledger_option
@click.option("--allow-doubts", is_flag=True, help="Show the guard's doubts, and fail only on errors.")
@today_option
def pre_commit(ledger: Path | None, allow_doubts: bool, today: datetime.date | None) -> None:
    """Check the entries added since the last git commit, against the ledger without them.

    \b
    beanproof pre-commit -f main.beancount

    Exit status: 0 no objection, 1 an error, 3 a doubt, 2 wrong usage or a failure.
    """
    from beanproof.integrations.precommit import inspect

    inspection = inspect(required(ledger), today or datetime.date.today())
    screen = Screen(sys.stdout)
    screen.findings(inspection.errors)
    for place, verdict in inspection.verdicts.items():
        if verdict.findings:
            screen.say(f"{place}: {verdict.transactions[0].words}", "bold")
            screen.findings(verdict.findings)
    screen.say(f"Transactions added or changed since {inspection.since}: {inspection.added:,}.")
    if 0 < len(inspection.verdicts) < inspection.added:
        screen.say(f"All compile; the guard saw the latest {len(inspection.verdicts):,}.")
    if (status := STATUS[inspection.decision]) == STATUS["review"]:
        if allow_doubts:
            return
        screen.say("If they are right as they stand, commit with --no-verify.")
    sys.exit(status)
