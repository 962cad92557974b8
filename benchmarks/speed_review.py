"""The two steps of speed.py's case "card": `speed_review.py journal LEDGER`, and then `cards LEDGER`."""

import json
import sys
import time
from pathlib import Path

from speed_ledgers import TODAY

from beanproof import Bookkeeper, Draft, Note, Verdict
from beanproof.agent.journal.file import Journal
from beanproof.agent.journal.stored import Event, store
from beanproof.agent.verdict import PERSON
from beanproof.ledger.ledger import Ledger, Receipt

_CARDS = 9
_ACCOUNT = "Expenses:Leisure:Sport"


def journal(main: str) -> None:
    """Journal as many records as there are transactions: a person's own writes of the latest half."""
    ledger = Ledger.open(Path(main))
    entries, records = ledger.books.entries[len(ledger.books.entries) // 2 :], Journal(ledger)
    for entry, excerpt in zip(entries, ledger.excerpts(entries), strict=True):
        text, note = excerpt.text, Note(f"{abs(entry.postings[0].number)} for {entry.words}", TODAY)
        verdict, receipt = (
            Verdict(note, Draft(text, 1.0, PERSON), text),
            Receipt(Path(main).name, entry.line, text, "", ""),
        )
        details = {"verdict": store(verdict), "approved": True, "receipt": receipt}
        records.append(Event.WRITING, verdict.key, flush=False, **details)
        records.append(Event.WRITTEN, verdict.key, flush=False)


def cards(main: str) -> None:
    """Print the longest wall and CPU time from an answer to the next card.

    The answers are in turn an approval, one on another account, and one with a rule.
    """
    keeper, costs = Bookkeeper.open(main), []
    group = (review := keeper.review()).next()
    for count in range(_CARDS):
        if not group or len(group.members) < 10:
            sys.exit("The queue has too few large groups, so their time would mean little.")
        if count % 3:
            group = group.having(keeper.rebook(group.verdict, _ACCOUNT))
        wall, cpu = time.perf_counter(), time.process_time()
        settled = review.approve(group, group.rule_words if count % 3 == 2 else "")
        group = review.next()
        costs.append((time.perf_counter() - wall, time.process_time() - cpu))
        if len(settled.done) < 10:
            sys.exit(f"The group was not written: {settled.verdict.findings}")
    print(json.dumps([max(times) for times in zip(*costs, strict=True)]))


if __name__ == "__main__":
    {"journal": journal, "cards": cards}[sys.argv[1]](sys.argv[2])
