"""A bank row's identity, kept as metadata on the posting that books it.

Liabilities:Visa  -31.80 USD
  bank-text: "ALDI 4411 SPRINGFIELD"
  bank-date: 2026-03-19
  bank-id: "20260319001"
"""

import datetime
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal

from beancount.core import data

from beanproof.ledger.render import printable, quote
from beanproof.ledger.writing.layout import PostingLine
from beanproof.notes import BankRow
from beanproof.records import Mark

_KEYS = _TEXT, _DATE, _ID, _REPLACES = "bank-text", "bank-date", "bank-id", "bank-replaces"
_MOST_CHARACTERS = 500


def mark_for(row: BankRow, text: str) -> Mark:
    """Return the mark that a row with this text leaves on its posting."""
    return Mark(_tidy(text), row.posting_day, _tidy(row.id), _tidy(row.corrects))


def mark_of(posting: data.Posting, day: datetime.date) -> Mark | None:
    """Read a posting's mark. One with no usable date has the entry's `day`."""
    meta = posting.meta
    if not meta or _TEXT not in meta:
        return None
    text, own, replaces = (str(meta.get(key) or "") for key in (_TEXT, _ID, _REPLACES))
    date = meta.get(_DATE)
    return Mark(text, date if isinstance(date, datetime.date) else day, own, replaces)


def marked(text: str, marks: Mapping[int, Mark | None]) -> str:
    """Return a text with new marks, or none, on some postings, which are counted from 0."""

    def change(at: int, line: str, newline: str, below: list[str]) -> list[str]:
        kept = [other for other in below if other.strip().partition(":")[0] not in _KEYS]
        if (mark := marks[at]) is None:
            return [line + newline, *kept]
        indent = line.removesuffix(line.lstrip()) * 2
        values = (
            quote(mark.text),
            str(mark.date),
            *(each and quote(each) for each in (mark.id, mark.replaces)),
        )
        fields = (f"{indent}{key}: {value}" for key, value in zip(_KEYS, values, strict=True) if value)
        return [each + newline for each in (line, *fields)] + kept

    return _rewritten(text, set(marks), change)


def with_row(text: str, row: BankRow, words: str) -> str:
    """Return a text that has a row's mark: where it stands already, or else on its account's postings."""
    mark = mark_for(row, words)
    own = [at for at, line in enumerate(posting_lines(text)) if line.account.split()[-1] == row.account]
    if not own or any(marked(text, {at: mark}).split() == text.split() for at in own):
        return text
    return marked(text, dict.fromkeys(own, mark))


def unmarked(text: str) -> str:
    """Return a text without its marks."""
    return marked(text, dict.fromkeys(range(len(posting_lines(text)))))


def resized(text: str, amounts: dict[int, list[Decimal]], currency: str) -> str:
    """Return a text with other amounts on some postings. Several amounts split a posting into as many."""

    def change(at: int, line: str, newline: str, below: list[str]) -> list[str]:
        posting = PostingLine.split(line)
        assert posting
        first, *others = (posting._replace(units=f"{number:f} {currency}") for number in amounts[at])
        added = [f"{other._replace(comment='')}{newline}" for other in others]
        return [f"{first}{newline}", *below, *added]

    return _rewritten(text, set(amounts), change)


def posting_lines(text: str) -> list[PostingLine]:
    """Return the postings of a text as they are written."""
    return list(filter(None, (PostingLine.split(line.rstrip("\r")) for line in text.split("\n"))))


def _rewritten(text: str, chosen: set[int], change: Callable[[int, str, str, list[str]], list[str]]) -> str:
    """Give `change` each chosen posting's number, line and line end, and the indented lines below it."""
    lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
    for at, start, end in reversed(list(_postings(lines))):
        if at in chosen:
            line = lines[start].rstrip("\r\n")
            lines[start:end] = change(at, line, lines[start].removeprefix(line), lines[start + 1 : end])
    return "".join(lines)


def _postings(lines: list[str]) -> Iterator[tuple[int, int, int]]:
    starts = [at for at, line in enumerate(lines) if PostingLine.split(line.rstrip("\r\n"))]
    for number, (start, following) in enumerate(zip(starts, [*starts[1:], len(lines)], strict=False)):
        outside = (at for at in range(start + 1, following) if lines[at][0] not in " \t")
        yield number, start, next(outside, following)


def _tidy(text: str) -> str:
    return " ".join(printable(text).split())[:_MOST_CHARACTERS].strip()
