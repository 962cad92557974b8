"""Replaces a file in one step."""

from pathlib import Path
from secrets import token_hex

DRAFT = ".beanproof-tmp"
"""The suffix of a file that is still being written."""


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Replace a file, so that a reader finds all of the old content or all of the new."""
    draft = path.with_name(f".{path.name}.{token_hex(4)}{DRAFT}")
    draft.touch(mode, exist_ok=False)
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
