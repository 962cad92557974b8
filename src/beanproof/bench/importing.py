"""Make a run from replies that exist already: the study's files, an Inspect log, or other runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import convert

from beanproof.bench.chats import Chat
from beanproof.bench.extraction import extract
from beanproof.bench.items import Item, Label
from beanproof.bench.runs import Run
from beanproof.bench.scoring import Track, score_chats, score_items
from beanproof.bench.study_files import table_items, table_labels, transcript_chats
from beanproof.errors import BeanproofError
from beanproof.extras import require
from beanproof.inputs import read_text

# These follow from a run's replies or its machine. All other settings are its plan.
_INCIDENTAL = {"shard", "tokens", "copying", "versions", "graded_with"}


@dataclass(frozen=True, slots=True)
class _Source:
    settings: dict[str, Any]
    chats: list[Chat] = field(default_factory=list)
    rows: list[Item] = field(default_factory=list)
    """Items that come with no chat."""
    labels: list[Label] = field(default_factory=list)

    def items(self) -> list[Item]:
        return self.rows or [item for chat in self.chats for item in extract(chat)]


def import_run(
    path: Path, out: Path, labels: Path | None = None, track: Track = iter, encoding: str = ""
) -> tuple[Run, list[str]]:
    """Grade what is at `path`. Also return the ids that are labelled but not there."""
    source = _read(path, encoding)
    ids = [item.id for item in source.items()]
    given, strangers = table_labels(labels, ids, encoding) if labels else ([], [])
    run = Run.create(out, source.settings)
    run.add_labels([*source.labels, *given])
    if source.rows:
        score_items(run, source.rows, track=track)
    else:
        score_chats(run, source.chats, track=track)
    return run, strangers


def merge_runs(paths: Sequence[Path], out: Path, track: Track = iter) -> Run:
    """Join all the shards of one plan into the run that a single machine would have made."""
    shards = [Run.open(path) for path in paths]
    first = shards[0].settings
    chats: dict[str, Chat] = {}
    for shard in shards:
        if "planned" not in shard.settings:
            raise BeanproofError(f"{shard.path} was imported, so it is no shard.")
        names = (first.keys() | shard.settings.keys()) - _INCIDENTAL
        if changed := sorted(name for name in names if first.get(name) != shard.settings.get(name)):
            raise BeanproofError(f"{shard.path} and {paths[0]} differ in {', '.join(changed)}.")
        for chat in shard.chats():
            if chat.id in chats:
                raise BeanproofError(f"{shard.path} holds {chat.id}, and so does an earlier shard.")
            chats[chat.id] = chat
    if absent := [name for name in first["planned"] if name not in chats]:
        raise BeanproofError(
            f"No shard holds {len(absent)} of the chats, such as {absent[0]}. Name and finish every shard."
        )
    run = Run.create(out, first | {"shard": [1, 1]})
    if any(shard.settings["versions"] != first["versions"] for shard in shards):
        run.update(shard_versions={shard.name: shard.settings["versions"] for shard in shards})
    run.add_labels(label for shard in shards for label in shard.labels())
    score_chats(run, chats.values(), track=track)
    return run


def _read(path: Path, encoding: str) -> _Source:
    if (path / "run.json").is_file():
        return _from_run(Run.open(path))
    settings = {"imported_from": path.resolve().name}
    if path.is_dir():
        files = sorted(file for file in path.rglob("*.json") if not file.name.startswith("."))
        if not files:
            raise BeanproofError(f"{path} holds no transcripts (.json). Name a table or a log by its file.")
        return _Source(settings, transcript_chats(files))
    if path.suffix == ".eval" or (path.suffix == ".json" and read_text(path).lstrip().startswith("{")):
        return _from_log(path)
    if path.suffix == ".json":
        return _Source(settings, transcript_chats([path]))
    return _Source(settings, rows=table_items(path, encoding))


def _from_run(run: Run) -> _Source:
    chats = run.chats()
    source = _Source(run.settings, chats, [] if chats else run.items(), run.labels())
    if not source.items():
        raise BeanproofError(f"{run.path} has no finished chat.")
    return source


def _from_log(path: Path) -> _Source:
    require("bench", "inspect_ai")
    from inspect_ai.log import read_eval_log

    try:
        log = read_eval_log(path, resolve_attachments=True)
    except Exception as error:  # A damaged archive fails in many ways.
        raise BeanproofError(f"{path} can't be read as an Inspect log: {error}") from error
    ours = (log.eval.metadata or {}).get("beanproof")
    samples = [sample for sample in log.samples or [] if sample.epoch == 1 and "chat" in sample.store]
    if not ours or not samples:
        raise BeanproofError(f"{path} has no finished chat of beanproof's tasks.")
    chats = [convert(sample.store["chat"], Chat) for sample in samples]
    settings = ours | {"versions": log.eval.packages}
    return _Source(settings | {"imported_from": path.name}, chats)
