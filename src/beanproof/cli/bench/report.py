"""`beanproof bench report`."""

import json
from pathlib import Path

import click

from beanproof.cli.options import PATH, json_option
from beanproof.cli.terminal.screen import Screen, print_json


@click.command
@click.argument(
    "runs", nargs=-1, type=PATH, required=True, metavar="RUN...", help="Folders from `bench run` or `import`."
)
@click.option(
    "--against", type=PATH, metavar="RUN", help="Compare with this run, on the slots that both have."
)
@click.option("--labelled", "--labeled", is_flag=True, help="Count only the pairs that a person labelled.")
@click.option(
    "--out", type=PATH, metavar="FOLDER", help="Where the files go. By default, into the first run."
)
@json_option
def report(
    runs: tuple[Path, ...], against: Path | None, labelled: bool, out: Path | None, as_json: bool
) -> None:
    """Print a run's tables, and write them as HTML, CSV and JSON.

    \b
    beanproof bench report runs/formulas --against runs/plain
    """
    from beanproof.bench.report import formats
    from beanproof.bench.report.contents import compile_report
    from beanproof.bench.report.page import page
    from beanproof.bench.runs import Run
    from beanproof.cli.bench.tables import print_tables
    from beanproof.files import write_whole

    compiled = compile_report(
        [Run.open(run) for run in runs], Run.open(against) if against else None, labelled
    )
    fields = formats.report_fields(compiled)
    screen = Screen.beside(as_json)
    if as_json:
        print_json(fields)
    else:
        screen.say(f"{compiled.scope}.\n{compiled.authority}")
        print_tables(compiled.tables)
        screen.say()
    folder = out or runs[0]
    folder.mkdir(parents=True, exist_ok=True)
    texts = {
        "report.html": page(compiled),
        "report.csv": formats.figures_csv(compiled),
        "report.json": json.dumps(fields, indent=2) + "\n",
        "report-items.csv": formats.items_csv(compiled),
    }
    for name, text in texts.items():
        write_whole(folder / name, text.encode())
    screen.say(f"Wrote {', '.join(str(folder / name) for name in texts)}.")
