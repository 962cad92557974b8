"""Options that the benchmark's verbs share."""

import click

from beanproof.cli.options import PATH, number_option
from beanproof.models.chat_settings import EFFORTS

out_option = click.option("--out", "-o", type=PATH, required=True, metavar="RUN", help="The run's folder.")
concurrency_option = number_option("--concurrency", "Chats at a time; 16 for a server.", most=1024)
effort_option = click.option(
    "--reasoning-effort", "effort", type=click.Choice(EFFORTS), help="For a model that thinks."
)
retries_option = number_option("--retries", "For each call.", 3, least=0, most=10)
timeout_option = number_option("--timeout", "Seconds for each attempt; else config.toml's, or 1800.")
