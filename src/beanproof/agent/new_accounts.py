"""Accounts that an entry needs and the ledger lacks. Only a person may open one."""

import datetime
import re
from collections.abc import Iterable

from beanproof.findings import Code, Finding
from beanproof.records import Books

# The text did not compile, so there are no parsed postings to ask.
_POSTING = re.compile(r"^[ \t]+(?:[*!] +)?([^\s:;\"]+(?::[^\s:;\"]+)+)", re.MULTILINE)
_OPEN = re.compile(r"^\S+ +open +(\S+)", re.MULTILINE)
_DATE = re.compile(r"^\d{4}[-/]\d+[-/]\d+", re.MULTILINE)


def unopened(text: str, findings: Iterable[Finding], books: Books) -> tuple[str, ...]:
    """Return the accounts whose absence the compiler objected to."""
    if not any(finding.code == Code.UNKNOWN_ACCOUNT for finding in findings):
        return ()
    known = {*books.accounts, *_OPEN.findall(text)}
    return tuple(name for name in dict.fromkeys(_POSTING.findall(text)) if name not in known)


def with_opens(text: str, accounts: Iterable[str], also_on: Iterable[datetime.date] = ()) -> str:
    """Return the text after lines that open the accounts on its first day, or on an earlier of others."""
    day = min([*_DATE.findall(text), *map(str, also_on)], default="")
    return "".join(f"{day} open {account}\n" for account in accounts) + "\n" + text
