"""A review of the queue: what comes next, what an answer does, and the way back."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from beanproof.agent.committing import DECLINED, Committer, is_reserved
from beanproof.agent.journal.stored import Event
from beanproof.agent.journal.undoing import Undoing
from beanproof.agent.rebooking import category, rebooked
from beanproof.agent.review.groups import Group, Traits, grouped, is_about_payee, traits
from beanproof.agent.rules import fits
from beanproof.agent.verdict import PERSON, Decision, Draft, Verdict
from beanproof.findings import Code, Finding
from beanproof.ledger.ledger import Directive
from beanproof.ledger.render import render
from beanproof.ledger.rules import render_rule
from beanproof.ledger.trial.candidate import spelled_entries
from beanproof.notes import Note
from beanproof.records import Entry, Rule

_ELSEWHERE = Code.SETTLED.finding("This was settled in the meantime.")
_NO_STEP = Code.NOTHING_TO_UNDO.finding("There is no answer to take back.")


@dataclass(frozen=True, slots=True)
class Settled:
    """What an answer did."""

    verdict: Verdict
    """The group's first note. After an approval that wrote nothing, its findings say why."""
    done: tuple[Verdict, ...] = ()
    """The notes that were written, or rejected."""
    left: tuple[Verdict, ...] = ()
    """Those that still wait, as they have a doubt of their own."""
    rule: Rule | None = None
    key: str = ""
    """Names the whole answer to `Bookkeeper.find_write`, whose result `undo` takes."""


