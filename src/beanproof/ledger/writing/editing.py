"""Entries taken out of a ledger in memory, or changed where they stand, with one load for all of them."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from beanproof.findings import Code
from beanproof.ledger.compiler import compile_sources, position
from beanproof.ledger.failures import Refused
from beanproof.ledger.snapshot import Snapshot
from beanproof.ledger.sources import Source, Sources
from beanproof.ledger.trial.comparison import new_errors
from beanproof.ledger.trial.objections import reason
from beanproof.ledger.writing.locating import Span


class Edit(NamedTuple):
    """A span and the text that takes its place."""

    span: Span
    text: str = ""
    lead: str = ""
    """Line ends that go too if they stand before the span; `trail` has those after it."""
    trail: str = ""


class Shift(NamedTuple):
    """What an edit did to the lines of a file."""

    file: str
    line: int
    removed: int
    added: int


def apply(sources: Sources, edits: Iterable[Edit]) -> tuple[Sources, list[Shift]]:
    """Return the files with some edits made, and the shifts from the top of each file down."""
    shifts: list[Shift] = []
    for file, own in groupby(sorted(edits, reverse=True), key=lambda edit: edit.span.file):
        content, newline = sources.files[file].content, sources.files[file].newline.encode()
        pieces, limit, is_last = list[bytes](), len(content), True
        for edit in own:
            _, start, end, line = edit.span
            lead, trail = edit.lead.encode(), edit.trail.encode()
            end += len(trail) * content.startswith(trail, end, limit)
            is_last = is_last and end >= limit
            if content.endswith(lead, 0, start):
                # The line end that the write gave to the file's last line is needed while anything follows.
                lead = lead[len(lead) // 2 :] if not is_last and lead.count(b"\n") == 2 else lead
                if is_last or content.endswith(b"\n" + lead, 0, start):
                    start, line = start - len(lead), line - content.count(b"\n", start - len(lead), start)
            text = edit.text.encode()
            # A text that once ended its file may lack a line end, and so may the line that it now follows.
            if text and not text.endswith(b"\n") and not is_last:
                text += newline
            if text and start == len(content) > 0 and b"\n" not in (content[-1:], text.lstrip(b"\r")[:1]):
                text = newline + text
            pieces += content[end:limit], text
            shifts.append(Shift(file, line, content.count(b"\n", start, end), text.count(b"\n")))
            limit, is_last = start, is_last and not edit.text
        edited = b"".join([content[:limit], *reversed(pieces)])
        sources = sources.having(file, Source(edited, sources.files[file].mark))
    return sources, shifts[::-1]


def edited(old: Snapshot, edits: Sequence[Edit]) -> Snapshot:
    """Return the ledger with some edits made, or raise `Refused` if that gives it a new error."""
    sources, shifts = apply(old.sources, edits)

    def old_line(file: str, line: int) -> int:
        for shift in shifts:
            if shift.file == file and line >= shift.line + shift.added:
                line += shift.removed - shift.added
        return line

    after = compile_sources(sources)
    # With no error at all, there is no need to load the old ledger too.
    if after.errors and (errors := new_errors(old.compiled, after, old_line)):
        file, line = position(errors[0].source)
        where = old.sources.label(file, old_line(file, line))
        raise Refused([Code.LEDGER_ERROR.finding(f"{where} would get an error: {reason(errors[0])}")])
    return Snapshot.of(after)
