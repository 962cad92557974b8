"""Which amount belongs to which leg."""

import itertools
from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from beanproof.reading.ranking.forest import Table
from beanproof.reading.ranking.formulas import FORMULAS, STATED, Amount
from beanproof.reading.ranking.legs import Leg
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.predictions import FigureAnswers, NoteAnswers, Predictions
from beanproof.reading.tagging.quantities import misfits
from beanproof.text.figure import Unit

_MOST_WORKED = 24
_FAR = 30


def _fit(predictions: Predictions, amount: Amount) -> tuple[float, float]:
    """The geometric means, over the operands, of the chances of their roles and of the formula."""
    rows = predictions.figures[list(amount.operands)]
    roles = rows[:, FigureAnswers.roles][range(len(rows)), amount.formula.roles]
    formula = rows[:, FigureAnswers.formulas.start + amount.formula.index]
    return float(roles.prod() ** (1 / len(rows))), float(formula.prod() ** (1 / len(rows)))


def likely_amounts(predictions: Predictions, places: int) -> list[Amount]:
    """Return each stated amount, and the worked-out ones that the wording suggests."""
    figures = predictions.passage.figures
    stated = [STATED.apply(figures, (at,), places) for at in STATED.choices(figures)[0]]
    roles = np.log(predictions.figures[:, FigureAnswers.roles] + 1e-5).tolist()
    formulas = np.log(predictions.figures[:, FigureAnswers.formulas] + 1e-4).tolist()
    options = []
    for formula in FORMULAS[1:]:
        slots = [
            sorted(
                ((roles[at][role] + 0.5 * formulas[at][formula.index], at) for at in choices), reverse=True
            )
            for role, choices in zip(formula.roles, formula.choices(figures), strict=True)
        ]
        for picks in itertools.product(*(slot[: 3 if len(slots) < 4 else 2] for slot in slots)):
            scores, operands = zip(*picks, strict=True)
            if len(set(operands)) == len(operands):
                options.append((-sum(scores) / len(scores), formula.index, operands))
    worked: dict[Decimal, Amount] = {}
    for _, index, operands in sorted(options):
        if len(worked) == _MOST_WORKED:
            break
        if amount := FORMULAS[index].apply(figures, operands, places):
            worked.setdefault(amount.value, amount)
    return [*filter(None, stated), *worked.values()]


def _closeness(predictions: Predictions, legs: Sequence[Leg]) -> dict[str, Floats]:
    """How each leg's account (rows) stands to each figure (columns) in the sentence."""
    passage, mentions = predictions.passage, predictions.mentions
    accounts = [leg.account for leg in legs]
    offsets = mentions.place[accounts][:, None] - passage.places
    distance = np.abs(offsets) + 3 * np.abs(
        passage.clauses[mentions.place[accounts]][:, None] - passage.clauses[passage.places]
    )
    distance = np.where(mentions.strength[accounts][:, None] > 0.2, distance.clip(max=_FAR), _FAR)
    in_clause = passage.clauses[passage.places][:, None] == passage.clauses
    pointing = np.maximum(mentions.spelled, mentions.topical)[accounts]
    pointed = (pointing[:, None, :] * in_clause).max(axis=2)
    alike = (mentions.alike[accounts][:, None, :] * in_clause).max(axis=2)
    return {
        "distance": distance,
        "offset": offsets.clip(-_FAR, _FAR),
        "farther than the nearest figure": distance - distance.min(axis=1, keepdims=True),
        "farther than the nearest account": distance - distance.min(axis=0),
        "named in its clause": pointed,
        "named in another clause": pointed.max(axis=1, keepdims=True) - pointed,
        "like its clause": alike,
        "more like another clause": alike.max(axis=1, keepdims=True) - alike,
        "another account more like it": alike.max(axis=0) - alike,
    }


