"""`beanproof bench import`, `merge` and `export`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from beanproof.bench.runs import Run
from beanproof.cli.bench.options import out_option
from beanproof.cli.bench.outcome import grading, summarise
from beanproof.cli.options import PATH, encoding_option
from beanproof.cli.terminal.screen import Screen, print_json


@click.command("import")
@click.argument("path", type=PATH, help="The study's table or transcripts, a run, or an Inspect log.")
@out_option
@click.option("--labels", type=PATH, metavar="CSV", help="People's labels, which override the grader's.")
@encoding_option
def import_(path: Path, out: Path, labels: Path | None, encoding: str) -> None:
    """Grade replies that exist already. No model is called.

    \b
    beanproof bench import outputs.csv --labels labels.csv --out runs/study
    """
    from beanproof.bench.importing import import_run

    run, strangers = import_run(path, out, labels, grading, encoding)
    summarise(run)
    if strangers:
        message = f"{len(strangers):,} label(s) are for ids that {path} lacks, such as {strangers[0][:60]!r}."
        Screen(sys.stderr).say(message, "yellow")


@click.command
@click.argument("shards", nargs=-1, type=PATH, required=True, help="Every shard's folder.")
@out_option
def merge(shards: tuple[Path, ...], out: Path) -> None:
    """Join the shards of `bench run --shard I/N` into one run."""
    from beanproof.bench.importing import merge_runs

    summarise(merge_runs(shards, out, grading))


@click.command
@click.argument("run", type=PATH, help="The run's folder.")
def export(run: Path) -> None:
    """Print each pair and its classes as JSON Lines. A person's label overrides the grader's."""
    for result in Run.open(run).results():
        grade = result.grade and {name: value for name, value in asdict(result.grade).items() if name != "id"}
        print_json(result.to_json() | {"grader": grade})
