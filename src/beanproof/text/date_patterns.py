"""Matches the vocabulary's date patterns against a text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from itertools import product
from typing import NamedTuple

from beanproof.records import Books
from beanproof.text.currencies import is_marked
from beanproof.text.numerals import read_chinese, read_words
from beanproof.text.tokens import Tokens, cues, cut, meanings, vocabulary

Slot = tuple[int, int] | None
"""A value, and the token at which it stops."""


class Match(NamedTuple):
    """A pattern that fits, with the values that it took."""

    rule: str
    values: dict[str, int]
    stop: int


@dataclass
class _Step:
    words: dict[str, "_Step"] = field(default_factory=dict)
    slots: dict[str, "_Step"] = field(default_factory=dict)
    rule: str = ""


@cache
def _patterns() -> _Step:
    root = _Step()
    for rule, patterns in vocabulary("dates")["patterns"].items():
        for pattern in patterns:
            for choices in product(*(place.split("|") for place in pattern.split())):
                step = root
                for choice in choices:
                    if choice.startswith("{"):
                        step = step.slots.setdefault(choice.strip("{}"), _Step())
                    else:
                        for word in cut(choice.replace("_", " ")):
                            step = step.words.setdefault(word, _Step())
                step.rule = rule
    return root


class DateMatcher:
    """Finds the patterns that start at a token. A slot in a pattern is the method of the same name."""

    def __init__(self, tokens: Tokens, today: date, books: Books) -> None:
        self.tokens, self.today, self.books = tokens, today, books
        self._numbers = [index for index in tokens.unclaimed() if tokens[index].kind == "digits"]

    def longest(self, first: int) -> Match | None:
        return max(self._walk(_patterns(), first, {}), key=lambda match: match.stop, default=None)

    def has_number_outside(self, first: int, stop: int) -> bool:
        """Whether the text would still have an amount if these tokens were a date."""
        return bool(self._numbers) and (self._numbers[0] < first or self._numbers[-1] >= stop)

    def _walk(self, step: _Step, index: int, values: dict[str, int]) -> Iterator[Match]:
        if step.rule:
            yield Match(step.rule, values, index)
        if not (text := self.tokens.free(index).text):
            return
        if text in step.words:
            yield from self._walk(step.words[text], index + 1, values)
        for name, following in step.slots.items():
            if found := getattr(self, f"_{name}")(index):
                yield from self._walk(following, found[1], {**values, name: found[0]})

    def _named(self, table: str, index: int) -> Slot:
        found = meanings("dates", table).at(self.tokens, index)
        return (int(found[0]), found[1]) if found else None

    def _plain(self, index: int, *lengths: int) -> Slot:
        """Digits that nothing marks as an amount, a time or a length of time."""
        tokens = self.tokens
        if not tokens[index].whole or len(tokens[index].text) not in lengths:
            return None
        after = tokens[index + 1]
        if (
            is_marked(tokens, index, self.books)
            or tokens[index - 1].text == "#"
            or tokens.joins(index + 1, ":")
        ):
            return None
        if (after.glued and after.text in ("k", "m", "x")) or after.text in (
            "000",
            "grand",
            "hundred",
            "thousand",
        ):
            return None
        return int(tokens[index].text), index + 1

    def _chinese(self, index: int) -> Slot:
        found = self.tokens[index].kind is None and read_chinese(self.tokens, index)
        return (int(found.value), found.stop) if found else None

    def _ordinal(self, index: int) -> Slot:
        tokens = self.tokens
        if tokens[index].whole:
            suffix = tokens[index + 1].glued and cues("amounts", "ordinal").at(tokens, index + 1)
            return (int(tokens[index].text), suffix[1]) if suffix and len(tokens[index].text) < 3 else None
        tens = {"twenty": 20, "thirty": 30}.get(tokens[index].text, 0)
        found = self._named("ordinals", index + (1 + tokens.joins(index + 1, "-") if tens else 0))
        return (tens + found[0], found[1]) if found else None

    def _day(self, index: int) -> Slot:
        if found := self._ordinal(index):
            return found
        found = self._plain(index, 1, 2) or self._chinese(index)
        # "On 32 March" is a slip of the finger, but "lunch 32 March" has an amount.
        last = 39 if self.tokens[index - 1].text == "on" else 31
        return found if found and 1 <= found[0] <= last else None

    def _month(self, index: int) -> Slot:
        return self._named("months", index)

    def _lone_month(self, index: int) -> Slot:
        tokens, found = self.tokens, self._month(index)
        if found and cues("dates", "doubtful").at(tokens, index):
            lead = cues("dates", "before_month").before(tokens, index)
            # "To May" and "from Jan" name people.
            is_month = lead and tokens[index - 1].text not in ("to", "from", "by", "this")
            return found if is_month or cues("dates", "described").at(tokens, found[1]) else None
        return found

    def _month_number(self, index: int) -> Slot:
        found = self._plain(index, 1, 2) or self._chinese(index)
        return found if found and 1 <= found[0] <= 12 else None

    def _year(self, index: int) -> Slot:
        found = self._plain(index, 4)
        if not found or not 1900 <= found[0] <= self.today.year + 40:
            return None
        # In "rent 3 March 2000" the amount comes last.
        is_round = found[0] % 50 == 0 and self.tokens[index - 1].text != ","
        elsewhere = self.has_number_outside(index - 4, index + 1) and not is_round
        return found if abs(found[0] - self.today.year) <= 2 or elsewhere or self._is_set_off(index) else None

    def _is_set_off(self, index: int) -> bool:
        tokens = self.tokens
        return (
            tokens[index].glued
            or tokens[index + 1].text == "年"
            or (int(tokens[index].text) % 50 != 0 and int(tokens[index].text) > 2000)
        )

    def _short_year(self, index: int) -> Slot:
        found = self._plain(index, 2)
        return (2000 + found[0], found[1]) if found and self.tokens[index].glued else None

    def _weekday(self, index: int) -> Slot:
        tokens, found = self.tokens, self._named("weekdays", index)
        if found and cues("dates", "doubtful").at(tokens, index):
            introduced = cues("dates", "before_weekday").before(tokens, index)
            return found if introduced or (index == 0 and tokens[1].kind != "word") else None
        return found

    def _weekdays(self, index: int) -> Slot:
        """A weekday in the plural."""
        names = [entry.split()[0] + "s" for entry in vocabulary("dates")["weekdays"].values()]
        return (names.index(self.tokens[index].text), index + 1) if self.tokens[index].text in names else None

    def _count(self, index: int) -> Slot:
        tokens = self.tokens
        if found := self._plain(index, 1, 2, 3) or self._chinese(index):
            return found
        for cue, count in (("couple", 2), ("article", 1)):
            if phrase := cues("numerals", cue).at(tokens, index):
                return count, phrase[1]
        if tokens[index].text in ("неделю", "месяц", "год"):
            return 1, index
        words = read_words(tokens, index)
        return (int(words.value), words.stop) if words and words.value < 1000 else None

    def _period(self, index: int) -> Slot:
        """The length in days, or minus the length in months."""
        if not (found := meanings("amounts", "periods").at(self.tokens, index)):
            return None
        unit, length = found[0].split()
        return {"days": 1, "weeks": 7, "months": -1, "years": -12}[unit] * int(length), found[1]
