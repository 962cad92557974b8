"""From a model's name to Inspect's client for it, without Inspect's surprising defaults."""

import ipaddress
import os
from typing import Any
from urllib.parse import urlsplit

from inspect_ai.model import Model, get_model

from beanproof.errors import BeanproofError

# Given no address, Inspect's providers for these start a server on every interface.
_SELF_STARTING = "vllm", "vllm-completions", "sglang"
# Their SDKs retry on their own, which would multiply --retries.
_RETRYING = "openai", "openai-api", "ollama", "anthropic"


def connect(name: str, base_url: str | None) -> Model:
    """Return the client for a model. A server on this machine needs no key."""
    provider, _, rest = name.partition("/")
    if not rest:
        raise BeanproofError(f"{name!r} names no provider. Write it as ollama/qwen3:8b or local/FILE.gguf.")
    service = provider.removesuffix("-completions")
    if provider == "openai-api":
        service, rest = rest.split("/", 1) if "/" in rest else ("server", rest)
        name = f"{provider}/{service}/{rest}"
    variable = service.upper().replace("-", "_")
    address = base_url or os.environ.get(f"{variable}_BASE_URL")
    if provider in _SELF_STARTING and not address:
        raise BeanproofError(f"{name} needs a running server: pass --base-url, or set {variable}_BASE_URL.")
    arguments: dict[str, Any] = {}
    if address and (_is_local(address) or provider in _SELF_STARTING):
        arguments["api_key"] = os.environ.get(f"{variable}_API_KEY", "none")
    if provider in {"vllm", "sglang"}:
        provider, name = "openai-api", f"openai-api/{name}"
    if provider in _RETRYING:
        arguments["max_retries"] = 0
    if provider == "openai" and address:
        arguments["responses_api"] = False
    try:
        return get_model(name, base_url=base_url, memoize=False, **arguments)
    except BeanproofError:
        raise
    except Exception as error:  # Every provider raises classes of its own.
        cause = " ".join(str(error).replace("[bold]", "").replace("[/bold]", "").split())
        raise BeanproofError(f"{name} can't be used: {cause}") from error


def _is_local(address: str) -> bool:
    try:
        parts = urlsplit(address)
    except ValueError as error:
        raise BeanproofError(f"{address!r} is no address: {error}.") from error
    if parts.scheme not in {"http", "https"} or not parts.hostname:
        raise BeanproofError(f"{address!r} is no address of the form http://localhost:8000/v1.")
    try:
        return ipaddress.ip_address(parts.hostname).is_loopback
    except ValueError:
        return parts.hostname == "localhost"
