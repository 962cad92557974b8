"""What the ranker sees of each candidate."""

import math
from collections.abc import Sequence

import numpy as np

from beanproof.history.precedents import shape_of
from beanproof.reading.ranking.candidates import Candidate, legs_of
from beanproof.reading.ranking.forest import Table
from beanproof.reading.ranking.formulas import STATED
from beanproof.reading.ranking.legs import Leg
from beanproof.reading.ranking.payers import payer_features
from beanproof.reading.ranking.usual import is_steady, says_no_more
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.predictions import FigureAnswers, NoteAnswers, Predictions
from beanproof.reading.tagging.quantities import misfits
from beanproof.text.figure import Unit


def _kinship(predictions: Predictions, legs: Sequence[Leg]) -> float:
    """How like each account's name is to another's in the entry, as a van's cost and its depreciation are."""
    vectors = predictions.chart.vectors[[leg.account for leg in legs]]
    return float((vectors @ vectors.T - np.eye(len(legs))).max(axis=1).mean())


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
    as_money, as_total, _ = zip((0, 0, 0), *(misfits(amount, things, each) for amount in traced), strict=True)
    told, sided = (
        predictions.payer_evidence,
        [predictions.sides[leg.account, leg.side] for leg in candidate.legs],
    )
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
        "names alike+": _kinship(predictions, candidate.legs),
        "least clear side+": min((p for p in sided if p >= 0), default=0.5),
        "named in part": sum(0 < mentions.leaf_cover[leg.account] < 0.9 for leg in candidate.legs),
        "named whole": sum(mentions.leaf_cover[leg.account] >= 0.9 for leg in candidate.legs),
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
        "weakest figure used+": min((matters[at] for at in used), default=1),
        "total stated+": max(
            (p for p, f in zip(totals, figures, strict=True) if f.value == total), default=0
        ),
        "other total stated-": max(
            (p for p, f in zip(totals, figures, strict=True) if f.value != total), default=0
        ),
        "payee's habit+": max((precedent.named * precedent.share for precedent in same), default=0),
        "like a precedent+": max((precedent.similarity for precedent in same), default=0),
        **payer_features(predictions, candidate.paying(predictions)),
        **_choice_features(predictions, legs, candidate),
    }


def _choice_features(predictions: Predictions, legs: Sequence[Leg], candidate: Candidate) -> dict[str, float]:
    """How the least likely account other than cash and cards was chosen, and how clear the payers are."""
    chart, history, mentions = predictions.chart, predictions.history, predictions.mentions

    def share(leg: Leg) -> float:
        pays = chart.pays[leg.account] > 0.5
        rivals = (o for o in legs if o.side == leg.side and (chart.pays[o.account] > 0.5) == pays)
        return leg.chance / (leg.chance + 1e-6 + sum(o.chance for o in rivals if o not in candidate.legs))

    purses = [leg for leg in candidate.legs if chart.pays[leg.account] > 0.5]
    subject = min([leg for leg in candidate.legs if leg not in purses] or purses, key=lambda leg: leg.chance)
    at, cell = subject.account, (subject.account, subject.side)
    kin = (chart.roots == chart.roots[at]) & (np.arange(len(chart.roots)) != at)
    hints = {
        "suits the note": predictions.suits,
        "is named": mentions.leaf_cover,
        "has the topic": mentions.topic,
        "had the topic": history.by_topic,
        "had the like": mentions.like_entries,
        "had the payee": history.by_payee.max(axis=1),
        "had the words": history.by_words.max(axis=1),
    }
    return {
        "subject's chance+": subject.chance,
        "subject's share+": share(subject),
        "payer's chance+": min((leg.chance for leg in purses), default=1),
        "payer's share+": min(map(share, purses), default=1),
        "all shares+": math.prod(map(share, candidate.legs)),
        "subject's evidence+": max(hint[at] - hint[kin].max(initial=0) for hint in hints.values()),
        "hints for the subject+": sum(
            hint[at] > max(hint[kin].max(initial=0), 0.3) for hint in hints.values()
        ),
        "hints for a rival-": sum(hint[kin].max(initial=0) > max(hint[at], 0.3) for hint in hints.values()),
        "subject's root": chart.roots[at],
        "subject had the amount+": min(history.same_amount[cell], 3),
        "subject's uses": min(history.background.uses[cell], 10),
        "side is its usual one+": (history.background.uses[cell] + 0.5)
        / (history.background.uses[at].sum() + 1),
        "subject had a near amount+": history.near_amount[cell],
        **{f"subject {name}+": hint[at] for name, hint in hints.items()},
        **{f"a rival {name}-": hint[kin].max(initial=0) for name, hint in hints.items()},
    }


