"""Written entries taken out of a ledger in memory, with one load for all of them."""

from collections.abc import Sequence

from beanproof.ledger.compiler import compile_sources, position
from beanproof.ledger.failures import LedgerError
from beanproof.ledger.snapshot import Snapshot
from beanproof.ledger.trial.comparison import new_errors
from beanproof.ledger.trial.objections import reason
from beanproof.ledger.writing.receipt import Receipt


def without(old: Snapshot, receipts: Sequence[tuple[str, Receipt]]) -> Snapshot:
    """Return the ledger less some entries, each given with its file; or raise the reason why not."""
    sources, cuts = old.sources, []
    for file, receipt in receipts:
        source = sources.files.get(file)
        if not source or not (span := receipt.find(source)):
            where = f"{receipt.file}:{receipt.line}"
            raise LedgerError(
                f"The entry written at {where} was edited or removed since. Nothing was undone."
            )
        lines = source.content.count(b"\n", *span) if span[1] < len(source.content) else 0
        cuts.append((file, source.content.count(b"\n", 0, span[0]) + 1, lines))
        sources = sources.having(file, source.spliced(*span))

    def old_line(name: str, line: int) -> int:
        for file, first, lines in reversed(cuts):
            line += lines * (name == file and line >= first)
        return line

    after = compile_sources(sources)
    # With no error at all, there is no need to load the old ledger too.
    if after.errors and (errors := new_errors(old.compiled, after, old_line)):
        name, line = position(errors[0].source)
        raise LedgerError(
            f"Nothing was undone, because {old.sources.label(name, old_line(name, line))} "
            f"would get an error without that entry: {reason(errors[0])}"
        )
    return Snapshot.of(after)
