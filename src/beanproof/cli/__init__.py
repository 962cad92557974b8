"""The command line. `verbs/` has a module for each verb, and `terminal/` what they show and ask.

A verb imports the agent inside its function, so that `--help` and completion stay quick.
"""

import io
import os
import sys

import click

from beanproof.cli import completion
from beanproof.cli.options import FAILED, Verbs
from beanproof.cli.terminal.screen import Screen
from beanproof.errors import BeanproofError

_COMMANDS = {
    "init": "verbs.init:init",
    "add": "verbs.add:add",
    "check": "verbs.check:check",
    "import": "verbs.importing:import_statement",
    "audit": "verbs.audit:audit",
    "review": "verbs.review:review",
    "reconcile": "verbs.reconcile:reconcile",
    "status": "verbs.status:status",
    "calibrate": "verbs.calibrate:calibrate",
    "log": "verbs.log:log",
    "undo": "verbs.undo:undo",
    "amend": "verbs.amend:amend",
    "ratios": "verbs.ratios:ratios",
    "mcp": "verbs.mcp:mcp",
    "pre-commit": "verbs.precommit:pre_commit",
    "bench": "bench:app",
}


@click.group(
    "beanproof", cls=Verbs, paths=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="beanproof", message="beanproof %(version)s", help="Show the version.")
@completion.install_option
@completion.show_option
def app() -> None:
    """Plain language in, a verified Beancount entry out.

    \b
    beanproof add -f books.beancount "31.80 at Aldi on the Visa last night"
    """


def main() -> None:
    """Run the command. A failed environment gets one message and exit status 2."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Our matrices are small, and the idle threads of numpy's library would spin for a tenth of a second.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="beanproof")
    except (BeanproofError, OSError) as error:
        Screen(sys.stderr).say(f"Error: {error}", "red")
        sys.exit(FAILED)
