"""Is each amount stated or worked out from stated ones, on the right account, with nothing left out?"""

from collections.abc import Iterator
from decimal import Decimal

from beanproof.findings import Code, Finding, Severity
from beanproof.guard.allocation import Allocation
from beanproof.guard.case import Case
from beanproof.guard.comparison import Comparison, Line
from beanproof.guard.tracing import MONEY, Trace, trace
from beanproof.reading.doubts import about_source
from beanproof.reading.tagging.catalogue import SIGNS
from beanproof.reading.tagging.passage import Passage
from beanproof.reading.tagging.predictions import FigureAnswers

USE_ODDS = 4.0
"""How many times likelier the entries that use a figure must be than those that don't."""
MATTERS = 0.8
"""The reader's chance from which a figure must have a part in the entry."""


def amounts_fit(case: Case) -> Iterator[Finding]:
    """Doubt an amount that the words don't give, or give for something else, and a figure that is ignored."""
    if not (comparison := case.comparison):
        return
    if (own := comparison.candidate) and own.core and own.estimate:
        yield from about_source(comparison.analysis.predictions, own)
        return
    if comparison.is_evident:
        return
    traces = trace(comparison, list(_balances_cleared(case, comparison)))
    if untraced := [line for line in comparison.lines if line not in traces]:
        yield _untraced(case, comparison, untraced)
    elif ignored := list(_dropped(comparison, traces)):
        yield from ignored
    elif rival := next(Allocation(comparison, traces).rivals(), None):
        line, likelier = rival
        yield Code.AMOUNT_MISPLACED.finding(
            f"For {line.account} the words suggest {likelier:,f}, not {line.value:,f}.",
            "Check which amount belongs to which account.",
        )


def _balances_cleared(case: Case, comparison: Comparison) -> Iterator[Decimal]:
    """A note such as "paid off the Visa" takes its amount from the books."""
    if not any(figure.unit in MONEY for figure in comparison.analysis.predictions.passage.figures):
        for line in comparison.lines:
            if (
                case.ledger.balance(line.account, case.entry.date).get(line.currency)
                == -SIGNS[line.side] * line.value
            ):
                yield line.value


def _untraced(case: Case, comparison: Comparison, lines: list[Line]) -> Finding:
    passage = comparison.analysis.predictions.passage
    booked = " and ".join(dict.fromkeys(f"{line.value:,f} {line.currency}" for line in lines))
    stated = [at for at, figure in enumerate(passage.figures) if figure.unit in MONEY]
    if not stated:
        return Code.AMOUNT_UNSTATED.finding(
            f"The words give no amount, so {booked} can't be checked.", "Never guess an amount: ask for it."
        )
    said = ", ".join(dict.fromkeys(_quote(passage, at) for at in stated))
    return Code.WRONG_AMOUNT.finding(
        f"The entry has {booked}, which the words neither state nor lead to. They have {said}.",
        "Use the stated amounts, or sums and shares of them.",
        case.contradiction if len(passage.figures) == 1 else Severity.REVIEW,
    )


def _dropped(comparison: Comparison, traces: dict[Line, Trace]) -> Iterator[Finding]:
    """Doubt an entry that makes no use of a figure that seems to matter."""
    predictions, lines = comparison.analysis.predictions, comparison.all_lines
    values = {value for line in lines for value in (line.value, *line.parts)}
    values |= {one.value + two.value for at, one in enumerate(lines) for two in lines[:at]}
    values.add(sum((line.value for line in lines if line.side), Decimal()))
    used = {at for found in traces.values() for at in found.figures}
    # Words often give a total and its parts too.
    totals = values & {figure.value for figure in predictions.passage.figures}
    for amount in comparison.analysis.amounts:
        if amount.value in totals and all(
            predictions.passage.figures[at].value < amount.value for at in amount.operands
        ):
            used.update(amount.operands)
    values |= {predictions.passage.figures[at].value for at in used}
    for at, figure in enumerate(predictions.passage.figures):
        if figure.value not in {*values, 0, 1} and _matters(comparison, at):
            quoted = _quote(predictions.passage, at)
            yield Code.AMOUNT_DROPPED.finding(
                f"The words have {quoted}, which has no part in the entry.",
                f"Give {quoted} a posting of its own, or work it into an amount.",
            )


def _matters(comparison: Comparison, at: int) -> bool:
    """Whether the figure's own wording says so, and entries that use it are far likelier than the others."""
    predictions, using, ignoring = comparison.analysis.predictions, 0.0, 0.0
    for chance, candidate in comparison.analysis.ranked:
        if at in candidate.figures_used(predictions):
            using += chance
        else:
            ignoring += chance
    return bool(predictions.figures[at, FigureAnswers.used.start] >= MATTERS and using >= USE_ODDS * ignoring)


def _quote(passage: Passage, at: int) -> str:
    figure = passage.figures[at]
    return f'"{passage.text[figure.start : figure.end]}"'
