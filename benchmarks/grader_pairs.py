"""Measure the grader on right pairs and on damaged copies of them.

    python benchmarks/grader_pairs.py [--show] [CSV...]

The pairs are model-written and model-labelled, in the manner of a strong model. A row whose id does not begin
with "right" was written wrong, in the way that its id names. The other damaged pairs are made here.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from random import Random

from beanproof.bench.companies import load_company
from beanproof.bench.grading import Grader
from beanproof.bench.grading.compiling import compile_transaction
from beanproof.bench.items import Item
from beanproof.bench.report.entrants import both_correct
from beanproof.bench.study_files import table_items

Legs = list[tuple[str, Decimal]]

# One account of a group is often as sound as another, so the exchange would be no damage.
LIKE = (
    ("RetainedEarnings", "NetProfit", "OtherReserves"),
    ("Contract", "DeferredIncome"),
    ("Other", "Securities"),
)


def damaged(item: Item) -> Iterator[tuple[str, Item]]:
    """Yield copies of a right pair, each with one thing wrong."""
    ledger, chance = load_company(item.company).ledger, Random(item.id)
    (entry,) = compile_transaction(item.transaction, ledger).entries
    legs = [(posting.account, posting.number) for posting in entry.postings]

    def booked(postings: Legs) -> Item:
        lines = "".join(f"\n  {account}  {number} EUR" for account, number in postings)
        return replace(item, transaction=f'{entry.date} * "Entry"{lines}')

    def moved(account: str, other: str) -> Item:
        return booked([(other if name == account else name, number) for name, number in legs])

    yield "flipped effect", replace(item, effect="negative" if item.effect == "positive" else "positive")
    yield "swapped signs", booked([(account, -number) for account, number in legs])
    factor = Decimal(chance.choice(["0.1", "0.8", "1.25", "10"]))
    yield "other amount", booked([(account, number * factor) for account, number in legs])
    unused = [name for name in ledger.books.accounts if name not in dict(legs)]
    account = chance.choice([name for name, _ in legs if "CashAnd" not in name])
    group, _, leaf = account.rpartition(":")
    like = next((words for words in LIKE if any(word in leaf for word in words)), ())
    neighbours = [
        name for name in unused if name.startswith(f"{group}:") and not any(w in name for w in like)
    ]
    yield "neighbouring account", moved(account, chance.choice(neighbours))
    twin = (
        account.replace(":Current:", ":NonCurrent:")
        if ":Current:" in account
        else account.replace("Non", "", 1)
    )
    if twin in unused:
        yield "other term", moved(account, twin)
    if len(legs) == 3:
        (small, less), (large, more), whole = sorted(legs, key=lambda leg: abs(leg[1]))
        if less != more:
            yield "exchanged amounts", booked([(small, more), (large, less), whole])
        kept = chance.choice([more, more + less])
        yield "posting left out", booked([(large, kept), (whole[0], -kept)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "tables", nargs="*", type=Path, default=[Path(__file__).with_name("grader_pairs.csv")]
    )
    parser.add_argument("--show", action="store_true", help="Print each mistake of the grader.")
    arguments, grader = parser.parse_args(), Grader()
    totals, passed, grades = Counter[str](), Counter[str](), Counter[tuple[bool, bool]]()
    for original in (item for table in arguments.tables for item in table_items(table)):
        is_right = original.model == "right"
        for kind, item in (
            [("right", original), *damaged(original)] if is_right else [("written wrong", original)]
        ):
            grade = grader.grade(item)
            passes = bool(both_correct(grade))
            totals[kind] += 1
            passed[kind] += passes
            grades[grade.is_doubtful, passes == (kind == "right")] += 1
            if arguments.show and passes != (kind == "right"):
                print(
                    kind,
                    item.scenario,
                    item.transaction,
                    grade.scenario_reason,
                    grade.transaction_reason,
                    "",
                    sep="\n",
                )
    for kind, total in totals.items():
        print(f"{kind}: {passed[kind]} of {total} pass")
    print(f"all damaged: {passed.total() - passed['right']} of {totals.total() - totals['right']} pass")
    for doubtful, name in (False, "firm"), (True, "doubtful"):
        wrong, right = grades[doubtful, False], grades[doubtful, True]
        print(f"{name} grades: {wrong} of {wrong + right} are wrong")


if __name__ == "__main__":
    main()
