"""Counts what entries tend to look like."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np

from beanproof.reading.ranking.formulas import FORMULAS, Amount
from beanproof.reading.ranking.priors import PROPORTIONS, Priors, proportion
from beanproof.reading.tagging.catalogue import KINDS, MOVES, move
from beanproof.reading.tagging.chart import name_stems
from beanproof.reading.tagging.network import Floats
from training.answers import move_of, side_of
from training.corpus import Chart
from training.lessons import Lesson

_PATTERN_CHARTS, _WORD_CHARTS = 2, 7
"""In how many charts a thing must be used to count as common."""


def common_things(charts: Sequence[Chart]) -> Priors:
    """Return the common patterns and words, with nothing counted yet."""
    patterns, words = Counter[tuple[int, ...]](), Counter[str]()
    for chart in charts:
        entries = [example.postings for example in chart.examples if example.postings]
        moves = [[move(KINDS.index(chart.kinds[p.account]), side_of(p)) for p in entry] for entry in entries]
        patterns.update({tuple(sorted(pattern)) for pattern in moves})
        words.update(
            {stem for entry in entries for p in entry for stem in name_stems(p.account.partition(":")[2])}
        )
    rows = [
        np.bincount(p, minlength=MOVES) for p, count in sorted(patterns.items()) if count >= _PATTERN_CHARTS
    ]
    stems = sorted(word for word, count in words.items() if count >= _WORD_CHARTS and not word.isdigit())
    return Priors(np.array(rows, np.int8), np.array(stems), np.zeros(0), np.zeros(0))


def _lift(counts: Floats, smoothing: float) -> Floats:
    """The log of each outcome's share in a cell over its share overall. Few counts say little."""
    overall = counts.reshape(-1, counts.shape[-1]).sum(axis=0) + 1
    overall /= overall.sum()
    shares = (counts + smoothing * overall) / (counts.sum(axis=-1, keepdims=True) + smoothing)
    return np.log(shares / overall).astype(np.float32)


def counted(priors: Priors, traced: Sequence[tuple[Lesson, dict[Decimal, Amount]]]) -> Priors:
    proportions, formulas = np.zeros((MOVES, MOVES, PROPORTIONS)), np.zeros((MOVES, len(FORMULAS) + 1))
    for lesson, amounts in traced:
        legs = [(move_of(posting, lesson), abs(posting.number)) for posting in lesson.example.postings]
        for number, value in legs:
            formulas[number, amounts[value].formula.index if value in amounts else -1] += 1
        for (a, one), (b, other) in itertools.permutations(legs, 2) if len(legs) > 2 else ():
            proportions[a, b, proportion(one, other)] += 1
    return replace(priors, proportions=_lift(proportions, 4), formulas=_lift(formulas, 20))
