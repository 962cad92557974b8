"""Regular expressions that name whole scripts."""

import re
from collections.abc import Callable
from functools import cache

_WIDE_RANGE = re.compile(r"(?<=[^\x00-\x7f])-[^\x00-\x7f]")


def with_scripts(source: str) -> Callable[[str], re.Pattern[str]]:
    """Return a function that gives the pattern to use on a text.

    `re` takes milliseconds to compile a range of thousands of letters, which no ASCII text can match.
    So for such a text, each range that is written with letters beyond ASCII shrinks to its first.
    """

    @cache
    def compiled(is_ascii: bool) -> re.Pattern[str]:
        return re.compile(_WIDE_RANGE.sub("", source) if is_ascii else source)

    return lambda text: compiled(text.isascii())
