"""Which models to ask and where they are: from flags, the environment and the user's own file."""

import ipaddress
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from platformdirs import user_config_path

from beanproof.errors import BeanproofError

VERSION = 1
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
_TEXTS = "base_url", "key_variable"
_BOUNDS = {"timeout": (0.1, 3600), "max_tokens": (16, 200_000), "prompt_tokens": (500, 200_000)}


class UnknownModelError(BeanproofError):
    """`--model` names no proposer."""

    def __init__(self, name: str) -> None:
        providers = ", ".join(f"{provider}/" for provider in (*_SERVERS, _GENERIC, LOCAL))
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
    max_tokens: int = 2048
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
    return list(_configuration().get("models", ()))


def settings_for(name: str, base_url: str | None = None) -> Settings:
    """Return a model's settings. The flag outranks the environment, which outranks the file."""
    provider, _, served_as = name.partition("/")
    if not served_as or provider not in {*_SERVERS, _GENERIC, LOCAL}:
        raise UnknownModelError(name)
    own = _configuration().get("model", {}).get(name, {})
    limits: dict[str, Any] = {key: own[key] for key in _BOUNDS if key in own} | _timeout_from_environment()
    if provider == LOCAL:
        return replace(Settings(name, timeout=600, max_tokens=256), **limits)
    if provider == _GENERIC:
        provider, served_as = served_as.split("/", 1) if "/" in served_as else ("server", served_as)
    variable = re.sub(r"\W", "_", provider.upper())
    address = (
        base_url or os.environ.get(f"{variable}_BASE_URL") or own.get("base_url") or _SERVERS.get(provider)
    )
    if not address:
        raise BeanproofError(f"{name} needs an address: pass --base-url, or set {variable}_BASE_URL.")
    host_of(address)
    return Settings(name, served_as, address, own.get("key_variable", f"{variable}_API_KEY"), **limits)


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
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _timeout_from_environment() -> dict[str, float]:
    if not (text := os.environ.get("BEANPROOF_TIMEOUT", "").strip()):
        return {}
    least, most = _BOUNDS["timeout"]
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", text) or not least <= float(text) <= most:
        raise BeanproofError(f"BEANPROOF_TIMEOUT must be from {least} to {most} seconds, not {text!r}.")
    return {"timeout": float(text)}


def _configuration() -> dict[str, Any]:
    path = configuration_file()
    try:
        text = path.read_text("utf-8-sig")
        import tomllib

        fields = tomllib.loads(text)
        _validate(fields)
    except OSError as error:
        if isinstance(error, FileNotFoundError | NotADirectoryError) and "BEANPROOF_CONFIG" not in os.environ:
            return {}
        raise BeanproofError(f"The configuration {path} can't be read: {error.strerror}.") from error
    except ValueError as error:
        raise BeanproofError(f"The configuration {path} can't be used: {error}.") from error
    return fields


def _validate(fields: dict[str, Any]) -> None:
    """A misspelt setting is an error, since ignoring `base_url` would send the ledger somewhere else."""
    if fields.get("version", VERSION) != VERSION:
        raise ValueError(f"this beanproof reads version {VERSION}")
    if unknown := fields.keys() - {"version", "models", "model"}:
        raise ValueError(f"there is no setting {min(unknown)!r}")
    names, tables = fields.get("models", []), fields.get("model", {})
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise ValueError("`models` must be a list of names")
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise ValueError('a model\'s settings stand under a heading such as [model."ollama/qwen3:8b"]')
    for key, value in (pair for table in tables.values() for pair in table.items()):
        if key in _BOUNDS:
            least, most = _BOUNDS[key]
            if type(value) not in {int, type(least)} or not least <= value <= most:
                raise ValueError(f"`{key}` must be a number from {least} to {most}")
        elif key not in _TEXTS:
            raise ValueError(f"a model has {', '.join((*_TEXTS, *_BOUNDS))}, and no {key!r}")
        elif not isinstance(value, str):
            raise ValueError(f"`{key}` must be a string")
        elif key == "key_variable" and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", value):
            raise ValueError("`key_variable` must name an environment variable, in capitals")
