"""The command line: one module for each verb.

A verb imports the agent inside its function, so that `--help` and completion stay quick.
"""

import io
import sys
from typing import Annotated

import typer

from beanproof.cli import add, audit, bench, calibrate, check, importing, mcp, precommit, ratios, review, undo
from beanproof.cli.options import FAILED
from beanproof.cli.screen import Screen
from beanproof.errors import BeanproofError

app = typer.Typer(
    name="beanproof",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(add.add)
app.command()(check.check)
app.command("import")(importing.import_statement)
app.command()(audit.audit)
app.command()(review.review)
app.command()(calibrate.calibrate)
app.command()(undo.undo)
app.command()(ratios.ratios)
app.command()(mcp.mcp)
app.command("pre-commit")(precommit.pre_commit)
app.add_typer(bench.app)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"beanproof {version('beanproof')}")
        raise typer.Exit


@app.callback()
def _beanproof(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Plain language in, a verified Beancount entry out.

    \b
    beanproof add -f books.beancount "31.80 at Aldi on the Visa last night"
    """


def main() -> None:
    """Run the command. A failed environment gets one message and exit status 2."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="beanproof")
    except (BeanproofError, OSError) as error:
        Screen(sys.stderr).say(f"Error: {error}", "red")
        sys.exit(FAILED)
