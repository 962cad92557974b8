"""Which accounts a note moves, and to which side."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from beanproof.reading.ranking.forest import Forest, Table
from beanproof.reading.tagging.catalogue import CREDIT, DEBIT, EVENTS, MOVES, PAYING, ROOTS, move
from beanproof.reading.tagging.features import lead_in, mentioned
from beanproof.reading.tagging.network import Floats
from beanproof.reading.tagging.predictions import NoteAnswers, Predictions
from beanproof.reading.tagging.senses import LISTS, PREPOSITIONS, PURSES, term
from beanproof.records import Root
from beanproof.text.figure import A_YEAR

TOLD = 0.3
"""The `payer_evidence` from which an account is more than a guess."""
_HINTED, _ALIKE = 0.3, 0.35
_MANY = 10
"""More rivals than this say nothing, so that unrelated accounts don't weaken an answer."""


def _calls() -> Floats:
    """How much each event (rows) calls for each move: a role with few choices calls for each of them more."""
    calls = np.zeros((len(EVENTS), MOVES))
    for row, event in zip(calls, EVENTS, strict=True):
        row[list(event.allowed)] = 0.1
        for role in sorted(event.required, key=len, reverse=True):
            row[list(role)] = len(role) ** -0.5
    return calls


_CALLS = _calls()


class Leg(NamedTuple):
    """An account on one side, not yet with an amount."""

    account: int
    side: int
    move: int
    chance: float


def _lead(scores: Floats, groups: np.ndarray) -> Floats:
    """How far each row is ahead of the best other row of its group, or behind it."""
    order = np.argsort(groups, kind="stable")
    _, starts, member = np.unique(groups[order], return_index=True, return_inverse=True)
    grouped, rival = scores[order].clip(0), np.empty(scores.shape)
    best = np.maximum.reduceat(grouped, starts)[member]
    leads = (grouped == best) & (np.add.reduceat((grouped == best).astype(int), starts)[member] == 1)
    rival[order] = np.where(leads, np.maximum.reduceat(grouped * ~leads, starts)[member], best)
    return scores - rival


def _share_of_place(predictions: Predictions) -> Floats:
    """One word can point at several accounts. This is each account's claim against the strongest one."""
    mentions = predictions.mentions
    claim = mentions.phrase + mentions.leaf_cover + 0.5 * mentions.rarity + mentions.topic
    pointing = (mentions.spelled > 0) | (mentions.topical > 0.3)
    best = (pointing * claim[:, None]).max(axis=0)
    share: Floats = np.where(claim > 0, claim - best[mentions.place], -3.0)
    return share


def length(predictions: Predictions) -> int:
    """1 where the longest time in the note is within a year, -1 where it is longer, and 0 for none."""
    within = [f.value <= A_YEAR[f.unit] for f in predictions.passage.facts.figures if f.unit in A_YEAR]
    return 0 if not within else 1 if all(within) else -1


def _root_named(predictions: Predictions) -> np.ndarray:
    """Whether the word for each account's root follows its mention: "rent expense"."""
    places = zip(predictions.chart.accounts, predictions.mentions.place, strict=True)
    return np.array(
        [not LISTS[a.root].isdisjoint(predictions.passage.stems[at : at + 3]) for a, at in places]
    )


