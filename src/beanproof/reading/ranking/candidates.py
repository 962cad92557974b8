"""Whole entries: sets of legs with amounts that balance, and what the ranker sees of them."""

import itertools
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from beanproof.history.precedents import shape_of
from beanproof.reading.ranking.allocation import portion_table
from beanproof.reading.ranking.forest import Forest, Table
from beanproof.reading.ranking.formulas import STATED, Amount
from beanproof.reading.ranking.legs import Leg
from beanproof.reading.ranking.shapes import Shape
from beanproof.reading.tagging.catalogue import SIGNS
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.predictions import FigureAnswers, NoteAnswers, Predictions
from beanproof.reading.tagging.quantities import misfits
from beanproof.text.figure import Unit

_AMOUNTS_BY_SIZE = {2: 4, 3: 4, 4: 3, 5: 2, 6: 2, 7: 1, 8: 1}
_MOST_CANDIDATES = 20


class Portion(NamedTuple):
    """A leg's amount: traced to the note, or else what remains once the others are booked."""

    value: Decimal
    chance: float
    amount: Amount | None


class Candidate(NamedTuple):
    """A balanced entry."""

    shape: Shape
    portions: tuple[Portion, ...]
    harmony: float
    promise: float
    """The log-odds of the parts, added up, before the ranker has seen the whole."""

    @property
    def legs(self) -> tuple[Leg, ...]:
        return self.shape.legs

    @property
    def event(self) -> str:
        return self.shape.event

    def numbers(self, predictions: Predictions) -> dict[str, Decimal]:
        """Each account's signed amount."""
        pairs = zip(self.legs, self.portions, strict=True)
        return {predictions.chart.accounts[leg.account].name: SIGNS[leg.side] * p.value for leg, p in pairs}

    def figures_used(self, predictions: Predictions) -> set[int]:
        """The figures that the entry draws on or repeats, such as a stated total."""
        values = {portion.value for portion in self.portions}
        values.add(
            sum((p.value for leg, p in zip(self.legs, self.portions, strict=True) if leg.side), Decimal())
        )
        used = {at for portion in self.portions if portion.amount for at in portion.amount.operands}
        return used | {at for at, figure in enumerate(predictions.passage.figures) if figure.value in values}


def _options(amounts: Sequence[Amount], chances: Sequence[float]) -> dict[Decimal, Portion]:
    """One leg's possible amounts, best first, each by its best derivation."""
    options: dict[Decimal, Portion] = {}
    for chance, amount in sorted(zip(chances, amounts, strict=False), key=lambda pair: -pair[0]):
        options.setdefault(amount.value, Portion(amount.value, chance, amount))
    return options


def _balancings(
    signs: Sequence[int], options: Sequence[dict[Decimal, Portion]], remains: Sequence[float]
) -> list[tuple[float, tuple[Portion, ...]]]:
    """Give all legs but one a likely amount, and the last one the remainder."""
    best = [list(option.values())[: _AMOUNTS_BY_SIZE[len(signs)]] for option in options]
    found: dict[tuple[Decimal, ...], tuple[float, tuple[Portion, ...]]] = {}
    for last, sign in enumerate(signs):
        other_signs = [*signs[:last], *signs[last + 1 :]]
        for picks in itertools.product(*best[:last], *best[last + 1 :]):
            value = -sign * sum(
                (s * pick.value for s, pick in zip(other_signs, picks, strict=True)), Decimal()
            )
            if value <= 0:
                continue
            closing = options[last].get(value)
            if closing is None or (len(signs) > 2 and closing.chance < remains[last]):
                closing = Portion(value, remains[last] if len(signs) > 2 else 0.0, None)
            portions = (*picks[:last], closing, *picks[last:])
            score = sum(math.log(portion.chance + 1e-4) for portion in portions)
            key = tuple(portion.value for portion in portions)
            if key not in found or found[key][0] < score:
                found[key] = score, portions
    return sorted(found.values(), key=lambda pair: -pair[0])[:10]


