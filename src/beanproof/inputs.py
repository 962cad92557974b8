"""What a user hands in, from a file or a pipe: text, JSON Lines and the dates in them."""

import datetime
import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from beanproof.errors import BeanproofError

MOST_BYTES = 32 * 2**20

_UNICODE = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"
# What banks and spreadsheets save in. Offered every encoding, chardet takes short Western files for EBCDIC.
_SAVED = (
    *_UNICODE,
    "cp1250",
    "cp1251",
    "cp1252",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1257",
    "mac_roman",
    "cp850",
    "gb18030",
    "cp932",
    "cp949",
)


class DecodingError(BeanproofError):
    """Bytes are no text in their encoding."""


def read_bytes(source: Path, most: int = MOST_BYTES) -> bytes:
    """Read a file, or standard input for `-`. More than `most` bytes are refused."""
    try:
        if str(source) != "-":
            with source.expanduser().open("rb") as file:
                content = file.read(most + 1)
        else:
            content = sys.stdin.buffer.read(most + 1) if sys.stdin else b""
    except OSError as error:
        raise BeanproofError(f"{_name(source)} can't be read: {error.strerror}.") from error
    if len(content) > most:
        raise BeanproofError(f"{_name(source)} is larger than {most // 2**20} MiB. Split it.")
    return content


def encoding_of(content: bytes, among: Sequence[str] = ()) -> str:
    """Return the likeliest encoding: of the usual ones, or `among` those that the file's format allows."""
    import chardet

    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        include_encodings=among or _SAVED,
        no_match_encoding=None,
    )
    return found["encoding"] or "utf-8"


def decode(content: bytes, encoding: str, errors: str = "strict") -> str:
    """Return the text with plain line ends, and without byte order marks or DOS's mark for the end."""
    try:
        text = content.decode(encoding, errors)
    except LookupError as error:
        raise DecodingError(f"--encoding {encoding!r} is no encoding, as cp1252 is.") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        cure = "Save it as UTF-8, or name its encoding with --encoding."
        raise DecodingError(f"line {line} is not {encoding} text. {cure}") from error
    return re.sub(r"\r\r?\n|\r", "\n", text.replace("\ufeff", "").rstrip("\x1a\0"))


def read_text(source: Path, errors: str = "surrogateescape", encoding: str = "") -> str:
    """Read JSON or Beancount text. By default a bad byte spoils only its own line."""
    content = read_bytes(source)
    try:
        # Both are Unicode, and the first bytes tell which form of it.
        return decode(content, encoding or encoding_of(content[:16], _UNICODE), errors)
    except DecodingError as error:
        raise BeanproofError(f"{_name(source)} can't be read: {error}") from error


def numbered_lines(source: Path, encoding: str = "") -> Iterator[tuple[int, str]]:
    """Yield each line that is not blank, with its number."""
    # Not `splitlines`, which also breaks at characters that a JSON string may hold.
    pieces = enumerate(io.StringIO(read_text(source, encoding=encoding)), 1)
    return ((number, line) for number, piece in pieces if (line := piece.strip("\x1a \t\n")))


def parse_object(line: str) -> dict[str, object]:
    """Read one JSON object, or raise ValueError. A fraction stays text, so that it keeps its digits."""
    if "\0" in line:
        raise ValueError("it holds NUL bytes, as when UTF-16 is appended to UTF-8; save the file as UTF-8")
    try:
        fields = json.loads(line, parse_float=str)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"it is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
        ) from error
    except (ValueError, RecursionError) as error:
        raise ValueError("it holds too long a number, or is nested too deeply") from error
    if not isinstance(fields, dict):
        raise ValueError('a row is one JSON object on one line, such as {"id": "1", "text": "..."}')
    return fields


def parse_date(text: str) -> datetime.date:
    """Read a date that puts the year first, as no other order is free of doubt."""
    if match := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text.strip()):
        try:
            return datetime.date(*map(int, match.groups()))
        except ValueError:
            pass
    raise ValueError(f"{text[:40]!r} is no date of the form 2026-03-17")


def _name(source: Path) -> str:
    return "Standard input" if str(source) == "-" else str(source)
