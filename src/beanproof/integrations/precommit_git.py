"""What git knows about a ledger's files."""

import os
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from beanproof.errors import BeanproofError


class GitError(BeanproofError):
    """git can't say what has changed."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"Can't compare the ledger with its history: {cause}")


@dataclass(frozen=True)
class Changes:
    """How the files of a ledger differ from an earlier commit."""

    files: list[str]
    """Those that are new or edited. One that git ignores, or that lies outside the repository, is neither."""
    committed: list[bytes]
    """What these files, and any that were since removed or renamed, held then."""


@dataclass(frozen=True)
class Comparison:
    """A ledger as it is to be judged, and the commit that it is held against."""

    main: Path
    root: Path
    """The top of the repository's work tree."""
    tree: Path
    """What stands for `root` above `main`: itself, or a copy of `last`."""
    base: str = "HEAD"
    last: str = ""
    """The commit that is judged. With none, it is the one that is being made."""

    def changes(self, files: Collection[str]) -> Changes:
        """Compare the ledger's files with the base. Before the first commit, all are new."""
        real = {Path(file).resolve(): file for file in files}
        own = {
            path.relative_to(self.tree).as_posix(): file
            for path, file in real.items()
            if path.is_relative_to(self.tree)
        }
        touched = self._differing(self.base, self.last) if self.last else self._uncommitted(own)
        has_base = _git(self.root, "rev-list", "--ignore-missing", "--max-count=1", self.base, "--")
        suffixes = {Path(file).suffix for file in files}
        earlier = [
            name
            for name in sorted(
                touched & self._names("ls-tree", "-r", "--name-only", self.base) if has_base else ()
            )
            if name in own or (Path(name).suffix in suffixes and not (self.tree / name).exists())
        ]
        return Changes(
            [file for name, file in own.items() if name in touched],
            # The filters undo what git did on the way in, such as encryption.
            [_git(self.root, "cat-file", "--filters", f"{self.base}:{name}") for name in earlier],
        )

    def _uncommitted(self, own: Collection[str]) -> set[str]:
        staged, unstaged = self._differing("--cached"), self._differing()
        if mixed := sorted((staged & unstaged).intersection(own)):
            raise GitError(f"{mixed[0]} was edited after it was staged. Stage the rest, or stash it.")
        return staged | unstaged | self._names("ls-files", "--others", "--exclude-standard")

    def _differing(self, *sides: str) -> set[str]:
        return self._names("diff", "--name-only", "--no-renames", *sides, "--")

    def _names(self, verb: str, *arguments: str) -> set[str]:
        return {os.fsdecode(name) for name in _git(self.root, verb, "-z", *arguments).split(b"\0") if name}


@contextmanager
def comparison(main: Path) -> Iterator[Comparison]:
    """Yield the work tree against the last commit, or the commits that the pre-commit framework names.

    It names them for `--from-ref` and `--to-ref`, as in CI, and before a push.
    """
    folder = main.resolve().parent
    # Git runs a hook at the top of the work tree, and may name the repository relative to that.
    start = Path.cwd() if "GIT_DIR" in os.environ or not folder.is_dir() else folder
    root = Path(os.fsdecode(_git(start, "rev-parse", "--show-toplevel").rstrip(b"\r\n"))).resolve()
    if not folder.is_relative_to(root):
        raise GitError(f"{main} is outside the repository {root}.")
    refs = [os.environ.get(f"PRE_COMMIT_{end}_REF", "") for end in ("FROM", "TO")]
    if not all(refs):
        yield Comparison(main, root, root)
        return
    first, last = (_commit(root, ref) for ref in refs)
    # Only what came after the two parted is new. A shallow clone may not show where that was.
    fork = _git(root, "merge-base", first, last, may_find_none=True).decode().strip()
    compared = Comparison(main, root, root, fork or first, last)
    if not _git(root, "diff", "--name-only", last, "--"):
        yield compared
        return
    with tempfile.TemporaryDirectory(prefix="beanproof-") as scratch:
        index, tree = Path(scratch, "index").resolve(), Path(scratch, "tree").resolve()
        _git(root, "read-tree", last, index=index)
        _git(root, "checkout-index", "--all", f"--prefix={tree.as_posix()}/", index=index)
        yield replace(compared, main=tree / folder.relative_to(root) / main.resolve().name, tree=tree)


def _commit(root: Path, ref: str) -> str:
    arguments = "--quiet", "--verify", "--end-of-options", f"{ref}^{{commit}}"
    if not (commit := _git(root, "rev-parse", *arguments, may_find_none=True).decode().strip()):
        raise GitError(f"this clone has no commit {ref}. In CI, fetch the whole history.")
    return commit


def _git(folder: Path, *arguments: str, index: Path | None = None, may_find_none: bool = False) -> bytes:
    environment = os.environ | ({"GIT_INDEX_FILE": str(index)} if index else {})
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, capture_output=True, stdin=subprocess.DEVNULL
        )
    except OSError as error:
        raise GitError(f"git can't be run ({error.strerror}).") from error
    if done.returncode and not (may_find_none and done.returncode == 1):
        raise GitError(done.stderr.decode(errors="replace").strip().partition("\n")[0])
    return done.stdout
