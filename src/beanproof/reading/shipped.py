"""Which weights this installation has."""

from functools import cache
from pathlib import Path

from xxhash import xxh3_64


@cache
def fingerprint() -> str:
    """Return a hash of all the shipped weights, which changes whenever any of them is trained again."""
    digest = xxh3_64()
    for path in sorted(Path(__file__).with_name("data").glob("*.npz")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
