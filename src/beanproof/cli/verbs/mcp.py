"""`beanproof mcp`: let an AI assistant work on the ledger, behind the compiler and the guard."""

import datetime
from pathlib import Path

import click

from beanproof.cli.keeper import open_keeper
from beanproof.cli.options import ledger_option, today_option
from beanproof.extras import require


@click.command
@ledger_option
@click.option(
    "--write", is_flag=True, help="Write a submission that earns an accept. Without it, all are queued."
)
@today_option
def mcp(ledger: Path | None, write: bool, today: datetime.date | None) -> None:
    """Serve the ledger to an AI assistant, over MCP on standard input and output.

    \b
    claude mcp add beanproof -- beanproof mcp -f ~/books/main.beancount

    What the assistant submits waits for you in `beanproof review`.
    """
    require("mcp", "mcp")
    from beanproof.integrations.mcp import server_for

    keeper = open_keeper(ledger, models=("builtin",))
    server_for(keeper, write=write, today=today).run("stdio")
