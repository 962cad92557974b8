"""A group of verbs that imports only the one that is asked for."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import click

_INTERRUPTED = 130


class Verbs(click.Group):
    """`paths` has the `module:command` of each verb, in the order of the help text."""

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
