"""What becomes of the LLMFinLiteracy study's transactions with no model: mend, compile, guard, decide.

    python benchmarks/study_mending.py STUDY/outputs.csv

Each transaction stands as an uncalibrated model's answer to its scenario, over its company's balance
sheet. Decisions are guard-graded. Only the scenarios in `study_keys.jsonl` have known answers, which are
model-labelled from the scenarios alone.
"""

import argparse
import datetime
import json
from collections import Counter
from decimal import Decimal
from functools import cache
from pathlib import Path

from beanproof.agent.calibration.thresholds import Calibration
from beanproof.agent.llm.replies import Answer
from beanproof.agent.llm.transcript import transcribe
from beanproof.agent.mending import mend
from beanproof.agent.pipeline import Pipeline
from beanproof.agent.verdict import Decision, Draft, Verdict
from beanproof.bench.companies import load_company
from beanproof.bench.grading.compiling import compile_transaction
from beanproof.bench.items import Item
from beanproof.bench.study_files import table_items
from beanproof.history.identity import substance
from beanproof.notes import Note

KEYS = Path(__file__).with_name("study_keys.jsonl")


@cache
def pipeline_of(company: str) -> Pipeline:
    return Pipeline(load_company(company).ledger, calibration=Calibration())


def decide(item: Item) -> Verdict:
    """Mend a transaction and judge it. As for any model, it is dated today unless the words name a day."""
    company = load_company(item.company)
    ledger, reader = company.ledger, pipeline_of(item.company).reader
    note = Note(item.scenario, company.date + datetime.timedelta(days=1))
    text = transcribe(Answer(item.transaction, beancount=item.transaction), note, reader)
    mending = mend(text, note, ledger, reader)
    draft = Draft(mending.text, 0.0, f"study/{item.model}", mending.changes)
    return pipeline_of(item.company).judge(Verdict(note, draft))


def main() -> None:
    """Print the counts for all transactions, then for the keyed ones."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("outputs", type=Path, help="the study's output table, or the folder that holds it")
    path = parser.parse_args().outputs
    items = [
        item for item in table_items(path / "outputs.csv" if path.is_dir() else path) if item.transaction
    ]
    keys = {key["id"]: key for key in map(json.loads, KEYS.read_text("utf-8").splitlines())}
    counts, keyed = Counter[str](), Counter[str]()
    for item in items:
        verdict, ledger = decide(item), load_company(item.company).ledger
        before, after = (
            compile_transaction(text, ledger).error is None for text in (item.transaction, verdict.draft.text)
        )
        counts.update({"transactions": 1, "compile as written": before, "compile after mending": after})
        counts[
            f"{verdict.decision}, {'as written' if before else 'mended' if after else 'not compiling'}"
        ] += 1
        if key := keys.get(item.id):
            answer = {
                (name, key["currency"], None, Decimal(number)) for name, number in key["postings"] or ()
            }
            right = bool(answer) and substance(verdict.transactions) == answer
            keyed[f"{verdict.decision}, {'right' if right else 'wrong'} entry"] += 1
            keyed["accepted wrong"] += verdict.decision is Decision.ACCEPT and not right
    for title, tally in ("All, guard-graded", counts), ("Keyed, model-labelled", keyed):
        print(title, *(f"  {name}: {int(count)}" for name, count in sorted(tally.items())), sep="\n")


if __name__ == "__main__":
    main()
