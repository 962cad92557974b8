"""Whether an entry's amounts are the scenario's, each on the right line, with none left out."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from beanproof.bench.grading.evidence import CLEAR, FLOOR, LIKELY, Evidence, Legs, Objection
from beanproof.bench.grading.phrases import has, listed, spans
from beanproof.bench.grading.sheet import Line
from beanproof.reading.ranking.allocation import portion_table
from beanproof.reading.ranking.legs import leg_of
from beanproof.reading.tagging.predictions import FigureAnswers
from beanproof.reading.weights import load_weights
from beanproof.text.figure import Figure, Unit

_FAR = 12
_CLAUSE = 4
"""A clause's end counts as this many words between a sum and a name."""
_PER_WORD = 0.4
"""What a word of distance weighs against the reader, in log-odds."""
_WORKED = 0.1
"""The least chance of an amount that must be worked out, where the entry has none that is stated."""
_ROUNDING = Decimal("0.5")


def about_amounts(evidence: Evidence, legs: Legs) -> Iterator[Objection]:
    """Yield what speaks against the amounts."""
    values = {line: abs(number) for line, number in legs.items()}
    sources = {line: _sources(evidence, abs(number)) for line, number in legs.items()}
    untraced = [line for line, found in sources.items() if found is None]
    # One amount of a compound entry may be what the others leave.
    if len(untraced) > (len(legs) > 2):
        given = ", ".join(dict.fromkeys(f"{figure.value:,f}" for figure in evidence.sums)) or "none"
        yield Objection(CLEAR, f"The entry has {values[untraced[0]]:,f}, and the words give {given}.")
        return
    used = {value for found in sources.values() for value in found or ()}
    yield from _left_out(evidence, legs, used)
    yield from _exchanged(evidence, legs)
    stated = {figure.value for figure in evidence.sums}
    if stated and stated.isdisjoint({*values.values(), sum(values.values()) / 2}):
        chance, line = max((_chance(evidence, line, number), line) for line, number in legs.items())
        yield Objection(math.log(_WORKED / (chance + FLOOR)), f"The words hardly lead to {values[line]:,f}.")
    if set(evidence.sheet.profit).isdisjoint(legs):
        for figure in evidence.sums:
            if figure.value not in values.values() and _is_a_result(evidence, figure):
                yield Objection(LIKELY, f"The entry leaves out the income or expense of {figure.value:,f}.")


def _sources(evidence: Evidence, value: Decimal) -> set[Decimal] | None:
    """The figures that an amount follows from; None if there are none."""
    figures = evidence.passage.figures
    if any(value in (figure.value, figure.alternative) for figure in evidence.sums):
        return {value}
    for amount in evidence.analysis.amounts:
        # A formula of one figure, such as its half, needs words that call for it.
        if value in (amount.value, round(amount.value)) and (
            len(amount.operands) > 1 or has(evidence.stems, listed("sums", "divided"))
        ):
            return {figures[at].value for at in amount.operands}
    for share in (figure.value for figure in figures if figure.unit in (Unit.PERCENT, Unit.FRACTION)):
        bases = [figure.value for figure in evidence.sums]
        for base in bases or [
            abs(each.balance) for each in evidence.sheet.lines.values() if evidence.naming(each)
        ]:
            if abs(base * share - value) <= _ROUNDING:
                return {base}
    return None


def _left_out(evidence: Evidence, legs: Legs, used: set[Decimal]) -> Iterator[Objection]:
    """A sum that the entry has no use for must be a total, a balance, or beside the point."""
    booked = [abs(number) for number in legs.values()]
    totals = {sum(some) for size in (2, 3) for some in combinations(booked, size)} if len(legs) > 2 else set()
    balances = {abs(line.balance + n) for line, number in legs.items() for n in (0, number)}
    stated = {figure.value for figure in evidence.sums}
    for figure in evidence.sums:
        if figure.value in used | totals | balances or _is_a_price(evidence, figure):
            continue
        message = f"The words have {figure.value:,f}, which has no part in the entry."
        pairs = combinations(stated - {figure.value}, 2)
        related = [(a, b) for a, b in pairs if figure.value in (a + b, abs(a - b))]
        if related and len(legs) == 2:
            yield Objection(LIKELY, message)
        elif figure.value > max(booked) and _is_background(evidence, figure):
            yield Objection(-LIKELY, message)
        else:
            matters = _matters(evidence, figure)
            own = max((_matters(evidence, f) for f in evidence.sums if f.value in used), default=0)
            yield Objection(max(matters - own + 1, matters - 1), message)


