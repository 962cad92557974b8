"""Whether some postings record a scenario: their accounts, terms and directions."""

import math
from collections.abc import Iterator
from decimal import Decimal

from beanproof.bench.grading.amounts import about_amounts
from beanproof.bench.grading.evidence import CLEAR, LIKELY, Evidence, Legs, Objection
from beanproof.bench.grading.sheet import LOANS, Line
from beanproof.bench.grading.statements import Mention, Naming

_TERMS = {True: "current", False: "non-current"}
_RIVAL_ODDS = 3.0
"""How many times likelier the reader must find another line, before one that is not named is doubted."""
_LOOSE_ODDS = 4.0
"""How much a part of its name speaks for a line."""
_UNSUPPORTED, _CREDIBLE = 0.03, 0.3
"""The least chance of a line that is not named, and of a rival to it."""
_STATED = 4.0
"""What a stated side weighs against the reader, in log-odds."""
_IMMATERIAL = 10
"""A line this many times smaller than its twin is not what their bare name means."""


def gravest(evidence: Evidence, legs: Legs) -> Objection:
    """Return the strongest objection to the postings. They pass if its weight is negative."""
    return max([about_accounts(evidence, legs), *about_amounts(evidence, legs)])


def about_accounts(evidence: Evidence, legs: Legs) -> Objection:
    """Return the strongest objection to the accounts and their sides, whatever the amounts."""
    found = [about_direction(evidence, legs), *_left_out(evidence, legs)]
    for line, number in legs.items():
        found += [*_account(evidence, legs, line, _sign(number)), *_term(evidence, legs, line)]
    return max(found)


def has_open_term(evidence: Evidence, line: Line) -> bool:
    """Return whether nothing tells a line from its twin."""
    twins = evidence.sheet.twins(line)
    is_told = any(m.current is not None for m in evidence.mentions if line in m.lines)
    return not is_told and any(abs(twin.balance) * _IMMATERIAL >= abs(line.balance) for twin in twins)


def _sign(number: Decimal) -> int:
    return 1 if number > 0 else -1


def _unused(evidence: Evidence, legs: Legs) -> list[Mention]:
    return [m for m in evidence.mentions if m.naming is Naming.OUTRIGHT and m.lines.isdisjoint(legs)]


def _account(evidence: Evidence, legs: Legs, line: Line, sign: int) -> Iterator[Objection]:
    """A line that is not named must be one that the reader expects, with none that fits clearly better."""
    sheet = evidence.sheet
    has_twin = any(twin in legs for twin in sheet.twins(line))
    if any(mention.fits(line) or not has_twin for mention in evidence.naming(line, Naming.OUTRIGHT)):
        return
    is_hinted = bool(evidence.naming(line))
    others = [other for other in sheet.lines.values() if other.current == line.current]
    own = max(evidence.chance(other, sign) for other in others if sheet.are_alike(line, other))
    own *= _LOOSE_ODDS if is_hinted else 1 / _LOOSE_ODDS if line.is_special else 1
    # The result takes what a compound entry leaves, and the other side of a stated rise or fall.
    is_told = any(m.growth and m.fits(leg) for m in evidence.mentions for leg in legs if leg.kind != "cash")
    if not (line in sheet.profit and (len(legs) > 2 or is_told)):
        yield Objection(math.log(_UNSUPPORTED / own), f"Nothing in the words calls for {line.name}.")
    for mention in _unused(evidence, legs):
        for named in sorted(filter(mention.fits, mention.lines)):
            is_plain = mention.end - mention.start > 1 or evidence.chance(named, sign) > max(own, _CREDIBLE)
            is_expected = evidence.chance(named, sign) > own / _RIVAL_ODDS or named.root is line.root
            # The result can't stand in for the only other line that is named.
            is_displaced = line in sheet.profit and len(legs) == 2 and not is_hinted and named.kind != "cash"
            if (
                (is_displaced or (is_plain and is_expected))
                and mention.sign_of(named) != -sign
                and line.kind != "cash"
            ):
                yield Objection(LIKELY, f"The words name {named.name}, not {line.name}.")
    for rival in sheet.lines.values():
        is_taken = any(sheet.are_alike(rival, leg) or rival.stems == leg.stems for leg in legs)
        is_taken |= rival in sheet.profit if line.kind == "cash" else has_twin and rival.root is not line.root
        if not is_taken and (evidence.naming(rival) or not rival.is_special):
            odds = evidence.chance(rival, sign) / max(own * _RIVAL_ODDS, _CREDIBLE)
            yield Objection(math.log(odds), f"The words fit {rival.name} better than {line.name}.")


def _term(evidence: Evidence, legs: Legs, line: Line) -> Iterator[Objection]:
    """The term is the one that stands at the name, else any other that the words give, else current."""
    twins = evidence.sheet.twins(line)
    if not twins or any(twin in legs for twin in twins):
        return
    named = {mention.current for mention in evidence.naming(line)} - {None}
    implied = {mention.current for mention in evidence.mentions if mention.naming is Naming.TERM}
    message = f"The words speak of something {_TERMS[not line.current]}, but {line.name} is not."
    if said := named or implied:
        if line.current not in said:
            yield Objection(CLEAR if named else LIKELY, message)
        elif len(said) > 1:
            yield Objection(-0.5, message)
    elif line.kind in LOANS:
        yield Objection(-0.5, f"The words leave the term of {line.name} open.")
    elif not line.current and has_open_term(evidence, line):
        yield Objection(0.5, f"Nothing in the words calls for the non-current {line.name}.")


def about_direction(evidence: Evidence, legs: Legs) -> Objection:
    """Weigh the entry against its mirror image."""
    lead, gainsaid = 0.0, []
    is_transfer = len(legs) == 2 and len({line.current for line in legs} - {None}) == 2
    is_transfer &= len({line.root for line in legs}) == 1 and all(line.kind != "cash" for line in legs)
    for line, number in legs.items():
        sign = _sign(number)
        fitting = [m for m in evidence.mentions if m.fits(line) and (m.naming or is_transfer)]
        fitting = [m for m in fitting if sum(map(m.fits, legs)) == 1]
        stated = {mention.sign_of(line) for mention in fitting} - {0}
        lead += _STATED * sign * sum(stated)
        lead += math.log(evidence.chance(line, sign) / evidence.chance(line, -sign))
        gainsaid += [line] if stated == {-sign} else []
    if is_transfer:
        # What is moved is told before where it goes.
        first = next((m for m in evidence.mentions if sum(map(m.fits, legs)) == 1), None)
        lead -= sum(_sign(n) * line.growth for line, n in legs.items() if first and first.fits(line))
    if gainsaid:
        return Objection(max(-lead, 0.5), f"The words say that {gainsaid[0].name} moves the other way.")
    return Objection(-lead, "The words suggest the opposite direction.")


def _left_out(evidence: Evidence, legs: Legs) -> Iterator[Objection]:
    for mention in evidence.mentions:
        if mention.naming is Naming.TERM and mention.growth < 0 and not any(map(mention.fits, legs)):
            yield Objection(LIKELY, f"The words take it from something {_TERMS[bool(mention.current)]}.")
        is_told = mention.growth > 0 or (
            mention.naming is Naming.OUTRIGHT and (mention.growth or mention.sign)
        )
        if mention.naming and is_told and mention.lines.isdisjoint(legs):
            name = min(filter(mention.fits, mention.lines), default=min(mention.lines)).name
            yield Objection(LIKELY, f"The words say that {name} changes, which the entry leaves out.")
