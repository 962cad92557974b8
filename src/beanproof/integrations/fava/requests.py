"""Which requests the page's endpoints take, and the fields in them."""

from typing import TypeVar
from urllib.parse import urlsplit

import msgspec
from flask import current_app, request
from werkzeug.exceptions import BadRequest, Forbidden, RequestEntityTooLarge, UnsupportedMediaType

T = TypeVar("T")


def is_read_only() -> bool:
    """Whether Fava runs with --read-only. This only hides the controls: Fava itself refuses every POST."""
    # The hook that does the refusing is the only trace that the flag leaves.
    hooks = current_app.before_request_funcs[None]
    return any(getattr(hook, "__name__", "") == "_read_only" for hook in hooks)


def admit(most_bytes: int) -> None:
    """Refuse a request that another site's page could have made, or that would show hidden amounts."""
    if current_app.config["INCOGNITO"]:
        raise Forbidden("This page is off in incognito mode, because notes and findings state amounts.")
    if not _is_same_origin():
        raise Forbidden("A request from another site is refused.")
    if request.method == "POST":
        # No form can send JSON, and another site's script needs a permission that Fava never gives.
        if not request.is_json:
            raise UnsupportedMediaType("The request must be JSON.")
        if (request.content_length or 0) > most_bytes:
            raise RequestEntityTooLarge("That is too long.")


def asked_for(kind: type[T]) -> T:
    """Return the request's JSON object, or its query, as a record."""
    fields = request.get_json(silent=True) if request.method == "POST" else request.args.to_dict()
    try:
        return msgspec.convert(fields, kind, strict=request.method == "POST")
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadRequest(f"The request is not valid: {error}.") from error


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
