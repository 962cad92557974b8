"""A statement's way into the books: match what is there, propose the rest, write the sure rows at once."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import itemgetter
from pathlib import Path

from beanproof.agent.closing.listings import Listing
from beanproof.agent.journal.writes import Writes
from beanproof.agent.lookup import named_account
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.rows.assertions import rescued
from beanproof.agent.rows.linking import settle
from beanproof.agent.rows.sorting import Sorted, bank_rows, sort_rows, stamps
from beanproof.agent.verdict import Decision, Draft, Verdict
from beanproof.display import cite_with_place
from beanproof.findings import Code, Finding, Severity
from beanproof.ledger.ledger import Each
from beanproof.notes import Note
from beanproof.records import Books
from beanproof.statements.remembered import Remembered
from beanproof.statements.statement import Choice, Form, Item, Question, Statement

_WAITING = Code.QUEUED.finding("This row waits for review already.")
_DECLINED = Code.DECLINED.finding("You chose not to book this row.", "To book it after all, use `add`.")
_VOID = Code.CANCELLED.finding("The bank has withdrawn or replaced this row.")
_MATCHED = Code.MATCHED.finding("The entry gains the row's text, day and id as metadata.")


class Fate(StrEnum):
    """What an import does with a row."""

    SURE = "sure"
    UNSURE = "unsure"
    BOOKED = "booked"
    """It was in the books before."""
    WAITING = "waiting"
    """It was on the queue before."""
    LEFT_OUT = "left-out"


_FATES = {Decision.ACCEPT: Fate.SURE, Decision.REVIEW: Fate.UNSURE, Decision.REJECT: Fate.LEFT_OUT}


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

    @property
    def matched(self) -> list[Answer]:
        """The booked rows whose entries gain their text, day and id."""
        return [answer for answer in self.of(Fate.BOOKED) if answer.verdict.draft.text]

    @property
    def refused(self) -> list[Answer]:
        """The rows that the ledger can't take, such as one that breaks a balance assertion."""
        left_out = (answer for answer in self.of(Fate.LEFT_OUT) if answer.verdict.note.row)
        return [answer for answer in left_out if answer.verdict.draft.text]