def _legs_of(shapes: Iterable[Shape]) -> list[Leg]:
    return list(dict.fromkeys(leg for shape in shapes for leg in shape.legs))


def assemble(
    predictions: Predictions, shapes: Sequence[Shape], amounts: Sequence[Amount], forest: Forest
) -> list[Candidate]:
    """Return the most promising entries that the shapes and amounts allow."""
    if not amounts or not shapes:
        return []
    legs = _legs_of(shapes)
    chances = forest.predict(portion_table(predictions, legs, amounts).values).reshape(len(legs), -1).tolist()
    options = {leg: _options(amounts, row) for leg, row in zip(legs, chances, strict=True)}
    remains = {leg: row[-1] for leg, row in zip(legs, chances, strict=True)}
    candidates = []
    for shape in shapes:
        signs, moves = [SIGNS[leg.side] for leg in shape.legs], [leg.move for leg in shape.legs]
        found = []
        for score, portions in _balancings(
            signs, [options[leg] for leg in shape.legs], [remains[leg] for leg in shape.legs]
        ):
            harmony = predictions.priors.harmony(moves, [portion.value for portion in portions])
            found.append(Candidate(shape, portions, harmony, shape.odds + 0.7 * score + 0.7 * harmony))
        candidates += sorted(found, key=lambda candidate: -candidate.promise)[:3]
    return sorted(candidates, key=lambda candidate: -candidate.promise)[:_MOST_CANDIDATES]


