"""Everything that the command line prints or asks. Text from a note or a ledger is only ever text."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from difflib import ndiff
from operator import length_hint
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, TypeVar

import click

from beanproof.display import visible
from beanproof.findings import Finding, Severity

if TYPE_CHECKING:
    from rich.progress import Progress

    from beanproof.agent.verdict import Verdict

T = TypeVar("T")
U = TypeVar("U")

MOST_PROBLEMS = 3

_WEIGHTS = "bold", "dim"
_LABELS = {
    Severity.REJECT: ("Refused", "red"),
    Severity.REVIEW: ("Not sure", "yellow"),
    Severity.NOTICE: ("Note", "dim"),
}


class Screen:
    """A stream for people to read."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.coloured = (
            stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        )

    @classmethod
    def beside(cls, as_json: bool) -> "Screen":
        """Return standard output, unless that is kept for JSON."""
        return cls(sys.stderr if as_json else sys.stdout)

    @property
    def can_ask(self) -> bool:
        """Whether a person sees this stream and can answer."""
        return sys.stdin is not None and sys.stdin.isatty() and self.stream.isatty()

    def say(self, text: str = "", style: str = "", end: str = "\n") -> None:
        """Print text as it is, with any control character spelled out."""
        text = visible(text).expandtabs()
        if style and self.coloured:
            text = click.style(text, **({style: True} if style in _WEIGHTS else {"fg": style}))
        click.echo(text + end, self.stream, nl=False)

    def ask(self, question: str) -> str:
        """Return the line that the person types. Raises EOFError at the end of the input."""
        self.say(question, "bold", end=" ")
        return input().strip()

    def confirm(self, question: str) -> bool:
        """Ask a question whose answer is no unless it is plainly yes."""
        try:
            return self.ask(f"{question} [y/N]").lower() in {"y", "yes"}
        except EOFError:
            self.say()
            return False

    def findings(self, findings: Iterable[Finding]) -> None:
        """Print findings with their hints."""
        for finding in findings:
            label, style = _LABELS[finding.severity]
            self.say(f"{label}: {finding.message}", style)
            if finding.hint:
                self.say(f"  {finding.hint}", "dim")

    def note(self, verdict: "Verdict", place: str) -> None:
        """Print the words or the bank row that a verdict is for, after its place in a list."""
        note = verdict.note
        if row := note.row:
            self.say(f"{place} {row.date}: {note.text}", "bold")
            self.say(f"Bank row: {row.account} {row.amount:f} {row.currency}")
        else:
            self.say(f"{place} {note.today}: {note.text}", "bold")
        if verdict.written:
            self.say(f"Spot check: this was written to {Path(verdict.file).name} unseen.", "yellow")

    def entry(self, verdict: "Verdict") -> None:
        """Print an entry. If it replaces one, the lines that go and come are marked."""
        lines, old = (verdict.entry or "").splitlines(), verdict.draft.replaces
        if not old:
            return self.say("\n".join(lines), "cyan") if lines else None
        for line in ndiff(old.text.splitlines(), lines):
            if not line.startswith("?"):
                self.say(line, {"-": "dim", "+": "cyan"}.get(line[0], ""))
        return None

    def verdict(self, verdict: "Verdict") -> None:
        """Print the entry, what it does, and why it is doubted or refused."""
        if verdict.entry or verdict.draft.replaces:
            self.entry(verdict)
            self.say()
        for effect in verdict.effects:
            self.say(effect)
        if verdict.draft.reason:
            self.say(verdict.draft.reason, "dim")
        self.findings(verdict.findings)

    def problems(self, problems: Sequence[Finding]) -> None:
        """Report the errors that a ledger had before."""
        if problems:
            self.say(f"The ledger already has {len(problems):,} error(s); bean-check lists them.", "yellow")
            for problem in problems[:MOST_PROBLEMS]:
                self.say(f"  {problem.message}", "yellow")


def short(key: str) -> str:
    """Return as much of a key as a person needs to name it."""
    return key[:8]


def print_json(fields: Mapping[str, object]) -> None:
    """Print an object on one line, in ASCII, so that no locale or terminal can alter it."""
    print(json.dumps(fields), flush=True)


def progress_bar() -> "Progress":
    """Return a bar on standard error, which vanishes when it ends."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


def with_progress(work: Callable[[T], U], rows: Iterable[T], label: str) -> Iterator[U]:
    """Yield the work done on each row, with a bar on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield from map(work, rows)
        return
    with progress_bar() as bar:
        task = bar.add_task(label, total=length_hint(rows))
        for row in rows:
            bar.start()
            result = work(row)
            bar.advance(task)
            # The bar steps aside while the caller prints to the same terminal.
            if sys.stdout.isatty():
                bar.stop()
            yield result
