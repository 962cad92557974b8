"""Show one entry to the person at the terminal, and let them change it until they have an answer."""

import shutil
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace

from beanproof.agent.bookkeeper import Bookkeeper
from beanproof.agent.verdict import PERSON, Decision, Draft, Verdict
from beanproof.cli.terminal import prompts
from beanproof.cli.terminal.editor import edit
from beanproof.cli.terminal.screen import Screen
from beanproof.errors import BeanproofError
from beanproof.ledger.marks import unmarked
from beanproof.ledger.render import render
from beanproof.notes import Note
from beanproof.records import Entry

LOOK_AGAIN = "The ledger changed in the meantime, so look again."
_GLUE = "\N{NO-BREAK SPACE}"
_LONGEST_ANSWER = 4
_NARROWEST = 60


@dataclass(frozen=True)
class Dialogue:
    """An answer is a word, and its key is the letter that the menu has in brackets."""

    keeper: Bookkeeper
    screen: Screen

    def settle(self, verdict: Verdict) -> Verdict:
        """Ask about a new note until its entry is written, dropped or queued. Return it as it was left."""
        if verdict.decision is Decision.REJECT and not verdict.entry:
            self.screen.verdict(verdict)
            return self.keeper.commit(verdict)
        first = verdict
        while True:
            self.show(verdict)
            # Enter alone never writes what is in doubt.
            menu = (
                {"yes": "[Y]es" if verdict.decision is Decision.ACCEPT else "[y]es"}
                if verdict.writable
                else {}
            )
            menu |= {"no": "[n]o", **self.changes(verdict)}
            menu |= {"later": "[l]ater"} if verdict.decision is Decision.REVIEW else {}
            menu |= {"back": "[b]ack"} if verdict is not first else {}
            answer = self.ask("Write it?" if verdict.writable else "Keep trying?", menu, at_end="no")
            if answer in ("no", "later"):
                return self.keeper.decline(verdict) if answer == "no" else self.keeper.defer(verdict)
            if answer != "yes":
                verdict = first if answer == "back" else self.change(verdict, answer)
            elif (verdict := self.keeper.approve(verdict)).written:
                return verdict
            else:
                self.screen.say(LOOK_AGAIN, "yellow")
            self.screen.say()

    def show(self, verdict: Verdict) -> None:
        """Print a verdict with its alternatives. A new entry's mark would only repeat its bank row."""
        is_new = verdict.entry and not verdict.draft.replaces
        self.screen.verdict(replace(verdict, entry=unmarked(verdict.entry or "")) if is_new else verdict)
        if choices := _choices(verdict):
            self.screen.say("\nOr did you mean:")
        for number, draft in enumerate(choices, 1):
            if other := self.keeper.differing_account(verdict, number - 1):
                self.screen.say(f"  {number}  {other}")
                continue
            heading, *postings = (draft.text if draft.replaces else unmarked(draft.text)).splitlines()
            self.screen.say(f"  {number}  {heading}")
            for posting in postings:
                self.screen.say(f"     {posting}", "dim")
        self.screen.say()

    def changes(self, verdict: Verdict) -> dict[str, str]:
        """Return the part of a menu that `change` answers."""
        names, count = self.keeper.changeable(verdict), len(_choices(verdict))
        menu = {"change": "[c]hange account"} if names or verdict.note.row else {}
        menu |= {"paid": "[p]aying account"} if len(names) == 2 and not verdict.note.row else {}
        menu |= {"name": "na[m]e"} if len(verdict.transactions) == 1 else {}
        menu |= {"edit": "[e]dit"}
        menu |= {"open": f"[o]pen {' and '.join(verdict.unopened)}"} if verdict.unopened else {}
        numbers = dict.fromkeys(map(str, range(1, count + 1)), "")
        return menu | numbers | ({"1": f"[1-{count}]" if count > 1 else "[1]"} if count else {})

    def change(self, verdict: Verdict, answer: str) -> Verdict:
        """Return a verdict as the person has changed it, checked again."""
        if answer == "edit":
            return self._edit(verdict)
        if answer == "name":
            return self._rename(verdict)
        if answer == "open":
            return self.keeper.open_accounts(verdict)
        if answer.isdigit():
            return self.keeper.pick(verdict, int(answer) - 1)
        names = self.keeper.changeable(verdict)
        if answer == "paid":
            old = names[1]
        elif len(names) > 2 - bool(verdict.note.row):
            listed = {str(number): f"[{number}] {name}" for number, name in enumerate(names[:9], 1)}
            old = names[int(self.ask("Which?", listed, at_end="1")) - 1]
        else:
            old = ""
        question = f"In place of {old}:" if old else "Account:"
        account = prompts.choice(self.screen, question, self.keeper.complete_account)
        return self.keeper.rebook(verdict, account, old) if account else verdict

    def ask(self, question: str, menu: Mapping[str, str], at_end: str) -> str:
        """Return a word of a menu, or `at_end` at the end of the input. A capital marks what Enter means."""
        keys = {shown.partition("[")[2][:1] or word: word for word, shown in menu.items()}
        answers = {key.lower(): word for key, word in keys.items()} | {word: word for word in menu}
        if default := next(filter(str.isupper, keys), None):
            answers[prompts.ENTER] = keys[default]
        choices = ", ".join(each.replace(" ", _GLUE) for each in menu.values() if each)
        width = max(shutil.get_terminal_size().columns - _LONGEST_ANSWER, _NARROWEST)
        lines = textwrap.wrap(f"{question} {choices}:", width, subsequent_indent="  ", break_on_hyphens=False)
        shown = "\n".join(lines).replace(_GLUE, " ")
        try:
            return prompts.key(self.screen, shown, answers, before_text=("change", "paid"))
        except EOFError:
            return at_end

    def _rename(self, verdict: Verdict) -> Verdict:
        payee = prompts.text(self.screen, "Payee:", verdict.transactions[0].payee)
        try:
            return self.keeper.rename(verdict, payee) if payee else verdict
        except BeanproofError as error:
            self.screen.say(str(error), "red")
            return verdict

    def _edit(self, verdict: Verdict) -> Verdict:
        remarks = [f"Note: {verdict.note.text}"] if verdict.note.text else []
        remarks += [finding.message for finding in verdict.findings]
        remarks.append("Save and quit to have the entry checked again. An `open` line opens an account.")
        shown = verdict.draft.text if verdict.draft.replaces else verdict.entry or _heading(verdict.note)
        try:
            text = edit(shown, remarks)
        except BeanproofError as error:
            self.screen.say(str(error), "red")
            return verdict
        return verdict if text.split() == shown.split() else self.keeper.revise(verdict, text)


def _choices(verdict: Verdict) -> tuple[Draft, ...]:
    undecided = verdict.decision is not Decision.ACCEPT and verdict.draft.author != PERSON
    return verdict.alternatives[:9] if undecided else ()


def _heading(note: Note) -> str:
    return render(Entry(note.row.date if note.row else note.today, "", note.text, ()))
