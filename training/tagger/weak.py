"""What the answers in training/examples tell about the roles in their notes."""

import datetime
from collections.abc import Iterator

from beanproof.reading.ranking.formulas import STATED, all_amounts
from beanproof.reading.roles.accounts import account_stems
from beanproof.reading.roles.inputs import Known
from beanproof.reading.roles.labels import Kind, Role
from beanproof.records import Books, Root
from beanproof.text.facts import Facts, read_facts
from beanproof.text.figure import Unit
from training.corpus import Chart, Example, all_charts
from training.tagger.markup import BOOKED, TAGGED, Labelled, Piece, kinds_of, read_tagged

_TODAY = datetime.date(2026, 12, 31)
_SEARCHED_FIGURES = 6
_ALERT_WORDS = 7
_ANY = frozenset(Role)
_WORDS = frozenset({Role.FILLER, Role.ITEM, Role.ACCOUNT, Role.PERSON, Role.PAYEE, Role.OTHERDATE})
_OPERAND = frozenset({Role.AMOUNT, Role.QUANTITY, Role.PRICE, Role.RATE, Role.DISCOUNT})
_REFUSED = {
    "question": {Kind.UNHAPPENED, Kind.STATEMENT},
    "plan": {Kind.UNHAPPENED, Kind.OWED, Kind.STATEMENT},
    "failed": {Kind.UNHAPPENED},
    "chatter": {Kind.STATEMENT, Kind.OTHERPAYER, Kind.UNHAPPENED},
    "vague": {*BOOKED, Kind.VAGUE, Kind.REFUND, Kind.OWED},
    "several": {*BOOKED, Kind.REFUND},
}


def _kinds(example: Example, chart: Chart) -> set[Kind]:
    if example.refusal:
        return _REFUSED[example.refusal]
    purses = [leg.number for leg in example.postings if chart.kinds[leg.account] in ("cash", "card")]
    returned = any(
        leg.number < 0 and chart.accounts[leg.account].root is Root.EXPENSES for leg in example.postings
    )
    if not purses:
        is_personal = any(chart.kinds[leg.account] in ("lent", "borrowed") for leg in example.postings)
        return {Kind.MOVED, Kind.OWED, *[Kind.OTHERPAYER] * is_personal, *[Kind.REFUND] * returned}
    if min(purses) < 0 < max(purses):
        return {Kind.MOVED, Kind.SPENT} if sum(purses) else {Kind.MOVED}
    if sum(purses) < 0:
        return {Kind.SPENT}
    return {Kind.REFUND} if returned and len(example.postings) == 2 else {Kind.RECEIVED}


def _figure_roles(example: Example, facts: Facts) -> list[frozenset[Role]]:
    """A figure that the entry states is an amount, and one that it is worked out from is no aside."""
    roles = [_OPERAND | _WORDS | {Role.ASIDE, Role.REFERENCE, Role.RETRACTED, Role.CARD}] * len(facts.figures)
    wanted = {abs(leg.number) for leg in example.postings}
    wanted |= {sum(leg.number for leg in example.postings if leg.number > 0)} - {0}
    for amount in all_amounts(facts.figures[:_SEARCHED_FIGURES], 2) if wanted else ():
        if amount.value in wanted:
            wanted.remove(amount.value)
            for at in amount.operands:
                is_sum = facts.figures[at].unit in (Unit.MONEY, Unit.NUMBER)
                if amount.formula is STATED:
                    roles[at] = frozenset({Role.AMOUNT})
                elif len(roles[at]) > 1:
                    roles[at] = _OPERAND if is_sum else frozenset({Role.RATE, Role.QUANTITY, Role.DISCOUNT})
            if not wanted:
                break
    return roles


def _is_alert(example: Example) -> bool | None:
    """A bank writes at length, with capitals and cents, and names the account. Digits settle it."""
    roles = {role for piece in example.pieces for role in piece.roles}
    if len(example.text.split()) < _ALERT_WORDS or example.text.islower():
        return False
    if Role.CARD in roles and example.text[0].isupper():
        return True
    return None if roles & {Role.CARD, Role.ACCOUNT, Role.ASIDE} or ":" in example.text else False


