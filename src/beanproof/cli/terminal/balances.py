"""What `beanproof import` does with a statement's opening and closing balance."""

from beanproof.agent.bookkeeper import Bookkeeper
from beanproof.agent.closing.closing import Imported
from beanproof.agent.importing import Plan
from beanproof.agent.verdict import Decision
from beanproof.cli.terminal.reconciliation import settle, show
from beanproof.cli.terminal.screen import Screen
from beanproof.display import place

_OFFER = "The account has no opening balance. The statement implies this one:"


def commit(plan: Plan, keeper: Bookkeeper, screen: Screen, asks: bool, agreed: bool = True) -> Imported:
    """Offer the opening balance, and commit. The closing one is asserted only if a write was `agreed` to."""
    if opening := keeper.closing.opening(plan):
        if asks:
            screen.say(f"\n{_OFFER}", "bold")
            screen.verdict(opening)
        if not (screen.confirm("Write it?") if asks else opening.decision is Decision.ACCEPT):
            opening = None
    return keeper.closing.commit_import(plan, opening, tie=agreed)


def report(plan: Plan, done: Imported | None, keeper: Bookkeeper, screen: Screen, asks: bool) -> None:
    """Say what became of the opening balance, and how the books compare with the closing one."""
    if not asks and (offer := keeper.closing.opening(plan)):
        screen.say(f"\n{_OFFER}")
        screen.verdict(offer)
    if not done:
        return
    if (opening := done.opening) and opening.written:
        first = opening.transactions[0].postings[0]
        screen.say(f"Opening balance: {first.number:f} {first.currency}, written to {place(opening)}.")
    elif opening:
        screen.findings(opening.findings)
    if not (found := done.reconciliation):
        return
    screen.say()
    if found.awaits_review:
        screen.say(
            f"The statement ends with {found.statement:f} {found.currency} on {found.date}. "
            "The books will too, once the queue is settled.\n"
            f"Then run `beanproof reconcile --account {found.account}`."
        )
    elif asks and found.agrees and not (found.asserted or found.findings):
        settle(found, keeper, screen, yes=False)
    else:
        show(found, screen)
        if found.agrees and not (found.asserted or found.findings):
            screen.say(
                f"Once its day is over, `beanproof reconcile --account {found.account}` writes that line."
            )
