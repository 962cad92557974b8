"""From untrusted text to transactions with every amount spelled out."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache

from beancount.core import data
from beancount.core.amount import Amount
from beancount.core.inventory import Inventory
from beancount.core.position import Cost

from beanproof.findings import Code, Finding, Severity
from beanproof.ledger.compiler import Parsed, book, parse, position
from beanproof.ledger.convert import account_of, entry_of, filled_amounts, roots_of, transactions, units_of
from beanproof.ledger.outline import Outline
from beanproof.ledger.register import UNUSED
from beanproof.ledger.trial.screening import MAX_CHARACTERS, screen, syntax_error
from beanproof.ledger.writing.layout import PostingLine
from beanproof.records import Account, Entry

CANDIDATE_FILE = "<candidate>"
BAD_ACCOUNT = "Invalid account name: "
_MAX_SYNTAX_FINDINGS = 5
_MAX_PLACES = 8


@dataclass(frozen=True)
class Trial:
    """A candidate, and what the ledger has to say about it."""

    text: str
    """With every amount spelled out; costs, prices, comments and metadata stay as written."""
    entries: tuple[Entry, ...] = ()
    """Its transactions, if it parses. A posting whose amount can't be worked out is left out."""
    opens: tuple[Account, ...] = ()
    findings: tuple[Finding, ...] = ()
    replaced: tuple[Entry, ...] = ()
    """The booked entry whose place it was tried in, if any."""

    @property
    def passes(self) -> bool:
        """Whether it may be written. A finding that only asks for review does not stop that."""
        return all(finding.severity is not Severity.REJECT for finding in self.findings)


def read_candidate(text: str, outline: Outline) -> Trial:
    """Parse a candidate by a ledger's rules. Any findings are about its form, and end its trial."""
    if len(text) > MAX_CHARACTERS:
        message = f"The entry has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
        return Trial("", findings=(Code.SYNTAX_ERROR.finding(message, "Add fewer entries at a time."),))
    lines = textwrap.dedent(text.removeprefix("\ufeff").replace("\r\n", "\n")).split("\n")
    text = "\n".join(line.rstrip(" \t") for line in lines).strip("\n") + "\n"
    if faults := screen(text):
        return Trial(text, findings=tuple(faults[:_MAX_SYNTAX_FINDINGS]))
    try:
        return _read(text, outline)
    except (
        Exception
    ) as error:  # Beancount raises on some entries that parse, such as no units at a total cost.
        message = f"Beancount can't work out this entry ({type(error).__name__})."
        return Trial(text, findings=(Code.LEDGER_ERROR.finding(message, "Check its costs and prices."),))


@lru_cache(maxsize=4096)
def spelled_entries(text: str) -> tuple[Entry, ...]:
    """Return the transactions in a trial's `text`, without a ledger; none if it does not parse."""
    try:
        return () if screen(text) else _parse(text, "").entries
    except Exception:  # As in `read_candidate`.
        return ()


def _read(text: str, outline: Outline) -> Trial:
    if any((line := PostingLine.split(each)) and not line.anchors() for each in text.split("\n")):
        return _parse(text, outline.preamble, outline)
    return _parse_spelled(text, outline.preamble)


def _parse(text: str, preamble: str, outline: Outline | None = None) -> Trial:
    """Read a text. One that leaves an amount out needs the `outline`."""
    whole = preamble + text
    above = preamble.count("\n")
    parsed = parse(whole.encode(), CANDIDATE_FILE)
    # A name under no root is reported later, as an unknown account with the nearest real ones.
    if errors := [error for error in parsed.errors if not error.message.startswith(BAD_ACCOUNT)]:
        faults = [_parser_fault(error, text.split("\n"), above) for error in errors[:_MAX_SYNTAX_FINDINGS]]
        return Trial(text, findings=tuple(faults))
    written = list(transactions(parsed.entries))
    roots = roots_of(parsed.options)
    opens = [account_of(entry, roots) for entry in parsed.entries if isinstance(entry, data.Open)]
    lines = whole.split("\n")
    spelled = _spelled(parsed, lines, outline) if outline else lines
    if spelled != lines:
        lines = "\n".join(spelled).split("\n")
        written = list(transactions(parse("\n".join(lines).encode(), CANDIDATE_FILE).entries))
    written.sort(key=lambda entry: position(entry.meta))
    entries = tuple(replace(entry_of(entry, {}, lines), file="", line=0) for entry in written)
    trial = Trial("\n".join(lines[above:]), entries, tuple(account for account in opens if account))
    if written and all(entry.postings for entry in written):
        return trial
    message = "A transaction has no postings." if written else "The text holds no transaction."
    hint = "Write a dated transaction with an indented line for each account."
    return replace(trial, findings=(Code.NO_TRANSACTION.finding(message, hint),))


