"""A note cut into spans by the tagger, with the parser's figures laid over them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from beanproof.models.adapted import Floats
from beanproof.reading.roles.labels import ROLES, Role
from beanproof.reading.roles.tagger import Tags
from beanproof.text.currencies import money_codes
from beanproof.text.facts import Facts
from beanproof.text.figure import Figure

MONEY = (Role.AMOUNT, Role.PRICE, Role.DISCOUNT, Role.FEE)
"""The roles of a figure that may be a posting's amount."""
CLEAR = 0.8
"""The chance from which a tag is acted on with no question."""
_PROSE_WORDS = 22
_LAST_LATIN = "\u024f"


class Span(NamedTuple):
    """Neighbouring words with one role."""

    role: Role
    start: int
    end: int
    text: str
    chance: float

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


class Edit(NamedTuple):
    """Other words for a part of a note."""

    start: int
    end: int
    text: str = ""


@dataclass(frozen=True)
class Marked:
    """A note with what the tagger and the parser find in it."""

    text: str
    tags: Tags
    facts: Facts

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        """All words of a figure share one role. Beancount's tags and links are filler."""
        words, roles = self.tags.words, [ROLES[at] for at in self.tags.chances.argmax(axis=1)]
        for figure in self.facts.figures:
            for at in self.tags.within(figure.start, figure.end):
                roles[at] = self.role(figure)
        for start, end in self.facts.spans:
            for at in self.tags.within(start, end) if self.text[start] in "#^" else ():
                roles[at] = Role.FILLER
        spans = []
        for role, run in groupby(range(len(words)), roles.__getitem__):
            places = list(run)
            start, end = words[places[0]].start, words[places[-1]].end
            spans.append(Span(role, start, end, self.text[start:end], self.tags.chance(start, end, role)))
        return tuple(spans)

    @cached_property
    def is_prose(self) -> bool:
        """Whether the note is long enough to have background: figures and accounts that play no part."""
        return not self.tags.is_alert and len(self.text.split()) > _PROSE_WORDS

    @cached_property
    def is_foreign(self) -> bool:
        """Whether all the words are in a script that the tagger can't read."""
        said = (self.text[word.start : word.end] for word in self.tags.words)
        scripts = {max(word) <= _LAST_LATIN for word in said if word.isalpha() and word not in money_codes()}
        return scripts == {False}

    @property
    def side(self) -> Role | None:
        """`BUY` or `SELL`, if a verb is clearly the one and none is the other."""
        verbs = self.having(Role.BUY, Role.SELL)
        is_clear = len({verb.role for verb in verbs}) == 1 and max(verb.chance for verb in verbs) >= CLEAR
        return verbs[0].role if is_clear else None

    def having(self, *roles: Role) -> list[Span]:
        """Return the spans with one of some roles."""
        return [span for span in self.spans if span.role in roles]

    def role(self, figure: Figure) -> Role:
        """Return a figure's likeliest role."""
        return ROLES[int(self._chances(figure).argmax())]

    def chance(self, figure: Figure, *roles: Role) -> float:
        """Return the chance that a figure has one of some roles."""
        return float(self._chances(figure)[[ROLES.index(role) for role in roles]].sum())

    def _chances(self, figure: Figure) -> Floats:
        """Its digits speak for a figure, and not a ticker beside them. One that was not read is an amount."""
        places = self.tags.within(figure.start, figure.end)
        places = [at for at in places if self.tags.words[at].kind == "digits"] or places
        if not places or self.is_foreign:
            return np.array([role is Role.AMOUNT for role in ROLES], np.float32)
        mean: Floats = self.tags.chances[places].mean(axis=0)
        return mean

    def figures(self, *roles: Role) -> list[Figure]:
        """Return the figures with one of some roles."""
        return [figure for figure in self.facts.figures if self.role(figure) in roles]

    def written(self, figure: Figure) -> str:
        """Return a figure as it was typed."""
        return self.text[figure.start : figure.end]


def edited(text: str, edits: list[Edit], start: int = 0, end: int | None = None) -> str:
    """Return a text, or a part of it, with some edits. Of two that overlap, the first in the list is made."""
    end = len(text) if end is None else end
    made: list[Edit] = []
    for edit in edits:
        if start <= edit.start <= edit.end <= end and all(
            other.end <= edit.start or edit.end <= other.start for other in made
        ):
            made.append(edit)
    for edit in sorted(made, reverse=True):
        text = f"{text[: edit.start]} {edit.text} {text[edit.end :]}"
        end += len(edit.text) + 2 - (edit.end - edit.start)
    return " ".join(text[start:end].split()) if made else text[start:end]
