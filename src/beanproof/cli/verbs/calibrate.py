"""`beanproof calibrate`: set each proposer's threshold from known answers."""

import datetime
import sys
from functools import cache, partial
from pathlib import Path

import click

from beanproof.cli.options import (
    PATH,
    base_url_option,
    json_option,
    ledger_option,
    number_option,
    required,
    today_option,
)
from beanproof.cli.terminal.screen import Screen, print_json, with_progress

ERROR = 0.02


@click.command
@ledger_option
@click.option(
    "--cases",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="JSON Lines of notes and their postings, or a folder with cases.jsonl and ledger.beancount; "
    "it may be repeated. Without it, the ledger's own entries are replayed as bank rows.",
)
@click.option(
    "--model",
    multiple=True,
    metavar="NAME",
    help="Whom to calibrate; it may be repeated. The default is as for add.",
)
@base_url_option
@click.option(
    "--error",
    type=float,
    metavar="SHARE",
    help=f"The most of the accepted that may be wrong. The default is {ERROR}.",
)
@click.option(
    "--defer", type=float, metavar="SHARE", help="Instead, the most of the notes that may be deferred."
)
@number_option("--limit", "Replay at most the latest N entries.", 1000)
@click.option("--dry-run", "-n", is_flag=True, help="Measure, and change nothing.")
@today_option
@json_option
def calibrate(
    ledger: Path | None,
    cases: tuple[Path, ...],
    model: tuple[str, ...],
    base_url: str | None,
    error: float | None,
    defer: float | None,
    limit: int,
    dry_run: bool,
    today: datetime.date | None,
    as_json: bool,
) -> None:
    """Measure how far each proposer can be trusted, and set its threshold.

    \b
    beanproof calibrate -f books.beancount
    beanproof calibrate --cases notes.jsonl --model ollama/qwen3:8b --error 0.05

    Too few answers change nothing. Exit status: 0 measured, 2 wrong usage or a failure.
    """
    if error is not None and defer is not None:
        raise click.UsageError("Give either --error or --defer.")
    if not all(share is None or 1e-6 <= share < 1 for share in (error, defer)):
        raise click.UsageError("--error and --defer are shares between 0 and 1, such as 0.05.")
    from beanproof.agent.calibration.case_files import read_cases
    from beanproof.agent.calibration.measuring import Goal, measure
    from beanproof.agent.calibration.replay import Known, Replay
    from beanproof.agent.calibration.thresholds import Calibration
    from beanproof.agent.proposers import Builtin, choose
    from beanproof.cli.terminal.coverage import show
    from beanproof.ledger.ledger import Ledger
    from beanproof.reading.name_vectors import RememberingEncoder

    books, screen = Ledger.open(required(ledger)), Screen.beside(as_json)
    encoder = cache(partial(RememberingEncoder.load, progress=sys.stderr.isatty()))
    calibration = Calibration.load(books)
    # What the reader is trusted with decides what is left to a model's own certainty.
    proposers = sorted(choose(model, base_url), key=lambda proposer: proposer != Builtin())
    goal = Goal(defer=defer) if defer is not None else Goal(error=error or ERROR)
    known: list[Known] | Replay = Replay(books.books, limit, encoder)
    if cases:
        known = read_cases(cases, books, today or datetime.date.today(), encoder)
    elif not known:
        screen.say("The history is too short to promise anything: it has no entry to replay.", "yellow")
    for proposer in proposers:
        asked = with_progress(lambda case: case, known, f"Asking {proposer.name}")
        for measurement in measure(proposer, asked, calibration):
            result, kind = measurement.result(goal), measurement.kind
            stored = result.changes and not dry_run
            if as_json:
                print_json(result.to_json() | {"stored": stored, "curve": measurement.curve_to_json()})
            else:
                show(result, calibration.threshold(kind, proposer.name), screen)
            if result.changes:
                calibration = calibration.having(kind, proposer.name, result.threshold)
            if stored:
                Calibration.store(books, kind, proposer.name, result.to_json())
                screen.say(f"Stored in {Calibration.path(books)}.\n", "green")
            else:
                screen.say(f"Nothing was changed{' (dry run)' * dry_run}.\n")
    if known and not cases:
        screen.say("A replay measures bank rows only. To calibrate for worded notes, pass --cases.", "dim")
