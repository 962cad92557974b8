"""What git knows about a ledger's files."""

import os
import subprocess
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from beanproof.errors import BeanproofError


class GitError(BeanproofError):
    """git can't say what has changed."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"Can't compare the ledger with the last commit: {cause}")


@dataclass(frozen=True)
class Changes:
    """How the files of a ledger differ from the last commit."""

    files: list[str]
    """Those that are new or edited. One that git ignores, or that lies outside the repository, is neither."""
    committed: list[bytes]
    """What these files, and any that were since removed or renamed, held then."""


def changes(main: Path, files: Collection[str]) -> Changes:
    """Compare a ledger's files with the last commit. Before the first commit, all are new."""
    folder = main.resolve().parent
    # Git runs a hook at the top of the work tree, and may name the repository relative to that.
    start = Path.cwd() if "GIT_DIR" in os.environ else folder
    root = Path(os.fsdecode(_git(start, "rev-parse", "--show-toplevel").rstrip(b"\r\n"))).resolve()
    if not folder.is_relative_to(root):
        raise GitError(f"{main} is outside the repository {root}.")

    def names(verb: str, *arguments: str) -> set[str]:
        return {os.fsdecode(name) for name in _git(root, verb, "-z", *arguments).split(b"\0") if name}

    real = {Path(file).resolve(): file for file in files}
    own = {
        path.relative_to(root).as_posix(): file for path, file in real.items() if path.is_relative_to(root)
    }
    staged = names("diff", "--name-only", "--no-renames", "--cached")
    unstaged = names("diff", "--name-only", "--no-renames")
    if mixed := sorted(staged & unstaged & own.keys()):
        raise GitError(f"{mixed[0]} was edited after it was staged. Stage the rest, or stash it.")
    touched = staged | unstaged | names("ls-files", "--others", "--exclude-standard")
    has_commit = bool(_git(root, "rev-list", "--ignore-missing", "--max-count=1", "HEAD", "--"))
    suffixes = {Path(file).suffix for file in files}
    earlier = [
        name
        for name in sorted(touched & names("ls-tree", "-r", "--name-only", "HEAD") if has_commit else ())
        if name in own or (Path(name).suffix in suffixes and not (root / name).exists())
    ]
    return Changes(
        [file for name, file in own.items() if name in touched],
        # The filters undo what git did on the way in, such as encryption.
        [_git(root, "cat-file", "--filters", f"HEAD:{name}") for name in earlier],
    )


def _git(folder: Path, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    except OSError as error:
        raise GitError(f"git can't be run ({error.strerror}).") from error
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip().partition("\n")[0])
    return done.stdout
