"""Scores the shipped reader on notes that nothing is trained on: `python -m training.trial [FILE...]`.

The files have the format of the examples. The books have no history, and their starred account is the
`default`.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from beanproof.models.encoder import Encoder
from beanproof.notes import Note
from beanproof.reading.proposals import SURE
from beanproof.reading.reader import Reader
from training.corpus import TODAY, Chart, read_charts

TRIALS = Path(__file__).parent / "trials"


def score(chart: Chart, encoder: Encoder) -> Counter[str]:
    reader = Reader(chart.books(), encoder)
    reader.read(Note("warm up 1", TODAY))
    counts, start = Counter[str](), time.process_time()
    for example in chart.examples:
        reading = reader.read(Note(example.text, TODAY))
        best = reading.proposals[0] if reading.proposals else None
        right = best is not None and set(best.entry.postings) == set(example.postings)
        accepted = best is not None and best.confidence >= SURE and not reading.findings
        counts.update(answerable=bool(example.postings), right=right)
        counts.update(accepted=accepted, accepted_wrong=accepted and not right)
    counts["ms_a_note"] = round(1000 * (time.process_time() - start) / len(chart.examples))
    return counts


if __name__ == "__main__":
    loaded = Encoder.load(progress=True)
    for path in [Path(name) for name in sys.argv[1:]] or sorted(TRIALS.glob("*.txt")):
        for trial in read_charts(path):
            print(trial.name, *(f"{name}={int(count)}" for name, count in score(trial, loaded).items()))
