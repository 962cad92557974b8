"""Accounts that a note needs or names, and that the ledger lacks or has closed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import takewhile

from beanproof.cache.tables import read_table
from beanproof.findings import Code, Finding, Severity
from beanproof.models.encoder import Encoder
from beanproof.notes import Note
from beanproof.reading.context import Context
from beanproof.reading.proposals import SURE, Proposal, Reading
from beanproof.reading.ranking.filling import USUAL
from beanproof.reading.tagging.topics import Topics
from beanproof.records import Account, Root
from beanproof.text.words import stem, words

_PLAIN = 0.6
"""The affinity from which a note plainly speaks of a topic."""
_HOUSED, _HOMELESS = 0.6, 0.3
"""Above the first affinity an account fits; below the second, none comes near."""
_SHORT = 16
"""In a longer note, a word of some topic may be there by the way."""
_CYRILLIC = re.compile("[а-яё]", re.IGNORECASE)


@cache
def _topics() -> list[tuple[Root, list[str], list[str]]]:
    """Each topic of spending or income: its root, its names, and those of the broader topic."""
    tables = read_table("reading", "topics")

    def names(root: Root, topic: str) -> list[str]:
        return [name.strip() for name in tables[root][topic]["names"].split(",")] if topic else []

    return [
        (root, names(root, topic), names(root, fields.get("parent", "")))
        for root in (Root.EXPENSES, Root.INCOME)
        for topic, fields in tables[root].items()
    ]


@lru_cache(maxsize=1)
def _every_topic(encoder: Encoder) -> Topics:
    """The scores of a chart that has an account for each topic."""
    return Topics([Account(f"{root}:{names[0]}", root) for root, names, _ in _topics()], encoder)


def new_name(context: Context, root: Root, label: str, broader: Sequence[str] = ()) -> str:
    """Name a new account as the ledger would: under its root and its group, with its way of joining words."""
    own = [name.split(":") for name, account in context.books.accounts.items() if account.root is root]
    levels = takewhile(lambda level: len(set(level)) == 1, zip(*(path[:-1] for path in own), strict=False))
    # Two accounts in one group don't show that all belong there.
    above = [level[0] for level in levels][: None if len(own) > 2 else 1]
    groups = {tuple(map(stem, words(name))) for name in broader}
    for path in own:
        for depth in range(1, len(path) - 1):
            if tuple(map(stem, words(path[depth]))) in groups:
                above = path[: depth + 1]
    parts = [part for name in context.books.accounts for part in name.split(":")[1:] if len(words(part)) > 1]
    joint = "-" if 2 * sum("-" in part for part in parts) > len(parts) else ""
    return ":".join([*(above or [root.title()]), joint.join(word.capitalize() for word in words(label))])


def with_new_account(context: Context, note: Note, reading: Reading) -> Reading:
    """Offer to open an account where the note's topic has none, and the reader is in doubt."""
    if not reading.proposals or reading.proposals[0].confidence >= SURE:
        return reading
    best, predictions = reading.proposals[0], context.predictions(note)
    postings = best.entry.postings
    categories = [leg for leg in postings if context.is_category(leg.account)]
    if len(postings) != 2 or len(categories) != 1 or best.event == USUAL:
        return reading
    root = context.books.accounts[categories[0].account].root
    rows = [context.chart.index[name] for name in context.open_on(best.entry.date, root)]
    housed = max(
        predictions.mentions.strength[rows].max(initial=0), predictions.history.by_payee[rows].max(initial=0)
    )
    housed = max(housed, predictions.history.by_words[rows].max(initial=0))
    if housed >= _HOUSED:
        return reading
    scores = _every_topic(context.encoder).affinity(note.text) * [own is root for own, *_ in _topics()]
    if scores.max() < _PLAIN:
        return reading
    _, names, broader = _topics()[int(scores.argmax())]
    russian = _CYRILLIC.search(categories[0].account)
    name = new_name(
        context, root, next(filter(_CYRILLIC.search, names), names[0]) if russian else names[0], broader
    )
    if name in context.books.accounts:
        return reading
    moved = [replace(leg, account=name) if leg in categories else leg for leg in postings]
    # It can be right only if none of the entries on the ledger's own accounts is.
    left = max(1 - sum(proposal.confidence for proposal in reading.proposals), 0)
    opening = Proposal(
        context.entry(note, moved), left * min(float(scores.max()), 1), best.event, opens=(name,)
    )
    if housed >= _HOMELESS or best.confidence >= 0.5 or len(predictions.passage.stems) > _SHORT:
        return replace(
            reading,
            proposals=(
                best,
                replace(opening, confidence=min(opening.confidence, best.confidence)),
                *reading.proposals[1:],
            ),
        )
    missing = Code.NO_ACCOUNT.finding(
        f"No account fits this. {name} would.", "Open it, or pick another account."
    )
    return Reading((opening, *reading.proposals), (*reading.findings, missing))


def about_absent(context: Context, note: Note) -> Iterator[Finding]:
    """Say so where a note names a closed account."""
    predictions = context.predictions(note)
    day, mentions = predictions.passage.facts.date, predictions.mentions
    in_use = [account.closed is None or day <= account.closed for account in context.chart.accounts]
    for at, account in enumerate(context.chart.accounts):
        if not in_use[at] and mentions.leaf_cover[at] >= 0.9:
            # Its successor often has the same last name.
            spelled = mentions.spelled[at] > 0
            heirs = (mentions.spelled[in_use][:, spelled] > 0).all(axis=1) & (
                mentions.leaf_cover[in_use] >= 0.5
            )
            if not heirs.any():
                message = f"The note names {account.name}, which was closed on {account.closed}."
                yield Code.CLOSED_ACCOUNT.finding(
                    message, "Name the account that took its place.", Severity.REVIEW
                )
