"""`beanproof bench`: one module for each verb."""

import typer

from beanproof.cli.bench import exchange, judge, report, review, run

app = typer.Typer(
    name="bench",
    help="Measure how far a language model can be trusted with bookkeeping.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.command()(run.run)
app.command("import")(exchange.import_)
app.command()(exchange.merge)
app.command()(exchange.export)
app.command()(report.report)
app.command()(review.review)
app.command()(judge.judge)
