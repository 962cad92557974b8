"""Whether a scenario tells of an event that this company could have."""

from collections.abc import Iterator
from decimal import Decimal

from beanproof.bench.grading.evidence import Evidence, Legs
from beanproof.bench.grading.phrases import has, listed, spans
from beanproof.bench.grading.sheet import LOANS, Line
from beanproof.reading.tagging.catalogue import KINDS, fitting, move
from beanproof.records import Root

_NOT_A_CUSTOMERS = *LOANS, "tax_receivable", "tax_payable"
_EXPECTED = 0.5


def absurd_words(evidence: Evidence, is_recorded: bool) -> Iterator[str]:
    """Yield what rules the scenario out under any entry. `is_recorded` says that the model's own fits it."""
    sheet, stems = evidence.sheet, evidence.stems
    for line, holders in sheet.stand_ins.items():
        is_expected = evidence.analysis.chances[sheet.reader.chart.index[line.name]].max() > _EXPECTED
        if not holders and is_expected and (evidence.naming(line) or not is_recorded):
            yield f"This balance sheet has no such account: {line.name}."
    for _, end in spans(stems, listed("sense", "trades")):
        for mention in [each for each in evidence.mentions if each.start >= end and each.naming][:1]:
            between = [word for word in stems[end : mention.start] if word.isalpha()]
            is_owed = all(line.root is Root.LIABILITIES for line in mention.lines)
            is_object = all((word,) in listed("sides", "before") for word in between)
            if is_object and mention.lines <= sheet.stand_ins.keys():
                yield f"This balance sheet has no such account: {min(mention.lines).name}."
            # A company may sell its own bonds, and buy another's.
            if is_object and is_owed and not has(stems[mention.start : mention.end], listed("names", "debt")):
                yield "A company can't buy or sell what it owes."


def absurd_entry(evidence: Evidence, legs: Legs) -> Iterator[str]:
    """Yield why the company could not book the entry that the scenario describes."""
    others = [line for line in legs if line.kind != "cash"]
    if len(legs) == 2 and len(others) == 1:
        yield from _against_cash(evidence, others[0], legs[others[0]])
    for line, number in legs.items():
        is_bought = any(other.kind in ("cash", "payable", *LOANS) for other in legs)
        if line.is_untraded and len(legs) == 2 and is_bought:
            yield f"No real event buys, sells or pays {line.name} on its own."
        has_limit = line.current is not None or line.kind == "treasury"
        if has_limit and number * line.growth < 0 and abs(number) > (held := line.balance * line.growth):
            yield f"It takes {abs(number):,f} from {line.name}, which has only {held:,f}."


def _against_cash(evidence: Evidence, line: Line, number: Decimal) -> Iterator[str]:
    """The reader's catalogue has every event in which one account moves against cash."""
    if line.kind in _NOT_A_CUSTOMERS and has(evidence.stems, listed("sense", "with_customers")):
        yield f"Dealings with a customer don't change {line.name}."
    chart, side = evidence.sheet.reader.chart, int(number < 0)
    is_event = line.root is Root.EQUITY or any(
        fitting(frozenset({move(kind, side), move(KINDS.index("cash"), 1 - side)}))
        for kind, _ in chart.likely_kinds[chart.index[line.name]]
    )
    is_advance_paid = line.kind == "unearned" and number > 0
    is_event &= not is_advance_paid or has(evidence.stems, listed("sense", "refunds"))
    if not is_event:
        yield f"No real event {'debits' if number > 0 else 'credits'} {line.name} against cash like this."
