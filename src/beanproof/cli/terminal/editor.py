"""Hand an entry to the person's own editor."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from beanproof.errors import BeanproofError
from beanproof.inputs import read_text

_REMARK = ";; "


def edit(text: str, remarks: Iterable[str]) -> str:
    """Return the text as the person left it. The remarks are shown below it, and dropped again."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    footer = "".join(f"{_REMARK}{line}\n" for remark in remarks for line in remark.splitlines())
    with tempfile.TemporaryDirectory(prefix="beanproof-") as folder:
        path = Path(folder, "entry.beancount")
        path.write_text(f"{text.rstrip()}\n\n{footer}", "utf-8", "replace")
        try:
            command = [word.strip('"') for word in shlex.split(editor, posix=os.name != "nt")]
            # Standard output may be kept for JSON.
            status = subprocess.call(
                [*command, str(path)], stdout=None if sys.stdout.isatty() else sys.stderr
            )
        except (OSError, ValueError) as error:
            raise BeanproofError(f"The editor {editor!r} did not start ({error}). Set $EDITOR.") from error
        if status:
            raise BeanproofError(f"The editor {editor!r} ended with status {status}, so the edit is dropped.")
        lines = read_text(path).replace("\r\n", "\n").split("\n")
    kept = "\n".join(line for line in lines if not line.startswith(_REMARK.strip())).strip()
    return f"{kept}\n" if kept else ""
