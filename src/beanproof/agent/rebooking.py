"""An entry moved to another account, with a narration that keeps up, or given another payee."""

import re
from dataclasses import replace

from beanproof.agent.verdict import PERSON, Draft, Verdict
from beanproof.errors import BeanproofError
from beanproof.history.identity import are_same
from beanproof.history.rows import facing
from beanproof.ledger.render import printable, quote, render
from beanproof.ledger.trial.candidate import spelled_entries
from beanproof.ledger.writing.layout import PostingLine
from beanproof.notes import Note
from beanproof.reading.narration import leaf_narration
from beanproof.records import Books, Entry, Posting, Root
from beanproof.text.terms import terms

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_HEAD = re.compile(
    rf"^(?P<start>\d\S+[ \t]+\S+[ \t]+)(?P<payee>(?:{_QUOTED}[ \t]+)?)(?P<narration>{_QUOTED})", re.MULTILINE
)


def category(entry: Entry, note: Note, books: Books) -> str:
    """Return the one account that says what an entry was for; none for a split, or a typed transfer."""
    if note.row:
        legs = facing(entry, note.row.account)
    else:
        roots = {name: account.root for name, account in books.accounts.items()}
        legs = [one for one in entry.postings if roots.get(one.account) in (Root.EXPENSES, Root.INCOME, None)]
    return legs[0].account if len(legs) == 1 and len(entry.postings) == 2 else ""


def rebooked(entry: Entry, note: Note, account: str, books: Books) -> Entry | None:
    """Return a proposed entry with another category. A bank row's split becomes one posting."""
    if old := category(entry, note, books):
        return moved(entry, old, account, note, books)
    if not (row := note.row):
        return None
    bank, other = Posting(row.account, row.amount, row.currency), Posting(account, -row.amount, row.currency)
    return replace(entry, postings=(bank, other) if row.amount > 0 else (other, bank))


def moved(entry: Entry, old: str, new: str, note: Note | None, books: Books) -> Entry:
    """Return an entry with one account in place of another.

    A narration that only names the old account follows. With the `note` from which a proposer made the
    entry, so does one that has none of the note's words, as it came from earlier entries on that account.
    """
    postings = tuple(replace(leg, account=new) if leg.account == old else leg for leg in entry.postings)
    was, said = entry.narration, terms(entry.narration)
    is_borrowed = note and old == category(entry, note, books) and {*said}.isdisjoint(terms(note.text))
    is_named = said in (terms(leaf_narration(entry.postings, books)), terms(old.rpartition(":")[2]))
    if old == new or not said or not (is_named or (is_borrowed and entry.payee)):
        return replace(entry, postings=postings)
    name = leaf_narration(postings, books)
    name = name.lower() if was.islower() else name.upper() if was.isupper() else name[:1].upper() + name[1:]
    return replace(entry, postings=postings, narration=name)


def changeable(verdict: Verdict, books: Books) -> list[str]:
    """Return the accounts of a verdict's entry but for a bank row's own. Its category comes first."""
    entries, row = _entries(verdict), verdict.note.row
    first = [category(entry, verdict.note, books) for entry in entries]
    names = dict.fromkeys([*first, *(leg.account for entry in entries for leg in entry.postings)])
    return [name for name in names if name and not (row and name == row.account)]


def rebooked_text(verdict: Verdict, account: str, old: str, books: Books) -> str:
    """Return a verdict's entry with an account in place of `old`, or of the first that can be changed."""
    note, draft, entries, names = verdict.note, verdict.draft, _entries(verdict), changeable(verdict, books)
    if note.row and not old and len(names) != 1 and not draft.replaces:
        entry = rebooked(
            entries[0] if entries else Entry(note.row.date, "", note.text, ()), note, account, books
        )
        return render(entry) if entry else ""
    if (old := old or next(iter(names), "")) not in names:
        raise BeanproofError(f"The entry has no posting to {old or 'an account'} that can be changed.")
    is_proposed = draft.author != PERSON and not draft.replaces
    narration = moved(entries[0], old, account, note if is_proposed else None, books).narration
    is_reworded = len(entries) == 1 and narration != entries[0].narration
    return _with_account(draft.text, old, printable(account), narration if is_reworded else None)


def renamed_text(verdict: Verdict, payee: str) -> str:
    """Return a verdict's entry with another payee. All else stays."""
    if len(_entries(verdict)) != 1 or not _HEAD.search(verdict.draft.text):
        raise BeanproofError("Only a single entry with a narration can be given a payee.")
    return _HEAD.sub(lambda head: f"{head['start']}{quote(payee)} {head['narration']}", verdict.draft.text, 1)


def differing_account(verdict: Verdict, other: Draft, books: Books) -> str:
    """Return the category of another draft, if that is all that it does differently."""
    own, others = _entries(verdict), spelled_entries(other.text)
    if len(own) != 1 or len(others) != 1 or other.replaces != verdict.draft.replaces:
        return ""
    account = category(others[0], verdict.note, books)
    entry = rebooked(own[0], verdict.note, account, books) if account in books.accounts else None
    return account if entry and are_same([entry], others) else ""


def _entries(verdict: Verdict) -> tuple[Entry, ...]:
    return verdict.transactions or spelled_entries(verdict.entry or "")


def _with_account(text: str, old: str, new: str, narration: str | None) -> str:
    """Return an entry's text with an account replaced, and perhaps its narration. All else stays."""
    lines = text.split("\n")
    for at, line in enumerate(lines):
        if (posting := PostingLine.split(line)) and posting.account.split()[-1].lstrip("*!&#?%") == old:
            lines[at] = line.replace(old, new, 1)
    # An `open` line that was there for the old account's sake goes with it.
    text = "\n".join(line for line in lines if line.split()[1:3] != ["open", old] or old == new).lstrip("\n")
    if narration is None:
        return text
    return _HEAD.sub(lambda head: head["start"] + head["payee"] + quote(narration), text, 1)
