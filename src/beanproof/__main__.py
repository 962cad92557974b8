"""The `beanproof` program, and `python -m beanproof`."""

import atexit
import os
import sys
from contextlib import suppress

from beanproof.cli import main

_BRIEF = ("add", "check")


def run() -> None:
    """Run the command in a process of its own.

    Taking the interpreter apart would be a twentieth of a brief verb's time. Those verbs leave no file
    open, so the process ends once its threads and the other exit handlers have.
    """
    status: object = None

    def leave() -> None:
        # If the output can't be written, the usual ending says so.
        with suppress(OSError, ValueError):
            if isinstance(status, int):
                for stream in filter(None, (sys.stdout, sys.stderr)):
                    stream.flush()
                os._exit(status)

    if sys.argv[1:] and sys.argv[1] in _BRIEF:
        atexit.register(leave)  # The first to be registered runs last.
    try:
        main()
    except SystemExit as ending:
        status = ending.code
        raise


if __name__ == "__main__":
    run()