def _source_features(predictions: Predictions, candidate: Candidate) -> dict[str, float]:
    """How well the books bear out what a candidate takes from them, or leaves."""
    usual, sharing, core = candidate.repeats, candidate.sharing, candidate.core
    taken = 1 if core else -1
    on_top = bool(core and max(p.value for p in candidate.portions) > core.portions[0].value)
    payee, account, root = sharing.kept if sharing else (0, 0, 0)
    return {
        "is a usual entry": bool(usual),
        "repeats+": min(usual.repeats, 6) if usual else 0,
        "amounts have varied-": len(set(usual.amounts[:6])) / len(usual.amounts[:6]) if usual else 0,
        "usual entry's share+": usual.share if usual else 0,
        "usual entry's age-": min(usual.age_days, 500) if usual else 0,
        "says no more+": (1 if says_no_more(predictions, usual) else -1) if usual else 0,
        "is plainly usual+": bool(
            usual and says_no_more(predictions, usual) and is_steady(predictions, usual)
        ),
        "follows a split": (2 if candidate.estimate.is_expected else 1) * taken if candidate.estimate else 0,
        "takes a share": taken * bool(sharing),
        "shared as the payee's+": taken * payee,
        "shared as the account's+": taken * account,
        "shared as the root's+": taken * root,
        "shared as the nearest+": taken * (payee or account or root),
        "share is named+": taken * (sharing.is_named and not sharing.is_denied) if sharing else 0,
        "share is denied-": taken * sharing.is_denied if sharing else 0,
        "share is added as said+": (1 if on_top == sharing.is_added else -1) if sharing and core else 0,
    }


def candidate_table(predictions: Predictions, candidates: Sequence[Candidate]) -> Table:
    """Return a row for each candidate. A copy of a booked entry is judged by its core and its source."""
    cores: dict[object, Candidate] = {}
    keys = []
    for core in (each.core if each.core and each.copied else each for each in candidates):
        keys.append((core.legs, tuple(portion.value for portion in core.portions)))
        cores.setdefault(keys[-1], core)
    legs = legs_of(core.shape for core in cores.values())
    rows = [_describe(predictions, legs, core) for core in cores.values()]
    columns: dict[str, Floats] = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    for name in ("promise", "all legs", "all amounts", "event", "pattern", "shape", "names alike", "harmony"):
        scores = columns[f"{name}+"]
        ordered = np.sort([*scores, scores.min() - 5 * (name == "promise")])
        columns[f"{name}, lead+"] = scores - np.where(scores >= ordered[-1], ordered[-2], ordered[-1])
    weights = np.exp(columns["promise+"] - columns["promise+"].max())
    left_out = columns["best figure left out-"]
    columns["share of the promise+"] = weights / weights.sum()
    columns["leaves out more than it must-"] = left_out - left_out.min()
    places = list(map(list(cores).index, keys))
    sources = [_source_features(predictions, candidate) for candidate in candidates]
    by_account, by_manner = predictions.history.habits.steadiness
    return Table.of(
        {
            **{name: column[places] for name, column in columns.items()},
            **{name: [source[name] for source in sources] for name in sources[0]},
            "candidates": len(candidates),
            "usual entries": sum(bool(candidate.repeats) for candidate in candidates),
            "steady by account": by_account,
            "steady by manner": by_manner,
            "history": min(predictions.history.size, 30),
            "payers that the words allow": min(predictions.payers_said.sum(), 4),
            "no event at all-": predictions.objections[-1],
            "likeliest objection-": predictions.objections[:-1].max(),
            "clearest pattern": predictions.patterns.max(),
            "clearest event": predictions.note[NoteAnswers.events].max(),
            "payee known": predictions.history.by_payee.max(),
            "payee named": max((each.named for each in predictions.history.precedents), default=0),
            "figures": len(predictions.passage.figures),
            "words": len(predictions.passage.stems),
        }
    )
