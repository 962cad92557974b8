"""Which directives are new. Only the lexer sees committed text, as the parser can crash on it."""

import codecs
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from beanproof.ledger.compiler import Token, tokens
from beanproof.ledger.sources import Source

_SETTING = frozenset(
    {"OPTION", "PLUGIN", "INCLUDE", "PUSHTAG", "POPTAG", "PUSHMETA", "POPMETA", "OPEN", "COMMODITY", "PAD"}
)
"""What entries are judged within, so that it stays in the ledger even when it is new."""


@dataclass(frozen=True, slots=True)
class Directive:
    """A line at the margin, with the indented ones below it."""

    lines: range
    words: tuple[bytes, ...]
    """Without spacing and comments, so that aligning a file changes none."""
    is_setting: bool


def added(files: Mapping[str, Source], committed: Iterable[bytes]) -> dict[str, list[Directive]]:
    """Return each file's directives that no committed text had. Of several copies, the last are new."""
    known = Counter(
        one.words for text in committed for one in _directives(text.removeprefix(codecs.BOM_UTF8))
    )
    new: dict[str, list[Directive]] = {file: [] for file in files}
    for file, source in files.items():
        for directive in _directives(source.content):
            known[directive.words] -= 1
            if known[directive.words] < 0 and not directive.is_setting:
                new[file].append(directive)
    return new


def without(source: Source, directives: Iterable[Directive]) -> Source:
    """Return a file with blank lines for some directives, so that the others keep their numbers."""
    gone = {number for directive in directives for number in directive.lines}
    lines = enumerate(source.content.split(b"\n"), 1)
    return Source(b"\n".join(b"" if number in gone else line for number, line in lines), source.mark)


def _directives(content: bytes) -> Iterator[Directive]:
    groups: list[list[Token]] = []
    previous = "EOL"
    for token in tokens(content):
        if token.kind not in {"EOL", "INDENT"}:
            if previous == "EOL" or not groups:
                groups.append([])
            groups[-1].append(token)
        previous = token.kind
    for group in groups:
        lines = range(group[0].line, group[-1].line + 1)
        is_setting = any(token.kind in _SETTING for token in group[:2])
        yield Directive(lines, tuple(token.text.replace(b"\r", b"") for token in group), is_setting)