# Each text is read again when it is written.
_parse_spelled = lru_cache(maxsize=4096)(_parse)


def _parser_fault(error: data.BeancountError, lines: Sequence[str], above: int) -> Finding:
    file, line = position(error.source)
    number = line - above if file == CANDIDATE_FILE else 0
    if "unexpected INDENT" in error.message:
        hint = "Leave no blank or unindented line inside a transaction."
        return syntax_error(lines, number, "is cut off from its transaction", hint)
    reason = re.split(r": | \(", error.message.removeprefix("syntax error, "))[0]
    return syntax_error(lines, number, f"is not valid Beancount ({reason})")


def _spelled(parsed: Parsed, lines: Sequence[str], outline: Outline) -> list[str]:
    """The lines, with each amount that was left out or given as a formula written as a number."""
    spelled = list(lines)
    vague = [
        (entry, posting, index, line)
        for entry in transactions(parsed.entries)
        for posting in entry.postings
        if (line := PostingLine.split(lines[index := position(posting.meta)[1] - 1])) and not line.anchors()
    ]
    if not vague:
        return spelled
    names = {posting.account for entry in transactions(parsed.entries) for posting in entry.postings}
    opens = parse((outline.preamble + outline.directives(names)).encode(), CANDIDATE_FILE).entries
    booked, errors = book([*opens, *parsed.entries], parsed.options, holdings(parsed, outline))
    filled = filled_amounts(booked)
    for entry, posting, index, line in vague:
        if units := units_of(posting):
            amounts = [units]
        elif errors:
            continue
        else:
            # Beancount drops a posting that has nothing left to take. Its account still needs checking.
            nothing = [(Decimal(), known[1]) for other in entry.postings if (known := units_of(other))]
            worked_out = filled.get(id(posting.meta)) or nothing[-1:]
            amounts = [(_without_noise(number), currency) for number, currency in worked_out]
            line = line._replace(gap="  ")
        if amounts:
            parts = [line._replace(units=f"{number:f} {currency}") for number, currency in amounts]
            spelled[index] = "\n".join(map(str, parts))
    return spelled


def _without_noise(number: Decimal) -> Decimal:
    """Beancount divides a total by its units and multiplies back, which can turn 10 into 9.999..."""
    if int(number.as_tuple().exponent) > -2 * _MAX_PLACES:
        return number
    for places in range(2, _MAX_PLACES + 1):
        rounded = round(number, places)
        if abs(rounded - number) < Decimal(1).scaleb(-2 * _MAX_PLACES):
            # The decimals are what lets an inexact amount balance.
            return round(number, 0) if number == number.to_integral_value() else rounded
    return number


def holdings(parsed: Parsed, outline: Outline) -> dict[str, Inventory]:
    """What is held in each account where that decides an amount: a lot's cost, or an unnamed currency."""
    held: dict[str, Inventory] = defaultdict(Inventory)
    for entry in transactions(parsed.entries):
        for posting in entry.postings:
            unnamed = not isinstance(getattr(posting.units, "currency", ""), str)
            if posting.account in held or not (unnamed or posting.cost or posting.price):
                continue
            inventory = held[posting.account]
            for number, currency, lot in outline.registers.get(posting.account, UNUSED).positions(entry.date):
                cost = Cost(lot.cost, lot.cost_currency, lot.date, lot.label) if lot else None
                inventory.add_amount(Amount(number, currency), cost)
    return held
