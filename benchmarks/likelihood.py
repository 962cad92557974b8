"""Compares a tuned language model's likelihood with `audit`, as a score for damaged entries.

    python benchmarks/likelihood.py LEDGER runs/likelihood --python TORCH_ENVIRONMENT/bin/python

As in AnoLLM, `tune.py` teaches a model the entries, each as its fields in a shuffled order, and an entry's
score is its mean negative log-likelihood. A fifth of the entries is held out, and each of those is scored
as it is and damaged. `audit` reads ten copies of the ledger, each with a tenth of them damaged: 2% of all.

The folder gets the entries and a model that has learned them, so it is as private as the ledger. A second
run reuses the model's losses.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Context
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from beanproof.errors import BeanproofError
from beanproof.guard.audit import audit
from beanproof.ledger.ledger import Ledger
from beanproof.records import Books, Entry

COPIES = 10
ORDERS = 2
"""An entry's score is the mean over this many orders of its fields."""
KINDS = "Signs swapped", "A hundredfold", "Another account"
MOST_WORDS = 6
RESAMPLES = 2000

Scores = NDArray[np.float64]
"""A row for each held-out entry: its score as it is, and damaged."""


def damage(entry: Entry, kind: str, accounts: Iterable[str], chance: Random) -> Entry:
    """Return an entry with one slip that still balances."""
    first, *others = entry.postings
    if kind == "Another account":
        wrong = chance.choice(sorted(set(accounts) - {first.account}))
        return replace(entry, postings=(replace(first, account=wrong), *others))
    factor = -1 if kind == "Signs swapped" else 100
    return replace(entry, postings=tuple(replace(leg, number=leg.number * factor) for leg in entry.postings))


def fields(entry: Entry) -> list[str]:
    """Return an entry as lines. Further digits and words would be noise in a mean, so they are left out."""
    debits = [leg for leg in entry.postings if leg.number > 0]
    values = {
        "payee": entry.payee,
        "narration": " ".join(entry.narration.split()[:MOST_WORDS]),
        "debit": " ".join(sorted({leg.account for leg in debits})),
        "credit": " ".join(sorted({leg.account for leg in entry.postings if leg.number < 0})),
        "amount": f"{Context(prec=2).normalize(sum(leg.number for leg in debits)):f}",
    }
    return [f"{name} is {value}" for name, value in values.items() if value]


def chats(entries: Iterable[Entry], seed: int) -> str:
    """Return JSON Lines for `tune.py`. A seed gives an entry and its damaged twin the same order."""
    lines = []
    for number, entry in enumerate(entries):
        shuffled = fields(entry)
        Random(f"{seed} {number}").shuffle(shuffled)
        turns = ("user", "An entry:"), ("assistant", "\n".join(shuffled))
        lines.append(json.dumps({"messages": [{"role": role, "content": text} for role, text in turns]}))
    return "".join(line + "\n" for line in lines)


def model_losses(
    entries: Sequence[Entry], damaged: Mapping[int, Entry], folder: Path, python: str, epochs: int
) -> tuple[Scores, Scores]:
    """Tune on the entries that are not held out. Return the others' mean loss for a token, and their sum."""
    learned = [entry for at, entry in enumerate(entries) if at not in damaged]
    sides = [entries[at] for at in damaged], damaged.values()
    texts = {
        folder / "learned.jsonl": "".join(chats(learned, epoch) for epoch in range(epochs)),
        folder / "scored.jsonl": "".join(chats(side, order) for order in range(ORDERS) for side in sides),
    }
    if not (kept := folder / "losses.jsonl").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            path.write_text(text, "utf-8")
        first, second = texts
        command = [python, Path(__file__).with_name("tune.py"), first, folder / "model", "--score", second]
        kept.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    elif any(path.read_text("utf-8") != text for path, text in texts.items()):
        raise BeanproofError(f"{folder} holds the run of another ledger, or of other options.")
    rows = sorted(map(json.loads, kept.read_bytes().splitlines()), key=lambda row: row["line"])
    loss, tokens = (np.reshape([row[key] for row in rows], (ORDERS, 2, -1)) for key in ("loss", "tokens"))
    return (loss / tokens).mean(axis=0).T, loss.mean(axis=0).T