class Review:
    """Settles the queue a payee at a time. Only `next`, `skip` and `back` depend on earlier calls."""

    def __init__(self, committer: Committer, undoing: Undoing) -> None:
        self._committer, self._undoing = committer, undoing
        self._writes, self._ledger = committer.writes, committer.writes.ledger
        self._traits: dict[str, tuple[Verdict, Traits]] = {}
        self._steps: list[Settled] = []
        self._skipped: set[str] = set()
        self._resumed = ""

    def groups(self) -> list[Group]:
        """Return what waits and was not skipped, largest group first, as it was judged when it was queued."""
        with self._writes.glance():
            queue, known = self._writes.queue(), self._traits
        self._traits = {
            one.key: known[one.key] if one.key in known and known[one.key][0] is one else (one, traits(one))
            for one in queue
        }
        return grouped(pair for key, pair in self._traits.items() if key not in self._skipped)

    def reconsider(self, group: Group) -> Group:
        """Judge a group's first note as the ledger now is. With a doubt of its own, it comes back alone."""
        self._ledger.refresh()
        group = group.having(self._committer.reconsider(group.verdict))
        return group if is_about_payee(group.verdict.findings) else group.alone()

    def next(self) -> Group | None:
        """Return the group to ask about now, judged with all the answers so far."""
        group = max(self.groups(), key=lambda group: group.verdict.key == self._resumed, default=None)
        return group and self.reconsider(group)

    @property
    def progress(self) -> tuple[int, int]:
        """How many notes were answered or skipped, and of how many, as of the last `next`."""
        answered = sum(len(step.done) for step in self._steps if step.key)
        return answered + len(self._skipped & self._traits.keys()), answered + len(self._traits)

    def approve(self, group: Group, always: str = "") -> Settled:
        """Write a group's first entry, and the others' on the same account. One `undo` takes all back.

        With `always`, such as the group's `rule_words`, a rule for those words is written too.
        """
        with self._writes.turn():
            waiting = {verdict.key: verdict for verdict in self._writes.queue()}
            if not (queued := waiting.get(group.verdict.key)):
                return Settled(replace(group.verdict, findings=(_ELSEWHERE,)))
            first, is_covered = self._committer.second_look(group.verdict)
            if not is_covered:
                return Settled(first)
            rule = Rule(always.strip(), self.category(first)) if always else None
            if rule and (fault := _fault(rule, first.note)):
                return Settled(first.with_findings(fault))
            others = [waiting[other.key] for other in group.others if other.key in waiting]
            if others or rule:
                with self._writes.batch(group.payee or first.note.text, "review") as key:
                    first, *rest = self._write_group(first, queued, others, rule)
            else:
                first, rest, key = self._committer.write(first, approved=True), [], first.key
        if not first.written:
            return Settled(first)
        done, left = (tuple(one for one in (first, *rest) if one.written is it) for it in (True, False))
        return self._taken(Settled(first, done, left, rule, key))

    def reject(self, group: Group) -> Settled:
        """Take a group's notes off the queue."""
        with self._writes.turn(), self._writes.batch(group.payee or group.verdict.note.text, "review") as key:
            waiting = {verdict.key for verdict in self._writes.queue()}
            members = (one for one in group.members if one.key in waiting)
            done = tuple(one.with_findings(DECLINED) for one in members)
            self._writes.record_all(Event.DECLINED, done)
        return self._taken(Settled(group.verdict, done, key=key))

    def skip(self, group: Group) -> Settled:
        """Leave a group for another time. An entry that the person has changed waits as they left it."""
        if group.verdict.draft.author == PERSON:
            with self._writes.turn():
                queued = {verdict.key: verdict.draft for verdict in self._writes.queue()}
                if queued.get(group.verdict.key, group.verdict.draft) != group.verdict.draft:
                    self._writes.record(Event.QUEUED, group.verdict)
        self._skipped |= {one.key for one in group.members}
        return self._taken(Settled(group.verdict, left=group.members))

    @property
    def answers(self) -> Sequence[Settled]:
        """What `approve`, `reject` and `skip` have done, less what `back` has taken back."""
        return tuple(self._steps)

    def back(self) -> tuple[Finding, ...]:
        """Take the last answer back, so that its group comes next. Findings say why that was refused."""
        if not self._steps:
            return (_NO_STEP,)
        if (step := self._steps[-1]).key:
            with self._writes.turn():
                if refusal := self._undoing.undo(step.key):
                    return refusal
        self._skipped -= {one.key for one in self._steps.pop().left}
        self._resumed = step.verdict.key
        return ()

    def write_sure(self) -> list[Verdict]:
        """Judge all that waits as the ledger now is, and write what has become sure. Return what was written.

        What a person has edited or taken back, or an assistant has submitted, stays.
        """
        if not self.groups():
            return []
        with self._writes.turn(), self._writes.batch("what had become sure", "review"):
            free = [verdict for verdict in self._writes.queue() if not is_reserved(verdict)]
            answers = self._write_each(free, self._committer.reconsider, _is_sure, approved=False)
        return [verdict for verdict in answers if verdict.written]

    def category(self, verdict: Verdict) -> str:
        """Return the account that a group's other notes, and a rule, would take from an entry."""
        entries = verdict.transactions
        return category(entries[0], verdict.note, self._ledger.books) if len(entries) == 1 else ""

    def _taken(self, step: Settled) -> Settled:
        self._steps.append(step)
        self._resumed = ""
        return step

    def _write_group(
        self, first: Verdict, queued: Verdict, others: Sequence[Verdict], rule: Rule | None
    ) -> list[Verdict]:
        rules = [_declaration(rule)] if rule else []

        def follow(other: Verdict) -> Verdict:
            return first if other is first else self._following(other, first, queued)

        def is_covered(judged: Verdict) -> bool:
            return judged is first or (bool(judged.transactions) and is_about_payee(judged.findings))

        books = self._ledger.books
        is_new = any(leg.account not in books.accounts for one in first.transactions for leg in one.postings)
        if first.note.row and not is_new:
            judged = self._ledger.with_few_loads(follow, [first, *others])
            return self._committer.write_together(judged, is_covered, approved=True, directives=rules)
        # The others can be judged only once their account is open.
        (written,) = self._committer.write_together([first], is_covered, approved=True, directives=rules)
        return [written, *(self._write_each(others, follow, is_covered, True) if written.written else ())]

    def _write_each(
        self,
        waiting: Sequence[Verdict],
        judge: Callable[[Verdict], Verdict],
        is_due: Callable[[Verdict], bool],
        approved: bool,
    ) -> list[Verdict]:
        """Judge notes and write those that are due.

        One account's rows are distinct payments, and go in one step. Any other note may repeat one before it.
        """
        steps: dict[str, list[Verdict]] = {}
        for verdict in sorted(waiting, key=lambda one: not one.note.row):
            steps.setdefault(verdict.note.row.account if verdict.note.row else verdict.key, []).append(
                verdict
            )
        answers = []
        for step in steps.values():
            answers += self._committer.write_together(
                self._ledger.with_few_loads(judge, step), is_due, approved
            )
        return answers

    def _following(self, other: Verdict, first: Verdict, queued: Verdict) -> Verdict:
        """Judge another note of a group as booked like the first; with no transactions if it can't be."""
        note, (chosen, *more) = other.note, first.transactions
        blank = Entry(note.row.date if note.row else note.today, chosen.payee, chosen.narration, ())
        own, proposed = (next(iter(spelled_entries(one.entry or "")), blank) for one in (other, queued))
        if account := self.category(first):
            entry = rebooked(own, note, account, self._ledger.books)
        else:  # A split is repeated only for the same amount.
            is_same = not more and note.row and first.note.row and note.row.amount == first.note.row.amount
            entry = replace(own, postings=chosen.postings) if is_same else None
        if entry is None:
            return other
        if first.draft.author == PERSON and chosen.payee != proposed.payee:
            entry = replace(entry, payee=chosen.payee)
        if first.draft.author == PERSON and own.narration == proposed.narration:
            entry = replace(entry, narration=chosen.narration)
        return self._committer.judge(other) if entry == own else self._committer.own(other, render(entry))


def _is_sure(verdict: Verdict) -> bool:
    return verdict.decision is Decision.ACCEPT and bool(verdict.transactions)


def _fault(rule: Rule, note: Note) -> Finding | None:
    if not rule.account:
        return Code.NO_RULE.finding("A rule names one account, and this entry is no plain income or expense.")
    if not fits(rule.words, note.text):
        return Code.NO_RULE.finding(f'A rule for "{rule.words}" would not fit this very note.')
    return None


def _declaration(rule: Rule) -> tuple[Verdict, Directive]:
    today = datetime.date.today()
    text, note = render_rule(rule, today), Note(f"Always book {rule.words} to {rule.account}", today)
    return Verdict(note, Draft(text, 1.0, PERSON), text), Directive(text, Entry(today, "", "", ()), rule)
