"""A note that tells of several events, each of which gets an entry of its own."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from beanproof.findings import Code, Finding
from beanproof.notes import Note
from beanproof.reading.context import Context
from beanproof.reading.phrasing import PHRASING, listed, says
from beanproof.reading.proposals import SURE, Proposal, Reading, Restated
from beanproof.reading.roles.labels import Role
from beanproof.reading.roles.spans import Marked
from beanproof.reading.rules.languages import PRECEDENT
from beanproof.records import Entry, Root
from beanproof.text.facts import Facts
from beanproof.text.figure import sums
from beanproof.text.tokens import without

_WORDS = "|".join(PHRASING["events"]["separators"].split())
_BREAK = re.compile(rf"(?:\s*(?:[,;\n，；。]|\.(?=\s)|\b(?:{_WORDS})\b))+\s*", re.IGNORECASE)
_MOST_EVENTS = 6
_MOST_WORDS = 16
"""A longer part is prose, whose other sentences are more likely background than events."""
_FAR_LIKELIER = 3
"""Where the ranker gives one entry so many times the chance of the parts, the note stays whole."""
_EVERYDAY = frozenset({"cash", "card", "investment", "lent", "borrowed"})


def read_several(context: Context, note: Note, read: Callable[[Note], Reading]) -> Reading | None:
    """Read each part alone where their days, payees, ways of paying or directions differ."""
    passage = context.predictions(note).passage
    facts = passage.facts
    if len(sums(facts.figures)) < 2:
        return None
    parts = [Note(text, note.today) for text in _parts(context.marked(note))]
    if not 2 <= len(parts) <= _MOST_EVENTS or any(len(part.text.split()) > _MOST_WORDS for part in parts):
        return None
    dates = {
        context.predictions(part).passage.facts.date
        for part in parts
        if context.predictions(part).passage.facts.date_stated
    }
    if len(dates) > 1:
        # "Groceries 30 on Monday and 45 on Tuesday" names the thing once.
        first = context.predictions(parts[0]).passage
        subject = without(first.text, first.facts.spans)
        parts = [part if _stands_alone(context, part) else _prefixed(subject, part) for part in parts]
    values = [figure.value for figure in sums(facts.figures)]
    has_total = len(values) > 2 and 2 * max(values) == sum(values)
    if (
        has_total
        or context.read_learned(note).is_refused
        or not all(_stands_alone(context, p) for p in parts)
    ):
        return None
    readings = [read(part) for part in parts]
    entries = [reading.proposals[0].entry for reading in readings if reading.proposals]
    is_tied = any(says(part.text, "events", "ties") for part in parts[1:])
    if len(entries) < len(parts):
        apart = Code.SEVERAL_EVENTS.finding(
            "This seems to be several events.", "Give each a note of its own."
        )
        return Reading(findings=(apart,)) if len(dates) > 1 and not is_tied else None
    if not all(_is_everyday(context, entry) for entry in entries):
        return None
    followed = {reading.proposals[0].event for reading in readings} == {PRECEDENT}
    firsts = [reading.proposals[0] for reading in readings]
    confidence = math.prod(proposal.confidence for proposal in firsts)
    as_one = max((each.confidence for each in context.read_learned(note).proposals), default=0)
    is_apart = not is_tied and as_one < _FAR_LIKELIER * confidence
    if not (len(dates) > 1 or (is_apart and (followed or _differ(context, parts, entries)))):
        return None
    findings = [finding for reading in readings for finding in reading.findings]
    if is_tied:
        findings.append(Code.SEVERAL_EVENTS.finding("This is read as several events, but may be one."))
    entries = _with_shared_marks(context, parts, entries, facts, findings)
    findings += _about_shared_payer(context, parts, entries)
    opens = tuple(dict.fromkeys(name for proposal in firsts for name in proposal.opens))
    restated = tuple(
        first.restated[0] if first.restated else Restated(part.text, first.entry)
        for first, part in zip(firsts, parts, strict=True)
    )
    whole = Proposal(entries[0], confidence, "several events", tuple(entries[1:]), opens, restated)
    if confidence < SURE and not findings:
        weakest = min(zip(firsts, parts, strict=True), key=lambda pair: pair[0].confidence)[1]
        findings.append(
            Code.UNSURE.finding(f'This is read as {len(parts)} events; "{weakest.text}" is the least clear.')
        )
    return Reading((whole,), tuple(findings))


def _parts(marked: Marked) -> list[str]:
    """Cut the text once between each two amounts, at the strongest break. A commission is its trade's."""
    text, facts, fees = marked.text, marked.facts, marked.figures(Role.FEE)
    masked = text
    for start, end in facts.spans:
        masked = masked[:start] + "_" * (end - start) + masked[end:]
    edges = [0]
    for one, two in pairwise(sums(facts.figures)):
        if two not in fees and (breaks := list(_BREAK.finditer(masked, one.end, two.start))):
            edges += max(reversed(breaks), key=lambda found: found[0].strip() != ",").span()
    edges.append(len(text))
    return [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _stands_alone(context: Context, part: Note) -> bool:
    """In "20 in cash and 30 on the Visa" the second part says only how the rest was paid."""
    predictions = context.predictions(part)
    purses = [at for name, at in context.chart.index.items() if context.is_purse(name)]
    mentions, passage = predictions.mentions, predictions.passage
    paying = (mentions.spelled[purses] + mentions.topical[purses]).max(axis=0, initial=0) > 0
    rest = [word for word, pays in zip(passage.stems, paying, strict=True) if not pays and word.isalpha()]
    is_transfer = (mentions.leaf_cover[purses] >= 0.9).sum() > 1 and "from" in rest
    return bool(is_transfer or set(rest) - listed("events", "mere"))


def _prefixed(subject: str, part: Note) -> Note:
    return replace(part, text=" ".join(f"{subject} {part.text}".split()))


def _is_everyday(context: Context, entry: Entry) -> bool:
    """Stock, accruals and the like come in compound entries, whose parts only look like events."""
    kinds = {
        context.kind(leg.account)
        for leg in entry.postings
        if not context.is_category(leg.account) and leg.is_plain
    }
    return kinds <= _EVERYDAY | {"loan"} and bool(kinds & _EVERYDAY)


def _payer(context: Context, part: Note, entry: Entry) -> str:
    """The account that pays or is paid, if the part names it."""
    purses = [leg.account for leg in entry.postings if context.is_purse(leg.account)]
    return next(iter(context.named(context.predictions(part), purses)), "")


def _nature(context: Context, part: Note, entry: Entry) -> frozenset[tuple[str, bool]]:
    """What is traded; or the two ends of a transfer that names both; or else the way that money goes."""
    if traded := [(leg.currency, leg.number > 0) for leg in entry.postings if leg.cost]:
        return frozenset(traded)
    purses = [leg for leg in entry.postings if context.is_purse(leg.account)]
    spelled_out = len(purses) > 1 and all(
        context.named(context.predictions(part), [leg.account]) for leg in purses
    )
    return frozenset((leg.account if spelled_out else "", leg.number > 0) for leg in purses)


def _differ(context: Context, parts: Sequence[Note], entries: Sequence[Entry]) -> bool:
    payers = {_payer(context, part, entry) for part, entry in zip(parts, entries, strict=True)}
    payees = {entry.payee for entry in entries}
    natures = {_nature(context, part, entry) for part, entry in zip(parts, entries, strict=True)}
    return any(len(found) > 1 for found in (payers - {""}, payees - {""}, natures))


def _with_shared_marks(
    context: Context, parts: Sequence[Note], entries: Sequence[Entry], whole: Facts, findings: list[Finding]
) -> list[Entry]:
    """A date holds until the next one. Tags and links that only close the note are for all of it."""
    facts = [context.predictions(part).passage.facts for part in parts]
    if not facts[0].date_stated and any(own.date_stated and own.date != facts[0].date for own in facts):
        findings.append(
            Code.UNCLEAR_DATE.finding(f'It isn\'t clear on which day "{parts[0].text}" happened.')
        )
    shared = not any(own.tags or own.links for own in facts[:-1])
    marked, day = [], entries[0].date
    for entry, own in zip(entries, facts, strict=True):
        day = entry.date if own.date_stated else day
        marks = whole if shared else own
        marked.append(replace(entry, date=day, tags=marks.tags, links=marks.links))
    return marked


def _about_shared_payer(context: Context, parts: Sequence[Note], entries: Sequence[Entry]) -> list[Finding]:
    """In "coffee 4 at Luna and lunch 12 at Mo's on the Visa" the card may have paid for both."""
    spending = [
        (part, _payer(context, part, entry), {leg.account for leg in entry.postings})
        for part, entry in zip(parts, entries, strict=True)
        if any(leg.account in context.open_on(entry.date, Root.EXPENSES) for leg in entry.postings)
    ]
    named = {payer for _, payer, _ in spending if payer}
    return [
        Code.PAYER_GUESSED.finding(
            f'"{part.text}" may have been paid from {min(named)} too.', "Name the account."
        )
        for part, payer, accounts in spending
        if named and not payer and not named & accounts
    ]
