"""The errors that a ledger has of itself, and which of them hide entries."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from beancount.core import data
from beancount.loader import LoadError
from beancount.parser.booking_full import CategorizationError, InterpolationError
from beancount.parser.grammar import ParserSyntaxError
from beancount.parser.lexer import LexerError

from beanproof.ledger.balances import is_failed_assertion
from beanproof.ledger.compiler import INCLUDED_TWICE, Compiled, position
from beanproof.ledger.trial.objections import reason

_HIDING = LexerError, ParserSyntaxError, LoadError, CategorizationError, InterpolationError


class Fault(NamedTuple):
    """One error, other than a failed assertion."""

    file: str
    line: int
    message: str
    hides: bool
    """Whether entries or amounts may be missing from the load because of it."""


def faults_of(compiled: Compiled) -> Iterator[Fault]:
    """Yield a loaded ledger's errors."""
    for error in compiled.errors:
        if not is_failed_assertion(error):
            hides = isinstance(error, _HIDING) and not error.message.endswith(INCLUDED_TWICE)
            yield Fault(*_place(error, compiled), reason(error), hides)


def _place(error: data.BeancountError, compiled: Compiled) -> tuple[str, int]:
    """An error about an `include` or a `plugin` has no line, but it quotes what that line quotes."""
    if isinstance(error, LoadError) and (quoted := re.search(r'"[^"]+"', error.message)):
        directive = re.compile(rb"^(?:include|plugin)\s+" + re.escape(quoted[0].encode()), re.MULTILINE)
        for file, source in compiled.sources.files.items():
            if found := directive.search(source.content):
                return file, source.content.count(b"\n", 0, found.start()) + 1
    return position(error.source)
