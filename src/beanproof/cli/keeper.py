"""Opens the ledger that a verb works on."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from beanproof.cli.options import required
from beanproof.cli.terminal.screen import Screen

if TYPE_CHECKING:
    from beanproof.agent.bookkeeper import Bookkeeper


def open_keeper(
    ledger: Path | None, models: tuple[str, ...] = (), base_url: str | None = None, *, warn: bool = True
) -> "Bookkeeper":
    """Load the named ledger. With `warn`, the errors that it has already go to standard error."""
    from beanproof.agent.bookkeeper import Bookkeeper

    keeper = Bookkeeper.open(required(ledger), models=models, base_url=base_url, progress=sys.stderr.isatty())
    if warn:
        Screen(sys.stderr).problems(keeper.problems)
    return keeper
