"""Settle one verdict with the person at the terminal."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from beanproof.agent.bookkeeper import Bookkeeper
from beanproof.agent.verdict import PERSON, Decision, Draft, Verdict
from beanproof.cli.editor import edit
from beanproof.cli.screen import Screen
from beanproof.errors import BeanproofError
from beanproof.ledger.render import render
from beanproof.notes import Note
from beanproof.records import Entry

_ON_THE_QUEUE = {"yes": "approve", "no": "reject", "later": "skip"}


class Quit(Exception):
    """The person wants to leave the rest of the queue for another time."""


@dataclass(frozen=True)
class Dialogue:
    """Show, ask, and check again, until the entry is written, dropped or queued."""

    keeper: Bookkeeper
    screen: Screen
    queued: bool = False
    """Whether the notes are on the queue, where they stay unless the person says otherwise."""

    def review(self, waiting: Verdict) -> str:
        """Settle a note from the queue, and return what became of it."""
        current = next((verdict for verdict in self.keeper.queue() if verdict.key == waiting.key), None)
        if current is None:
            self.screen.say("This was settled in the meantime.")
            return "settled elsewhere"
        verdict = self.settle(self.keeper.reconsider(current))
        if verdict.written:
            self.screen.say(f"Written to {Path(verdict.file).name}:{verdict.line}.", "green")
            return "approved"
        return "skipped" if any(left.key == verdict.key for left in self.keeper.queue()) else "rejected"

    def spot_check(self, written: Verdict) -> str:
        """Ask whether a written entry is right. One that is not is taken back and reviewed."""
        self.screen.verdict(written)
        answers = {key: word for word in ("yes", "no", "skip", "quit") for key in (word, word[0])}
        answer = self._choose("Is it right? [y]es, [n]o: take it back, [s]kip, [q]uit:", answers)
        if answer == "quit":
            raise Quit
        if answer == "yes":
            self.keeper.confirm(written)
        if answer != "no":
            return "confirmed" if answer == "yes" else "skipped"
        try:
            refusals = [finding.message for finding in self.keeper.reopen(written)]
        except BeanproofError as error:
            refusals = [str(error)]
        if refusals:
            self.screen.say(" ".join([*refusals, f"Correct it in {written.file}."]), "red")
            return "skipped"
        self.screen.say("Taken back. Correct it now, or skip to leave it on the queue.\n", "yellow")
        return f"taken back and {self.review(written)}"

    def settle(self, verdict: Verdict) -> Verdict:
        """Return the verdict as the person left it."""
        if verdict.decision is Decision.REJECT and not verdict.entry and not self.queued:
            self.screen.verdict(verdict)
            return self.keeper.commit(verdict)
        first = verdict
        while True:
            self._show(verdict)
            answer = self._ask(verdict)
            if answer == "no":
                return self.keeper.decline(verdict)
            if answer in {"later", "quit"}:
                if not self.queued or verdict.draft != first.draft:
                    self.keeper.defer(verdict)
                if answer == "quit":
                    raise Quit
                return verdict
            if answer == "yes":
                verdict = self.keeper.approve(verdict)
                if verdict.written:
                    return verdict
                self.screen.say("The ledger changed in the meantime, so look again.", "yellow")
            elif answer == "open":
                verdict = self.keeper.open_accounts(verdict)
            elif answer == "back":
                verdict = first
            elif answer == "edit":
                verdict = self._edit(verdict)
            else:
                verdict = self.keeper.pick(verdict, int(answer) - 1)
            self.screen.say()

    def _show(self, verdict: Verdict) -> None:
        self.screen.verdict(verdict)
        if choices := _choices(verdict):
            self.screen.say("\nOr did you mean:")
            for number, draft in enumerate(choices, 1):
                heading, *postings = draft.text.splitlines()
                self.screen.say(f"  {number}  {heading}")
                for posting in postings:
                    self.screen.say(f"     {posting}", "dim")
        self.screen.say()

    def _ask(self, verdict: Verdict) -> str:
        words = ["yes"] * verdict.writable + ["no", "edit"] + ["open"] * bool(verdict.unopened)
        words += ["later"] * (self.queued or verdict.decision is Decision.REVIEW)
        words += ["back"] * (verdict.draft.author == PERSON) + ["quit"] * self.queued
        shown = [_ON_THE_QUEUE.get(word, word) for word in words] if self.queued else words
        count = len(_choices(verdict))
        answers = {key: word for word, name in zip(words, shown, strict=True) for key in (name, name[0])}
        answers |= {str(number): str(number) for number in range(1, count + 1)}
        menu = [f"[{name[0]}]{name[1:]}" for name in shown]
        if verdict.unopened:
            menu[words.index("open")] += " " + " and ".join(verdict.unopened)
        if count:
            menu.append("[1]" if count == 1 else f"[1-{count}]")
        # Enter alone never writes what is in doubt, or once was.
        if verdict.decision is Decision.ACCEPT and not self.queued:
            answers[""], menu[0] = "yes", "[Y]es"
        return self._choose(
            f"{'Write it?' if verdict.writable else 'Keep trying?'} {', '.join(menu)}:", answers
        )

    def _choose(self, question: str, answers: Mapping[str, str]) -> str:
        try:
            while (answer := self.screen.ask(question).lower()) not in answers:
                self.screen.say(f"Answer one of: {', '.join(key for key in answers if len(key) == 1)}.")
        except EOFError:
            self.screen.say()
            return "quit" if self.queued else "no"
        return answers[answer]

    def _edit(self, verdict: Verdict) -> Verdict:
        remarks = [f"Note: {verdict.note.text}", *(finding.message for finding in verdict.findings)]
        remarks.append("Save and quit to have the entry checked again. An `open` line opens an account.")
        try:
            text = edit(verdict.entry or _heading(verdict.note), remarks)
        except BeanproofError as error:
            self.screen.say(str(error), "red")
            return verdict
        return self.keeper.revise(verdict, text) if text else verdict


def _choices(verdict: Verdict) -> tuple[Draft, ...]:
    undecided = verdict.decision is not Decision.ACCEPT and verdict.draft.author != PERSON
    return verdict.alternatives if undecided else ()


def _heading(note: Note) -> str:
    return render(Entry(note.row.date if note.row else note.today, "", note.text, ()))