def _is_a_price(evidence: Evidence, figure: Figure) -> bool:
    at = evidence.passage.word_at(figure.start)
    return any(start == 0 for start, _ in spans(evidence.stems[at + 1 : at + 3], listed("sums", "each")))


def _is_background(evidence: Evidence, figure: Figure) -> bool:
    """As in "a 900 EUR buyback programme" or "a credit line of 900 EUR"."""
    at, clauses = evidence.passage.word_at(figure.start), evidence.passage.clauses
    near = range(max(at - 3, 0), min(at + 4, len(clauses)))
    return has(
        [evidence.stems[to] for to in near if clauses[to] == clauses[at]], listed("sums", "background")
    )


def _is_a_result(evidence: Evidence, figure: Figure) -> bool:
    """Whether a sum is called a gain, a fee or the like: "a fee of 20", "20 of interest"."""
    at = evidence.passage.word_at(figure.start)
    return any(
        mention.lines <= set(evidence.sheet.profit)
        and evidence.stems[min(mention.end, at + 1) : max(mention.start, at)] in ([], ["of"])
        for mention in evidence.mentions
    )


def _matters(evidence: Evidence, figure: Figure) -> float:
    """The reader's log-odds that the entry draws on a figure."""
    figures = evidence.passage.figures
    if figure not in figures:
        return 0.0
    chance = float(evidence.analysis.predictions.figures[figures.index(figure), FigureAnswers.used.start])
    return math.log((chance + 0.01) / (1.01 - chance))


def _exchanged(evidence: Evidence, legs: Legs) -> Iterator[Objection]:
    """Weigh each two postings on one side against the same with each other's amounts."""
    for (one, first), (other, second) in combinations(legs.items(), 2):
        if first == second and [figure.value for figure in evidence.sums] == [abs(first)]:
            yield Objection(LIKELY, f"The entry books {abs(first):,f} twice on one side.")
        if first * second > 0 and first != second:
            kept = _suits(evidence, one, first) + _suits(evidence, other, second)
            exchanged = _suits(evidence, one, second) + _suits(evidence, other, first)
            if "respectively" in evidence.stems:
                kept, exchanged = LIKELY * _order(evidence, {one: first, other: second}), 0
            message = (
                f"The words suggest {abs(second):,f} for {one.name}, and {abs(first):,f} for {other.name}."
            )
            yield Objection(exchanged - kept, message)


def _order(evidence: Evidence, two: Legs) -> int:
    """1 where two lines are named in the order of their amounts, -1 where they are not, and 0 if unknown."""
    names = [line for m in evidence.mentions for line in two if m.fits(line) and sum(map(m.fits, two)) == 1]
    sums = [line for figure in evidence.sums for line in two if figure.value == abs(two[line])]
    return 0 if not (names and sums) else 1 if names[-1] == sums[-1] else -1


def _chance(evidence: Evidence, line: Line, number: Decimal) -> float:
    """The reader's chance of an amount, given a posting to the line."""
    analysis = evidence.analysis
    if not analysis.amounts:
        return 0.0
    account = evidence.account_for(line, 1 if number > 0 else -1)
    leg = leg_of(analysis.predictions, analysis.chances, account, int(number < 0))
    table = portion_table(analysis.predictions, [leg], analysis.amounts)
    *chances, remains = load_weights().portions.predict(table.values).ravel().tolist()
    own = (p for p, amount in zip(chances, analysis.amounts, strict=True) if amount.value == abs(number))
    return float(max(own, default=remains))


def _suits(evidence: Evidence, line: Line, number: Decimal) -> float:
    """How well an amount suits a line, by the reader and by how near its name the sum stands."""
    passage = evidence.passage
    places = [passage.word_at(figure.start) for figure in evidence.sums if figure.value == abs(number)]
    distances = [
        abs(edge - at) + _CLAUSE * abs(int(passage.clauses[edge] - passage.clauses[at]))
        for mention in evidence.mentions
        if mention.fits(line) and (mention.naming or evidence.sheet.twins(line))
        for at in places
        for edge in (mention.start, mention.end - 1)
    ]
    return math.log(_chance(evidence, line, number) + 4 * FLOOR) - _PER_WORD * min([*distances, _FAR])
