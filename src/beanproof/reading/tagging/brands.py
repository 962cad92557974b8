"""What kind of business a brand is. `python -m training.brands` rebuilds the table."""

import zlib
from functools import cache
from pathlib import Path

import numpy as np

SHIPPED = Path(__file__).parents[1] / "data" / "brands.npz"
MOST_WORDS = 4


def number_of(phrase: str) -> int:
    """Return the number under which the table keeps a stemmed name."""
    return zlib.crc32(phrase.encode("utf-8", "replace"))


@cache
def _table() -> dict[int, str]:
    with np.load(SHIPPED, allow_pickle=False) as arrays:
        return dict(zip(arrays["names"].tolist(), arrays["topics"][arrays["topic"]].tolist(), strict=True))


def topic_of_brand(phrase: str) -> str | None:
    """Return the topic of a stemmed name: "pizza express" gives "restaurants"."""
    return _table().get(number_of(phrase))
