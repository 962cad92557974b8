"""From bytes to text, in the encodings that banks and spreadsheets use."""

import json
import re
from contextlib import suppress

from beanproof.statements.statement import StatementError
from beanproof.statements.words import heading

_SAMPLE_BYTES = 2**16
_WESTERN = "cp1252", "mac_roman", "cp850"
_WESTERN_LETTERS = frozenset("äöüÄÖÜßéèêëàâáçîïíôóûùúñÉÑ€£’–\xa0")
_OTHERS = "cp1251", "gb18030", "koi8_r", "cp866", "big5", "cp932"


def decode(content: bytes, encoding: str) -> tuple[str, str]:
    """Return the text with plain line ends, and its encoding, which is found out unless it is given."""
    encoding = encoding or _detect(content)
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise StatementError(f"--encoding {encoding!r} is no encoding, as cp1252 is.") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise StatementError(
            f"line {line} is not {encoding} text. Save it as UTF-8, or pass --encoding."
        ) from error
    text = re.sub(r"\r\r?\n|\r", "\n", text.replace("\ufeff", "").rstrip("\x1a\0"))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise StatementError(
            f"line {line} has a zero byte, so it is no text in one encoding. Save it as CSV."
        )
    return text, encoding


def _detect(content: bytes) -> str:
    if (unicode := json.detect_encoding(content)) != "utf-8":
        return unicode
    lines = [line for line in content.splitlines() if not line.isascii()]
    # If most of it is UTF-8, the rest is damage, and a code page would garble it all.
    if 2 * sum("\ufffd" not in line.decode("utf-8", "replace") for line in lines) >= len(lines):
        return "utf-8"
    sample = b"\n".join(lines[:200])[:_SAMPLE_BYTES]
    texts = {}
    for name in (*_WESTERN, *_OTHERS):
        with suppress(UnicodeError):
            texts[name] = sample.decode(name)
    headings = {name: _headings(text) for name, text in texts.items()}
    names = [name for name in texts if headings[name] == max(headings.values())]
    runs = re.findall(rb"[\x80-\xff]+", sample)
    # An accent stands alone among plain letters, while another script fills whole words.
    if (western := [name for name in names if name in _WESTERN]) and sum(map(len, runs)) < 1.6 * len(runs):
        return max(western, key=lambda name: sum(letter in _WESTERN_LETTERS for letter in texts[name]))
    if len(names) == 1:
        return names[0]
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=names).best()
    return best.encoding if best else names[0]


def _headings(text: str) -> int:
    cells = re.split(r'[\n\t;,|"]', text)[:400]
    return sum(heading(cell) is not None for cell in cells if not cell.isascii() and _is_worded(cell))


def _is_worded(cell: str) -> bool:
    return all(letter.isascii() or letter.isalpha() or letter in "€£（）" for letter in cell)
