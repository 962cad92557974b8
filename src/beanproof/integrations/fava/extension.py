"""The extension's endpoints. Each answers with HTML for the page to put in place, or with an error."""

import datetime
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from threading import Lock
from typing import Annotated

from fava.core import FavaLedger
from fava.ext import FavaExtensionBase, extension_endpoint
from flask import Response, jsonify
from msgspec import Meta, Struct
from werkzeug.exceptions import HTTPException

from beanproof import BeanproofError, Bookkeeper
from beanproof.display import visible
from beanproof.findings import Code
from beanproof.guard import ODD_SCORE
from beanproof.integrations.fava.answers import Answer, Outcome, act, earlier_outcome, recovered
from beanproof.integrations.fava.cards import Card, GoneError, Kind, Origin, make_card
from beanproof.integrations.fava.keepers import Keepers, Tickets
from beanproof.integrations.fava.requests import admit, asked_for, is_read_only
from beanproof.integrations.fava.uploads import MOST_REQUEST_BYTES, Pending, Upload
from beanproof.statements.statement import MOST_BYTES, UnsettledError

STEP, MOST_LISTED = 10, 200
MOST_CARDS, MOST_PLANS = 1000, 4


class _Listing(Struct):
    today: datetime.date
    most: Annotated[int, Meta(ge=1, le=MOST_LISTED)] = STEP
    words: str = ""

    def more(self, count: int) -> int:
        """Return how many "Show more" asks for, or 0 if it would show no more of `count`."""
        return min(self.most + STEP, MOST_LISTED) if self.most < min(count, MOST_LISTED) else 0


class _Wish(Struct):
    origin: Origin
    with_models: bool = True


class _Consent(Struct):
    ticket: str
    opening: bool = False


class _Balance(Struct):
    account: str
    balance: str
    date: datetime.date
    currency: str = ""
    tie: bool = False


class _Key(Struct):
    key: str


def _endpoint(method: str, most_bytes: int = 200_000) -> Callable[[Callable[["Beanproof"], str]], object]:
    def register(serve: Callable[["Beanproof"], str]) -> object:
        @wraps(serve)
        def guarded(extension: "Beanproof") -> Response:
            try:
                admit(most_bytes)
                fields, status = {"html": serve(extension)}, 200
            except HTTPException as refusal:
                fields, status = {"error": str(refusal.description)}, refusal.code or 400
            except BeanproofError as error:
                status = 409 if isinstance(error, GoneError) else 500
                fields = {"error": visible(str(error))}
            response = jsonify(fields)
            response.status_code, response.cache_control.no_store = status, True
            return response

        return extension_endpoint(serve.__name__, [method])(guarded)  # type: ignore[arg-type]

    return register


