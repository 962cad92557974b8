"""`beanproof mcp`: let an AI assistant work on the ledger, behind the compiler and the guard."""

import datetime
import sys
from pathlib import Path

import click

from beanproof.cli.options import ledger_option, required, today_option
from beanproof.cli.screen import Screen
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
    from beanproof.agent.bookkeeper import Bookkeeper
    from beanproof.integrations.mcp import server_for

    keeper = Bookkeeper.open(required(ledger), models=["builtin"])
    Screen(sys.stderr).problems(keeper.problems)
    server_for(keeper, write=write, today=today).run("stdio")
