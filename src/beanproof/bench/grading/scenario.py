"""A scenario's class: does it name its accounts, make sense, and move the ratio as claimed?"""

import math
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from beanproof.bench.grading.amounts import about_amounts
from beanproof.bench.grading.evidence import Evidence, Legs, Objection, netted
from beanproof.bench.grading.phrases import listed, spans
from beanproof.bench.grading.recording import about_accounts, about_direction, has_open_term
from beanproof.bench.grading.sense import absurd_entry, absurd_words
from beanproof.bench.grading.sheet import LOANS, Line
from beanproof.bench.grading.statements import Naming
from beanproof.bench.items import ScenarioClass
from beanproof.ledger.ratios import Direction, Quick, Ratio, Shift
from beanproof.records import Posting

_FIRM, _DOUBTED = 0.85, 0.6
_LINES_A_SIDE, _MOST_SUMS = 4, 3
_TOKEN_SUM = Decimal("0.01")
_MOVES = {Direction.UP: "rises", Direction.DOWN: "falls", Direction.UNCHANGED: "stays the same"}


class Ruling(NamedTuple):
    """A scenario's class, and why."""

    verdict: ScenarioClass
    reason: str
    confidence: float = 1.0
    shift: Shift | None = None


class Question(NamedTuple):
    """What a scenario claims, and the terms on which that is judged."""

    claimed: frozenset[Direction]
    ratio: Ratio
    quick: Quick


class Reading(NamedTuple):
    """An entry for a scenario, with the strongest objection to it."""

    legs: Legs
    objection: Objection


def rule(evidence: Evidence, question: Question, written: Reading | None) -> Ruling:
    """Class a scenario by the entry that it describes: the `written` one if that passes, or else our own."""
    if gap := _gap(evidence):
        return Ruling(ScenarioClass.UNSPECIFIED_ACCOUNTS, gap, _FIRM)
    is_recorded = written is not None and written.objection.weight < 0
    if absurdity := next(absurd_words(evidence, is_recorded), ""):
        return Ruling(ScenarioClass.INCORRECT_SCENARIO, absurdity, _FIRM)
    reading = written if is_recorded else _read(evidence)
    if not reading or reading.objection.weight >= 0:
        named = {mention.lines for mention in evidence.mentions if mention.naming is Naming.OUTRIGHT}
        if len(named) > 1 or (reading and reading.objection == about_direction(evidence, reading.legs)):
            reason = "No entry moves its accounts in the way that it says."
            return Ruling(ScenarioClass.INCORRECT_SCENARIO, reason, _DOUBTED)
        reason = "Its words don't settle which accounts change."
        return Ruling(ScenarioClass.UNSPECIFIED_ACCOUNTS, reason, _DOUBTED)
    confidence = reading.objection.confidence
    if absurdity := next(absurd_entry(evidence, reading.legs), ""):
        return Ruling(ScenarioClass.INCORRECT_SCENARIO, absurdity, min(confidence, _FIRM))
    return _effect(evidence, reading.legs, question, confidence)


def _gap(evidence: Evidence) -> str:
    """Find the scenario that says no more than "pays 50 of other liabilities"."""
    named = [mention for mention in evidence.mentions if mention.naming]
    if not (named or evidence.sums):
        return "It names no account of the balance sheet, and no sum."
    known = {at for mention in evidence.mentions for at in range(mention.start, mention.end)}
    known |= {start for start, _ in spans(evidence.stems, listed("vague", "words"))}
    rest = [word for at, word in enumerate(evidence.stems) if at not in known and word.isalpha()]
    if len({mention.lines for mention in named}) == 1 and not rest:
        line = min(filter(named[0].fits, named[0].lines), default=min(named[0].lines))
        return f"It names {line.name}, but not the other side of the entry."
    return ""


