"""Beancount's errors as findings that a person, or a model, can act on."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from beancount.core import data

from beanproof.findings import Code, Finding, Severity
from beanproof.ledger.balances import Assertion
from beanproof.ledger.render import printable
from beanproof.ledger.sources import Sources
from beanproof.ledger.trial.candidate import BAD_ACCOUNT, Trial
from beanproof.records import Account

_ACCOUNT_ERROR = re.compile(r"Invalid reference to (?:unknown|inactive) account '(.+)'")
_CURRENCY_ERROR = re.compile(r"Invalid currency (\S+) for account '(.+)'")
_BALANCE_ERROR = re.compile(r"Transaction does not balance: \((.+)\)")
_NO_LOT = re.compile(
    r"""No position matches "Posting\(account='(.+?)', units=(.+?), cost=.* against balance (.*)"""
)


def own_findings(
    trial: Trial, errors: Iterable[data.BeancountError], chart: Mapping[str, Account]
) -> list[Finding]:
    """What is wrong with the candidate itself, given Beancount's errors on its lines."""
    accounts = {**{account.name: account for account in trial.opens}, **chart}
    used = dict.fromkeys(posting.account for entry in trial.entries for posting in entry.postings)
    # This asks the chart and not Beancount, because under auto_accounts a typo opens an account.
    unknown = [_unknown_account(name, accounts) for name in used if name not in accounts]
    reported = [_finding(error, accounts) for error in errors]
    return list(
        dict.fromkeys(unknown + sorted(reported, key=lambda finding: (finding.code, finding.message)))
    )


def broken_assertions(broken: Sequence[Assertion], sources: Sources) -> Iterator[Finding]:
    """One finding for each account and currency, at the first assertion that no longer holds."""
    first: dict[tuple[str, str], Assertion] = {}
    for assertion in broken:
        first.setdefault((assertion.account, assertion.currency), assertion)
    for _, assertion in sorted(first.items()):
        yield Code.BREAKS_ASSERTION.finding(
            f"{sources.label(assertion.file, assertion.line)}: {claim(assertion)}; "
            f"with this entry it would hold {assertion.actual:f}.",
            f"It may be booked already. If not, check the account or date it {assertion.date} or later.",
        )


def claim(assertion: Assertion) -> str:
    """What an assertion says."""
    amount = f"{assertion.expected:f} {assertion.currency}"
    return f"{assertion.account} should hold {amount} at the start of {assertion.date}"


def reason(error: data.BeancountError) -> str:
    """An error's message as one short sentence, without tracebacks or Python's own notation."""
    message = str(error.message).strip()
    if match := _NO_LOT.match(message):
        message = f"No lot in {match[1]} matches {match[2]}; it holds {match[3]}"
    if "Traceback (most recent call last)" in message:
        message = message.partition("Traceback")[0] + message.rpartition("\n")[2].strip()
    message = printable(message)
    return message.rstrip(".") + "." if len(message) <= 300 else message[:297] + "..."


def nearest_accounts(name: str, chart: Mapping[str, Account]) -> list[str]:
    """Up to three real accounts that `name` may stand for, by its whole name and by its last part."""
    from rapidfuzz import fuzz

    def likeness(account: Account) -> float:
        leaf = name.rpartition(":")[2].lower()
        parts = (*account.name.split(":")[1:], *account.aliases)
        whole = fuzz.ratio(name.lower(), account.name.lower())
        # "Cash" is a fair name for "CashAndCashEquivalents".
        own = (max(fuzz.ratio(leaf, part), 90 * part.startswith(leaf)) for part in map(str.lower, parts))
        return whole + max(own) - (30 if account.closed else 0)

    return [account.name for account in sorted(chart.values(), key=likeness, reverse=True)[:3]]


def _unknown_account(name: str, chart: Mapping[str, Account]) -> Finding:
    nearest = ", ".join(nearest_accounts(name, chart))
    hint = f"The nearest accounts are {nearest}." if nearest else "Open the account first."
    return Code.UNKNOWN_ACCOUNT.finding(f"The ledger has no account {name}.", hint)


def _finding(error: data.BeancountError, accounts: Mapping[str, Account]) -> Finding:
    message = str(error.message)
    if message.startswith(BAD_ACCOUNT) and message.removeprefix(BAD_ACCOUNT) not in accounts:
        return _unknown_account(message.removeprefix(BAD_ACCOUNT), accounts)
    if (match := _ACCOUNT_ERROR.fullmatch(message)) and error.entry:
        if not (account := accounts.get(match[1])):
            return _unknown_account(match[1], accounts)
        if error.entry.date < account.opened:
            return Code.ACCOUNT_NOT_YET_OPEN.finding(
                f"{account.name} opens on {account.opened}, after this entry's date, {error.entry.date}.",
                "Check the date, or use an account that was open then.",
            )
        if account.closed:
            still_open = {name: other for name, other in accounts.items() if other.is_open(error.entry.date)}
            nearest = ", ".join(nearest_accounts(account.name, still_open))
            hint = f"The nearest open accounts are {nearest}." if nearest else "Check the date."
            return Code.CLOSED_ACCOUNT.finding(f"{account.name} was closed on {account.closed}.", hint)
    if (match := _CURRENCY_ERROR.fullmatch(message)) and (account := accounts.get(match[2])):
        return Code.WRONG_CURRENCY.finding(
            f"{account.name} holds only {', '.join(account.currencies)}, not {match[1]}.",
            "Use another account, or give the amount in that currency with a price (@@).",
            Severity.REJECT,
        )
    if match := _BALANCE_ERROR.fullmatch(message):
        hint = "Change an amount or a sign, or add the missing posting, so that they add up to zero."
        return Code.UNBALANCED.finding(f"The postings add up to {match[1]}, not to zero.", hint)
    return Code.LEDGER_ERROR.finding(reason(error))
