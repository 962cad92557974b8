"""`beanproof bench review`."""

import getpass
import sys
from pathlib import Path

import click

from beanproof.cli.options import PATH, encoding_option, number_option
from beanproof.cli.terminal.screen import Screen
from beanproof.errors import BeanproofError

STRATA = "model", "ratio", "company"


@click.command
@click.argument("path", type=PATH, metavar="RUN", help="A folder from `bench run` or `bench import`.")
@number_option("--size", "Pairs to draw from each model.", 60)
@click.option("--seed", default=0, show_default=True, metavar="N", help="The same seed draws the same pairs.")
@click.option(
    "--strata", default="model", metavar="NAMES", help="Spread it over model (default),ratio,company."
)
@click.option("--uniform", is_flag=True, help="Give the grader's doubtful pairs no priority.")
@click.option("--by", default="", metavar="NAME", help="Who labels. By default, your login name.")
@click.option(
    "--by-model", default="", metavar="NAME", help="The labels are this model's, so they override nothing."
)
@click.option("--export", type=PATH, metavar="CSV", help="Write what is left of the sample as a spreadsheet.")
@click.option("--import", "sheet", type=PATH, metavar="CSV", help="Take the labels from that spreadsheet.")
@encoding_option
def review(
    path: Path,
    size: int,
    seed: int,
    strata: str,
    uniform: bool,
    by: str,
    by_model: str,
    export: Path | None,
    sheet: Path | None,
    encoding: str,
) -> None:
    """Label a sample of a run, blind to the models' names, the grader's doubtful pairs first.

    Run it again to go on where you stopped.

    \b
    beanproof bench review runs/first
    beanproof bench review runs/first --export sample.csv
    beanproof bench review runs/first --import sample.csv --by Ada
    """
    spread = strata.replace(",", " ").lower().split()
    if not set(spread) <= set(STRATA):
        raise click.UsageError(f"--strata takes some of {','.join(STRATA)}.")
    if export and sheet:
        raise click.UsageError("Give --export or --import, not both.")
    if by and by_model:
        raise click.UsageError("Give --by or --by-model, not both.")
    from beanproof.bench.items import ScenarioClass
    from beanproof.bench.review.cards import cards
    from beanproof.bench.review.sampling import draw
    from beanproof.bench.review.sheet import read_sheet, write_sheet
    from beanproof.bench.runs import GRADER, Run
    from beanproof.cli.bench.labelling import Labeller

    run, screen = Run.open(path), Screen(sys.stdout)
    name, human = (by_model or by).strip() or _login(), not by_model
    if name == GRADER:
        raise click.UsageError(f"{GRADER} is the automatic grader's name. Pass another with --by.")
    labeller = Labeller(run, screen, name, human)
    if sheet:
        labels = read_sheet(sheet, run.items(), name, human, encoding)
        latest = {label.id: label for label in labeller.labels()}
        run.add_labels(new := [label for label in labels if latest.get(label.id) != label])
        screen.say(f"Read {len(labels):,} label(s) by {name}; {len(new):,} new or changed.")
        return
    doubtful = {grade.id for grade in run.grades().values() if grade.is_doubtful and not uniform}
    if not (sample := draw(run.items(), size, seed, spread, doubtful)):
        raise BeanproofError(f"{path} has no pairs to label. Keyed cases and failed chats need no labels.")
    left = labeller.unlabelled(sample)
    if export and left:
        write_sheet(export, cards(run, left))
        screen.say(f"Wrote {len(left):,} pair(s) to {export}. Fill it in, and bring it back with --import.")
        screen.say(f"scenario_class: the first that applies of {', '.join(ScenarioClass)}.")
        screen.say("transaction_class: correct or incorrect, where the transaction compiles.")
        return
    labeller.label(left, len(sample) - len(left))
    done = len(sample) - len(labeller.unlabelled(sample))
    screen.say(f"{done:,} of {len(sample):,} pairs are labelled by {name}.")


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError) as error:
        raise BeanproofError("Your login name is unknown. Say who labels with --by NAME.") from error
