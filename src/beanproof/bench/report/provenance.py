"""The tables that say how far the scores can be trusted: faults, tokens, labels and agreement."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from beanproof.bench.copying import COPY
from beanproof.bench.items import Fault, Grade, Label, ScenarioClass, TransactionClass
from beanproof.bench.report.entrants import Entrant
from beanproof.bench.report.statistics import Share, kappa
from beanproof.bench.report.table import Cell, Table
from beanproof.bench.runs import GRADER

_UNWRITTEN = ScenarioClass.MISSING_SCENARIO, ScenarioClass.MISSING_EFFECT


def faults(entrants: Sequence[Entrant]) -> Table:
    rows: list[list[Cell]] = []
    for entrant in entrants:
        found = Counter(result.item.fault for result in entrant.results)
        ungraded = sum(result.grade is None for result in entrant.results)
        rows.append([entrant.name, len(entrant.results), *(found[fault] for fault in Fault), ungraded])
    note = "A reply that was cut off, or a server that failed, is no error of accounting."
    return Table("faults", "Faults", ["model", "pairs", *map(str, Fault), "not graded"], rows, note)


def tokens(entrants: Sequence[Entrant]) -> Table:
    chats = {path: run.chats() for path, run in {e.run.path: e.run for e in entrants}.items()}
    rows: list[list[Cell]] = []
    for entrant in entrants:
        turns = [
            turn for chat in chats[entrant.run.path] if chat.model == entrant.model for turn in chat.turns
        ]
        read, written = sum(turn.input_tokens for turn in turns), sum(turn.output_tokens for turn in turns)
        if read or written:
            rows.append([entrant.name, len(turns), read, written])
    note = "For the whole run, as the server counted them."
    return Table("tokens", "Tokens", ["model", "requests", "input", "output"], rows, note)


def copying(entrants: Sequence[Entrant]) -> Table:
    rows: list[list[Cell]] = [
        [entrant.name, part, Share(found["copies"], found["written"]), float(found["likeness"])]
        for entrant in entrants
        for part, found in entrant.run.settings.get("copying", {}).get(entrant.model, {}).items()
    ]
    note = (
        "For the whole run. Likeness is the share of words, in order, in common with the nearest example, "
        f"numbers aside. A copy has {COPY} or more."
    )
    columns = ["model", "part", "copies", "mean likeness"]
    return Table("copying", "Copying of the example", columns, rows, note, names=2)


def sources(entrants: Sequence[Entrant]) -> Table:
    results = [result for entrant in entrants for result in entrant.results]
    scenarios = Counter(result.scenario_by for result in results if result.scenario_class)
    transactions = Counter(result.transaction_by for result in results if result.transaction_class)
    rows: list[list[Cell]] = [
        [by, "automatic" if by == GRADER else "person", scenarios[by], transactions[by]]
        for by in sorted(scenarios | transactions)
    ]
    note = "A person's label overrides the grader's class. A model's label is only compared with it."
    return Table(
        "sources", "Who gave the classes", ["by", "kind", "scenarios", "transactions"], rows, note, names=2
    )


def agreement(entrants: Sequence[Entrant]) -> Table:
    """Compare the grader's own classes with each labeller's latest."""
    rows: list[list[Cell]] = []
    for by, labelled in _by_labeller(entrants).items():
        answers: dict[str, list[tuple[Hashable, Hashable]]] = {}
        for grade, label in labelled:
            for question, ours, theirs in _answers(grade, label):
                answers.setdefault(question, []).append((ours, theirs))
        for question, pairs in sorted(answers.items()):
            rows.append([by, question, Share(sum(a == b for a, b in pairs), len(pairs)), kappa(pairs)])
    note = (
        "Cohen's kappa: 0 is chance and 1 is full agreement. “Correct or not” leaves out the easy cases: "
        "scenarios or effects that are missing, and transactions that don't compile. The grader was "
        "built in view of the study's labels for Airbus, Bayer and SAP. A kappa on those labels, like the "
        "ones that beanproof's documentation quotes, is no independent test: expect less on others."
    )
    columns = ["labels by", "question", "agree", "kappa"]
    return Table("agreement", "The grader against the labels", columns, rows, note, names=2)


def labels_of(entrant: Entrant) -> dict[str, list[Label]]:
    """Return each labeller's last word on each of an entrant's items."""
    latest: dict[str, dict[tuple[str, bool], Label]] = {result.item.id: {} for result in entrant.results}
    for label in entrant.run.labels():
        if label.id in latest:
            earlier = latest[label.id].get((label.by, label.human), label)
            latest[label.id][label.by, label.human] = replace(
                label,
                scenario_class=label.scenario_class or earlier.scenario_class,
                transaction_class=label.transaction_class or earlier.transaction_class,
            )
    return {id: list(labels.values()) for id, labels in latest.items()}


def labeller(label: Label) -> str:
    return label.by if label.human else f"{label.by} (model)"


def _by_labeller(entrants: Sequence[Entrant]) -> dict[str, list[tuple[Grade, Label]]]:
    found: dict[str, list[tuple[Grade, Label]]] = {}
    for entrant in entrants:
        labels = labels_of(entrant)
        for result in entrant.results:
            for label in labels[result.item.id]:
                if result.grade:
                    found.setdefault(labeller(label), []).append((result.grade, label))
    return found


def _answers(grade: Grade, label: Label) -> Iterator[tuple[str, Hashable, Hashable]]:
    if (ours := grade.scenario_class) and (theirs := label.scenario_class):
        yield "scenario: its class", ours, theirs
        if theirs not in _UNWRITTEN:
            yield "scenario: correct or not", ours is ScenarioClass.CORRECT, theirs is ScenarioClass.CORRECT
    if (graded := grade.transaction_class) and (given := label.transaction_class):
        yield "transaction: its class", graded, given
        if given.compiles:
            right = TransactionClass.CORRECT_COMPILES
            yield "transaction: correct or not", graded is right, given is right
