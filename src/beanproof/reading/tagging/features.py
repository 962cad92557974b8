"""What the networks are shown of a note, of a mention of an account, and of a figure."""

import itertools
from collections.abc import Iterator

import numpy as np

from beanproof.reading.tagging.chart import Chart, Mentions
from beanproof.reading.tagging.network import Features, Floats
from beanproof.reading.tagging.passage import Passage
from beanproof.reading.tagging.quantities import tallies
from beanproof.reading.tagging.senses import LISTS, senses
from beanproof.text.figure import Unit

MENTIONED = 0.45
"""The strength from which an account counts as mentioned."""
_ARTICLES = frozenset({"the", "my", "our", "a", "an", "its", "his", "her", "their"})
_SMALL = _ARTICLES | LISTS["skeleton"]
_GAIN = 1.5
_LIKENESS = 7.0


def mentioned(mentions: Mentions) -> list[int]:
    """The accounts that the note points at, strongest first."""
    strength = mentions.strength
    return [int(at) for at in np.argsort(-strength, kind="stable")[:12] if strength[at] >= MENTIONED]


def lead_in(passage: Passage, mentions: Mentions, account: int) -> list[str]:
    """The three words that lead up to a mention, nearest first."""
    place = int(mentions.place[account])
    while place and mentions.spelled[account, place - 1] + mentions.topical[account, place - 1] > 0:
        place -= 1
    leading = [stem for stem in reversed(passage.stems[max(place - 6, 0) : place]) if stem not in _ARTICLES]
    return [*leading, "|", "|", "|"][:3]


def _focus(passage: Passage) -> int:
    """Background comes first, so the event is most often in the last sentence of any length."""
    lengths = np.bincount(passage.sentences)
    return int(max(np.flatnonzero(lengths >= 5), default=lengths.argmax()))


def note_features(passage: Passage, chart: Chart, mentions: Mentions) -> Features:
    stems = ["<n>" if stem in ("<money>", "<number>") else stem for stem in passage.stems]
    content = [stem for stem in stems if stem not in _ARTICLES]
    focus = passage.sentences == _focus(passage)
    features = [*stems, *(f"{stem[:5]}~" for stem in stems if len(stem) > 5)]
    features += [f"{one} {two}" for one, two in itertools.pairwise(["^", *content, "$"])]
    features += [f"focus {stem}" for stem in itertools.compress(stems, focus)]
    features += [f"opens {stem}" for stem in content[:2]]
    meant, focused = senses(stems), senses(itertools.compress(stems, focus))
    features += [
        *meant,
        *(f"focus {sense}" for sense in focused),
        *(f"opens {sense}" for sense in focused[:1]),
    ]
    features += [f"{one} {two}" for one, two in itertools.pairwise(focused)]
    features += [f"{sense} {two}" for one, two in itertools.pairwise(content) for sense in senses([one])]
    features += [
        f"{one} > {two}"
        for one, two in itertools.pairwise(["^", *(s for s in stems if s in LISTS["skeleton"])])
    ]
    features.append(f"figures {min(stems.count('<n>'), 4)}")
    if passage.facts.date_stated and passage.facts.date > passage.today:
        features.append("future date")
    # Whether a balance goes up or down may show in nothing but the order of the figures.
    sums = [figure.value for figure in passage.figures if figure.unit in (Unit.MONEY, Unit.NUMBER)]
    trend = f"first larger {sums[0] > sums[-1]}" if len(sums) > 1 else ""
    features += [f"{trend} {sense}" for sense in ("", *meant) if trend]
    named = np.zeros(chart.kinds.shape[1])
    for account in mentioned(mentions):
        kind, strength = chart.kind_of(account), mentions.strength[account]
        named = np.maximum(named, chart.kinds[account] * strength)
        if strength >= 0.7:
            first, second, _ = lead_in(passage, mentions, account)
            features += [f"names {kind}", f"{first} > {kind}", f"{second} >> {kind}"]
            features += [f"{sense} with {kind}" for sense in (*focused[:3], trend)]
    alike = (chart.kinds * mentions.likeness[:, None]).max(axis=0)
    return Features.of(features, passage.meaning * _GAIN, passage.mean(focus) * _GAIN, named * 2, alike * 3)


def thing_features(passage: Passage) -> Features:
    """What a note is about, with its amounts and small words left out."""
    kept = np.array([stem.isalpha() and stem not in _SMALL for stem in passage.stems])
    stems = list(itertools.compress(passage.stems, kept))
    features = [*stems, *(f"{stem[:4]}~" for stem in stems), *map(" ".join, itertools.pairwise(stems))]
    return Features.of(features, (passage.mean(kept) + passage.meaning) * _GAIN / 2)


