"""Beancount's own stages, run on bytes in memory.

Beancount's loader reads only from disk, and trusts a pickle beside the ledger. Following the
includes here lets a candidate be compiled in its real place while the user's files stay as they are.
"""

import gc
import re
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from beancount import loader
from beancount.core import data
from beancount.ops import validation
from beancount.parser import booking, lexer, parser

from beanproof.ledger.failures import LedgerError
from beanproof.ledger.sources import Source, Sources, expand, read_source
from beanproof.ledger.trial.plugins import Plugins

Options = dict[str, Any]

INCLUDED_TWICE = "is included twice"

# Plugins run with an edited sys.path, and the parser is not known to be safe in threads.
_ONE_AT_A_TIME = threading.RLock()
_MANY_OBJECTS = 100_000
_MAYBE_ZERO_DIVISOR = re.compile(rb"/[ \t(+-]*0[0.,]*(?![\w.,/])")


class Parsed(NamedTuple):
    """One text, before booking."""

    entries: list[data.Directive]
    errors: list[data.BeancountError]
    options: Options


class Token(NamedTuple):
    """One word of Beancount's language."""

    kind: str
    line: int
    text: bytes
    value: Any


class Compiled(NamedTuple):
    """A whole ledger after each stage."""

    sources: Sources
    parsed: Mapping[str, Parsed]
    booked: Sequence[data.Directive]
    """With amounts filled in and lots matched, before pads and plugins."""
    entries: Sequence[data.Directive]
    errors: Sequence[data.BeancountError]
    options: Options


def tokens(content: bytes) -> list[Token]:
    """Split text into tokens. Unlike the parser, the lexer computes nothing and survives any input."""
    with _ONE_AT_A_TIME:
        return [Token(*token) for token in lexer.lex_iter_string(content)]  # type: ignore[no-untyped-call]


def parse(content: bytes, file: str) -> Parsed:
    """Parse one text. This follows no include and runs no plugin."""
    with _ONE_AT_A_TIME:
        return Parsed(*parser.parse_string(content, report_filename=file))


def book(
    entries: Sequence[data.Directive], options: Options, held: Mapping[str, Any] | None = None
) -> tuple[list[data.Directive], list[data.BeancountError]]:
    """Fill in missing amounts and match sales to lots, starting from the inventories in `held`."""
    booked, errors = booking.book(entries, options, held)  # type: ignore[no-untyped-call]
    return booked, errors


def validate(entries: Sequence[data.Directive], options: Options) -> list[data.BeancountError]:
    """Beancount's closing checks: accounts, currencies and balance."""
    return list(validation.validate(entries, options))  # type: ignore[no-untyped-call]


def position(meta: Mapping[str, Any] | None) -> tuple[str, int]:
    """The file and line in some metadata, which a plugin may have left out or filled with anything."""
    file, line = (meta.get("filename"), meta.get("lineno")) if meta else (None, None)
    return file if isinstance(file, str) else "", line if isinstance(line, int) else 0


def compile_file(main: str) -> Compiled:
    """Load a ledger from disk."""
    return _compile(main, _read_checked, expand)


def compile_sources(sources: Sources) -> Compiled:
    """Load a ledger from memory."""
    return _compile(sources.main, sources.files.__getitem__, lambda pattern: sources.globs.get(pattern, ()))


def _read_checked(file: str) -> Source:
    source = read_source(file)
    # A division by zero ends the whole process inside Beancount's parser.
    if _MAYBE_ZERO_DIVISOR.search(source.content):
        bare = (token for token in tokens(source.content) if token.kind not in {"LPAREN", "PLUS", "MINUS"})
        for token, following in pairwise(bare):
            if token.kind == "SLASH" and following.kind == "NUMBER" and not following.value:
                raise LedgerError(f"{file}:{token.line} divides by zero, which Beancount can't load.")
    return source


@contextmanager
def collector_paused() -> Iterator[None]:
    """A load makes millions of objects and no garbage, so looking for any would waste a third of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            # This moves what is new to the oldest generation unexamined. A host's own freeze is left alone.
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                gc.freeze()
                gc.unfreeze()
            gc.enable()


@collector_paused()
def _compile(main: str, read: Callable[[str], Source], find: Callable[[str], tuple[str, ...]]) -> Compiled:
    try:
        sources, parsed, errors = _parse_all(main, read, find)
        options = loader.aggregate_options_map(
            {**parsed[main].options, "include": sorted(parsed)},
            [part.options for file, part in parsed.items() if file != main],
        )
        written = sorted(
            (entry for part in parsed.values() for entry in part.entries), key=data.entry_sortkey
        )
        booked, booking_errors = book(written, options)
        with _plugin_surroundings(options):
            entries, errors = loader.run_transformations(list(booked), errors + booking_errors, options, None)
        return Compiled(sources, parsed, booked, entries, errors + validate(entries, options), options)
    except LedgerError:
        raise
    except (Exception, SystemExit) as error:  # A plugin can raise anything, and may exit.
        raise LedgerError(f"Beancount failed on {main}: {type(error).__name__}: {error}") from error


def _parse_all(
    main: str, read: Callable[[str], Source], find: Callable[[str], tuple[str, ...]]
) -> tuple[Sources, dict[str, Parsed], list[data.BeancountError]]:
    files: dict[str, Source] = {}
    globs: dict[str, tuple[str, ...]] = {}
    parsed: dict[str, Parsed] = {}
    errors: list[data.BeancountError] = []

    def complain(file: str, message: str) -> None:
        errors.append(loader.LoadError(data.new_metadata(file, 0), message))

    queue = [main]
    for file in queue:
        files[file] = read(file)
        parsed[file] = parse(files[file].content, file)
        errors += parsed[file].errors
        for written in parsed[file].options["include"]:
            pattern = str(Path(file).parent / written)
            globs[pattern] = find(pattern)
            if not globs[pattern]:
                complain(file, f'The include "{written}" matches no file')
            for match in globs[pattern]:
                if match in queue:
                    complain(file, f'The file "{match}" {INCLUDED_TWICE}')
                else:
                    queue.append(match)
    return Sources(main, files, globs), parsed, errors


@contextmanager
def _plugin_surroundings(options: Options) -> Iterator[None]:
    """Let the user's plugins be found, and keep what they print out of our standard output."""
    foreign = Plugins.of(options) is Plugins.FOREIGN
    with _ONE_AT_A_TIME, redirect_stdout(sys.stderr) if foreign else nullcontext():
        search_path = list(sys.path)
        sys.path[:0] = options["pythonpath"]
        try:
            yield
        finally:
            sys.path[:] = search_path
