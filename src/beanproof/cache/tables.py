"""The TOML files in each layer's `data` folder."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def read_table(layer: str, name: str) -> dict[str, Any]:
    """Return a data file, read on first use. Everyone shares it, so nobody may change it."""
    return tomllib.loads((Path(__file__).parents[1] / layer / "data" / f"{name}.toml").read_text("utf-8"))
