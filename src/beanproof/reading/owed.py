"""A note with no amount that settles a debt: "paid off the card", "Bill paid me back"."""

from dataclasses import replace

from beanproof.findings import Code
from beanproof.ledger.ledger import Ledger
from beanproof.notes import Note
from beanproof.reading.context import Context
from beanproof.reading.proposals import Proposal, Reading
from beanproof.records import Root
from beanproof.text.figure import sums
from beanproof.text.words import words

_DEBTS = ("card", "lent", "borrowed", "receivable", "note_receivable", "payable")
_MOST_DEBTS = 3
_LEAST = 0.3
"""The confidence from which a note, with a balance put in, counts as settling it."""


def read_owed(context: Context, note: Note, ledger: Ledger) -> Reading | None:
    """Read a note as if it stated the balance of a debt that it names, and keep the entries that clear it.

    People pay a statement or a part as often as the whole, so a person must confirm the amount.
    """
    predictions = context.predictions(note)
    day, found = predictions.passage.facts.date, []
    if sums(predictions.passage.figures):
        return None
    debts = (
        name for name in context.open_on(day, Root.ASSETS, Root.LIABILITIES) if context.kind(name) in _DEBTS
    )
    for name in context.named(predictions, debts)[:_MOST_DEBTS]:
        sign = 1 if context.books.accounts[name].root is Root.ASSETS else -1
        for currency, held in ledger.balance(name, day).items():
            if held * sign <= 0:
                continue
            stated = f"{context.padded(abs(held), currency):f} {currency}"
            # "The card" may be any of several.
            is_spelled = predictions.mentions.leaf_cover[context.chart.index[name]] > 0
            which = "" if is_spelled else " ".join(words(name.rpartition(":")[2]))
            reading = context.read_learned(replace(note, text=f"{note.text.rstrip('.! ')} {which} {stated}"))
            for proposal in reading.proposals[:1]:
                postings = proposal.entry.postings
                if any(leg.account == name and leg.number == -held for leg in postings):
                    reason = f"{stated} is what is owed on {name} on {day}."
                    entry = context.entry(note, postings)
                    found.append(Proposal(entry, proposal.confidence, proposal.event, reason=reason))
    if (total := sum(proposal.confidence for proposal in found)) < _LEAST:
        return None
    found = [replace(each, confidence=each.confidence / max(total, 1)) for each in found]
    unstated = Code.AMOUNT_FROM_BOOKS.finding(
        "The note has no amount, so this clears the whole balance.", "Check that it was paid in full."
    )
    return Reading(tuple(sorted(found, key=lambda each: -each.confidence)), (unstated,))
