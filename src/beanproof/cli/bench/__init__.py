"""`beanproof bench`: one module for each verb."""

import typer

app = typer.Typer(
    name="bench",
    help="Measure how far a language model can be trusted with bookkeeping.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
