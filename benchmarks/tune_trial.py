"""Compares language models with the reader on the trial notes, which nothing is trained on.

    python -m benchmarks.tune_trial runs/tuning local/HuggingFaceTB/SmolLM2-135M-Instruct local/tuned

A model gets the prompt and the schema of `add`, and one answer. Its replies are kept in the folder, so a
second run asks no model and only brings the reader's rows up to date.
"""

import argparse
from pathlib import Path

from beanproof.agent.calibration.thresholds import BUILTIN
from beanproof.bench.modes.experiment import Entrant
from beanproof.bench.modes.running import Comparison
from beanproof.bench.modes.table import Mode, table
from beanproof.bench.modes.tasks import Task
from beanproof.errors import BeanproofError
from beanproof.history.identity import substance
from beanproof.ledger.ledger import Ledger
from beanproof.ledger.render import render_chart
from beanproof.notes import Note
from beanproof.records import Entry
from benchmarks.paired import paired_table
from training.corpus import read_charts
from training.lessons import TODAY
from training.trial import TRIALS

MOST_TOKENS = 128


def trial_tasks(path: Path) -> list[Task]:
    """Return a task for each note of a file in the format of the examples."""
    tasks = []
    for chart in read_charts(path):
        ledger = Ledger.from_text(render_chart(chart.accounts.values(), chart.currency))
        for number, example in enumerate(chart.examples, 1):
            right = substance([Entry(TODAY, "", "", example.postings)])
            tasks.append(Task(f"{chart.name}-{number}", chart.name, ledger, Note(example.text, TODAY), right))
    return tasks


def main() -> None:
    """Print the counts, then their intervals."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path, help="the folder for the replies")
    parser.add_argument("models", nargs="+", help="the first is the one that the others are compared with")
    parser.add_argument("--notes", type=Path, nargs="+", default=sorted(TRIALS.glob("round3-*.txt")))
    parser.add_argument("--first", type=int, metavar="N", help="take only the first N notes of each file")
    options = parser.parse_args()
    field = [
        *(Entrant((name,), Mode.CONSTRAINED) for name in options.models),
        Entrant((BUILTIN,), Mode.AGENT),
    ]
    try:
        tasks = [task for path in options.notes for task in trial_tasks(path)[: options.first]]
        outcomes = Comparison(options.out, max_tokens=MOST_TOKENS).run(field, tasks, lambda done, total: None)
    except (BeanproofError, OSError, ValueError) as error:
        parser.error(str(error))
    print(table(outcomes), paired_table(outcomes), sep="\n")


if __name__ == "__main__":
    main()
