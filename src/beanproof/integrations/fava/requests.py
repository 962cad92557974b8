"""Which requests the page's endpoints take, and the fields in them."""

import datetime
from typing import TypeVar
from urllib.parse import urlsplit

from flask import current_app, request
from werkzeug.exceptions import BadRequest, Forbidden, RequestEntityTooLarge, UnsupportedMediaType

T = TypeVar("T")

MOST_BYTES = 200_000


def is_read_only() -> bool:
    """Whether Fava runs with --read-only. This only hides the controls: Fava itself refuses every POST."""
    # The hook that does the refusing is the only trace that the flag leaves.
    hooks = current_app.before_request_funcs[None]
    return any(getattr(hook, "__name__", "") == "_read_only" for hook in hooks)


def admit() -> None:
    """Refuse a request that another site's page could have made, or that would show hidden amounts."""
    if current_app.config["INCOGNITO"]:
        raise Forbidden("This page is off in incognito mode, because notes and findings state amounts.")
    if not _is_same_origin():
        raise Forbidden("A request from another site is refused.")
    if request.method == "POST":
        # No form can send JSON, and another site's script needs a permission that Fava never gives.
        if not request.is_json:
            raise UnsupportedMediaType("The request must be JSON.")
        if (request.content_length or 0) > MOST_BYTES:
            raise RequestEntityTooLarge("The text is too long.")


def posted(name: str, kind: type[T]) -> T:
    """Return a field of the request's JSON object."""
    fields = request.get_json(silent=True)
    value = fields.get(name) if isinstance(fields, dict) else None
    if not isinstance(value, kind):
        raise BadRequest(f"The request has no valid {name}.")
    return value


def posted_day(name: str) -> datetime.date:
    """Return a field that holds a date."""
    try:
        return datetime.date.fromisoformat(posted(name, str))
    except ValueError as error:
        raise BadRequest(f"The request's {name} is no date.") from error


def _is_same_origin() -> bool:
    # The browser's own word comes first, because it stays true behind a proxy that rewrites the host.
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    if request.origin is None:
        return True
    try:
        return urlsplit(request.origin).netloc in {request.host, request.headers.get("X-Forwarded-Host")}
    except ValueError:
        return False
