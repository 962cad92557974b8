"""What the verbs share: options, exit statuses, and the group that loads them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from beanproof.errors import BeanproofError
from beanproof.inputs import parse_date

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

FAILED = 2
_INTERRUPTED = 130
STATUS = {"accept": 0, "reject": 1, "review": 3}
PATH = click.Path(readable=False, path_type=Path)
"""Whoever opens the file names the cause if it can't be read."""


def required(ledger: Path | None) -> Path:
    """Return the ledger's path, or say how to give one."""
    if ledger is None:
        raise BeanproofError("No ledger is named. Pass -f LEDGER, or set BEANCOUNT_FILE.")
    return ledger.expanduser()


ledger_option = click.option(
    "--file",
    "-f",
    "ledger",
    type=PATH,
    envvar="BEANCOUNT_FILE",
    show_envvar=True,
    metavar="LEDGER",
    help="The ledger's main file.",
)
today_option = click.option(
    "--today", type=parse_date, metavar="DATE", help='The day that "today" means, as 2026-03-17.'
)
encoding_option = click.option(
    "--encoding", default="", metavar="NAME", help="The input's encoding, as cp1252, if it is misjudged."
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object a line, and nothing else."
)
base_url_option = click.option("--base-url", metavar="URL", help="Where the models' server is.")


def number_option(
    name: str, help: str, default: int | None = None, least: int = 1, most: int | None = None
) -> Decorator:
    """Return an option that takes a whole number within bounds."""
    bounds = click.IntRange(least, most)
    return click.option(name, type=bounds, metavar="N", default=default, show_default=True, help=help)


class Verbs(click.Group):
    """Imports only the verb that is asked for. `paths` has each one's `module:command`, in help order."""

    def __init__(self, paths: Mapping[str, str], **options: Any) -> None:
        super().__init__(**options)
        self._paths = paths

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._paths)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self._paths:
            self.add_command(resolve_name(f"beanproof.cli.{self._paths[cmd_name]}"), cmd_name)
        else:
            # Click looks among the loaded verbs for the one that was meant.
            for name in self._paths:
                self.get_command(ctx, name)
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would exit with 1, which means a reject here.
            ctx.exit(_INTERRUPTED)
