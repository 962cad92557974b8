"""The TOML files in each layer's `data` folder."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from beanproof.cache.slots import Slot


class _Parsed(NamedTuple):
    json: str
    """Twenty times quicker to read than TOML."""


@cache
def read_table(layer: str, name: str) -> dict[str, Any]:
    """Return a data file, read on first use. Everyone shares it, so nobody may change it."""
    source = (Path(__file__).parents[1] / layer / "data" / f"{name}.toml").read_text("utf-8")
    slot = Slot(_Parsed, f"{layer}/{name}", source)
    if not (parsed := slot.read()):
        import tomllib

        slot.write(parsed := _Parsed(json.dumps(tomllib.loads(source))))
    table: dict[str, Any] = json.loads(parsed.json)
    return table
