"""A note cut into words, figures, dates and punctuation, each with its vector."""

import datetime
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beanproof.models.encoder import Encoder
from beanproof.reading.tagging.network import Floats
from beanproof.records import Books
from beanproof.text.facts import Facts, read_facts
from beanproof.text.figure import Figure, Unit
from beanproof.text.words import tokens

MOST_FIGURES = 16
MOST_WORDS = 200
_MARKS = ".,;:?!()=+×*@/。，？"
_SENTENCE_ENDS = frozenset(".?!。？")
_CLAUSE_ENDS = _SENTENCE_ENDS | frozenset(",;:()+，") | {"and", "plus", "but"}
# The encoder sees one stand-in for each unit, so that the size of an amount can't sway the meaning.
_STAND_INS = {Unit.MONEY: "$100", Unit.NUMBER: "100", Unit.PERCENT: "5%", Unit.FRACTION: "half"}


class Passage(NamedTuple):
    """Everything that can be told from a note without looking at the accounts."""

    text: str
    today: datetime.date
    facts: Facts
    figures: tuple[Figure, ...]
    """The stated figures, then the spans of time that its dates imply."""
    stems: tuple[str, ...]
    """One for each word; a figure is `<money>`, `<percent>` and so on, and a date is `<date>`."""
    starts: NDArray[np.intp]
    places: NDArray[np.intp]
    """The word at which each figure stands."""
    sentences: NDArray[np.intp]
    clauses: NDArray[np.intp]
    vectors: Floats
    meaning: Floats
    whole: bool
    """False where the note has more words or figures than the reader takes in."""

    def word_at(self, offset: int) -> int:
        return max(int(np.searchsorted(self.starts, offset, side="right")) - 1, 0)

    def stem_at(self, place: int) -> str:
        return self.stems[place] if 0 <= place < len(self.stems) else "|"

    def mean(self, chosen: NDArray[np.bool_] | slice) -> Floats:
        """The direction of some of the words."""
        total = self.vectors[chosen].sum(axis=0)
        direction: Floats = total / max(float(np.linalg.norm(total)), 1e-6)
        return direction


def _implied_months(facts: Facts) -> list[Figure]:
    """Interest and prepayments run from one date to another, or to the end of the year."""
    figures = []
    for mention in facts.dates[:3]:
        ends = {other.date for other in facts.dates[:3]} if len(facts.dates) > 1 else set()
        for end in sorted(ends or {datetime.date(mention.date.year, 12, 31)}):
            # A date without a year may have been put in the wrong one.
            months = round((end - mention.date).days / 30.44) % 12
            if months and mention.date.day in (1, 2, 28, 30, 31):
                figures.append(Figure(Decimal(months), Unit.MONTHS, mention.start, mention.end))
    return figures[:2]


def read_passage(text: str, today: datetime.date, books: Books, encoder: Encoder) -> Passage:
    facts = read_facts(text, today, books)
    stated = facts.figures[:MOST_FIGURES]
    pieces = [(f.start, f.end, f"<{f.unit}>", _STAND_INS.get(f.unit, "six")) for f in stated]
    pieces += [(date.start, date.end, "<date>", "today") for date in facts.dates]
    taken = {offset for start, end, *_ in pieces for offset in range(start, end)}
    plain = [
        (t.start, t.end, "<id>" if t.stem.isdigit() else t.stem, text[t.start : t.end])
        for t in tokens(text, _MARKS)
    ]
    pieces = sorted(pieces + [piece for piece in plain if piece[0] not in taken]) or [(0, 0, "|", "|")]
    whole = len(pieces) <= MOST_WORDS and len(facts.figures) <= MOST_FIGURES
    offsets, _, stems, surfaces = zip(*pieces[:MOST_WORDS], strict=True)

    encoded = encoder.tokens(" ".join(surfaces))
    ends = np.cumsum([len(surface) + 1 for surface in surfaces])
    vectors = np.zeros((len(stems), len(encoded.sentence)), np.float32)
    np.add.at(vectors, np.searchsorted(ends, [start for start, _ in encoded.spans], "right"), encoded.vectors)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)

    figures = (*stated, *(_implied_months(facts) if stated else ()))
    starts = np.array(offsets)
    return Passage(
        text=text,
        today=today,
        facts=facts,
        figures=figures,
        stems=stems,
        starts=starts,
        places=(np.searchsorted(starts, [figure.start for figure in figures], "right") - 1).clip(0),
        sentences=np.cumsum([False, *(stem in _SENTENCE_ENDS for stem in stems[:-1])]),
        clauses=np.cumsum([False, *(stem in _CLAUSE_ENDS for stem in stems[:-1])]),
        vectors=vectors,
        meaning=encoded.sentence,
        whole=whole,
    )
