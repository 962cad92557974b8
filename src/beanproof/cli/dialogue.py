"""Settle one verdict with the person at the terminal."""

from dataclasses import dataclass

from beanproof.agent.bookkeeper import Bookkeeper
from beanproof.agent.verdict import PERSON, Decision, Draft, Verdict
from beanproof.cli.editor import edit
from beanproof.cli.screen import Screen
from beanproof.errors import BeanproofError
from beanproof.ledger.records import Entry
from beanproof.ledger.render import render
from beanproof.reading.note import Note


@dataclass(frozen=True)
class Dialogue:
    """Show, ask, and check again, until the entry is written, dropped or queued."""

    keeper: Bookkeeper
    screen: Screen

    def settle(self, verdict: Verdict) -> Verdict:
        """Return the verdict as the person left it."""
        if verdict.decision is Decision.REJECT and not verdict.entry:
            self.screen.verdict(verdict)
            return self.keeper.commit(verdict)
        first = verdict
        while True:
            self._show(verdict)
            answer = self._ask(verdict)
            if answer == "no":
                return self.keeper.decline(verdict)
            if answer == "later":
                return self.keeper.defer(verdict)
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
        writable = bool(verdict.entry) and verdict.decision is not Decision.REJECT
        words = ["yes"] * writable + ["no", "edit"]
        words += ["open"] * bool(verdict.unopened) + ["later"] * (verdict.decision is Decision.REVIEW)
        words += ["back"] * (verdict.draft.author == PERSON)
        count = len(_choices(verdict))
        numbers = [str(number) for number in range(1, count + 1)]
        answers = {key: word for word in words + numbers for key in (word, word[0])}
        menu = [f"[{word[0]}]{word[1:]}" for word in words]
        if verdict.unopened:
            menu[words.index("open")] += " " + " and ".join(verdict.unopened)
        if numbers:
            menu.append("[1]" if count == 1 else f"[1-{count}]")
        # Enter alone never writes what is in doubt.
        if verdict.decision is Decision.ACCEPT:
            answers[""], menu[0] = "yes", "[Y]es"
        question = f"{'Write it?' if writable else 'Keep trying?'} {', '.join(menu)}:"
        try:
            while (answer := self.screen.ask(question).lower()) not in answers:
                self.screen.say(f"Answer one of: {', '.join(word[0] for word in words + numbers)}.")
        except EOFError:
            self.screen.say()
            return "no"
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
