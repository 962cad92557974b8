"""Text from people and models, made safe to show."""

import re
import sys

# Control characters drive a terminal, direction marks can show an amount backwards, and a lone surrogate
# can't be encoded at all.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Spell out the characters that could hide or disguise text."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def tell_user(notice: str) -> None:
    """Print a notice where it can't be mistaken for output."""
    print(notice, file=sys.stderr, flush=True)
