"""The checks that stand before every write. A new check is a function, and a line in one of these lists."""

from collections.abc import Callable, Iterable

from beanproof.findings import Finding
from beanproof.guard.accounts import postings_fit
from beanproof.guard.amounts import amounts_fit
from beanproof.guard.balances import impossible_balance, lots_fit, no_effect
from beanproof.guard.case import Case
from beanproof.guard.dates import implausible_date
from beanproof.guard.duplicates import duplicate
from beanproof.guard.event import currency_fits, date_fits, is_event, recorded_once, roles_hold, working_holds
from beanproof.guard.first_use import new_account, new_currency
from beanproof.guard.liquidity import claims_hold, term_fits
from beanproof.guard.rows import row_fits, row_text_fits
from beanproof.guard.unusual import unusual
from beanproof.guard.wholeness import ledger_is_whole

Check = Callable[[Case], Iterable[Finding]]

WORD_CHECKS: tuple[Check, ...] = (
    is_event,
    working_holds,
    recorded_once,
    postings_fit,
    amounts_fit,
    date_fits,
    currency_fits,
    term_fits,
    claims_hold,
    row_fits,
    row_text_fits,
)
"""Does the entry record its note? They are silent where there is no note."""

CHECKS: tuple[Check, ...] = (
    *WORD_CHECKS,
    ledger_is_whole,
    roles_hold,
    duplicate,
    implausible_date,
    no_effect,
    lots_fit,
    new_currency,
    new_account,
    impossible_balance,
    unusual,
)


def examine(case: Case, checks: Iterable[Check] = CHECKS) -> list[Finding]:
    """Return what the checks have to say about a case."""
    return [finding for check in checks for finding in check(case)]
