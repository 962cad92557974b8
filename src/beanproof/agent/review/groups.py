"""The queue by payee."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from beanproof.agent.rows.linking import ABOUT_MATCHES, MATCHER
from beanproof.agent.rules import fits
from beanproof.agent.submissions import ASSISTANT
from beanproof.agent.verdict import PERSON, Decision, Verdict
from beanproof.findings import Code, Finding, Policy, Severity
from beanproof.history.payees import payee_key, row_words
from beanproof.ledger.writing.layout import PostingLine
from beanproof.text.terms import terms

# An entry's date and payee. A queue may be long, and Beancount's parser takes ten times as long as this.
_HEAD = re.compile(r'^(\d{4}-\d\d-\d\d) \S+ (?:"((?:[^"\\]|\\.)*)" +")?', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Group:
    """Waiting notes that one answer settles. The person answers for `verdict`, and the `others` follow."""

    verdict: Verdict
    others: tuple[Verdict, ...] = ()
    payee: str = ""

    @property
    def members(self) -> tuple[Verdict, ...]:
        """All the notes, oldest first."""
        return self.verdict, *self.others

    @property
    def rule_words(self) -> str:
        """The words that a rule for this payee would go by; none if the texts name nobody."""
        note = self.verdict.note
        if not note.row:
            return self.payee if fits(self.payee, note.text) else ""
        name, named = row_words(note.text), {*terms(self.payee)}
        chosen = [word for word in name.words if word in name.head or not named.isdisjoint(terms(word))]
        shared = [
            word for word in chosen or name.words if all(fits(word, other.note.text) for other in self.others)
        ]
        return " ".join(dict.fromkeys([*shared, *name.cards])) if row_words(" ".join(shared)).key else ""

    @property
    def is_booked(self) -> bool:
        """Whether the row was booked while it waited, so that approving it only marks that entry."""
        return self.verdict.draft.author == MATCHER and self.verdict.decision is Decision.ACCEPT

    def having(self, verdict: Verdict) -> "Group":
        """Return the group with another entry for its first note, as from `rebook`, `pick` or `revise`."""
        return replace(self, verdict=verdict)

    def alone(self) -> "Group":
        """Return the first note as a group of its own."""
        return replace(self, others=())


class Traits(NamedTuple):
    """What a waiting note is sorted by. Notes that share any of their `keys` are one group."""

    day: str
    payee: str
    keys: tuple[Hashable, ...]


def traits(waiting: Verdict) -> Traits:
    """Read what a note is grouped by from its words and its proposed entry."""
    note, draft, text = waiting.note, waiting.draft, waiting.entry or ""
    day, payee = found.groups("") if (found := _HEAD.search(text)) else (str(note.today), "")
    payee = re.sub(r"\\(.)", r"\1", payee)
    may_be_booked = any(one.code in ABOUT_MATCHES for one in waiting.findings)
    is_apart = may_be_booked or not is_about_payee(draft.doubts) or len(_HEAD.findall(text)) > 1
    if draft.replaces or draft.author in (PERSON, ASSISTANT) or is_apart:
        return Traits(day, payee, ())
    postings = filter(None, map(PostingLine.split, text.split("\n")))
    sides = tuple((posting.account, posting.units.startswith("-")) for posting in postings)
    if not (row := note.row):
        return Traits(day, payee, ((payee_key(payee), sides),) if payee and len(sides) == 2 else ())
    name, where = row_words(note.text), (row.account, row.currency, row.amount > 0)
    keys: list[Hashable] = [(where, name.key)] if name.key else []
    # Two branches of a shop are one payee. Its taxis and its take-aways are not, if they were read apart.
    keys += [(where, payee_key(payee), name.cards, sides)] if payee and name.key else []
    return Traits(str(row.date), payee, tuple(keys))


def grouped(waiting: Iterable[tuple[Verdict, Traits]]) -> list[Group]:
    """Return the groups, largest first and then oldest first."""
    owners: dict[Hashable, str] = {}
    members: dict[str, list[Verdict]] = defaultdict(list)
    payees: dict[str, str] = {}
    for verdict, (_, payee, keys) in sorted(waiting, key=lambda pair: pair[1].day):
        owner = next((owners[key] for key in keys if key in owners), verdict.key)
        for key in keys:
            owners.setdefault(key, owner)
        members[owner].append(verdict)
        payees.setdefault(owner, payee)
    groups = [Group(first, tuple(others), payees[owner]) for owner, (first, *others) in members.items()]
    return sorted(groups, key=lambda group: -len(group.others))


def is_about_payee(findings: Iterable[Finding]) -> bool:
    """Whether an answer for the payee settles all of some findings."""
    return all(
        found.severity is Severity.NOTICE or found.has(Policy.PAYEE) or found.code == Code.TAKEN_BACK
        for found in findings
    )
