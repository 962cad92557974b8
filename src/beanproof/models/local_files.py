"""From the name of a local model to its GGUF file: found, downloaded or converted."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from beanproof.display import tell_user
from beanproof.errors import BeanproofError

_CONVERSION_FORMAT = 1
# A conversion holds the whole result in memory, and larger models are published as GGUF anyway.
_MOST_PARAMETERS = 4_000_000_000
_DESCRIPTION = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
_WEIGHTS = "model*.safetensors"
_PREFERRED = ("q8_0", "q4_k_m")
_REPOSITORY = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(?::(?P<variant>[\w./-]+))?")
_PART = re.compile(r"-\d{5}(?=-of-\d{5}\.gguf$)")


class ModelUnavailable(BeanproofError):
    """A local model could not be found, fetched, converted or loaded."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"The model local/{name} can't be used: {cause}.")


def model_file(name: str) -> Path:
    """The GGUF file for a path, a folder of safetensors, or `owner/repository[:quantisation]` on the hub."""
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (`Path.expanduser` raises on an unknown user)
    try:
        if path.is_file():
            return path
        if name and path.is_dir():
            return _from_folder(name, path)
        match = _REPOSITORY.fullmatch(name)
        if not match or (path.suffix.lower() == ".gguf" and not match["variant"]):
            raise ModelUnavailable(name, "it is neither a file nor a hub repository (owner/name)")
        return _from_hub(name, match["repository"], match["variant"] or "")
    except OSError as error:
        raise ModelUnavailable(name, str(error)) from error


def choose(name: str, files: Sequence[str], variant: str) -> list[str]:
    """The parts of one GGUF model among `files`, or none if there is no GGUF file."""
    models: dict[str, list[str]] = {}
    for file in sorted(files):
        if file.lower().endswith(".gguf") and "mmproj" not in file.lower():
            models.setdefault(_PART.sub("", file), []).append(file)
    if not variant and len(models) <= 1:
        return next(iter(models.values()), [])
    for wanted in [variant] if variant else _PREFERRED:
        whole_word = re.compile(rf"(?<![^\W_]){re.escape(wanted)}(?!\w)", re.IGNORECASE)
        if found := [parts for parts in models.values() if whole_word.search(parts[0])]:
            return min(found, key=lambda parts: len(parts[0]))
    offered = ", ".join(parts[0] for parts in models.values()) or "it has none"
    raise ModelUnavailable(name, f"name one of its GGUF files after a colon ({offered})")


def _from_folder(name: str, folder: Path) -> Path:
    if parts := choose(name, [path.name for path in folder.iterdir()], ""):
        return folder / parts[0]
    if not any(folder.glob(_WEIGHTS)):
        raise ModelUnavailable(name, "the folder has neither a GGUF file nor safetensors")
    digest = hashlib.sha256()
    for path in sorted(path for pattern in (*_DESCRIPTION, _WEIGHTS) for path in folder.glob(pattern)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    target = _cached("folders", digest.hexdigest())
    return target if target.is_file() else _convert(name, folder, target)


def _from_hub(name: str, repository: str, variant: str) -> Path:
    subfolder = repository.replace("/", "--")
    if not variant and (
        converted := sorted(_cached(subfolder, "").parent.glob(_cached(subfolder, "*").name))
    ):
        return converted[0]

    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import model_info, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if downloaded := _downloaded(name, repository, variant):
        return downloaded
    with _reaching_hub(name):
        listing = model_info(repository, timeout=30)

    def fetch(patterns: Sequence[str]) -> Path:
        with _reaching_hub(name), disable_progress_bars():
            return Path(snapshot_download(repository, revision=listing.sha, allow_patterns=[*patterns]))

    files = [sibling.rfilename for sibling in listing.siblings or ()]
    if parts := choose(name, files, variant):
        tell_user(f"Fetching {parts[0]} from {repository}...")
        return fetch(parts) / parts[0]
    if not any(Path(file).match(_WEIGHTS) for file in files):
        raise ModelUnavailable(name, "the repository has neither a GGUF file nor safetensors")
    with _converting(name):
        from beanproof.models.local_conversion import Unconvertible, check

        if listing.safetensors and listing.safetensors.total > _MOST_PARAMETERS:
            raise Unconvertible(f"it has more than {_MOST_PARAMETERS:,} parameters")
        check(fetch(_DESCRIPTION))
    tell_user(f"Fetching {repository}...")
    folder = fetch([_WEIGHTS])
    return _convert(name, folder, _cached(subfolder, folder.name))


def _downloaded(name: str, repository: str, variant: str) -> Path | None:
    """A whole GGUF model in the hub client's cache, so that a second start needs no network."""
    from huggingface_hub import CacheNotFound, constants, scan_cache_dir

    try:
        cached = [
            found for found in scan_cache_dir(constants.HF_HUB_CACHE).repos if found.repo_id == repository
        ]
    except CacheNotFound:
        return None
    for snapshot in sorted(revision.snapshot_path for found in cached for revision in found.revisions):
        files = [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*.gguf")]
        try:
            # With no variant named, another quantisation that happens to be here must not stand in.
            parts = choose(name, files, variant or _PREFERRED[0])
        except ModelUnavailable:
            continue
        if not _PART.search(parts[0]) or parts[0].endswith(f"-of-{len(parts):05}.gguf"):
            return snapshot / parts[0]
    return None


def _cached(subfolder: str, content: str) -> Path:
    return user_cache_path("beanproof") / "models" / subfolder / f"{content}.v{_CONVERSION_FORMAT}.q8_0.gguf"


def _convert(name: str, folder: Path, target: Path) -> Path:
    """Convert under a lock and rename at the end, so that no run ever sees half a file."""
    from beanproof.models.local_conversion import check, convert

    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_suffix(".draft")
    with FileLock(target.with_suffix(".lock")), _converting(name):
        if not target.is_file():
            check(folder)
            tell_user(f"Converting {name} to GGUF, once...")
            try:
                convert(folder, draft)
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    return target


@contextmanager
def _converting(name: str) -> Iterator[None]:
    from beanproof.models.local_conversion import Unconvertible

    try:
        yield
    except Unconvertible as error:
        cause = f"it is not converted here, because {error}. Name a GGUF file or repository of it instead"
        raise ModelUnavailable(name, cause) from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelUnavailable(name, f"its files are damaged ({error!r})") from error


@contextmanager
def _reaching_hub(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub passes on the errors of the network, the disk and its own.
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404):
            cause = f"the hub has no such repository, or wants a licence accepted and HF_TOKEN set ({status})"
        else:
            first_line = str(error).partition("\n")[0] or type(error).__name__
            cause = f"it could not be downloaded ({first_line})"
        raise ModelUnavailable(name, cause) from error
