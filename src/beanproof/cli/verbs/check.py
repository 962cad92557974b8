"""`beanproof check`: judge an entry that anyone wrote, or a batch of them."""

import datetime
import sys
from collections import Counter
from pathlib import Path

import click

from beanproof.agent.verdict import Decision, Verdict
from beanproof.cli.batch import Row, read_rows, summary
from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import (
    PATH,
    STATUS,
    encoding_option,
    json_option,
    ledger_option,
    today_option,
)
from beanproof.cli.terminal.screen import Screen, print_json, with_progress
from beanproof.inputs import read_text
from beanproof.notes import Note


@click.command
@click.argument("entry", type=PATH, required=False, metavar="[ENTRY_FILE]", help="Or else standard input.")
@ledger_option
@click.option("--text", metavar="TEXT", help="The words that the entry should record.")
@today_option
@click.option(
    "--batch", type=PATH, metavar="FILE", help="JSON Lines of id, entry and text; - is standard input."
)
@encoding_option
@json_option
def check(
    entry: Path | None,
    ledger: Path | None,
    text: str | None,
    today: datetime.date | None,
    batch: Path | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Judge an entry against the ledger, and against its words. Nothing is written.

    \b
    beanproof check -f books.beancount entry.beancount --text "31.80 at Aldi on the Visa"
    beanproof check --batch entries.jsonl --json

    Exit status: 0 accept, 1 reject, 3 review, 2 wrong usage or a failure. A batch exits 0 once every
    row has its answer.
    """
    if batch is not None and (entry is not None or text is not None):
        raise click.UsageError("Each row of a batch has its own entry and text; give --batch alone.")
    if batch is None and entry is None and sys.stdin is not None and sys.stdin.isatty():
        raise click.UsageError("Name a file with the entry, or pipe one in.")

    today, screen = today or datetime.date.today(), Screen.beside(as_json)
    keeper = open_keeper(ledger)

    def judge(row: Row) -> Verdict:
        return row.answer(lambda note: keeper.check(row.entry, note))

    if batch is None:
        row = Row("1", Note(text or "", today), read_text(entry or Path("-"), encoding=encoding))
        _report(row, verdict := judge(row), screen, as_json)
        sys.exit(STATUS[verdict.decision])
    rows = read_rows(batch, today, with_entries=True, encoding=encoding)
    tally: Counter[Decision] = Counter()
    verdicts = with_progress(judge, rows, "Checking entries")
    for verdict, row in zip(verdicts, rows, strict=True):
        if not as_json:
            screen.say(f"{row.id}: {verdict.note.text}".rstrip(), "bold")
        _report(row, verdict, screen, as_json)
        tally[verdict.decision] += 1
    Screen(sys.stderr).say(summary(tally))


def _report(row: Row, verdict: Verdict, screen: Screen, as_json: bool) -> None:
    if as_json:
        print_json({"id": row.id, **verdict.to_json()})
        return
    screen.verdict(verdict)
    if verdict.decision is Decision.ACCEPT:
        compared = verdict.note.row or verdict.note.text.strip()
        screen.say("No objection." if compared else "No objection, with no words to compare it to.", "green")
