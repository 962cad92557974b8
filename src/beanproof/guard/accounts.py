"""Do the accounts, and the way that each one moves, fit the words?"""

from collections.abc import Iterator

from beanproof.guard.case import Case
from beanproof.guard.collation import Collation
from beanproof.guard.fit import Fault, misfits
from beanproof.ledger.findings import Finding, Severity
from beanproof.ledger.records import Root
from beanproof.reading.catalogue import DEBIT
from beanproof.reading.legs import Leg


def postings_fit(case: Case) -> Iterator[Finding]:
    """Doubt a posting that goes the wrong way, has a clearly better account, or no ground in the words."""
    if not (collation := case.collation):
        return
    found = misfits(collation)
    if backwards := [misfit for misfit in found if misfit.fault is Fault.BACKWARDS]:
        legs = [misfit.leg for misfit in backwards]
        certain = all(misfit.certain for misfit in backwards)
        signs = (
            f"{collation.name(leg.account)} {'negative' if leg.side == DEBIT else 'positive'}" for leg in legs
        )
        yield Finding(
            "wrong-direction",
            f"The entry {' and '.join(_movement(collation, leg) for leg in legs)}, "
            f"but the words {'say' if certain else 'suggest'} the opposite.",
            case.contradiction if certain else Severity.REVIEW,
            hint=f"Make {' and '.join(signs)}.",
        )
    for misfit in found:
        if misfit.rival is not None:
            own, rival = collation.name(misfit.leg.account), collation.name(misfit.rival)
            yield Finding(
                "wrong-account",
                f"The words fit {rival} clearly better than {own}.",
                Severity.REVIEW,
                hint=f"Post to {rival} instead of {own}.",
            )
    unread = [collation.name(misfit.leg.account) for misfit in found if misfit.fault is Fault.UNSUPPORTED]
    unread += [line.account for line in collation.lines if line.leg is None]
    if unread:
        yield Finding(
            "unverified",
            f"Nothing that could be read in the words calls for {' or '.join(dict.fromkeys(unread))}.",
            Severity.REVIEW,
            hint="Use only accounts that the words name or imply.",
        )


def _movement(collation: Collation, leg: Leg) -> str:
    account = collation.analysis.clues.chart.accounts[leg.account]
    grows = (leg.side == DEBIT) == (account.root in (Root.ASSETS, Root.EXPENSES))
    owed = "what is owed on " if account.root is Root.LIABILITIES else ""
    return f"{'raises' if grows else 'lowers'} {owed}{account.name}"
