"""One write, made in memory: booked entries changed or removed, then new ones added, with their receipts."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from beanproof.ledger.failures import Refused
from beanproof.ledger.snapshot import Snapshot
from beanproof.ledger.sources import Sources, relative
from beanproof.ledger.trial.candidate import read_candidate
from beanproof.ledger.trial.objections import own_findings
from beanproof.ledger.writing.batches import extend
from beanproof.ledger.writing.editing import Edit, edited
from beanproof.ledger.writing.growth import Growth
from beanproof.ledger.writing.layout import in_style_of
from beanproof.ledger.writing.locating import GONE, Locator, Span, bare
from beanproof.ledger.writing.placement import Insertion
from beanproof.ledger.writing.receipt import Receipt
from beanproof.records import Entry, Excerpt, Rule

_BLANK_LINE = re.compile(rb"\r?\n|\Z")


class Change(NamedTuple):
    """Untrusted text for the place of a booked entry. With no text, the entry is removed."""

    old: Excerpt
    text: str = ""


class Directive(NamedTuple):
    """Text that our own code made and that is no transaction. It goes where an entry `like` would."""

    text: str
    like: Entry
    rule: Rule | None = None
    """The rule that it states, if that is all it does. No load is needed then."""


Item = str | Change | Directive


def prepare(old: Snapshot, items: Sequence[Item]) -> tuple[Snapshot, list[Receipt]]:
    """Return the ledger after a write, and a receipt for each item; or raise `Refused` for one of them."""
    changes = {at: item for at, item in enumerate(items) if isinstance(item, Change)}
    texts = {at: item for at, item in enumerate(items) if isinstance(item, str)}
    new, written = _change(old, changes) if changes else (old, {})
    try:
        new, placed = extend(new, list(texts.values()))
    except Refused as refusal:
        raise Refused(refusal.findings, list(texts)[refusal.index]) from None
    added = dict(zip(texts, placed, strict=True))
    for at, item in enumerate(items):
        if isinstance(item, Directive):
            new, added[at] = _declare(new, item, at)
    growth = Growth(added.values())
    written = {at: replace(one, line=growth.moved(one.file, one.line)) for at, one in written.items()}
    for (at, put), line in zip(added.items(), growth.lines, strict=True):
        written[at] = Receipt(put.file, line, put.body, "", "", put.lead, put.trail)
    return new, _completed(old.sources, new.sources, [written[at] for at in range(len(items))])


def _change(old: Snapshot, changes: dict[int, Change]) -> tuple[Snapshot, dict[int, Receipt]]:
    locator, taken = Locator(old.sources, (change.old.text for change in changes.values())), set[Span]()
    edits: dict[int, Edit] = {}
    for at, (excerpt, text) in changes.items():
        if not (span := locator.place_of(excerpt, taken)):
            raise Refused([GONE], at)
        taken.add(span)
        if not text:
            edits[at] = Edit(_with_blank_line(span, old.sources))
            continue
        trial = read_candidate(text, old.outline)
        if findings := trial.findings or own_findings(trial, (), old.outline.accounts):
            raise Refused(findings, at)
        edits[at] = Edit(span, in_style_of(locator.text(span), text, old.sources.files[span.file].newline))
    written, moved = {}, Counter[str]()
    for at in sorted(edits, key=edits.__getitem__):
        (file, _, _, line), text, was = edits[at].span, edits[at].text, locator.text(edits[at].span)
        written[at] = Receipt(file, line + moved[file], text, "", "", replaced=was, format=2)
        moved[file] += text.count("\n") - was.count("\n")
    return _edited(old, edits), written


def _edited(old: Snapshot, edits: dict[int, Edit]) -> Snapshot:
    """One load for all the edits. If that fails, a few more find the first that is at fault."""
    ordered = list(edits.values())

    def fails(count: int) -> bool:
        try:
            edited(old, ordered[:count])
        except Refused:
            return True
        return False

    try:
        return edited(old, ordered)
    except Refused as refusal:
        at_fault = bisect_left(range(1, len(ordered)), True, key=fails)
        raise Refused(refusal.findings, list(edits)[at_fault]) from None


def _with_blank_line(span: Span, sources: Sources) -> Span:
    """An entry that stands between blank lines takes the upper one with it."""
    content, newline = sources.files[span.file].content, sources.files[span.file].newline.encode()
    if content.endswith(b"\n" + newline, 0, span.start) and _BLANK_LINE.match(content, span.end):
        return span._replace(start=span.start - len(newline), line=span.line - 1)
    return span


def _declare(old: Snapshot, directive: Directive, index: int) -> tuple[Snapshot, Insertion]:
    put = old.placement.place(directive.text, directive.like, old.sources)
    if directive.rule and put.file in old.outline.clean_files:
        return old.having_rule(directive.rule, put), put
    span = Span(put.file, put.offset, put.offset, put.line - put.lead.count("\n"))
    return _edited(old, {index: Edit(span, put.stored.decode())}), put


def _completed(old: Sources, new: Sources, written: Sequence[Receipt]) -> list[Receipt]:
    """Add what finds each text again. The receipts come with their file by its whole path."""
    locator, later, receipts = Locator(new, (one.sought for one in written)), Counter[bytes](), []
    names = {file: relative(file, Path(new.main).parent) for file in {one.file for one in written}}
    for one in reversed(written):
        receipts.append(
            replace(
                one,
                file=names[one.file],
                sha256_before=old.files[one.file].sha256,
                sha256_after=new.files[one.file].sha256,
                copies=len(locator.copies(one.sought)) - later[bare(one.text)] * bool(one.text),
                above=locator.above(locator.directive(one.file, one.line)),
            )
        )
        later[bare(one.text)] += 1
    return receipts[::-1]