def match_scores(things: Floats, vectors: Floats, meanings: Floats, names: Floats) -> Floats:
    """Score notes (rows) against accounts: the encoder's likeness, and what training has added to it."""
    scores: Floats = things @ meanings.T + _LIKENESS * vectors @ names.T
    return scores


def mention_features(passage: Passage, chart: Chart, mentions: Mentions, account: int) -> Features:
    place = int(mentions.place[account])
    first, second, third = lead_in(passage, mentions, account)
    near = [f"l1 {first}", f"l2 {second}", f"l3 {third}", f"l12 {second} {first}", "always"]
    near += [f"r{step} {passage.stem_at(place + step)}" for step in (1, 2, 3)]
    near += [f"left {stem}" for stem in passage.stems[max(place - 8, 0) : place]]
    near += [f"left {sense}" for sense in senses(passage.stems[max(place - 8, 0) : place])]
    near += [f"meant {sense}" for sense in senses(passage.stems)]
    root, kind = chart.accounts[account].root, chart.kind_of(account)
    features = [*near, *(f"{group} {cue}" for cue in near for group in (root, kind))]
    features += [f"{root} in {stem}" for stem in passage.stems]
    strengths = [column[account] for column in (mentions.leaf_cover, mentions.phrase, mentions.topic)]
    leading = passage.mean(slice(max(place - 3, 0), place + 1))
    return Features.of(
        features, leading * _GAIN, passage.meaning * _GAIN, chart.kinds[account], np.array(strengths)
    )


def _relations(passage: Passage, at: int) -> Iterator[str]:
    """How a figure stands to the others: notes often show their own arithmetic."""
    figure = passage.figures[at]
    others = [other for index, other in enumerate(passage.figures) if index != at]
    yield from (f"beside {other.unit}" for other in others)
    if figure.unit not in (Unit.MONEY, Unit.NUMBER):
        return
    sums = [other.value for other in others if other.unit in (Unit.MONEY, Unit.NUMBER)]
    yield f"larger {min(sum(value > figure.value for value in sums), 3)} of {min(len(sums), 3)}"
    if figure.value in sums:
        yield "repeated"
    if len(sums) > 2 and sum(sums) == figure.value:
        yield "is sum"
    for one, two in itertools.permutations((other.value for other in others), 2):
        tests = {"is sum": one + two == figure.value, "is part": figure.value + one == two}
        tests |= {"is product": one * two == figure.value, "is factor": figure.value * one == two}
        yield from (name for name, holds in tests.items() if holds)


def figure_features(passage: Passage, chart: Chart, mentions: Mentions, at: int, moves: Floats) -> Features:
    figure, place = passage.figures[at], int(passage.places[at])
    around = {step: passage.stem_at(place + step) for step in range(-3, 4)}
    features = [f"{step} {stem}" for step, stem in around.items()]
    features += [f"{step} {around[step]} {around[step + 1]}" for step in range(-3, 3)]
    features += [f"{around[-1]} _ {around[1]}", f"sign {figure.sign}", f"spelled {figure.spelled}"]
    features += [f"left {stem}" for stem in passage.stems[max(place - 7, 0) : place]]
    features += [f"right {stem}" for stem in passage.stems[place + 1 : place + 6]]
    clause = passage.clauses == passage.clauses[place]
    features += [f"clause {stem}" for stem in itertools.compress(passage.stems, clause)]
    features += [f"{step} {sense}" for step, stem in around.items() for sense in senses([stem])]
    features += [f"clause {sense}" for sense in senses(itertools.compress(passage.stems, clause))]
    counts, each = tallies(passage)
    features.append(f"counts {counts[at]} each {each[at]} among counts {counts.max()} prices {each.max()}")
    features += [
        f"{figure.unit} size {figure.value.adjusted()}",
        f"cents {figure.value != int(figure.value)}",
    ]
    features += [
        f"order {min(at, 3)}",
        f"from end {min(len(passage.figures) - at, 3)}",
        *_relations(passage, at),
    ]
    features.append(f"in focus {passage.sentences[place] == _focus(passage)}")
    for account in mentioned(mentions):
        if clause[mentions.place[account]]:
            offset = place - int(mentions.place[account])
            features.append(f"by {chart.kind_of(account)}")
            if abs(offset) <= 4 and mentions.phrase[account] > 0.7:
                features.append(f"{'after' if offset > 0 else 'before'} {chart.kind_of(account)}")
    windows = (slice(max(place - 3, 0), place + 1), slice(place, place + 4))
    return Features.of(features, *(passage.mean(window) * _GAIN for window in windows), moves)
