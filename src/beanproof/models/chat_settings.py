"""Which models to ask and where they are: from flags, the environment and the user's own file."""

import ipaddress
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from msgspec import DecodeError, Meta, Struct, convert, field, to_builtins, toml
from platformdirs import user_config_path

from beanproof.errors import BeanproofError

LOCAL = "local"
_GENERIC = "openai-api"
_SERVERS = {
    "ollama": "http://localhost:11434/v1",
    "vllm": "http://localhost:8000/v1",
    "sglang": "http://localhost:30000/v1",
    "llama-cpp-python": "http://localhost:8000/v1",
    "llamacpp": "http://localhost:8080/v1",
    "lmstudio": "http://localhost:1234/v1",
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com/v1",
    "openrouter": "https://openrouter.ai/api/v1",
}
PROVIDERS = *_SERVERS, _GENERIC, LOCAL
_Seconds = Annotated[float, Meta(ge=0.1, le=3600)]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
EFFORTS = get_args(Effort)
THINKING_TOKENS = 16384
_VARIABLES: dict[str, tuple[Any, str]] = {
    "timeout": (_Seconds, "from 0.1 to 3600 seconds"),
    "reasoning_effort": (Effort, f"one of {', '.join(EFFORTS)}"),
}
"""The settings that have a variable, such as `BEANPROOF_TIMEOUT`, and what each must be."""


class _Own(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """One model's table in the file. A misspelt `base_url`, if ignored, would send the ledger elsewhere."""

    base_url: str | None = None
    key_variable: Annotated[str, Meta(pattern=r"^[A-Z_][A-Z0-9_]*\Z")] | None = None
    timeout: _Seconds | None = None
    max_tokens: Annotated[int, Meta(ge=16, le=200_000)] | None = None
    prompt_tokens: Annotated[int, Meta(ge=500, le=200_000)] | None = None
    reasoning_effort: Effort | None = None


class _Configuration(Struct, forbid_unknown_fields=True):
    version: Literal[1] = 1
    models: tuple[str, ...] = ()
    model: dict[str, _Own] = field(default_factory=dict)


class UnknownModelError(BeanproofError):
    """`--model` names no proposer."""

    def __init__(self, name: str) -> None:
        providers = ", ".join(f"{provider}/" for provider in PROVIDERS)
        super().__init__(f"There is no model called {name!r}. A name is builtin, or begins with {providers}.")


@dataclass(frozen=True, slots=True)
class Settings:
    """How to reach one model. It names the variable that holds the key, and never the key."""

    name: str
    served_as: str = ""
    """What its server calls it."""
    base_url: str = ""
    """Empty for a model inside this process."""
    key_variable: str = ""
    timeout: float = 120
    """Seconds for one request, from first byte to last."""
    retries: int = 2
    """How often a request is made again to a server that is busy or failing."""
    most_failures: int = 3
    """After so many failed requests in a row, the server is left alone for a while."""
    max_tokens: int = 2048
    thinking_tokens: int = THINKING_TOKENS
    """Room beyond `max_tokens` for a model that thinks. There is none where the user has set that limit."""
    reasoning_effort: Effort | None = None
    prompt_tokens: int = 1600
    """The most for the first prompt. With its repairs it fits the 4,096 that Ollama gives by default."""

    @property
    def needs_key(self) -> bool:
        """Whether it is one of the hosted services, which answer nobody without a key."""
        return self.base_url.startswith("https:") and self.base_url in _SERVERS.values()

    @property
    def lateness(self) -> str:
        """The cause to give when the time is up."""
        return f"it took more than {self.timeout:g} seconds"


def configuration_file() -> Path:
    """Return the user's own file. None beside a ledger is read, since a ledger may come from anyone."""
    named = os.environ.get("BEANPROOF_CONFIG")
    return Path(named).expanduser() if named else user_config_path("beanproof", False) / "config.toml"


def default_models() -> list[str]:
    """Return the models to try when none is named."""
    if named := [name.strip() for name in os.environ.get("BEANPROOF_MODELS", "").split(",") if name.strip()]:
        return named
    return list(_configuration().models)


def settings_for(name: str, base_url: str | None = None, **defaults: Any) -> Settings:
    """Return a model's settings: from the flag, or else the environment, the file, or `defaults`."""
    provider, _, served_as = name.partition("/")
    if not served_as or provider not in PROVIDERS:
        raise UnknownModelError(name)
    own = defaults | chosen_for(name)
    if "max_tokens" in own:
        own["thinking_tokens"] = 0
    if provider == LOCAL:
        own = {"timeout": 600, "max_tokens": 256} | own | {"base_url": ""}
        return Settings(name, **own)
    if provider == _GENERIC:
        provider, served_as = served_as.split("/", 1) if "/" in served_as else ("server", served_as)
    variable = re.sub(r"\W", "_", provider.upper())
    address = (
        base_url or os.environ.get(f"{variable}_BASE_URL") or own.get("base_url") or _SERVERS.get(provider)
    )
    if not address:
        raise BeanproofError(f"{name} needs an address: pass --base-url, or set {variable}_BASE_URL.")
    host_of(address)
    own = {"key_variable": f"{variable}_API_KEY"} | own | {"base_url": address}
    return Settings(name, served_as, **own)


def chosen_for(name: str) -> dict[str, Any]:
    """Return the settings that the user has given a model, in the environment or else in the file."""
    chosen: dict[str, Any] = to_builtins(_configuration().model.get(name, _Own()))
    for setting, (kind, allowed) in _VARIABLES.items():
        variable = f"BEANPROOF_{setting.upper()}"
        if text := os.environ.get(variable, "").strip():
            try:
                chosen[setting] = convert(text, kind, strict=False)
            except DecodeError as error:
                raise BeanproofError(f"{variable} must be {allowed}, not {text!r}.") from error
    return chosen


def host_of(address: str) -> str:
    """Return the only part of an address that is ever shown: the rest may hold a secret."""
    try:
        parts = urlsplit(address)
        if parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0 and address.isprintable():
            return parts.hostname
    except ValueError:
        pass
    raise BeanproofError("A server's address must have the form http://localhost:8000/v1.")


def is_this_machine(host: str) -> bool:
    """Whether text that is sent to a host stays here."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    # Servers print 0.0.0.0 as their address, and people copy it.
    return address.is_loopback or address.is_unspecified


def _configuration() -> _Configuration:
    path = configuration_file()
    try:
        return toml.decode(path.read_text("utf-8-sig"), type=_Configuration)
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) and "BEANPROOF_CONFIG" not in os.environ:
            return _Configuration()
        raise BeanproofError(f"The configuration {path} can't be read: {error.strerror}.") from error
    except (ValueError, DecodeError) as error:
        raise BeanproofError(f"The configuration {path} can't be used: {error}.") from error
