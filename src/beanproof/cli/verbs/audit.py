"""`beanproof audit`: rank a ledger's entries by how odd they are."""

import datetime
import math
import sys
from pathlib import Path

import click

from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import STATUS, json_option, ledger_option, today_option
from beanproof.cli.terminal.screen import Screen, print_json
from beanproof.guard import ODD_SCORE
from beanproof.inputs import parse_date


@click.command
@ledger_option
@click.option("--since", type=parse_date, metavar="DATE", help="Judge only the entries from this day on.")
@click.option("--threshold", default=float(ODD_SCORE), show_default=True, help="The least score reported.")
@click.option("--all", "everything", is_flag=True, help="Print every entry, whatever its score.")
@today_option
@json_option
def audit(
    ledger: Path | None,
    since: datetime.date | None,
    threshold: float,
    everything: bool,
    today: datetime.date | None,
    as_json: bool,
) -> None:
    """Rank the ledger's entries by how unlikely each is, given the others. Nothing is written.

    \b
    beanproof audit -f books.beancount
    beanproof audit --since 2026-03-01 --threshold 5

    Exit status: 0 if no entry reaches the threshold, 3 if one does, 2 wrong usage or a failure.
    """
    if math.isnan(threshold):
        raise click.UsageError("The threshold must be a number.")

    keeper, screen = open_keeper(ledger), Screen(sys.stdout)
    anomalies = keeper.audit(since, today)
    odd = [anomaly for anomaly in anomalies if anomaly.score >= threshold]
    for anomaly in anomalies if everything else odd:
        if as_json:
            print_json(anomaly.to_json())
            continue
        entry, file = anomaly.entry, Path(anomaly.entry.file)
        shown = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        words = " ".join(entry.words.split())
        screen.say(f"{shown}:{entry.line}: {anomaly.score:.1f}  {entry.date}  {words}".rstrip(), "bold")
        screen.say(f"  {anomaly.field}: {anomaly.reason}")
    Screen(sys.stderr).say(
        f"Entries: {len(anomalies):,} ({len(odd):,} with a score of {threshold:g} or more)."
    )
    sys.exit(STATUS["review" if odd else "accept"])