class Beanproof(FavaExtensionBase):
    """A month's work: notes, statements, the queue, reconciling, the log and the odd entries."""

    report_title = "Beanproof"
    has_js_module = True
    most_statement_bytes = MOST_BYTES

    def __init__(self, ledger: FavaLedger, config: str | None = None) -> None:
        # `config` comes from the ledger, which may never choose a model or a server.
        super().__init__(ledger)
        self.keepers = Keepers(ledger.beancount_file_path)
        self._cards, self._plans = Tickets[Card](MOST_CARDS), Tickets[Pending](MOST_PLANS)
        self._own_change, self._announcing = 0, Lock()

    @property
    def read_only(self) -> bool:
        """Whether the page must do without its controls."""
        return is_read_only()

    @property
    def bank_accounts(self) -> list[str]:
        """The accounts that a statement may be for, from Fava's own copy of the ledger."""
        roots = tuple(f"{self.ledger.options[root]}:" for root in ("name_assets", "name_liabilities"))
        accounts = self.ledger.accounts.items()
        return sorted(name for name, about in accounts if name.startswith(roots) and not about.close_date)

    @_endpoint("GET")
    def queue(self) -> str:
        """The largest groups that wait, judged with all the answers so far."""
        asked = asked_for(_Listing)
        with self.keepers.turn() as keeper:
            review, origin = keeper.review(), Origin(Kind.QUEUED, asked.today)
            groups = review.groups()
            cards = [Card.of(origin, review.reconsider(group)) for group in groups[: asked.most]]
            shown = [self._show(card, keeper) for card in cards]
        waiting = sum(len(group.members) for group in groups)
        more = asked.more(len(groups))
        return self._render("queue", shown=shown, waiting=waiting, more=more)

    @_endpoint("GET")
    def status(self) -> str:
        """How far each account is reconciled, and what is overdue."""
        with self.keepers.turn() as keeper:
            return self._render("status", status=keeper.closing.status(asked_for(_Listing).today))

    @_endpoint("GET")
    def log(self) -> str:
        """What was written or rejected. With words, also the booked entries that have them."""
        asked = asked_for(_Listing)
        with self.keepers.turn() as keeper:
            listed = keeper.log(asked.most + 1, asked.words)
            booked = keeper.booked(asked.words, asked.most) if asked.words.strip() else []
        places = {(one.verdict.file, one.verdict.line) for one in listed}
        others = [one for one in booked if (one.transactions[0].file, one.transactions[0].line) not in places]
        more = asked.more(len(listed))
        return self._render("log", listed=listed[: asked.most], others=others, more=more)

    @_endpoint("GET")
    def audit(self) -> str:
        """The odd entries, with links to their lines."""
        asked = asked_for(_Listing)
        with self.keepers.turn() as keeper:
            scored = keeper.audit(today=asked.today)
        odd = [anomaly for anomaly in scored if anomaly.score >= ODD_SCORE]
        more = asked.more(len(odd))
        return self._render("audit", anomalies=odd[: asked.most], odd=len(odd), count=len(scored), more=more)

    @_endpoint("GET")
    def accounts(self) -> str:
        """The accounts that some letters may stand for."""
        with self.keepers.turn() as keeper:
            return self._render("accounts", names=keeper.complete_account(asked_for(_Listing).words))

    @_endpoint("GET")
    def author(self) -> str:
        """Whether the latest change that Fava has seen is this page's own."""
        with self._announcing:
            return "page" if self.ledger.mtime == self._own_change else "other"

    @_endpoint("POST")
    def card(self) -> str:
        """A card for a note, an overdue entry or a booked one. A note that states a balance is reconciled."""
        wish = asked_for(_Wish)
        with self.keepers.turn(wish.with_models and wish.origin.kind is Kind.NOTE) as keeper:
            card = make_card(wish.origin, keeper)
            is_balance = any(finding.code == Code.STATES_BALANCE for finding in card.verdict.findings)
            if is_balance and (found := keeper.closing.stated(card.verdict.note)):
                return self._render("reconciliation", found=found)
            return self._show(card, keeper)

    @_endpoint("POST")
    def answer(self) -> str:
        """Act on a card. One that was settled already, as by a first try, only tells how."""
        answer = asked_for(Answer)
        card = self._cards.get(answer.ticket)
        with self._writing() as keeper:
            if outcome := earlier_outcome(card.origin if card else answer.origin, keeper):
                return self._show(outcome, keeper)
            if card:
                return self._show(act(card, answer, keeper), keeper)
            return self._show(recovered(make_card(answer.origin, keeper), answer, keeper), keeper)

    @_endpoint("POST")
    def sure(self) -> str:
        """Write what has become sure."""
        with self._writing() as keeper:
            written = keeper.review().write_sure()
            logged = keeper.settled(written[0].key) if written else None
        return self._render("notice", message=f"Written: {len(written):,}.", undo=logged and logged.batch)

    @_endpoint("POST")
    def undo(self) -> str:
        """Take back a write, a rejection, or all of one import or answer."""
        key = asked_for(_Key).key
        with self._writing() as keeper:
            if (written := keeper.find_write(key)) and (refusals := keeper.undo(written)):
                raise BeanproofError(" ".join(finding.message for finding in refusals))
        return self._render("notice", message="Taken back.")

    @_endpoint("POST", MOST_REQUEST_BYTES)
    def read(self) -> str:
        """How a statement is read and what would become of its rows, or a question about it."""
        upload = asked_for(Upload)
        try:
            with self.keepers.turn(upload.with_models) as keeper:
                pending = Pending.of(upload, keeper)
        except UnsettledError as error:
            return self._render("question", question=error.question)
        return self._render("plan", pending=pending, plan=pending.plan, ticket=self._plans.issue(pending))

    @_endpoint("POST")
    def commit(self) -> str:
        """Import a statement as it was shown."""
        consent = asked_for(_Consent)
        if not (pending := self._plans.get(consent.ticket)):
            raise GoneError
        with self._writing(pending.with_models) as keeper:
            done = pending.commit(keeper, consent.opening)
        return self._render("imported", done=done, plan=done.plan)

    @_endpoint("POST")
    def reconcile(self) -> str:
        """Compare an account with the bank's balance, and with `tie` assert it."""
        asked = asked_for(_Balance)
        with self._writing() as keeper:
            found = keeper.closing.reconcile(asked.account, asked.balance, asked.date, asked.currency)
            return self._render("reconciliation", found=keeper.closing.tie(found) if asked.tie else found)

    @contextmanager
    def _writing(self, with_models: bool = False) -> Iterator[Bookkeeper]:
        with self.keepers.turn(with_models) as keeper, self._announcing:
            before = self.ledger.mtime
            # Fava's writer reads a file and then overwrites it, so an entry added in between would be lost.
            with self.ledger.file._lock:
                yield keeper
            # Fava's watcher reports late, and misses a file that is reached through a link.
            for name in self.ledger.options["include"]:
                self.ledger.watcher.notify(Path(name))
            self.ledger.changed()
            if self.ledger.mtime != before:
                self._own_change = self.ledger.mtime

    def _show(self, shown: Card | Outcome, keeper: Bookkeeper) -> str:
        if isinstance(shown, Outcome):
            return self._render("outcome", outcome=shown)
        return self._render("card", card=shown, ticket=self._cards.issue(shown), keeper=keeper)

    def _render(self, name: str, **values: object) -> str:
        template = self.jinja_env.get_template(f"beanproof/{name}.html")
        return visible(template.render(extension=self, dumps=json.dumps, **values))
