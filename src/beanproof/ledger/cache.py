"""Caches a ledger's snapshot between runs. It is used only while every file has the same bytes."""

import hashlib
import os
from collections.abc import Mapping
from typing import NamedTuple

import beancount

from beanproof.cache.slots import Slot
from beanproof.ledger.compiler import collector_paused, compile_file
from beanproof.ledger.failures import LedgerError
from beanproof.ledger.outline import Outline
from beanproof.ledger.snapshot import Snapshot
from beanproof.ledger.sources import Sources, expand, read_source
from beanproof.ledger.summary import Summary
from beanproof.ledger.trial.plugins import Plugins
from beanproof.ledger.writing.placement import Placement


class _Kept(NamedTuple):
    hashes: Mapping[str, str]
    """Of each file."""
    globs: Mapping[str, tuple[str, ...]]
    documents: str
    outline: Outline
    placement: Placement
    history: Summary


def load(main: str) -> Snapshot:
    """Return the ledger as it is on disk: from the cache if that is current, or else from Beancount."""
    with collector_paused():
        if not (snapshot := _recall(main)):
            keep(snapshot := Snapshot.of(compile_file(main)))
    return snapshot


def keep(snapshot: Snapshot) -> None:
    """Store a snapshot, unless it has a foreign plugin, which may depend on anything."""
    if snapshot.outline.plugins is not Plugins.FOREIGN:
        sources, history = snapshot.sources, snapshot.history
        hashes = {file: source.sha256 for file, source in sources.files.items()}
        kept = _Kept(
            hashes, sources.globs, _documents(history), snapshot.outline, snapshot.placement, history
        )
        _slot(sources.main).write(kept)


def _recall(main: str) -> Snapshot | None:
    kept = _slot(main).read()
    if not kept or any(expand(pattern) != found for pattern, found in kept.globs.items()):
        return None
    try:
        files = {file: read_source(file) for file in kept.hashes}
    except LedgerError:  # The load names the cause, if the file is still included.
        return None
    if any(source.sha256 != kept.hashes[file] for file, source in files.items()):
        return None
    if _documents(kept.history) != kept.documents:
        return None
    return Snapshot(Sources(main, files, kept.globs), kept.outline, kept.placement, kept.history)


def _slot(main: str) -> Slot[_Kept]:
    return Slot(_Kept, main, beancount.__version__)


def _documents(history: Summary) -> str:
    """The hash of what Beancount would find among the documents, as a missing one is an error."""
    found: list[object] = [os.path.exists(path) for path in history.documents]  # noqa: PTH110 (never raises)
    for path in history.documents:
        found += sorted((folder, sorted(files)) for folder, _, files in os.walk(path, followlinks=True))
    return hashlib.sha256(ascii(found).encode()).hexdigest()
