"""`beanproof audit`: rank a ledger's entries by how odd they are."""

import datetime
import math
import sys
from pathlib import Path
from typing import Annotated

import typer

from beanproof.cli.options import STATUS, AsJson, LedgerFile, Today, parse_date, required
from beanproof.cli.screen import Screen, print_json
from beanproof.guard import ODD_SCORE


def _since(text: str) -> datetime.date:
    try:
        return parse_date(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from error


def audit(
    ledger: LedgerFile = None,
    since: Annotated[
        datetime.date | None,
        typer.Option(parser=_since, metavar="DATE", help="Judge only the entries from this day on."),
    ] = None,
    threshold: Annotated[
        float, typer.Option(metavar="SCORE", help="The score from which an entry is reported.")
    ] = ODD_SCORE,
    everything: Annotated[bool, typer.Option("--all", help="Print every entry, whatever its score.")] = False,
    today: Today = None,
    as_json: AsJson = False,
) -> None:
    """Rank the ledger's entries by how unlikely each is, given the others. Nothing is written.

    \b
    beanproof audit -f books.beancount
    beanproof audit --since 2026-03-01 --threshold 5

    Exit status: 0 if no entry reaches the threshold, 3 if one does, 2 wrong usage or a failure.
    """
    if math.isnan(threshold):
        raise typer.BadParameter("the threshold must be a number.")
    from beanproof.agent.bookkeeper import Bookkeeper

    keeper, screen = Bookkeeper.open(required(ledger)), Screen(sys.stdout)
    Screen(sys.stderr).problems(keeper.problems)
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
    raise typer.Exit(STATUS["review" if odd else "accept"])
