"""The extension's endpoints. Each answers with HTML for the page to put in place, or with an error."""

import datetime
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from fava.core import FavaLedger
from fava.ext import FavaExtensionBase, extension_endpoint
from flask import Response, jsonify, request
from werkzeug.exceptions import BadRequest, HTTPException

from beanproof import BeanproofError, Note
from beanproof.display import visible
from beanproof.guard import ODD_SCORE
from beanproof.integrations.fava.cards import Card, CardStore, StaleTicketError
from beanproof.integrations.fava.requests import admit, is_read_only, posted, posted_day

Fields = dict[str, object]

QUEUE_STEP = 10
MOST_QUEUED = 200
MOST_ODD = 50


def _endpoint(method: str) -> Callable[[Callable[["Beanproof"], Fields]], object]:
    def register(serve: Callable[["Beanproof"], Fields]) -> object:
        @wraps(serve)
        def guarded(extension: "Beanproof") -> Response:
            try:
                admit()
                fields, status = serve(extension), 200
            except HTTPException as refusal:
                fields, status = {"error": refusal.description}, refusal.code or 400
            except BeanproofError as error:
                status = 409 if isinstance(error, StaleTicketError) else 500
                fields = {"error": visible(str(error))}
            response = jsonify(fields)
            response.status_code, response.cache_control.no_store = status, True
            return response

        return extension_endpoint(serve.__name__, [method])(guarded)  # type: ignore[arg-type]

    return register


class Beanproof(FavaExtensionBase):
    """Add an entry from a note, settle the review queue, and see the odd entries."""

    report_title = "Beanproof"
    has_js_module = True

    def __init__(self, ledger: FavaLedger, config: str | None = None) -> None:
        # `config` comes from the ledger, which may never choose a model or a server.
        super().__init__(ledger)
        # Fava's writer reads a file and then overwrites it, so an entry added in between would be lost.
        self._store = CardStore(ledger.beancount_file_path, saving=ledger.file._lock)

    @property
    def read_only(self) -> bool:
        """Whether the page must do without its controls."""
        return is_read_only()

    @_endpoint("GET")
    def queue(self) -> Fields:
        """The oldest notes that wait."""
        most = min(max(request.args.get("most", QUEUE_STEP, type=int), 1), MOST_QUEUED)
        cards, count = self._store.queue(most)
        more = min(count, most + QUEUE_STEP, MOST_QUEUED)
        return {"html": self._render("queue", cards=cards, count=count, more=more)}

    @_endpoint("GET")
    def audit(self) -> Fields:
        """The odd entries, with links to their lines."""
        scored = self._store.audit(datetime.date.today())
        odd = [anomaly for anomaly in scored if anomaly.score >= ODD_SCORE]
        return {"html": self._render("audit", anomalies=odd[:MOST_ODD], odd=len(odd), count=len(scored))}

    @_endpoint("POST")
    def propose(self) -> Fields:
        """An entry for a note. The day is the browser's, since the server may be in another time zone."""
        return self._show(self._store.propose(Note(posted("note", str), posted_day("today"))))

    @_endpoint("POST")
    def answer(self) -> Fields:
        """Act on a card."""
        store, ticket, action = self._store, posted("ticket", str), posted("action", str)
        match action:
            case "check" | "approve" | "defer" if self._is_edited(ticket):
                # The person has yet to see what the checks make of this text.
                return self._show(store.revise(ticket, posted("entry", str)))
            case "check":
                return self._show(store.card(ticket))
            case "approve":
                return self._approve(ticket)
            case "pick":
                return self._show(store.pick(ticket, posted("index", int)))
            case "open":
                return self._show(store.open_accounts(ticket))
            case "back":
                return self._show(store.back(ticket))
            case "defer":
                store.dismiss(ticket, queue=True)
                return self._settled("Put on the review queue.")
            case "decline":
                store.dismiss(ticket, queue=False)
                return self._settled("Rejected. Nothing was written.")
        raise BadRequest("The request has no valid action.")

    def _is_edited(self, ticket: str) -> bool:
        return posted("entry", str).rstrip() != visible(self._store.card(ticket).text)

    def _approve(self, ticket: str) -> Fields:
        card = self._store.approve(ticket)
        if not card.verdict.written:
            return self._show(card)
        # Fava's watcher reports late, and misses a file that is reached through a link.
        self.ledger.watcher.notify(Path(card.verdict.file))
        self.ledger.changed()
        return self._settled("Written to", card)

    def _show(self, card: Card) -> Fields:
        return {"html": self._render("card", card=card), "settled": False}

    def _settled(self, message: str, written: Card | None = None) -> Fields:
        return {"html": self._render("outcome", message=message, written=written), "settled": True}

    def _render(self, name: str, **values: object) -> str:
        template = self.jinja_env.get_template(f"beanproof/{name}.html")
        return visible(template.render(extension=self, **values))
