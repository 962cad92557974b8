"""A note with a role for every word, and the plain note that says the same to the ranker."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from beanproof.findings import Code, Finding
from beanproof.history.history import History
from beanproof.reading.roles import shorthand
from beanproof.reading.roles.accounts import Named, Names
from beanproof.reading.roles.dates import date_edits
from beanproof.reading.roles.figures import figure_edits, is_trade, sum_edits, unread_amounts
from beanproof.reading.roles.inputs import Known
from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.spans import CLEAR, Edit, Marked, edited
from beanproof.reading.roles.tagger import Tags
from beanproof.reading.tagging.recall import NAMED
from beanproof.text import phrases
from beanproof.text.facts import read_facts
from beanproof.text.tokens import cut
from beanproof.text.words import stem


@dataclass(frozen=True)
class Understanding:
    """What a note says, whichever entry is proposed for it."""

    marked: Marked
    plain: str
    """Less what was taken back and figures that are no money; with sums, days and accounts spelt out."""
    named: tuple[Named, ...] = ()
    ruled_out: frozenset[str] = frozenset()
    """Accounts that the note names only to take them back."""
    edits: tuple[Edit, ...] = ()
    doubts: tuple[Finding, ...] = ()


def understand(
    text: str, today: datetime.date, history: History, tag: Callable[[str, Known], Tags], names: Names
) -> Understanding:
    """Tag a note, and resolve its spans against the calendar and the chart."""
    books, known = history.books, Known(_payee_stems(text, today, history), names.stems)
    marked = Marked(text, tag(text, known), read_facts(text, today, books))
    if marked.is_foreign:
        return Understanding(marked, text)
    named = _named(marked, names)
    found = [*_corrections(marked), *shorthand.cost_edits(marked)]
    found += [Edit(each.span.start, each.span.end, each.spelling) for each in named if each.spelling]
    if not is_trade(marked, books):
        found += [*sum_edits(marked, books), *date_edits(marked, today, books), *figure_edits(marked, books)]
    edits = [each for each in found if isinstance(each, Edit)]
    doubts = [*(each for each in found if isinstance(each, Finding)), *unread_amounts(marked, edits, books)]
    restated = shorthand.alert(marked, named, edits) or shorthand.transfer(marked, named, edits)
    plain = " ".join(restated.split()) if restated else edited(text, edits)
    retracted = (names.by_words(span) for span in marked.having(Role.RETRACTED))
    ruled_out = {name for each in retracted if not each.spelling for name in each.accounts}
    ruled_out -= {name for each in named for name in each.accounts}
    return Understanding(marked, plain or text, named, frozenset(ruled_out), tuple(edits), tuple(doubts))


def _payee_stems(text: str, today: datetime.date, history: History) -> frozenset[str]:
    """The words of a note that spell a payee of the books."""
    row = phrases.split(phrases.printable(text))
    found = (each.entry.payee for each in history.precedents.like(text, today) if each.named >= NAMED)
    spelled = (word for payee in set(found) - {""} for word in phrases.spelling(row, payee))
    return frozenset(stem(part) for word in spelled for part in cut(word.text))


def _named(marked: Marked, names: Names) -> tuple[Named, ...]:
    """Digits and words stand in for each other: either may be unknown if the other finds the account."""
    named = list(names.in_note(marked))
    by_digits = any(each.accounts and each.span.role is Role.CARD for each in named)
    by_words = {name for each in named if each.span.role is Role.ACCOUNT for name in each.accounts}
    for at, each in enumerate(named):
        if each.span.role is Role.ACCOUNT:
            is_excused = marked.tags.is_alert and (by_digits or bool(by_words))
        else:
            is_excused = bool(by_words) and not any(map(names.has_digits, by_words))
        named[at] = each._replace(unknown="") if is_excused else each
    return tuple(named)


def _corrections(marked: Marked) -> Iterator[Edit | Finding]:
    """Take out what the writer takes back, where that is clear and something stands in its place."""
    spans = marked.having(Role.RETRACTED, Role.CORRECTION)
    if not spans or marked.is_prose:
        return
    retracted = marked.having(Role.RETRACTED)
    is_paired = 0 < len(retracted) < len(spans)
    loses_date = not marked.having(Role.DATE) and any(
        span.overlaps(date.start, date.end) for span in retracted for date in marked.facts.dates
    )
    if is_paired:
        yield from (Edit(span.start, span.end) for span in spans)
    if not is_paired or loses_date or min(span.chance for span in retracted) < CLEAR:
        quoted = marked.text[spans[0].start : spans[-1].end]
        yield Code.UNCLEAR_WORD.finding(f'What does "{quoted}" take back?', "Give the note as it should be.")
