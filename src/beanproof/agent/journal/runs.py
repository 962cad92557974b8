"""Entries that stand one after another in a file can be taken back in one cut."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from beanproof.ledger.writing.receipt import Receipt

Run = list[tuple[str, Receipt]]
"""Neighbours in one file, each with its key in the journal."""


def runs(receipts: Mapping[str, Receipt], holds: Callable[[Receipt], bool]) -> Iterator[tuple[Run, bool]]:
    """Yield the longest runs, each with whether the ledger holds it. One that it lacks is a single entry."""
    found: list[Run] = []
    for key, receipt in sorted(receipts.items(), key=lambda pair: (pair[1].file, pair[1].line)):
        if not found or not _follows(found[-1][-1][1], receipt):
            found.append([])
        found[-1].append((key, receipt))
    while found:
        run = found.pop()
        if (held := holds(joined(run))) or len(run) == 1:
            yield run, held
        else:
            found += run[: len(run) // 2], run[len(run) // 2 :]


def joined(run: Sequence[tuple[str, Receipt]]) -> Receipt:
    """Return the receipt that one write of the whole run would have given."""
    first, last = run[0][1], run[-1][1]
    whole = "".join(receipt.lead + receipt.text + receipt.trail for _, receipt in run)
    text = whole.removeprefix(first.lead).removesuffix(last.trail)
    return replace(first, text=text, trail=last.trail, copies=first.copies if len(run) == 1 else 1)


def _follows(earlier: Receipt, later: Receipt) -> bool:
    between = earlier.text + earlier.trail + later.lead
    return earlier.file == later.file and later.line == earlier.line + between.count("\n")
