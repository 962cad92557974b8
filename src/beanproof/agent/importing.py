"""A statement's way into the books: match what is there, propose the rest, write the sure rows at once."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from beanproof.agent.closing.listings import Listing
from beanproof.agent.journal.writes import Writes
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.verdict import Decision, Draft, Verdict
from beanproof.findings import Code, Finding, Severity
from beanproof.history.matching import count_booked, match, match_notes, twins
from beanproof.ledger.ledger import Each
from beanproof.notes import BankRow, Note
from beanproof.records import Books, Entry
from beanproof.statements.remembered import Remembered
from beanproof.statements.statement import Choice, Form, Item, Question, Statement

_WAITING = Code.QUEUED.finding("This row waits for review already.")
_DECLINED = Code.DECLINED.finding("You chose not to book this row.", "To book it after all, use `add`.")


class Fate(StrEnum):
    """What an import does with a row."""

    SURE = "sure"
    UNSURE = "unsure"
    BOOKED = "booked"
    """It was in the books before."""
    WAITING = "waiting"
    """It was on the queue before."""
    LEFT_OUT = "left-out"


@dataclass(frozen=True, slots=True)
class Answer:
    """The verdict on one row."""

    item: Item
    fate: Fate
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Plan:
    """What importing a statement would do, or has done."""

    statement: Statement
    today: datetime.date
    answers: tuple[Answer, ...]

    def of(self, fate: Fate) -> list[Answer]:
        """Return the answers of one kind."""
        return [answer for answer in self.answers if answer.fate is fate]


class Importer:
    """Imports statements into one ledger."""

    def __init__(self, pipeline: Pipeline, writes: Writes) -> None:
        self._ledger, self._writes, self._pipeline = pipeline.ledger, writes, pipeline
        self._planned: tuple[Plan, Books] | None = None

    def read(self, path: Path, account: str, form: Form | None = None) -> Statement:
        """Read a file as a statement of one account, or raise an error that names the cause.

        An `UnsettledError` has a `question` for the person. Read again with the form that its answer gives.
        """
        from beanproof.statements.files import read_statement

        self._ledger.refresh()
        return read_statement(path, account, self._ledger.books, form, Remembered(self._ledger.state_folder))

    def remember(self, account: str, answers: Mapping[Question, Choice]) -> None:
        """Keep a person's answers, so that `read` doesn't ask them again for this account and layout."""
        Remembered(self._ledger.state_folder).add(account, answers.items())

    def plan(self, statement: Statement, today: datetime.date, each: Each[Note, Verdict] = map) -> Plan:
        """Answer every row against the ledger as it is. Nothing is written, not even to the journal."""
        self._ledger.refresh()
        plan = self._answer(statement, today, each)
        self._planned = plan, self._ledger.books
        return plan

    def commit(self, plan: Plan) -> Plan:
        """Write the sure rows in one step, and queue the unsure ones."""
        with self._writes.turn():
            answers = list(self._current(plan).answers)
            if listing := Listing.of(plan.statement):
                self._writes.keep_listing(listing)
            sure = _oldest_first(answers, Fate.SURE)
            unsure = _oldest_first(answers, Fate.UNSURE)
            verdicts = self._writes.write_statement(
                plan.statement.name, *([answers[at].verdict for at in places] for places in (sure, unsure))
            )
        for at, verdict in zip(sure, verdicts, strict=True):
            answers[at] = Answer(answers[at].item, Fate.SURE if verdict.written else Fate.UNSURE, verdict)
        return replace(plan, answers=tuple(answers))

    def _current(self, plan: Plan) -> Plan:
        """Match again, as others may have written or queued since. No row gets surer than was shown."""
        unchanged = self._planned and self._planned[0] is plan and self._planned[1] is self._ledger.books
        known = plan.answers if unchanged else ()
        fresh = self._answer(plan.statement, plan.today, map, known)
        answers = (
            old if new.fate is Fate.SURE and old.fate is not Fate.SURE else new
            for old, new in zip(plan.answers, fresh.answers, strict=True)
        )
        return replace(plan, answers=tuple(answers))

    def _answer(
        self,
        statement: Statement,
        today: datetime.date,
        each: Each[Note, Verdict],
        known: Sequence[Answer] = (),
    ) -> Plan:
        items = statement.items
        rows = {at: (item.row, item.text) for at, item in enumerate(items) if isinstance(item.row, BankRow)}
        notes = [Note(item.text, today, rows[at][0] if at in rows else None) for at, item in enumerate(items)]
        matches = match(rows, self._ledger.books, (done.verdict.note for done in self._writes.written()))
        answers: dict[int, Answer] = {}

        def refuse(at: int, fate: Fate, finding: Finding) -> None:
            answers[at] = Answer(items[at], fate, Verdict(notes[at], Draft(), findings=(finding,)))

        def unanswered() -> dict[int, tuple[BankRow, str]]:
            return {at: row for at, row in rows.items() if at not in answers}

        for at, item in enumerate(items):
            if isinstance(item.row, Finding):
                refuse(at, Fate.LEFT_OUT, item.row)
            elif at in matches.booked:
                message = f"This is booked already, as {_cite(matches.booked[at])}."
                refuse(at, Fate.BOOKED, Code.DUPLICATE.finding(message, severity=Severity.REJECT))
        queue = self._writes.queue()
        for at, place in match_notes(unanswered(), [verdict.note for verdict in queue]).items():
            waiting = replace(queue[place], findings=(*queue[place].findings, _WAITING))
            answers[at] = Answer(items[at], Fate.WAITING, waiting)
        for at in match_notes(unanswered(), self._writes.declined()):
            refuse(at, Fate.LEFT_OUT, _DECLINED)
        answers |= {at: known[at] for at in unanswered() if known}
        new, twins_of = list(unanswered()), twins(rows)
        verdicts = self._ledger.with_few_loads(self._pipeline.propose, [notes[at] for at in new], each)
        for at, verdict in zip(new, verdicts, strict=True):
            doubts = [*items[at].doubts, *_near_miss(matches.doubtful.get(at))]
            answers[at] = _new(items[at], verdict, doubts, [items[other] for other in twins_of(at)])
        return Plan(statement, today, tuple(answers[at] for at in range(len(items))))


def excuse_twins(verdict: Verdict, books: Books) -> Verdict:
    """Drop the guard's doubt about a queued row, while its statement's other rows explain what is booked."""
    others = sum(doubt.code == Code.TWIN for doubt in verdict.draft.doubts)
    if others and verdict.note.row and count_booked(verdict.note.row, books) <= others:
        return _without_duplicate(verdict)
    return verdict


def _without_duplicate(verdict: Verdict) -> Verdict:
    return replace(
        verdict, findings=tuple(found for found in verdict.findings if found.code != Code.DUPLICATE)
    )


def _new(item: Item, verdict: Verdict, doubts: list[Finding], equals: list[Item]) -> Answer:
    # The guard sees one row at a time, so it can't know that the entry it has in mind is another row's.
    verdict = _doubted(_without_duplicate(verdict), doubts)
    if verdict.decision is Decision.REVIEW:
        message = "Line {} of the statement has the same amount, and is a payment of its own."
        notices = [Code.TWIN.finding(message.format(other.line)) for other in equals]
        return Answer(item, Fate.UNSURE, _doubted(verdict, notices))
    return Answer(item, Fate.SURE if verdict.decision is Decision.ACCEPT else Fate.LEFT_OUT, verdict)


def _doubted(verdict: Verdict, doubts: Sequence[Finding]) -> Verdict:
    """The draft keeps the doubts too, so that they outlast a second judging."""
    draft = replace(verdict.draft, doubts=(*verdict.draft.doubts, *doubts))
    return replace(verdict, draft=draft, findings=(*verdict.findings, *doubts))


def _near_miss(entry: Entry | None) -> list[Finding]:
    if entry is None:
        return []
    message = f"This may be {_cite(entry)}, which has the same amount and no row of its own."
    return [Code.MAYBE_BOOKED.finding(message, "Book it only if it really happened twice.")]


def _cite(entry: Entry) -> str:
    return f'"{entry.words}" on {entry.date} ({Path(entry.file).name}:{entry.line})'


def _oldest_first(answers: Sequence[Answer], fate: Fate) -> list[int]:
    days = {at: each.item.row.date for at, each in enumerate(answers) if isinstance(each.item.row, BankRow)}
    order = list(days)
    if order and days[order[0]] > days[order[-1]]:
        order.reverse()
    return sorted((at for at in order if answers[at].fate is fate), key=days.__getitem__)