def audit_scores(books: Books, damaged: Mapping[int, Entry]) -> Scores:
    """Score each entry in the copy where it is damaged, and in the next, where it is not."""
    copies = []
    for copy in range(COPIES):
        slips = dict(list(damaged.items())[copy::COPIES])
        entries = [slips.get(at, entry) for at, entry in enumerate(books.entries)]
        found = {id(one.entry): one.score for one in audit(replace(books, entries=entries), entries[-1].date)}
        copies.append([found[id(entry)] for entry in entries])
    return np.array([[copies[(n + 1) % COPIES][at], copies[n % COPIES][at]] for n, at in enumerate(damaged)])


def auroc(sound: NDArray[np.float64], damaged: NDArray[np.float64]) -> float:
    """Return the chance that a damaged entry outscores a sound one. A tie counts for half."""
    return float(np.sign(damaged[:, None] - sound).mean() + 1) / 2


def table(scores: Mapping[str, Scores], kinds: Sequence[str]) -> str:
    """Return Markdown. The 95% intervals come from resampling the entries, the same ones for each score."""
    draws = np.random.default_rng(0).integers(len(kinds), size=(RESAMPLES, len(kinds)))
    resampled = {name: np.array([auroc(*rows[draw].T) for draw in draws]) for name, rows in scores.items()}
    lines = [f"| Score | AUROC | Above `audit` | {' | '.join(KINDS)} |", "|---" + "|--:" * 5 + "|"]

    def spread(value: float, values: NDArray[np.float64], form: str) -> str:
        low, high = np.percentile(values, [2.5, 97.5])
        return f"{value:{form}} ({low:{form}} to {high:{form}})"

    for name, rows in scores.items():
        whole = auroc(*rows.T)
        gain = spread(whole - auroc(*scores["`audit`"].T), resampled[name] - resampled["`audit`"], "+.3f")
        cells = [name, spread(whole, resampled[name], ".3f"), "" if name == "`audit`" else gain]
        cells += [f"{auroc(rows[:, 0], rows[np.array(kinds) == kind, 1]):.3f}" for kind in KINDS]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def compare(books: Books, folder: Path, python: str, epochs: int) -> str:
    """Return the sizes and the table. A combined score adds two, each in its own standard deviations."""
    entries, chance = books.entries, Random(0)
    moving = [at for at, entry in enumerate(entries) if any(leg.number for leg in entry.postings)]
    held_out = chance.sample(moving, len(moving) // 5)
    if len(held_out) < COPIES:
        raise BeanproofError(f"The ledger has {len(moving)} entries, and the comparison needs {5 * COPIES}.")
    kinds = [KINDS[number % len(KINDS)] for number in range(len(held_out))]
    damaged = {
        at: damage(entries[at], kind, books.accounts, chance)
        for at, kind in zip(held_out, kinds, strict=True)
    }
    audited = audit_scores(books, damaged)
    scores = {"`audit`": audited}
    for name, loss in zip(
        ("Mean", "Summed"), model_losses(entries, damaged, folder, python, epochs), strict=True
    ):
        scores[f"{name} loss"] = loss
        scores[f"{name} loss and `audit`"] = loss / loss[:, 0].std() + audited / audited[:, 0].std()
    return f"Entries: {len(entries):,}, of which {len(held_out):,} are held out.\n\n{table(scores, kinds)}"


def main() -> None:
    """Print the comparison."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("ledger", type=Path)
    parser.add_argument("out", type=Path, help="the folder for the model and its losses")
    parser.add_argument("--python", required=True, help="the interpreter that runs tune.py")
    parser.add_argument("--epochs", type=int, default=1, help="passes, each in new orders (default: 1)")
    options = parser.parse_args()
    try:
        print(compare(Ledger.open(options.ledger).books, options.out, options.python, options.epochs))
    except (BeanproofError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
