"""Whole entries: sets of legs with amounts that balance, and what the ranker sees of them."""

import itertools
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from beanproof.history.precedents import Precedent, shape_of
from beanproof.reading.ranking.allocation import portion_table
from beanproof.reading.ranking.forest import Forest, Table
from beanproof.reading.ranking.formulas import STATED, Amount
from beanproof.reading.ranking.legs import TOLD, Leg, is_a_guess
from beanproof.reading.ranking.payers import Paying, payer_features, paying_in
from beanproof.reading.ranking.shapes import Shape
from beanproof.reading.ranking.shares import Sharing
from beanproof.reading.ranking.splits import Estimate
from beanproof.reading.ranking.usual import is_steady, says_no_more
from beanproof.reading.tagging.catalogue import CREDIT, SIGNS
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.predictions import FigureAnswers, NoteAnswers, Predictions
from beanproof.reading.tagging.quantities import misfits
from beanproof.records import Entry
from beanproof.text.figure import Unit

_AMOUNTS_BY_SIZE = {2: 4, 3: 4, 4: 3, 5: 2, 6: 2, 7: 1, 8: 1}
_MOST_CANDIDATES = 16
_GUESSED = 0.45
"""The most that an entry with an unfounded expense can get."""
_SETTLED = 30
_UNDECIDED, _MORE_USUAL = 0.75, 3
"""Below this chance an entry is for review anyway, and a payer with so many times the habit leads."""
_HOPELESS = 9
"""A candidate this far behind the best, in log-odds, is dropped."""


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
    core: "Candidate | None" = None
    """For an entry that the books fill out, the two legs that the note speaks of."""
    repeats: Precedent | None = None
    """The usual entry that this is a copy of. It may have further postings in other currencies."""
    sharing: Sharing | None = None
    """The share that the books have for such an entry. It is taken out only where there is a `core`."""
    estimate: Estimate | None = None
    """The habitual split that the books have for such an entry; likewise followed only with a `core`."""

    @property
    def legs(self) -> tuple[Leg, ...]:
        return self.shape.legs

    @property
    def event(self) -> str:
        return self.shape.event

    @property
    def copied(self) -> Entry | None:
        """The booked entry whose words and postings it takes, with any new amounts put in."""
        source = self.repeats or (self.estimate if self.core else None)
        return source.entry if source else None

    def numbers(self, predictions: Predictions) -> dict[str, Decimal]:
        """Each account's signed amount."""
        pairs = zip(self.legs, self.portions, strict=True)
        return {predictions.chart.accounts[leg.account].name: SIGNS[leg.side] * p.value for leg, p in pairs}

    def paying(self, predictions: Predictions) -> Paying | None:
        """The account that pays or is paid, with its habit."""
        pairs = zip(self.legs, self.portions, strict=True)
        return paying_in(predictions, {(leg.account, leg.side): portion.value for leg, portion in pairs})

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
    best = sorted(candidates, key=lambda candidate: -candidate.promise)[:_MOST_CANDIDATES]
    return [each for at, each in enumerate(best) if at < 4 or each.promise > best[0].promise - _HOPELESS]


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
    legs = _legs_of(core.shape for core in cores.values())
    rows = [_describe(predictions, legs, core) for core in cores.values()]
    columns: dict[str, Floats] = {name: np.array([row[name] for row in rows], float) for name in rows[0]}
    for name in ("promise", "all legs", "all amounts", "event", "pattern", "shape"):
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


def _is_unfounded(predictions: Predictions, leg: Leg) -> bool:
    """Whether an expense is a guess, of another kind than the note's, or a refund of what was never spent."""
    chart, history, at = predictions.chart, predictions.history, leg.account
    if chart.kind_of(at) not in ("expense", "tax") or history.by_payee[at].max() > 0.5:
        return False
    return (
        is_a_guess(predictions, leg)
        or chart.is_another_kind(at, predictions.passage, predictions.mentions)
        or (leg.side == CREDIT and history.size >= _SETTLED and not history.background.uses[at].any())
    )


def _as_usually_paid(predictions: Predictions, ranked: list[Candidate]) -> Candidate:
    """Return the best entry, or its twin with a far more usual payer if nothing tells who paid."""
    best, paying = ranked[0], ranked[0].paying(predictions)
    if not paying or paying.side != CREDIT or predictions.payer_evidence.max() >= TOLD:
        return best
    rest = {
        (leg, p.value) for leg, p in zip(best.legs, best.portions, strict=True) if leg.account != paying.payer
    }
    for each in ranked[1:]:
        own = {(leg, p.value) for leg, p in zip(each.legs, each.portions, strict=True)}
        if rest < own and len(own) == len(best.legs) and (other := each.paying(predictions)):
            is_allowed = predictions.payers_said[other.payer]
            return each if is_allowed and other.chance > _MORE_USUAL * paying.chance else best
    return best


def rank(
    predictions: Predictions, candidates: Sequence[Candidate], forest: Forest
) -> list[tuple[float, Candidate]]:
    """Return the candidates with their chances, best first. At most one of them is right."""
    if not candidates:
        return []
    chances = forest.predict(candidate_table(predictions, candidates).values)
    chances /= max(chances.sum(), 1)
    order = np.argsort(-chances, kind="stable")
    ranked = [candidates[at] for at in order]
    if any(_is_unfounded(predictions, leg) for leg in ranked[0].legs):
        chances = chances.clip(max=_GUESSED)
    if chances.max() < _UNDECIDED:
        usual = _as_usually_paid(predictions, ranked)
        ranked = [usual, *(each for each in ranked if each is not usual)]
    # Where the books split such entries as a rule, the split leads. Its parts are seldom right to the cent.
    if not ranked[0].repeats and (ranked[0].estimate or (predictions.history.payee and chances.max() < 0.5)):
        splits = [each for each in ranked if each.core and each.estimate and each.estimate.is_expected]
        ranked = [*splits[:1], *(each for each in ranked if each not in splits[:1])]
    return list(zip(chances[order].tolist(), ranked, strict=True))