def leg_table(predictions: Predictions) -> Table:
    """Return two rows for each account: as a debit, then as a credit."""
    chart, mentions, history = predictions.chart, predictions.mentions, predictions.history
    expected = chart.kinds @ predictions.moves
    paying = chart.pays
    # Cash and cards compete to be the account that pays.
    rivals = np.where(paying > 0.5, -1, chart.kind)
    default = np.array([account.default for account in chart.accounts], float)
    nearest = mentions.alike.max(axis=1)
    said = predictions.usual_payers * predictions.payers_said[:, None]
    within_kind: dict[str, Floats] = {
        "leaf named": mentions.leaf_cover,
        "path named": mentions.path_cover,
        "rare words named": mentions.rarity,
        "named as a phrase": mentions.phrase,
        "topic": mentions.topic,
        "like the note": mentions.likeness,
        "like a word": nearest,
        "usually pays": chart.usual,
        "default": default,
        "suits the note": predictions.suits,
        "like its entries": mentions.like_entries,
        "topic of its entries": history.by_topic,
        "way of paying agrees": predictions.way_agrees,
    }
    by_side: dict[str, Floats] = {
        "mention's side": predictions.sides,
        "payee's habit": history.by_payee,
        "like a precedent": history.by_words,
        "usage": history.usage,
        "usual payer": predictions.usual_payers,
        "usual among those said": said / (said.sum(axis=0) + 0.01),
        "same amount": history.same_amount.clip(max=3),
        "kind expected": expected,
        "pattern calls for it": chart.kinds
        @ (predictions.patterns @ predictions.priors.has_move).reshape(-1, 2),
        "its least expected word": predictions.name_words[0],
        "its words expected": predictions.name_words[1],
        "event calls for it": chart.kinds @ (predictions.note[NoteAnswers.events] @ _CALLS).reshape(-1, 2),
    }
    both_sides = {name: np.repeat(column[:, None], 2, axis=1) for name, column in within_kind.items()}
    names, scores = [*both_sides, *by_side], np.stack([*both_sides.values(), *by_side.values()], axis=1)
    leads, leads_in_root = _lead(scores, rivals), _lead(scores, chart.roots)
    columns: dict[str, ArrayLike] = {}
    for at, name in enumerate(names):
        columns |= {f"{name}+": scores[:, at], f"{name}, lead+": leads[:, at]}
        if name in ("mention's side", "leaf named", "topic", "payee's habit", "suits the note"):
            columns[f"{name}, best rival"] = scores[:, at] - leads[:, at]
        if name in (
            "like the note",
            "like a word",
            "mention's side",
            "its words expected",
            "topic",
            "leaf named",
            "suits the note",
        ):
            columns[f"{name}, lead in root+"] = leads_in_root[:, at]
    for name, purse in zip(PURSES, chart.purses.T * (paying > 0.5), strict=True):
        columns |= {
            f"{name} purse": purse[:, None],
            f"other {name} purses": (purse.sum() - purse).clip(max=2)[:, None] * (rivals[:, None] < 0),
        }
    leading = {at: lead_in(predictions.passage, mentions, at) for at in mentioned(mentions)}
    for name, words in PREPOSITIONS.items():
        led = np.zeros(len(chart.accounts))
        led[[at for at, (first, second, _) in leading.items() if {first, f"{second} {first}"} & words]] = 1
        led *= mentions.strength
        columns |= {
            f"led by {name}": led[:, None],
            f"rival led by {name}": (led - _lead(led, rivals))[:, None],
        }
    stems = predictions.passage.stems
    by_root = np.array([expected[chart.roots == root].max(axis=0, initial=0) for root in range(len(ROOTS))])
    return Table.of(
        columns
        | {
            "side": [0, 1],
            "root": chart.roots[:, None],
            "pays": paying[:, None],
            "kind is clear": chart.kinds.max(axis=1, keepdims=True),
            "has no common word": predictions.name_words[0] < 0,
            "its words expected opposite": predictions.name_words[1][:, ::-1],
            "term agrees+": chart.terms[:, None] * term(stems),
            "length of time agrees": chart.terms[:, None] * length(predictions),
            "term": chart.terms[:, None],
            "root named after it+": _root_named(predictions)[:, None] * mentions.strength[:, None],
            "root expected": by_root[chart.roots],
            "this side rather than the other+": expected / (expected.sum(axis=1, keepdims=True) + 1e-9),
            "best named in root": (mentions.strength - _lead(mentions.strength, chart.roots))[:, None],
            "other side expected-": expected[:, ::-1],
            "mention's other side": predictions.sides[:, ::-1],
            "payee's habit, other side": history.by_payee[:, ::-1],
            "paying expected": predictions.moves[PAYING].sum(axis=0),
            "best expected on the side": expected.max(axis=0),
            "claim on its word+": _share_of_place(predictions)[:, None],
            "rivals": (rivals[:, None] == rivals).sum(axis=1, keepdims=True).clip(max=_MANY),
            "match+": (predictions.match - predictions.match[chart.pays <= 0.5].max(initial=0))[:, None],
            "is a usual share+": history.background.shares,
            "payee named": max((each.named for each in history.precedents), default=0),
            "near amount+": history.near_amount,
            "uses": history.background.uses.sum(axis=1, keepdims=True).clip(max=5),
            "may pay by the words+": predictions.payers_said[:, None],
            "payers that the words allow": min(predictions.payers_said.sum(), 4),
            "best named payer": (mentions.strength * (paying > 0.5)).max(),
            "two postings expected": predictions.note[NoteAnswers.sizes][0],
            "figures": len(predictions.passage.figures),
            "words": len(predictions.passage.stems),
            "history": min(history.size, 30),
            "payee known": history.by_payee.max(),
        }
    )


