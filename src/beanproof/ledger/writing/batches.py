"""Several texts put into a ledger in memory, each after those before it."""

from collections.abc import Sequence

from beanproof.ledger.compiler import Compiled, compile_sources, position
from beanproof.ledger.convert import transactions
from beanproof.ledger.failures import LedgerError, Refused
from beanproof.ledger.outline import Outline
from beanproof.ledger.snapshot import Snapshot
from beanproof.ledger.trial.candidate import read_candidate
from beanproof.ledger.trial.comparison import is_undisturbed
from beanproof.ledger.trial.objections import own_findings
from beanproof.ledger.trial.plugins import Plugins
from beanproof.ledger.trial.shortcut import escapes_plugins, pads_of_rows, trades
from beanproof.ledger.writing.growth import Growth
from beanproof.ledger.writing.placement import Insertion


def extend(snapshot: Snapshot, texts: Sequence[str], first: int = 0) -> tuple[Snapshot, list[Insertion]]:
    """Return the ledger with all of `texts` in it, or raise `Refused` with the place of one, from `first`."""
    if len(texts) > 1 and _need_loads(texts, snapshot.outline):
        if together := _together(snapshot, texts):
            return Snapshot.of(together[0]), together[1]
        # Halving finds the text at fault in a few loads.
        half = len(texts) // 2
        snapshot, earlier = extend(snapshot, texts[:half], first)
        snapshot, later = extend(snapshot, texts[half:], first + half)
        return snapshot, earlier + later
    placed = []
    for index, text in enumerate(texts, first):
        rehearsal = snapshot.rehearse(text)
        if not (rehearsal.trial.passes and rehearsal.insertion and rehearsal.outcome):
            raise Refused(rehearsal.trial.findings, index)
        snapshot = rehearsal.outcome()
        placed.append(rehearsal.insertion)
    return snapshot, placed


def suspects(snapshot: Snapshot, texts: Sequence[str]) -> list[str]:
    """Return those of some texts that no load with others clears. Halving finds one in a few loads."""
    if len(texts) < 2:
        return list(texts)
    if _together(snapshot, texts):
        return []
    half = len(texts) // 2
    return suspects(snapshot, texts[:half]) + suspects(snapshot, texts[half:])


def _need_loads(texts: Sequence[str], outline: Outline) -> bool:
    if outline.plugins is Plugins.HARMLESS and not outline.padded_until:
        return False
    entries = [entry for text in texts for entry in read_candidate(text, outline).entries]
    return bool(pads_of_rows(entries, outline)) or not escapes_plugins(entries, outline)


def _together(snapshot: Snapshot, texts: Sequence[str]) -> tuple[Compiled, list[Insertion]] | None:
    """One load for texts that would each need one. It answers only where it finds nothing at all."""
    outline, sources, placement = snapshot.outline, snapshot.sources, snapshot.placement
    placed, count = [], 0
    for text in texts:
        trial = read_candidate(text, outline)
        # An amount that is left out, a lot or a new account may depend on the texts before.
        depends = trial.text != text or trial.opens or any(trades(each, outline) for each in trial.entries)
        if depends or trial.findings or own_findings(trial, (), outline.accounts):
            return None
        insertion = placement.place(text, trial.entries[0], sources)
        sources, placement = insertion.into(sources), placement.after(insertion)
        placed.append(insertion)
        count += len(trial.entries)
    try:
        after = compile_sources(sources)
    except LedgerError:
        return None
    growth = Growth(placed)
    new_lines = {
        (insertion.file, line + below)
        for insertion, line in zip(placed, growth.lines, strict=True)
        for below in range(insertion.body.count("\n"))
    }

    def old_line(file: str, line: int) -> int:
        return -1 if (file, line) in new_lines else growth.unmoved(file, line)

    written = (entry for parsed in after.parsed.values() for entry in transactions(parsed.entries))
    arrived = sum(position(entry.meta) in new_lines for entry in written)
    if arrived == count and is_undisturbed(snapshot.compiled, after, old_line):
        return after, placed
    return None
