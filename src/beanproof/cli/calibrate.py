"""`beanproof calibrate`: set each proposer's threshold from known answers."""

import datetime
import sys
from pathlib import Path
from typing import Annotated

import typer

from beanproof.cli.options import AsJson, LedgerFile, Today, required
from beanproof.cli.screen import Screen, print_json, with_progress

ERROR = 0.02


def calibrate(
    ledger: LedgerFile = None,
    cases: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            readable=False,
            help="JSON Lines of notes and their postings, or a folder with cases.jsonl and ledger.beancount; "
            "it may be repeated. Without it, the ledger's own entries are replayed as bank rows.",
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Whom to calibrate; it may be repeated. The default is as for add."
        ),
    ] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="Where the models' server is.")] = None,
    error: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help=f"The most of the accepted that may be wrong. The default is {ERROR}."
        ),
    ] = None,
    defer: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Instead, the most of the notes that may be deferred."),
    ] = None,
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, help="Replay at most the latest N entries.")
    ] = 1000,
    dry_run: Annotated[bool, typer.Option("--dry-run", "-n", help="Measure, and change nothing.")] = False,
    today: Today = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far each proposer can be trusted, and set its threshold.

    \b
    beanproof calibrate -f books.beancount
    beanproof calibrate --cases notes.jsonl --model ollama/qwen3:8b --error 0.05

    Too few answers change nothing. Exit status: 0 measured, 2 wrong usage or a failure.
    """
    if error is not None and defer is not None:
        raise typer.BadParameter("give either --error or --defer.")
    if not all(share is None or 1e-6 <= share < 1 for share in (error, defer)):
        raise typer.BadParameter("--error and --defer are shares between 0 and 1, such as 0.05.")
    from beanproof.agent.calibration import Calibration
    from beanproof.agent.measuring import Goal, measure
    from beanproof.agent.proposers import Builtin, choose
    from beanproof.agent.replay import Known, Replay
    from beanproof.cli.cases import read_cases
    from beanproof.cli.coverage import show
    from beanproof.ledger.ledger import Ledger

    books, screen = Ledger.open(required(ledger)), Screen.beside(as_json)
    builtin, calibration = Builtin(progress=sys.stderr.isatty()), Calibration.load(books)
    # What the reader is trusted with decides what is left to a model's own certainty.
    proposers = sorted(choose(model or (), builtin, base_url), key=lambda proposer: proposer is not builtin)
    goal = Goal(defer=defer) if defer is not None else Goal(error=error or ERROR)
    known: list[Known] | Replay = Replay(books.books, builtin, limit)
    if cases:
        known = read_cases(cases, books, today or datetime.date.today())
    elif not known:
        screen.say("The history is too short to promise anything: it has no entry to replay.", "yellow")
    for proposer in proposers:
        asked = with_progress(lambda case: case, known, f"Asking {proposer.name}")
        for measurement in measure(proposer, asked, builtin, calibration):
            result, kind = measurement.result(goal), measurement.kind
            stored = result.changes and not dry_run
            if as_json:
                print_json(result.to_json() | {"stored": stored, "curve": measurement.curve_to_json()})
            else:
                show(result, calibration.for_kind(kind).threshold(proposer.name), screen)
            if result.changes:
                calibration = calibration.having(kind, proposer.name, result.threshold)
            if stored:
                Calibration.store(books, kind, proposer.name, result.to_json())
                screen.say(f"Stored in {Calibration.path(books)}.\n", "green")
            else:
                screen.say(f"Nothing was changed{' (dry run)' * dry_run}.\n")
    if known and not cases:
        screen.say("A replay measures bank rows only. To calibrate for worded notes, pass --cases.", "dim")