def _describe(predictions: Predictions, legs: Sequence[Leg], candidate: Candidate) -> dict[str, float]:
    figures, mentions = predictions.passage.figures, predictions.mentions
    matters = predictions.figures[:, FigureAnswers.used.start].tolist()
    used = candidate.figures_used(predictions)
    unused = [at for at in range(len(figures)) if at not in used]
    left_out = [leg for leg in legs if leg not in candidate.legs]
    pairs = list(zip(candidate.legs, candidate.portions, strict=True))
    total = sum(portion.value for leg, portion in pairs if leg.side)
    totals = predictions.figures[:, FigureAnswers.total.start].tolist()
    worked = [p.amount for p in candidate.portions if p.amount and p.amount.formula is not STATED]
    shape = {(account, 1 if number > 0 else -1) for account, number in candidate.numbers(predictions).items()}
    same = [precedent for precedent in predictions.history.precedents if shape_of(precedent.entry) == shape]
    stated = [figure.value for figure in figures if figure.unit in (Unit.MONEY, Unit.NUMBER) and figure.value]
    things, each = predictions.tallies
    traced = [portion.amount for portion in candidate.portions if portion.amount]
    as_money, as_total, _ = zip(*(misfits(amount, things, each) for amount in traced), strict=True)
    told = predictions.payer_evidence
    sizes = predictions.note[NoteAnswers.sizes]
    absent = [leg.account for leg in left_out if all(leg.account != kept.account for kept in candidate.legs)]
    return {
        "promise+": candidate.promise,
        "postings": len(pairs),
        "that many expected+": sizes[min(len(pairs) - 2, len(sizes) - 1)],
        "weakest leg+": min(leg.chance for leg in candidate.legs),
        "all legs+": math.prod(leg.chance for leg in candidate.legs),
        "best leg left out-": max((leg.chance for leg in left_out), default=0),
        "legs left out-": sum(leg.chance for leg in left_out),
        "named and left out": max((mentions.leaf_cover[at] for at in absent), default=0),
        "named for the other side-": max(
            predictions.sides[leg.account, 1 - leg.side] for leg in candidate.legs
        ),
        "named for a side and left out-": max(
            (predictions.sides[leg.account, leg.side] for leg in left_out), default=0
        ),
        "least expected word+": min(
            abs(predictions.name_words[1][leg.account, leg.side]) for leg in candidate.legs
        ),
        "payer is told+": max(told[leg.account] for leg in candidate.legs),
        "another payer is told-": np.delete(told, [leg.account for leg in candidate.legs]).max(initial=0),
        "least named": min(mentions.strength[leg.account] for leg in candidate.legs),
        "least expected move+": min(predictions.moves.flat[leg.move] for leg in candidate.legs),
        "least clear kind+": min(
            predictions.chart.kinds[leg.account, leg.move // 2] for leg in candidate.legs
        ),
        "event+": candidate.shape.event_chance,
        "pattern+": candidate.shape.pattern_chance,
        "shape+": candidate.shape.odds,
        "harmony+": candidate.harmony,
        "total against the largest": float(total / max(stated, default=total)),
        "least against the total": float(min(portion.value for portion in candidate.portions) / total),
        "most named+": max(mentions.strength[leg.account] for leg in candidate.legs),
        "both paying": sum(predictions.chart.pays[leg.account] > 0.5 for leg in candidate.legs),
        "is an event+": bool(candidate.event),
        "weakest amount+": min(portion.chance for portion in candidate.portions),
        "all amounts+": math.prod(portion.chance for portion in candidate.portions),
        "a count as money-": max(as_money),
        "a unit price as a total-": max(as_total),
        "unit prices left out-": each[unused].sum(),
        "stated amounts": sum(portion.value in stated for portion in candidate.portions) / len(pairs),
        "worked out": len(worked),
        "most operands": max((len(amount.operands) for amount in worked), default=0),
        "remainders": sum(portion.amount is None for portion in candidate.portions),
        "equal amounts on a side": len(pairs) - len({(leg.side, portion.value) for leg, portion in pairs}),
        "best figure left out-": max((matters[at] for at in unused), default=0),
        "figures left out": len(unused),
        "money left out": sum(figures[at].unit is Unit.MONEY for at in unused),
        "shares left out": sum(figures[at].unit in (Unit.PERCENT, Unit.FRACTION) for at in unused),
        "weakest figure used+": min(matters[at] for at in used),
        "total stated+": max(
            (p for p, f in zip(totals, figures, strict=True) if f.value == total), default=0
        ),
        "other total stated-": max(
            (p for p, f in zip(totals, figures, strict=True) if f.value != total), default=0
        ),
        "payee's habit+": max((precedent.named * precedent.share for precedent in same), default=0),
        "like a precedent+": max((precedent.similarity for precedent in same), default=0),
    }


def candidate_table(predictions: Predictions, candidates: Sequence[Candidate]) -> Table:
    legs = _legs_of(candidate.shape for candidate in candidates)
    rows = [_describe(predictions, legs, candidate) for candidate in candidates]
    columns: dict[str, Floats] = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    for name in ("promise", "all legs", "all amounts", "event", "pattern", "shape"):
        scores = columns[f"{name}+"]
        ordered = np.sort([*scores, scores.min() - 5 * (name == "promise")])
        columns[f"{name}, lead+"] = scores - np.where(scores >= ordered[-1], ordered[-2], ordered[-1])
    weights = np.exp(columns["promise+"] - columns["promise+"].max())
    left_out = columns["best figure left out-"]
    return Table.of(
        {
            **columns,
            "share of the promise+": weights / weights.sum(),
            "leaves out more than it must-": left_out - left_out.min(),
            "no event at all-": predictions.objections[-1],
            "likeliest objection-": predictions.objections[:-1].max(),
            "clearest pattern": predictions.patterns.max(),
            "clearest event": predictions.note[NoteAnswers.events].max(),
            "payee known": predictions.history.by_payee.max(),
            "figures": len(predictions.passage.figures),
            "words": len(predictions.passage.stems),
        }
    )


def rank(
    predictions: Predictions, candidates: Sequence[Candidate], forest: Forest
) -> list[tuple[float, Candidate]]:
    """Return the candidates with their chances, best first. At most one of them is right."""
    if not candidates:
        return []
    chances = forest.predict(candidate_table(predictions, candidates).values)
    chances /= max(chances.sum(), 1)
    return sorted(zip(chances.tolist(), candidates, strict=True), key=lambda pair: -pair[0])
