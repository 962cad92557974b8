"""What a person's answer does to a card."""

from dataclasses import dataclass, replace
from typing import Literal

import msgspec

from beanproof import Bookkeeper, Verdict
from beanproof.agent.journal.log import Action, Logged
from beanproof.agent.review.review import Settled
from beanproof.display import visible
from beanproof.findings import Code
from beanproof.integrations.fava.cards import Card, GoneError, Kind, Origin

_AGAIN = "Nothing was written. The entry was checked again; have a look."
_RECOVERED = "Nothing was written. This card was too old, so it was checked again; have a look."


class Answer(msgspec.Struct):
    """A button on a card, with what the card's fields hold."""

    action: Literal[
        "check", "approve", "pick", "rebook", "open", "alone", "back", "defer", "decline", "remove"
    ]
    ticket: str
    origin: Origin
    entry: str
    changed: bool = False
    """Whether the entry is a person's or a model's, and so can't be made again."""
    alone: bool = False
    index: int = 0
    account: str = ""
    old: str = ""
    always: str = ""


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of a card."""

    message: str
    verdict: Verdict
    undo: str = ""
    """The key that takes it back."""
    settled: Settled | None = None


def earlier_outcome(origin: Origin, keeper: Bookkeeper) -> Outcome | None:
    """Return what the journal says became of a card, as when the reply to its answer was lost."""
    if logged := keeper.settled(origin.key):
        return _outcome(logged)
    waiting = next((verdict for verdict in keeper.queue() if verdict.key == origin.key), None)
    if origin.kind is Kind.QUEUED and not waiting:
        raise GoneError
    return _deferred(waiting) if waiting and origin.kind is not Kind.QUEUED else None


def recovered(card: Card, answer: Answer, keeper: Bookkeeper) -> Card:
    """Put a person's changes on a card that was made again. Their answer waits until they have seen it."""
    verdict, texts = card.verdict, [draft.text.split() for draft in card.verdict.alternatives]
    if answer.changed and answer.entry.split() in texts:
        verdict = keeper.pick(verdict, texts.index(answer.entry.split()))
    elif answer.changed:
        verdict = keeper.revise(verdict, answer.entry)
    card = card.having(verdict, _RECOVERED)
    return replace(card, group=card.group.alone()) if answer.alone else card


def act(card: Card, answer: Answer, keeper: Bookkeeper) -> Card | Outcome:
    """Return the card as the answer changes it, or what became of it."""
    verdict = card.verdict
    if answer.action in ("check", "approve", "defer") and answer.entry.rstrip() != visible(card.text):
        # The person has yet to see what the checks make of this text.
        remark = "" if answer.entry.strip() else "An empty entry can't be checked, so the last one is back."
        return card.having(keeper.revise(verdict, answer.entry), remark)
    match answer.action:
        case "approve" if card.origin.kind is Kind.QUEUED:
            return _approve_group(card, answer.always, keeper)
        case "approve":
            return _written(card, keeper.approve(verdict), keeper)
        case "remove":
            removal = keeper.remove(card.first.verdict)
            refusal = " ".join(finding.message for finding in removal.findings)
            return _logged(removal, keeper) if removal.written else replace(card, remark=refusal)
        case "decline" if card.origin.kind is Kind.QUEUED:
            settled = keeper.review().reject(card.group)
            return replace(_logged(verdict, keeper), settled=settled)
        case "decline":
            return _logged(keeper.decline(verdict), keeper)
        case "defer":
            return _deferred(keeper.defer(verdict))
        case "pick" if answer.index in range(card.choices):
            return card.having(keeper.pick(verdict, answer.index))
        case "rebook":
            return card.having(keeper.rebook(verdict, answer.account, answer.old))
        case "open":
            return card.having(keeper.open_accounts(verdict))
        case "alone":
            return replace(card, group=card.group.alone(), remark="")
        case "back":
            return replace(card, group=card.first, remark="")
    return card.having(verdict)


def _approve_group(card: Card, always: str, keeper: Bookkeeper) -> Card | Outcome:
    settled = keeper.review().approve(card.group, always)
    if settled.done:
        return replace(_logged(settled.verdict, keeper), settled=settled)
    if fault := next((one for one in settled.verdict.findings if one.code == Code.NO_RULE), None):
        return replace(card, remark=fault.message)
    return replace(card, group=card.group.having(settled.verdict).alone(), remark=_AGAIN)


def _written(card: Card, verdict: Verdict, keeper: Bookkeeper) -> Card | Outcome:
    return _logged(verdict, keeper) if verdict.written else card.having(verdict, _AGAIN)


def _logged(verdict: Verdict, keeper: Bookkeeper) -> Outcome:
    if not (logged := keeper.settled(verdict.key)):
        raise GoneError
    return _outcome(logged)


def _outcome(logged: Logged) -> Outcome:
    messages = {Action.REJECTED: "Rejected", Action.REMOVED: "Removed", Action.CHANGED: "Changed"}
    return Outcome(messages.get(logged.action, "Written"), logged.verdict, logged.batch or logged.verdict.key)


def _deferred(verdict: Verdict) -> Outcome:
    return Outcome("Put on the review queue", verdict)