def marked_note(example: Example, chart: Chart) -> Labelled:
    """Return an example whose roles are given, with the kinds that they and its answer allow."""
    kinds, by_roles = _kinds(example, chart), kinds_of(example.pieces)
    fillers = "".join(piece.text for piece in example.pieces if Role.FILLER in piece.roles)
    if example.refusal:
        kinds = kinds if by_roles & BOOKED else by_roles | (kinds & {Kind.STATEMENT})
    elif Kind.REFUND in by_roles:
        kinds |= {Kind.REFUND} if kinds & {Kind.RECEIVED} else set()
    elif Kind.REFUND in kinds or (kinds == {Kind.RECEIVED} and not any(map(str.isalpha, fillers))):
        # Only the books can tell which way "Acme 250" went, or that "Acme sent 250" is a refund.
        kinds |= {Kind.RECEIVED} if Kind.REFUND in kinds else {Kind.SPENT}
    known = Known(accounts=account_stems(chart.accounts.values()))
    return Labelled(example.pieces, frozenset(kinds), _is_alert(example) if chart.habits else False, known)


def written_notes() -> Iterator[Labelled]:
    """Yield the tagged notes, and the examples whose roles are given."""
    for file in sorted(TAGGED.glob("*.txt")):
        yield from read_tagged(file)
    for chart in all_charts():
        yield from (marked_note(example, chart) for example in chart.examples if example.pieces)


def _labelled(example: Example, chart: Chart) -> Labelled:
    text, kinds = example.text, _kinds(example, chart)
    facts = read_facts(text, _TODAY, Books(chart.accounts, currency=chart.currency))
    others = _ANY
    if example.postings:
        others = _WORDS | {Role.REFERENCE, Role.CARD, Role.DISCOUNT, Role.RATE, Role.QUANTITY, Role.STATEMENT}
        others |= {Role.REFUND} if kinds != {Kind.SPENT} else set()
        others |= {Role.UNHAPPENED, Role.OTHERPAYER} if Kind.OWED in kinds else set()
        is_trade = any(chart.kinds[leg.account] == "investment" for leg in example.postings)
        others |= {Role.BUY, Role.SELL, Role.COMMODITY} if is_trade else set()
        others -= set() if example.payee else {Role.PAYEE}
    roles = [others] * len(text)

    def mark(start: int, end: int, allowed: frozenset[Role]) -> None:
        roles[start:end] = [allowed] * (end - start)

    if example.payee and (start := text.lower().find(example.payee.lower())) >= 0:
        roles = [others - {Role.PAYEE}] * len(text)
        mark(start, start + len(example.payee), frozenset({Role.PAYEE, Role.PERSON}))
    for date in facts.dates:
        allowed = {Role.OTHERDATE, Role.ITEM if date.incidental else Role.DATE}
        is_plain = example.postings and len(facts.dates) == 1 and not (date.incidental or date.vague)
        mark(date.start, date.end, frozenset({Role.DATE} if is_plain else allowed))
    for figure, possible in zip(facts.figures, _figure_roles(example, facts), strict=True):
        mark(figure.start, figure.end, possible)
    starts = [at for at in range(len(text)) if not at or roles[at] != roles[at - 1]]
    pieces = (Piece(text[a:b], roles[a]) for a, b in zip(starts, [*starts[1:], len(text)], strict=True))
    is_alert = None if "alerts" in chart.name else False
    return Labelled(
        tuple(pieces), frozenset(kinds), is_alert, Known(accounts=account_stems(chart.accounts.values()))
    )


def weak_notes() -> Iterator[Labelled]:
    """Yield the other examples, with the roles and kinds that their answers allow."""
    for chart in all_charts():
        yield from (_labelled(example, chart) for example in chart.examples if not example.pieces)