def obeying_hints(predictions: Predictions, chances: Floats) -> Floats:
    """A closed account takes no posting, and the user's `default` pays when nothing tells who does."""
    accounts, day = predictions.chart.accounts, predictions.passage.facts.date
    in_use = np.array([account.closed is None or day <= account.closed for account in accounts])
    obeyed: Floats = chances * in_use[:, None]
    defaults = np.flatnonzero(in_use & [account.default for account in accounts])
    if len(defaults) == 1 and predictions.payer_evidence.max() < TOLD and obeyed[defaults[0], DEBIT] < 0.3:
        paying = predictions.chart.pays > 0.5
        paying[defaults] = False
        moved = obeyed[paying, CREDIT] * 0.95
        obeyed[paying, CREDIT] -= moved
        obeyed[defaults, CREDIT] = 1 - (1 - obeyed[defaults, CREDIT]) * (1 - min(moved.sum(), 0.99))
    return obeyed


def _named_outright(predictions: Predictions, chances: Floats) -> Floats:
    """An account that is named with its root takes over from those that only share a word with it."""
    mentions, roots = predictions.mentions, predictions.chart.roots
    whole = mentions.leaf_cover > 0.99
    for at in np.flatnonzero(whole & _root_named(predictions)):
        namesakes = (mentions.spelled[:, mentions.place[at]] > 0) & ~whole & (roots != roots[at])
        side = DEBIT if predictions.chart.accounts[at].root in (Root.ASSETS, Root.EXPENSES) else CREDIT
        if chances[at, side] < (taken := chances[namesakes, side].max(initial=0)):
            chances[namesakes, side] *= 0.1
            chances[at, side] = taken
    return chances


def weigh_legs(predictions: Predictions, forest: Forest) -> Floats:
    """Return the chance that the entry has each account (rows) on each side."""
    chances = forest.predict(leg_table(predictions).values).reshape(-1, 2)
    return obeying_hints(predictions, _named_outright(predictions, chances))


def leg_of(predictions: Predictions, chances: Floats, account: int, side: int) -> Leg:
    """An account whose name allows several kinds is taken as the one that the note calls for."""
    kind = int((predictions.chart.kinds[account] * np.sqrt(predictions.moves[:, side] + 0.01)).argmax())
    return Leg(account, side, move(kind, side), float(chances[account, side]))


def is_a_guess(predictions: Predictions, leg: Leg) -> bool:
    """Whether the leg is one of several kinds of spending, and no word or precedent points to it."""
    chart, history, at = predictions.chart, predictions.history, leg.account
    if chart.kind_of(at) != "expense" or np.count_nonzero(chart.kind == chart.kind[at]) < 2:
        return False
    hints = (
        predictions.mentions.strength[at],
        history.by_topic[at],
        *history.by_payee[at],
        *history.by_words[at],
    )
    return bool(max(hints) < _HINTED and predictions.mentions.alike[at].max() < _ALIKE)


def likeliest_legs(predictions: Predictions, chances: Floats, most: int = 10) -> list[Leg]:
    """Return the best legs, with at least two from each side."""
    kept = {(int(at), side) for side in (0, 1) for at in np.argsort(-chances[:, side], kind="stable")[:2]}
    for at in np.argsort(-chances.ravel(), kind="stable")[:most]:
        if len(kept) < most and chances.flat[at] > 0.002:
            kept.add(divmod(int(at), 2))
    legs = [leg_of(predictions, chances, *pair) for pair in sorted(kept) if chances[pair] > 0]
    return sorted(legs, key=lambda leg: -leg.chance)
