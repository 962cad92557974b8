"""The lock, and replacing a file so that a crash leaves the old one or the new one."""

import ctypes
import errno
import hashlib
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from beanproof.files import DRAFT
from beanproof.ledger.failures import Edited, LedgerError

"""The suffix of a file that is about to replace another."""
_HERE, _EXCHANGE = -100, 2
"""AT_FDCWD and RENAME_EXCHANGE."""
_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk quota is used up",
    errno.EROFS: "the disk is read-only",
    errno.EACCES: "permission denied; the folder may be read-only",
}


@contextmanager
def locked(folder: Path, patience: float) -> Iterator[None]:
    """Keep other processes and threads from writing. The system frees the lock if its holder dies."""
    from filelock import FileLock, Timeout

    with _reporting(folder):
        folder.mkdir(exist_ok=True)
        _hide_from_git(folder)
        lock = FileLock(folder / "lock", is_singleton=True)
        try:
            lock.acquire(timeout=patience, poll_interval=0.01)
        except Timeout:
            raise LedgerError(
                f"Another process has held {folder / 'lock'} for {patience:g} seconds. Try again later."
            ) from None
    try:
        yield
    finally:
        lock.release()


def sweep(files: Iterable[Path], folder: Path) -> None:
    """Delete the drafts of some files, and all in our own `folder`. The caller holds the lock."""
    targets = [file.resolve() for file in files]
    prefixes = tuple(map(_prefix, targets))
    with suppress(OSError):
        for parent in {folder, *(target.parent for target in targets)}:
            for draft in parent.glob(f"*{DRAFT}"):
                if parent == folder or draft.name.startswith(prefixes):
                    draft.unlink()


class Replacement:
    """The next content of a file, flushed to disk beside it. Make one only while holding the lock."""

    def __init__(self, file: str, old: bytes, content: bytes) -> None:
        self._old, self._content = old, content
        # Renaming over a symbolic link would replace the link and leave the ledger behind.
        self._target = Path(file).resolve()
        with _reporting(self._target):
            status = self._target.stat()
            if not (status.st_mode & 0o222 and os.access(self._target, os.W_OK)):
                raise LedgerError(f"Can't write {self._target}: the file is read-only.")
            handle, name = tempfile.mkstemp(DRAFT, _prefix(self._target), self._target.parent)
            self._draft = Path(name)
            try:
                with os.fdopen(handle, "wb") as draft:
                    self._inherit(status)
                    draft.write(content)
                    draft.flush()
                    os.fsync(handle)
            except BaseException:
                self.discard()
                raise

    def commit(self) -> None:
        """Put the draft in the file's place, in one step. Raises `Edited` rather than undo a save."""
        with _reporting(self._target):
            if _swap(self._draft, self._target):
                self._give_way()
            elif not self._target.exists():  # Some editors move the old file away before they save.
                raise Edited(self._target)
            else:
                self._draft.replace(self._target)
        # The entry is in by now, and some systems can't open or flush a folder.
        with suppress(OSError):
            folder = os.open(self._target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def discard(self) -> None:
        """Remove the draft, or the old file that it was swapped with."""
        with suppress(OSError):
            self._draft.unlink()

    def _give_way(self) -> None:
        """Look at what the swap took out. A save that came after the last check goes back in."""
        if (taken := self._draft.read_bytes()) == self._old:
            return
        put = self._content
        # An editor may save yet again between two swaps, and its latest save is the one to keep.
        while _swap(self._draft, self._target) and (again := self._draft.read_bytes()) != put:
            put, taken = taken, again
        raise Edited(self._target)

    def _inherit(self, status: os.stat_result) -> None:
        if hasattr(os, "chown"):
            # Anyone may keep a group that they belong to; only root may keep another owner.
            for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
                with suppress(OSError):
                    os.chown(self._draft, owner, group)
        # This brings extended attributes along, and with them access control lists.
        with suppress(OSError):
            shutil.copystat(self._target, self._draft)
        self._draft.chmod(stat.S_IMODE(status.st_mode))


def _hide_from_git(folder: Path) -> None:
    """The folder holds notes and bank rows, which nobody means to commit."""
    ignore = folder / ".gitignore"
    with suppress(OSError):
        # It is empty if its writer was killed.
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_bytes(b"*\n")


def _prefix(target: Path) -> str:
    """The leading dot keeps a draft out of `include` globs."""
    return f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}."


def _swap(one: Path, other: Path) -> bool:
    """Exchange two files in one step. False where the system can't: only Linux can, on most disks."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return bool(rename and rename(_HERE, bytes(one), _HERE, bytes(other), _EXCHANGE) == 0)


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0) or error.strerror or str(error)
        raise LedgerError(f"Can't write {path}: {cause}.") from error
