"""The queue at a terminal: one card for each payee, and one for each spot check."""

from collections import Counter

from beanproof.agent.bookkeeper import Bookkeeper
from beanproof.agent.review.groups import Group
from beanproof.agent.review.review import Settled
from beanproof.agent.verdict import Verdict
from beanproof.cli.terminal import prompts
from beanproof.cli.terminal.dialogue import LOOK_AGAIN, Dialogue
from beanproof.cli.terminal.screen import Screen, short
from beanproof.display import place
from beanproof.errors import BeanproofError
from beanproof.findings import Code

_MOST_ROWS = 8


class Quit(Exception):
    """The person wants to leave the rest for another time."""


class Cards:
    """One run of `beanproof review`."""

    def __init__(self, keeper: Bookkeeper, screen: Screen) -> None:
        self._keeper, self._screen, self._review = keeper, screen, keeper.review()
        self._dialogue, self._checked = Dialogue(keeper, screen), Counter[str]()

    def work_through(self, spot_checks: list[Verdict]) -> None:
        """Ask about the queue and then about the spot checks, and sum up."""
        try:
            self._queue()
            for number, written in enumerate(spot_checks, 1):
                self._screen.note(written, f"[check {number}/{len(spot_checks)}]")
                self._spot_check(written)
        except (Quit, KeyboardInterrupt):
            self._screen.say()
        tally = Counter[str]()
        for answer in self._review.answers:
            word = "approved" if answer.verdict.written else "rejected" if answer.done else "skipped"
            tally[word] += len(answer.done or answer.left)
        tally += self._checked + Counter(
            {"not reached": sum(len(one.members) for one in self._review.groups())}
        )
        self._screen.say(", ".join(f"{count:,} {word}" for word, count in tally.items()) + "." * bool(tally))

    def _queue(self) -> None:
        while group := self._review.next():
            if group.is_booked and self._review.approve(group.alone()).done:
                self._screen.say(f"{group.verdict.note.text} is booked already, and leaves the queue.", "dim")
            else:
                self._card(group)
            self._screen.say()

    def _card(self, group: Group) -> None:
        """Ask about a group until it has an answer."""
        first, listed = group, None
        while True:
            if group.others != listed:
                self._introduce(group)
                listed = group.others
            self._dialogue.show(group.verdict)
            question = "Write it?" if not group.others else f"Write all {len(group.members):,}?"
            menu = self._menu(group, is_changed=group is not first)
            answer = self._dialogue.ask(question if group.verdict.writable else "Keep trying?", menu, "quit")
            if answer in ("approve", "always"):
                if not (again := self._approve(group, always=answer == "always")):
                    return None
                group = again
            elif answer == "reject":
                settled = self._review.reject(group)
                way_back = f" `beanproof undo {short(settled.key)}` takes that back." * bool(settled.done)
                return self._screen.say(f"Rejected: {len(settled.done):,}.{way_back}")
            elif answer in ("skip", "quit"):
                if answer == "skip" or group.verdict is not first.verdict:
                    self._review.skip(group)
                if answer == "quit":
                    raise Quit
                return None
            elif answer == "back" and group is first:
                return self._back()
            elif answer in ("back", "this"):
                group = first if answer == "back" else group.alone()
            elif (changed := self._dialogue.change(group.verdict, answer)) is not group.verdict:
                group = group.having(changed)
            self._screen.say()

    def _menu(self, group: Group, is_changed: bool) -> dict[str, str]:
        menu = {"approve": "[a]pprove"} if group.verdict.writable else {}
        if group.verdict.writable and group.rule_words and self._review.category(group.verdict):
            menu["always"] = "al[w]ays"
        menu |= self._dialogue.changes(group.verdict)
        menu |= {"this": "[t]his one only"} if group.others else {}
        menu |= {"reject": "[r]eject", "skip": "[s]kip"}
        menu |= {"back": "[b]ack"} if is_changed or self._review.answers else {}
        return menu | {"quit": "[q]uit"}

    def _introduce(self, group: Group) -> None:
        done, total = self._review.progress
        count = f"[{done + 1:,}/{total:,}]"
        if not group.others:
            return self._screen.note(group.verdict, count)
        row, members = group.verdict.note.row, group.members
        what = f"rows on {row.account}" if row else "notes"
        name = group.payee or group.rule_words or group.verdict.note.text
        self._screen.say(f"{count} {name}: {len(members):,} {what}", "bold")
        rows = [(one.note.row, one.note.text) for one in members if one.note.row]
        for each, text in rows[:_MOST_ROWS]:
            self._screen.say(f"  {each.date} {each.amount:>11,f} {each.currency}  {text}")
        if sizes := [each.amount for each, _ in rows[_MOST_ROWS:]]:
            low, high = min(sizes, key=abs), max(sizes, key=abs)
            amounts = f"of {low:,f}" if low == high else f"from {low:,f} to {high:,f}"
            self._screen.say(f"  and {len(sizes):,} more {amounts}, until {rows[-1][0].date}", "dim")
        for one in () if rows else members:
            self._screen.say(f"  {one.note.today}: {one.note.text}")
            self._screen.say(f"    {' '.join(one.effects)}", "dim")
        return self._screen.say()

    def _approve(self, group: Group, always: bool) -> Group | None:
        """Return the group if it must be shown again."""
        words = prompts.text(self._screen, "Always, if the text has:", group.rule_words) if always else ""
        if always and not words:
            return group
        settled = self._review.approve(group, words)
        findings = {found.code: found for found in settled.verdict.findings}
        if settled.done or Code.SETTLED in findings:
            self._report(settled)
            return None
        if Code.NO_RULE in findings:
            self._screen.findings([findings[Code.NO_RULE]])
            return group
        self._screen.say(LOOK_AGAIN, "yellow")
        return group.having(settled.verdict).alone()

    def _report(self, settled: Settled) -> None:
        first = settled.verdict
        if not first.written:
            return self._screen.findings(first.findings)
        count = f"{len(settled.done):,} written" if len(settled.done) > 1 else "Written"
        self._screen.say(f"{count} to {place(first)}.", "green")
        if rule := settled.rule:
            self._screen.say(f'From now on "{rule.words}" is booked to {rule.account}.', "green")
        if settled.left:
            self._screen.say(f"Still waiting, with a doubt of their own: {len(settled.left):,}.", "yellow")
        return None

    def _back(self) -> None:
        try:
            refusals = [finding.message for finding in self._review.back()]
        except BeanproofError as error:
            refusals = [str(error)]
        self._screen.say(" ".join(refusals) or "Taken back.", "red" if refusals else "yellow")

    def _spot_check(self, written: Verdict) -> None:
        """Ask whether a written entry is right. One that is not is taken back and reviewed."""
        self._screen.verdict(written)
        menu = {"yes": "[y]es", "no": "[n]o: take it back", "skip": "[s]kip", "quit": "[q]uit"}
        if (answer := self._dialogue.ask("Is it right?", menu, at_end="quit")) == "quit":
            raise Quit
        if answer == "yes":
            self._keeper.confirm(written)
        if answer != "no":
            self._checked["confirmed" if answer == "yes" else "skipped"] += 1
            return self._screen.say()
        try:
            refusals = [finding.message for finding in self._keeper.reopen(written)]
        except BeanproofError as error:
            refusals = [str(error)]
        if refusals:
            self._checked["skipped"] += 1
            return self._screen.say(
                " ".join([*refusals, f"Try `beanproof amend {short(written.key)}`.\n"]), "red"
            )
        self._screen.say("Taken back. Correct it now, or skip to leave it on the queue.\n", "yellow")
        return self._queue()
