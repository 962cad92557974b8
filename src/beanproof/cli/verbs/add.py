"""`beanproof add`: book a note, or a batch of them."""

import datetime
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

from beanproof.agent.verdict import Decision, Verdict
from beanproof.cli.batch import Row, read_rows, summary
from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import (
    PATH,
    STATUS,
    base_url_option,
    encoding_option,
    json_option,
    ledger_option,
    today_option,
)
from beanproof.cli.terminal.reconciliation import settle_note
from beanproof.cli.terminal.screen import Screen, print_json, with_progress
from beanproof.display import place
from beanproof.findings import Code
from beanproof.inputs import read_text
from beanproof.notes import Note

if TYPE_CHECKING:
    from beanproof.agent.bookkeeper import Bookkeeper


@click.command
@click.argument("text", required=False, help="What happened. Without it, standard input is read.")
@ledger_option
@click.option(
    "--yes", "-y", is_flag=True, help="Don't ask: write what is accepted, and queue what is in doubt."
)
@click.option("--dry-run", "-n", is_flag=True, help="Show the answer, and write nothing.")
@today_option
@click.option(
    "--model",
    multiple=True,
    metavar="NAME",
    shell_complete=lambda *_: ["builtin"],
    help="builtin (the default), ollama/NAME, openai/NAME, local/FILE...; repeat it to try each "
    "when the one before is unsure.",
)
@base_url_option
@click.option("--batch", type=PATH, metavar="FILE", help="JSON Lines of id and text; - is standard input.")
@encoding_option
@json_option
def add(
    text: str | None,
    ledger: Path | None,
    yes: bool,
    dry_run: bool,
    today: datetime.date | None,
    model: tuple[str, ...],
    base_url: str | None,
    batch: Path | None,
    encoding: str,
    as_json: bool,
) -> None:
    """Turn a note into an entry, check it, and write it.

    \b
    beanproof add -f books.beancount "31.80 at Aldi on the Visa last night"
    echo 'paid the rent' | beanproof add --yes
    beanproof add --batch notes.jsonl --dry-run --json

    Exit status: 0 accept, 1 reject, 3 review, 2 wrong usage or a failure. A batch exits 0 once every
    row has its answer.
    """
    if yes and dry_run:
        raise click.UsageError("--yes writes and --dry-run doesn't; give only one.")
    if batch is not None and text is not None:
        raise click.UsageError("Give either TEXT or --batch.")

    today, screen = today or datetime.date.today(), Screen.beside(as_json)
    keeper = open_keeper(ledger, model, base_url)
    if batch is not None:
        rows = read_rows(batch, today, encoding=encoding)
    else:
        notes = _notes(text, screen, encoding)
        rows = [Row(str(number), Note(words, today)) for number, words in enumerate(notes, 1)]
    run = _Run(keeper, screen, yes, dry_run, as_json, batch is not None or len(rows) > 1, answered=set())
    if run.in_batch:
        run.answer_all(rows)
    else:
        is_asserted = run.report(rows[0], verdict := run.decide(rows[0]))
        sys.exit(STATUS[Decision.ACCEPT if is_asserted else verdict.decision])


def _notes(text: str | None, screen: Screen, encoding: str) -> list[str]:
    if text is None and screen.can_ask:
        from beanproof.cli.terminal.prompts import lines

        with suppress(EOFError):
            return lines(screen, "What happened?") or [""]
        return [""]
    return [read_text(Path("-"), encoding=encoding).strip() if text in {None, "-"} else str(text)]


class _Run(NamedTuple):
    """One call of the verb: how its rows are decided, and how the answers are shown."""

    keeper: "Bookkeeper"
    screen: Screen
    yes: bool
    dry_run: bool
    as_json: bool
    in_batch: bool
    answered: set[str]
    """The keys of the answers so far."""

    @property
    def asks(self) -> bool:
        return self.screen.can_ask and not self.yes and not self.dry_run

    @property
    def writes(self) -> bool:
        return self.yes or self.asks

    def answer_all(self, rows: list[Row]) -> None:
        tally: Counter[Decision] = Counter()
        written = 0
        verdicts = map(self.decide, rows) if self.asks else with_progress(self.decide, rows, "Reading notes")
        for verdict, row in zip(verdicts, rows, strict=True):
            self.report(row, verdict)
            tally[verdict.decision] += 1
            written += verdict.written
        outcome = f"Written: {written:,}." if self.writes else self._why_unwritten()
        Screen(sys.stderr).say(f"{summary(tally)} {outcome}")

    def decide(self, row: Row) -> Verdict:
        if not self.asks:
            return row.answer(self._add if self.yes else self.keeper.propose)
        from beanproof.cli.terminal.dialogue import Dialogue

        self._introduce(row)
        verdict = row.answer(self.keeper.propose)
        if isinstance(row.note, Note):
            return Dialogue(self.keeper, self.screen).settle(verdict)
        self.screen.verdict(verdict)
        return verdict

    def report(self, row: Row, verdict: Verdict) -> bool:
        """Show an answer. Return whether it led to a `balance` line."""
        is_asserted = False
        if not self.asks and not self.as_json:
            self._introduce(row)
            self.screen.verdict(verdict)
        if self.asks or not self.as_json:
            if any(finding.code == Code.STATES_BALANCE for finding in verdict.findings):
                is_asserted = settle_note(verdict.note, self.keeper, self.screen, self.asks)
            elif self.writes or not self.in_batch:
                self.screen.say(self._outcome(verdict), "green" if verdict.written else "")
            if self.in_batch:
                self.screen.say()
        if self.as_json:
            print_json({"id": row.id, **verdict.to_json()})
        return is_asserted

    def _add(self, note: Note) -> Verdict:
        verdict = self.keeper.add(note, besides=self.answered)
        self.answered.add(verdict.key)
        return verdict

    def _introduce(self, row: Row) -> None:
        if self.in_batch:
            self.screen.say(f"{row.id}: {row.note.text if isinstance(row.note, Note) else ''}", "bold")

    def _outcome(self, verdict: Verdict) -> str:
        if verdict.written:
            return f"Written to {place(verdict)}."
        if verdict.decision is Decision.REJECT:
            return "Nothing was written."
        if self.writes:
            return "Not written: queued. `beanproof review` settles it."
        return self._why_unwritten()

    def _why_unwritten(self) -> str:
        if self.dry_run:
            return "Nothing was written (dry run)."
        return "Nothing was written: there is no terminal to ask at. --yes writes what is accepted."