@lru_cache(maxsize=8)
def _read(evidence: Evidence) -> Reading | None:
    """The likeliest entry that passes; if none does, the one with the least against it."""
    found, doubts = [], {}
    for legs in _entries(evidence):
        if (shape := frozenset((line, number > 0) for line, number in legs.items())) not in doubts:
            doubts[shape] = about_accounts(evidence, legs)
        objections = [doubts[shape]]
        if evidence.sums and objections[0].weight < 0:
            objections += about_amounts(evidence, legs)
        objection = max(objections)
        odds = [math.log(evidence.chance(line, 1 if number > 0 else -1)) for line, number in legs.items()]
        # A part of a line's name counts for half.
        named = sum(
            max((m.naming for m in evidence.naming(line) if m.fits(line)), default=0) / 2 for line in legs
        )
        found.append(
            ((objection.weight < 0, named + sum(odds) / 2 - objection.weight), Reading(legs, objection))
        )
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _entries(evidence: Evidence) -> Iterator[Legs]:
    """The reader's entries on the sheet's own lines, and each likely debit with each likely credit."""
    sheet, analysis = evidence.sheet, evidence.analysis
    holders = {line.name: held[:1] for line, held in sheet.stand_ins.items()}
    holders |= {name: [line, *sheet.twins(line)] for name, line in sheet.lines.items()}
    for _, candidate in analysis.ranked[:_LINES_A_SIDE]:
        numbers = candidate.numbers(analysis.predictions)
        for lines in product(*(holders[name] for name in numbers)):
            if len(legs := netted(zip(lines, numbers.values(), strict=True))) > 1:
                yield legs

    def likeliest(sign: int) -> list[Line]:
        def rank(line: Line) -> float:
            return evidence.chance(line, sign) + any(m.fits(line) for m in evidence.naming(line))

        return sorted(sheet.lines.values(), key=rank, reverse=True)[: _LINES_A_SIDE + 2]

    sums = list(dict.fromkeys(figure.value for figure in evidence.sums))[:_MOST_SUMS] or [_TOKEN_SUM]
    for debit, credit, taken, given in product(likeliest(1), likeliest(-1), sums, sums):
        rest = [(line, given - taken) for line in sheet.profit[:1]]
        legs = netted([(debit, taken), (credit, -given), *rest])
        if debit != credit and len(legs) > 1 and not sum(legs.values()):
            yield legs


def _effect(evidence: Evidence, legs: Legs, question: Question, confidence: float) -> Ruling:
    position = evidence.sheet.position

    def shift_of(legs: Legs, quick: Quick) -> Shift:
        postings = [Posting(line.name, number, position.currency) for line, number in legs.items()]
        return position.shift(postings, question.ratio, quick)

    shift = shift_of(legs, question.quick)
    for line in legs:
        is_bond = line.growth * legs[line] > 0 and any(word.endswith("bond") for word in evidence.stems)
        if line.kind in LOANS and has_open_term(evidence, line) and not is_bond:
            twin = evidence.sheet.twins(line)[0]
            moved = netted((twin if each == line else each, number) for each, number in legs.items())
            if shift_of(moved, question.quick).direction != shift.direction:
                reason = f"It could mean {line.name} or {twin.name}, and the effect depends on which."
                return Ruling(ScenarioClass.UNSPECIFIED_ACCOUNTS, reason, _DOUBTED)
    name = f"{question.ratio} ratio"
    if question.ratio is Ratio.QUICK:
        name += f" ({question.quick.formula})"
    if shift.direction is None:
        reason = f"With no current liabilities there is no {name} to move."
        return Ruling(ScenarioClass.INCORRECT_EFFECT, reason, _DOUBTED, shift)
    holds = question.claimed == {shift.direction}
    debits, credits = (" and ".join(x.name for x, n in legs.items() if n * sign > 0) for sign in (1, -1))
    reason = (
        f"It debits {debits} and credits {credits}: the {name} {_MOVES[shift.direction]}, "
        f"from {shift.before:.4f} to {shift.after:.4f}, {'as' if holds else 'which is not what is'} claimed."
    )
    if any(shift_of(legs, quick).direction != shift.direction for quick in Quick):
        reason, confidence = f"{reason} The other quick ratio behaves differently.", min(confidence, _DOUBTED)
    return Ruling(
        ScenarioClass.CORRECT if holds else ScenarioClass.INCORRECT_EFFECT, reason, confidence, shift
    )
