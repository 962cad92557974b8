"""Label pairs from the keyboard, one screen and one or two keys for each."""

import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import click
from rich.console import Console

from beanproof.bench.items import MEANINGS, Item, Label, ScenarioClass, TransactionClass
from beanproof.bench.review.cards import Card, cards
from beanproof.bench.runs import Run
from beanproof.cli.terminal.screen import Screen

MOST_LINES, MOST_CHARACTERS = 6, 480
_SCENARIO_KEYS = {str(key): name for key, name in enumerate(ScenarioClass, 1)}
_TRANSACTION_KEYS = {"y": TransactionClass.CORRECT_COMPILES, "n": TransactionClass.INCORRECT_COMPILES}
_MOVES = "s", "b", "q"


@dataclass(frozen=True)
class Labeller:
    """The person or model who labels a run. Each label is saved as it is given."""

    run: Run
    screen: Screen
    by: str
    human: bool

    def labels(self) -> list[Label]:
        """Return this labeller's labels, the oldest first."""
        return [label for label in self.run.labels() if (label.by, label.human) == (self.by, self.human)]

    def unlabelled(self, sample: Sequence[Item]) -> list[Item]:
        """Return the items that this labeller has yet to class."""
        done = {label.id for label in self.labels() if label.scenario_class}
        return [item for item in sample if item.id not in done]

    def label(self, items: Sequence[Item], done: int) -> None:
        """Ask about each item in turn, until the last or until the labeller quits."""
        place = 0
        while place < len(items):
            item = items[place]
            card = next(cards(self.run, [item]))
            key = self._settle(item, card, f"{done + place + 1} of {done + len(items)}")
            if key == "q":
                return
            place = max(place - 1, 0) if key == "b" else place + 1

    def _settle(self, item: Item, card: Card, count: str) -> str:
        self._show(card, count)
        for key, name in _SCENARIO_KEYS.items():
            self.screen.say(f"  {key}  {name:<21} {MEANINGS[name]}")
        key = self._ask("First class that applies? [1-6]", _SCENARIO_KEYS, item)
        if key in _MOVES:
            return key
        scenario, transaction = _SCENARIO_KEYS[key], None
        if card.compiles:
            key = self._ask("Does the entry record it? [y/n]", _TRANSACTION_KEYS, item)
            if key == "b":
                return self._settle(item, card, count)
            if key in _MOVES:
                return key
            transaction = _TRANSACTION_KEYS[key]
        self.run.add_labels([Label(item.id, self.by, scenario, transaction, self.human)])
        return key

    def _show(self, card: Card, count: str) -> None:
        if self.screen.can_ask:
            Console().clear()
        say = self._say
        say(f"{count}  {card.id}  {card.company}", "dim")
        say(_brief(card.scenario) or "(no scenario)", "bold")
        say(_brief(card.transaction) or "(no transaction)", "cyan")
        say(f"Compiler: {_brief(card.compiler)}", "green" if card.compiles else "yellow")
        say(f"Ratio:    {card.ratio}")
        say(f"Claimed:  {_brief(card.claimed_effect) or 'nothing'}")
        say(f"Computed: {card.movement}\n")

    def _say(self, text: str, style: str = "") -> None:
        width = shutil.get_terminal_size().columns
        for line in text.split("\n"):
            self.screen.say(
                textwrap.fill(line, width, replace_whitespace=False, subsequent_indent="  "), style
            )

    def _ask(self, question: str, answers: Mapping[str, object], item: Item) -> str:
        while True:
            self.screen.say(f"{question}  [m]ore [s]kip [b]ack [q]uit", "bold", end=" ")
            while (key := _press()) not in {*answers, *_MOVES, "m"}:
                pass
            self.screen.say(key)
            if key != "m":
                return key
            for posting in self.run.company(item.company).postings:
                self.screen.say(f"{posting.number:>12,} {posting.currency}  {posting.account}", "dim")
            self._say(f"{item.scenario}\n{item.transaction}\nClaimed: {item.effect}")


def _brief(text: str) -> str:
    """Keep a runaway reply from pushing the rest off the screen."""
    short = "\n".join(text.split("\n")[:MOST_LINES])[:MOST_CHARACTERS]
    return text if short == text else f"{short} … (m shows it all)"


def _press() -> str:
    try:
        key = click.getchar() if sys.stdin.isatty() else sys.stdin.read(1)
    except (KeyboardInterrupt, EOFError):
        return "q"
    return key.lower() or "q"