def portion_table(predictions: Predictions, legs: Sequence[Leg], amounts: Sequence[Amount]) -> Table:
    """Return a row for each leg and amount, and after each leg's amounts one for "whatever remains"."""
    answers, figures = predictions.figures, predictions.passage.figures
    moves = np.array([leg.move for leg in legs])
    sides = np.array([leg.side for leg in legs])
    roots = predictions.chart.roots[[leg.account for leg in legs]]
    uses = np.zeros((len(amounts) + 1, len(figures)))
    for row, amount in enumerate(amounts):
        uses[row, list(amount.operands)] = 1
    counts = uses.sum(axis=1)
    stated = np.array([amount.formula is STATED for amount in amounts] + [False])
    values = np.array([float(amount.value) for amount in amounts] + [0])
    # A worked-out amount is placed in the sentence by its last operand: "a tip of 15%".
    anchors = [amount.operands[-1] for amount in amounts] + [0]

    def over_operands(per_figure: Floats) -> Floats:
        mean: Floats = np.where(counts, np.exp(np.log(per_figure + 1e-6) @ uses.T / counts.clip(1)), -1)
        return mean

    is_move = answers[:, FigureAnswers.is_move][:, moves].T
    is_root = answers[:, FigureAnswers.is_root][:, 2 * roots + sides].T
    feeds_move = answers[:, FigureAnswers.feeds_move][:, moves].T
    feeds_root = answers[:, FigureAnswers.feeds_root][:, 2 * roots + sides].T
    for_move = np.where(stated, over_operands(is_move), over_operands(feeds_move))
    for_root = np.where(stated, over_operands(is_root), over_operands(feeds_root))
    role, formula = np.array([*(_fit(predictions, amount) for amount in amounts), (-1, -1)]).T
    things, each = predictions.tallies
    as_money, as_total, counted = np.array([*(misfits(a, things, each) for a in amounts), (0, 0, 0)]).T
    used = answers[:, FigureAnswers.used.start]
    chances = np.array([leg.chance for leg in legs])
    closeness = {
        name: np.where(counts, near[:, anchors], -99) for name, near in _closeness(predictions, legs).items()
    }
    return Table.of(
        {
            "stated": stated,
            "operands": counts,
            "fits the move+": for_move,
            "fits the root+": for_root,
            "behind the best for the move-": for_move.max(axis=1, keepdims=True) - for_move,
            "behind the best for the root-": for_root.max(axis=1, keepdims=True) - for_root,
            "formula suits the move+": predictions.priors.formulas[moves][
                :, [*(a.formula.index for a in amounts), -1]
            ],
            "a count as money-": as_money,
            "a unit price as a total-": as_total,
            "a count as a count+": counted,
            "multiplies a unit price": counted * (uses @ each),
            "unit prices in the note": each.sum(),
            "roles fit+": role,
            "formula fits+": formula,
            "roles behind the best-": role[~stated].max() - role,
            "formula behind the best-": formula[~stated].max() - formula,
            "best stated for the move": is_move.max(axis=1, keepdims=True),
            "best stated for the root": is_root.max(axis=1, keepdims=True),
            "best operand for the move": feeds_move.max(axis=1, keepdims=True),
            "best operand for the root": feeds_root.max(axis=1, keepdims=True),
            "operands matter+": over_operands(used),
            "others matter": ((1 - uses) * used).max(axis=1),
            "is the total": over_operands(answers[:, FigureAnswers.total.start]),
            "has a currency": uses @ [figure.unit is Unit.MONEY for figure in figures],
            "currencies in the note": sum(figure.unit is Unit.MONEY for figure in figures),
            "figures": len(figures),
            "stated amounts": stated.sum(),
            "against the largest": values / max(values[stated].max(initial=0), 1e-9),
            "also stated": (values[:, None] == values[stated]).sum(axis=1),
            "whole number": values % 1 == 0,
            "side": sides[:, None],
            "root": roots[:, None],
            "leg's chance": chances[:, None],
            "legs on its side": ((sides[:, None] == sides) @ chances - chances)[:, None],
            "legs opposite": ((sides[:, None] != sides) @ chances)[:, None],
            "two postings expected": predictions.note[NoteAnswers.sizes][0],
            **closeness,
        }
    )
