"""Sorts a statement's rows by what the books and the queue know of them. Nothing is proposed here."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from beanproof.agent.pipeline import Pipeline
from beanproof.agent.rows.linking import stamped
from beanproof.agent.verdict import Draft, Verdict
from beanproof.history.matching import Fit, Match, Row, match, within_reach
from beanproof.history.movements import movements
from beanproof.ledger.marks import mark_for
from beanproof.ledger.trial.candidate import spelled_entries
from beanproof.notes import BankRow, Note
from beanproof.records import Entry, Mark, Posting
from beanproof.statements.statement import Item


@dataclass
class Sorted:
    """Rows by their place in the statement. Each is in at most one of these, and a row in none is new."""

    booked: dict[int, Match] = field(default_factory=dict)
    waiting: dict[int, Verdict] = field(default_factory=dict)
    declined: set[int] = field(default_factory=set)
    void: set[int] = field(default_factory=set)
    """Replaced by another row of the statement, or withdrawing a row that was never booked."""
    doubtful: dict[int, Match] = field(default_factory=dict)


def bank_rows(items: Sequence[Item]) -> dict[int, BankRow]:
    """Return the rows that can be booked, by their place in the statement, each with its `copies`."""
    rows = {at: row for at, item in enumerate(items) if (row := item.whole_row)}
    keys = {at: (row.amount, row.currency, mark_for(row, items[at].text)) for at, row in rows.items()}
    copies = Counter(keys.values())
    return {at: replace(row, copies=copies[keys[at]]) for at, row in rows.items()}


def sort_rows(
    notes: Mapping[int, Note], pipeline: Pipeline, queue: Sequence[Verdict], declined: Sequence[Note]
) -> Sorted:
    """Match the notes of one account's rows. An entry with a row's own mark comes first, then the queue."""
    rows = {at: Row.of(note.row, note.text) for at, note in notes.items() if note.row}
    if not (account := next((note.row.account for note in notes.values() if note.row), "")):
        return Sorted()
    history, replaced = pipeline.reader.history, _replaced(rows)
    live = {at: row for at, row in rows.items() if at not in replaced}
    matches = match(live, within_reach(rows.values(), account, pipeline.ledger.books), history)
    same = {at: found for at, found in matches.items() if found.fit is Fit.SAME}
    result = Sorted({at: found for at, found in same.items() if found.movement.mark}, void=replaced)

    def again(earlier: Iterable[Entry]) -> dict[int, Entry]:
        settled = result.booked.keys() | result.waiting.keys()
        left = {at: row for at, row in live.items() if at not in settled}
        found = match(left, movements(earlier, account), history)
        return {at: one.movement.entry for at, one in found.items() if one.fit is Fit.SAME}

    queued = [(entry, verdict) for verdict in queue for entry in _as_entries(verdict)]
    owners = {id(entry): verdict for entry, verdict in queued}
    result.waiting = {at: owners[id(entry)] for at, entry in again(entry for entry, _ in queued).items()}
    result.booked |= {at: found for at, found in same.items() if at not in result.waiting}
    result.declined = set(again(_as_entry(note.row, note.text) for note in declined if note.row))
    for at in live.keys() - result.booked.keys() - result.waiting.keys() - result.declined:
        if at in matches:
            result.doubtful[at] = matches[at]
        elif live[at].deletes:
            result.void.add(at)
    return result


def stamps(booked: Mapping[int, Match], notes: Mapping[int, Note], pipeline: Pipeline) -> dict[int, Draft]:
    """Return the drafts that give matched entries their marks. The rows of one entry share a draft."""
    by_entry: dict[int, list[int]] = defaultdict(list)
    for at, found in booked.items():
        if found.movement.mark is None and not pipeline.ledger.incomplete:
            by_entry[id(found.movement.entry)].append(at)
    entries = [booked[places[0]].movement.entry for places in by_entry.values()]
    drafts: dict[int, Draft] = {}
    for places, entry, excerpt in zip(
        by_entry.values(), entries, pipeline.ledger.excerpts(entries), strict=True
    ):
        marks: dict[int, Mark | None] = {
            posting: mark_for(row, notes[at].text)
            for at in places
            if (row := notes[at].row)
            for posting in booked[at].movement.postings
        }
        if draft := stamped(excerpt, entry, marks):
            drafts |= dict.fromkeys(places, draft)
    return drafts


def _replaced(rows: Mapping[int, Row]) -> set[int]:
    corrected = {row.mark.replaces for row in rows.values()} - {""}
    return {at for at, row in rows.items() if row.mark.id in corrected and row.mark.id != row.mark.replaces}


def _as_entries(queued: Verdict) -> Iterator[Entry]:
    """Yield a queued row as the entry that it would be, or the rows that wait together as theirs."""
    if row := queued.note.row:
        is_joint = not queued.draft.replaces and queued.draft.text.count("\n\n")
        entries = spelled_entries(queued.draft.text) if is_joint else ()
        yield from entries if len(entries) > 1 else [_as_entry(row, queued.note.text)]


def _as_entry(row: BankRow, text: str) -> Entry:
    return Entry(
        row.date, "", text, (Posting(row.account, row.amount, row.currency, mark=mark_for(row, text)),)
    )