class Importer:
    """Imports statements into one ledger."""

    def __init__(self, pipeline: Pipeline, writes: Writes) -> None:
        self._ledger, self._writes, self._pipeline = pipeline.ledger, writes, pipeline
        self._planned: tuple[Plan, Books, dict[int, Verdict]] | None = None

    def read(
        self, path: Path, account: str, form: Form | None = None, content: bytes | None = None
    ) -> Statement:
        """Read a file as a statement of one account, or raise an error that names the cause.

        An `UnsettledError` has a `question` for the person. Read again with the form that its answer gives.
        With `content`, as of an upload, `path` is only the file's name.
        """
        from beanproof.statements.files import read_statement

        self._ledger.refresh()
        account = named_account(account, self._ledger.books)
        return read_statement(
            path, account, self._ledger.books, form, Remembered(self._ledger.state_folder), content
        )

    def remember(self, account: str, answers: Mapping[Question, Choice]) -> None:
        """Keep a person's answers, so that `read` doesn't ask them again for this account and layout."""
        account = named_account(account, self._ledger.books)
        Remembered(self._ledger.state_folder).add(account, answers.items())

    def plan(self, statement: Statement, today: datetime.date, each: Each[Note, Verdict] = map) -> Plan:
        """Answer every row against the ledger as it is. Nothing is written, not even to the journal."""
        self._ledger.refresh()
        proposed: dict[int, Verdict] = {}
        plan = self._answer(statement, today, each, proposed)
        self._planned = plan, self._ledger.books, proposed
        return plan

    def commit(self, plan: Plan) -> Plan:
        """Write the sure rows and mark the matched entries in one step, and queue the unsure rows."""
        with self._writes.turn():
            plan = self._current(plan)
            if listing := Listing.of(plan.statement):
                self._writes.keep_listing(listing)
            ordered = replace(plan, answers=tuple(_oldest_first(plan.answers)))
            sure = _verdicts([*plan.matched, *ordered.of(Fate.SURE)])
            unsure = _verdicts(ordered.of(Fate.UNSURE))
            written = self._writes.write_statement(plan.statement.name, sure, unsure)
        outcomes = {verdict.key: verdict for verdict in written}
        return replace(
            plan, answers=tuple(_after_write(one, outcomes.get(one.verdict.key)) for one in plan.answers)
        )

    def _current(self, plan: Plan) -> Plan:
        """Plan again, as others may have written or queued since. A row that was not sure stays so."""
        planned, books, proposed = self._planned or (None, None, {})
        known = proposed if planned is plan and books is self._ledger.books else {}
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
        proposed: dict[int, Verdict],
    ) -> Plan:
        """Answer every row. `proposed` caches the proposals by row, and gains the new ones."""
        items, rows = statement.items, bank_rows(statement.items)
        notes = {at: Note(item.text, today, rows.get(at)) for at, item in enumerate(items)}
        found = sort_rows(notes, self._pipeline, self._writes.queue(), self._writes.declined())
        answers = {
            at: (Fate.LEFT_OUT, _refusal(notes[at], why)) for at, why in _left_out(items, found).items()
        }
        answers |= {at: (Fate.BOOKED, verdict) for at, verdict in self._booked(found, notes).items()}
        answers |= {
            at: (Fate.WAITING, verdict.with_findings(_WAITING)) for at, verdict in found.waiting.items()
        }
        new = [at for at in rows if at not in answers]
        unread = [at for at in new if at not in proposed]
        verdicts = self._ledger.with_few_loads(self._pipeline.propose, [notes[at] for at in unread], each)
        proposed |= {
            at: verdict.with_doubts(*items[at].doubts) for at, verdict in zip(unread, verdicts, strict=True)
        }
        settled = {at: settle(proposed[at], found.doubtful.get(at), self._ledger) for at in new}
        apart = {at: verdict for at, verdict in settled.items() if at not in found.doubtful}
        for at, verdict in rescued(apart, self._pipeline).items():
            settled[at] = settle(verdict.with_doubts(*items[at].doubts), None, self._ledger)
        answers |= {at: (_FATES[verdict.decision], verdict) for at, verdict in settled.items()}
        return Plan(statement, today, tuple(Answer(item, *answers[at]) for at, item in enumerate(items)))

    def _booked(self, found: Sorted, notes: Mapping[int, Note]) -> dict[int, Verdict]:
        """Return the verdicts on booked rows. Where the entry has no mark yet, the draft adds one."""
        drafts, keys = stamps(found.booked, notes, self._pipeline), dict[int, str]()
        verdicts = {}
        for at, match in found.booked.items():
            message = f"This is booked already, as {cite_with_place(match.movement.entry)}."
            verdict = _refusal(notes[at], Code.DUPLICATE.finding(message, severity=Severity.REJECT))
            if draft := drafts.get(at):
                key = keys.setdefault(id(draft), verdict.key)
                verdict = replace(verdict.with_findings(_MATCHED), draft=draft, key=key)
            verdicts[at] = verdict
        return verdicts


def _left_out(items: Sequence[Item], found: Sorted) -> dict[int, Finding]:
    unread = {at: item.row for at, item in enumerate(items) if isinstance(item.row, Finding)}
    return unread | dict.fromkeys(found.declined, _DECLINED) | dict.fromkeys(found.void, _VOID)


def _refusal(note: Note, finding: Finding) -> Verdict:
    return Verdict(note, Draft(), findings=(finding,))


def _verdicts(answers: Sequence[Answer]) -> list[Verdict]:
    """Return the verdicts to write or queue, each once. For a booked row, that is the entry with its mark."""
    verdicts = (
        replace(one.verdict, entry=one.verdict.draft.text, findings=(_MATCHED,))
        if one.fate is Fate.BOOKED
        else one.verdict
        for one in answers
    )
    return list({verdict.key: verdict for verdict in verdicts}.values())


def _after_write(answer: Answer, outcome: Verdict | None) -> Answer:
    """Return an answer as the write left it. A sure row that the ledger then refused is unsure."""
    if outcome is None or (outcome.written and answer.fate is Fate.BOOKED):
        return answer
    return Answer(answer.item, Fate.SURE if outcome.written else Fate.UNSURE, outcome)


def _oldest_first(answers: Sequence[Answer]) -> list[Answer]:
    dated = [(row.date, answer) for answer in answers if (row := answer.verdict.note.row)]
    if dated and dated[0][0] > dated[-1][0]:
        dated.reverse()
    return [answer for _, answer in sorted(dated, key=itemgetter(0))]
