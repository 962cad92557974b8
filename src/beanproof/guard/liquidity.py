"""Is it current or non-current as the words say, and do the ratios move as they claim?"""

from collections.abc import Iterator
from decimal import Decimal

from beanproof.findings import Code, Finding, Severity
from beanproof.guard.case import Case
from beanproof.guard.comparison import Comparison
from beanproof.guard.vocabulary import listed, places
from beanproof.ledger.liquidity import Basis, Liquidity, classify
from beanproof.ledger.ratios import Direction, Position, Quick, Ratio, Shift
from beanproof.reading.claims import Claim
from beanproof.reading.tagging.catalogue import CREDIT
from beanproof.records import Root
from beanproof.text.figure import A_YEAR

_TERMS = {True: "short-term", False: "long-term"}
_MOVES = {Direction.UP: "rises", Direction.DOWN: "falls", Direction.UNCHANGED: "stays the same"}
_TWIN = 0.6
"""How alike two names must be for one to be the other's counterpart."""


def term_fits(case: Case) -> Iterator[Finding]:
    """Doubt a long-term account for a short-term matter, or the reverse, where the chart has both."""
    if not (comparison := case.comparison) or comparison.is_usual:
        return
    said, chart = _terms_said(comparison), comparison.analysis.predictions.chart
    # A proposer that books a new loan with no term in the words has guessed it.
    is_guess = not said and not case.binding and not case.row and _is_new_loan(comparison)
    if not is_guess and (not said or comparison.is_evident):
        return
    terms = {
        at: term
        for at in range(len(chart.accounts))
        if (term := _is_current(case, comparison, at)) is not None
    }
    used = {line.leg.account for line in comparison.all_lines if line.leg}
    for term in sorted((said or {True, False}) - {terms.get(at) for at in used}):
        twins = [
            (float(chart.vectors[leg.account] @ chart.vectors[other]), leg.account, other)
            for leg in comparison.legs
            for other in terms
            if leg.account in terms and terms[other] == term and chart.kind[other] == chart.kind[leg.account]
        ]
        if twins and max(twins)[0] >= _TWIN:
            own, twin = map(comparison.name, max(twins)[1:])
            message = f"The words speak of something {_TERMS[term]}, but {own} is {_TERMS[not term]}."
            if is_guess:
                message = f"The words give no term, so this could as well be {twin}."
            yield Code.WRONG_TERM.finding(
                message, f"If it is {_TERMS[term]}, post to {twin} instead of {own}."
            )


def _terms_said(comparison: Comparison) -> set[bool]:
    """Return the terms in the note, True for short. Failing a word for one, a new loan's length counts."""
    predictions = comparison.analysis.predictions
    stems = predictions.passage.stems
    said = {False for _ in places("term", "noncurrent", stems)}
    said |= {True for at in places("term", "current", stems) if predictions.passage.stem_at(at - 1) != "non"}
    if said or not _is_new_loan(comparison):
        return said
    lengths = {f.value <= A_YEAR[f.unit] for f in predictions.passage.facts.figures if f.unit in A_YEAR}
    return lengths if len(lengths) == 1 else set()


def _is_new_loan(comparison: Comparison) -> bool:
    chart = comparison.analysis.predictions.chart
    return any(
        chart.kind_of(leg.account) in listed("term", "timed")
        and (leg.side == CREDIT) == (chart.accounts[leg.account].root is Root.LIABILITIES)
        for leg in comparison.legs
    )


def _is_current(case: Case, comparison: Comparison, at: int) -> bool | None:
    """None for cash, which is in most entries whatever their term, and where the term is not known."""
    account = comparison.analysis.predictions.chart.accounts[at]
    if account.root not in (Root.ASSETS, Root.LIABILITIES):
        return None
    liquidity, basis = classify(account, case.ledger.books.accounts)
    if basis is Basis.ASSUMED or liquidity is Liquidity.CASH:
        return None
    return liquidity is not Liquidity.NONCURRENT


def claims_hold(case: Case) -> Iterator[Finding]:
    """Object where a ratio does not move as the words claim, by any of its usual definitions."""
    if not (claims := case.claims.claims):
        return
    position = Position.of(case.ledger, case.entry.date)
    postings = [posting for entry in (case.entry, *case.others) for posting in entry.postings]
    for claim in claims:
        ratios = [claim.ratio] if claim.ratio else list(Ratio)
        shifts = [position.shift(postings, ratio, quick) for ratio in ratios for quick in Quick]
        name = f"the {claim.ratio} ratio" if claim.ratio else "liquidity"
        if any(_bears_out(shift, claim) for shift in shifts):
            continue
        before, after, direction = shifts[0]
        if direction is None:
            yield Code.UNVERIFIED.finding(
                f"The words make a claim about {name}, which these books don't allow to be worked out.",
                "A ratio needs current liabilities, and amounts in the ledger's own currency.",
            )
            continue
        figure = f" to {claim.after}" if claim.after is not None else ""
        yield Code.WRONG_EFFECT.finding(
            f"The words say that {name} {_MOVES[claim.direction]}{figure}, but with this entry the "
            f"{ratios[0]} ratio {_MOVES[direction]}: {before:.4f} before, {after:.4f} after.",
            "Check the direction of each posting, and its term. If they are right, the claim is wrong.",
            case.contradiction if claim.ratio else Severity.REVIEW,
        )


def _bears_out(shift: Shift, claim: Claim) -> bool:
    """A claimed value is right if it is so to the places that it gives."""
    values = (claim.before, shift.before), (claim.after, shift.after)
    return shift.direction is claim.direction and all(
        claimed is None or (actual is not None and abs(actual - claimed) * 2 <= _last_place(claimed))
        for claimed, actual in values
    )


def _last_place(number: Decimal) -> Decimal:
    return Decimal(1).scaleb(-len(f"{number:f}".partition(".")[2]))
