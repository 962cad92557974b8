"""Trains the ranker of bank rows on simulated lives: `python -m training.rows`."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from beanproof.history.history import History
from beanproof.models.encoder import Encoder
from beanproof.notes import BankRow
from beanproof.reading.rows.evidence import CANDIDATES, Witness
from beanproof.reading.rows.ranker import SHIPPED, Array, RowRanker, chances
from training.lives.invented import InventedLife
from training.lives.life import account_named

LEDGERS, HELD_OUT = 450, 60
ROWS_PER_LEDGER = 45
NETWORKS, WIDTH, EPOCHS, BATCH = 4, 40, 8, 64
RATE, DECAY, DROPOUT = 4e-3, 0.08, 0.1


def cases(seed: int, encoder: Encoder) -> Iterator[tuple[Array, int]]:
    """Yield the features of some of a ledger's rows, each with its right candidate or -1."""
    life, rng = InventedLife(seed), random.Random(seed)
    dealings = life.dealings()
    books = life.books({name: account_named(name) for name in life.chart(dealings)}, dealings)
    entries, history = books.entries, History(replace(books, entries=()))
    witness = Witness(history, encoder)
    cut = int(len(entries) * rng.choice([0, 0.5, 0.7, 0.8, 0.8, 0.8, 0.9, 0.9]))
    # Some people book each row as it comes, and others import a year of them at once.
    keeps_up = not cut or rng.random() < 0.3
    later = range(cut, len(entries) if cut else min(len(entries), 60))
    for at in sorted(rng.sample(later, min(len(later), ROWS_PER_LEDGER))):
        for earlier in entries[len(history.precedents.entries) : at if keeps_up else cut]:
            history.add(earlier)
        entry = entries[at]
        bank, *others = entry.postings
        if (
            len(others) == 1
            and others[0].account.startswith(("Assets", "Liabilities"))
            and rng.random() < 0.2
        ):
            bank, others = others[0], [bank]
        evidence = witness.evidence(
            entry.words, BankRow(entry.date, bank.account, bank.number, bank.currency)
        )
        right = tuple(sorted({leg.account for leg in others}))
        yield evidence.features, evidence.bookings.index(right) if right in evidence.bookings else -1


def gather(seeds: Iterable[int], encoder: Encoder) -> tuple[Array, Array, Array]:
    """Return the features, which candidates exist, and which is right, padded to one length."""
    found = [case for seed in seeds for case in cases(seed, encoder)]
    features = np.zeros((len(found), CANDIDATES, found[0][0].shape[1]), np.float32)
    present, right = np.zeros((2, len(found), CANDIDATES), np.float32)
    for at, (rows, answer) in enumerate(found):
        features[at, : len(rows)], present[at, : len(rows)] = rows, 1
        right[at, answer] = answer >= 0
    return features, present, right


def fit(features: Array, present: Array, right: Array, seed: int) -> list[Array]:
    """Fit one network by AdamW, to the likelihood of the right candidate."""
    rng, size = np.random.default_rng(seed), features.shape[-1]
    mean = features[present > 0].mean(axis=0)
    shapes = ((size, WIDTH), size**-0.5), ((1, WIDTH), 0.1), ((WIDTH, 1), WIDTH**-0.5)
    weights = [rng.normal(0, scale, shape).astype(np.float32) for shape, scale in shapes]
    hidden, bias, output = weights
    speeds, spreads = [0 * each for each in weights], [0 * each for each in weights]
    parts = max(1, len(features) // BATCH)
    batches = [
        batch for _ in range(EPOCHS) for batch in np.array_split(rng.permutation(len(features)), parts)
    ]
    for step, batch in enumerate(batches, 1):
        # Dropping the same features from all of a row's candidates keeps the network from leaning on one.
        kept = (rng.random((len(batch), 1, size), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        inputs = ((features[batch] - mean) * kept).reshape(-1, size)
        active = np.maximum(inputs @ hidden + bias, 0)
        scores = (active @ output).reshape(len(batch), -1) - 50 * (1 - present[batch])
        error = (chances(scores) - right[batch]).reshape(-1, 1) / len(batch)
        back = error * output.T * (active > 0)
        slopes = inputs.T @ back, back.sum(axis=0, keepdims=True), active.T @ error
        rate = RATE * min(step / 50, 1 - step / (len(batches) + 1))
        for weight, slope, speed, spread in zip(weights, slopes, speeds, spreads, strict=True):
            speed += 0.1 * (slope - speed)
            spread += 0.01 * (slope**2 - spread)
            weight -= rate * (speed / (np.sqrt(spread) + 1e-8) + DECAY * weight)
    return [hidden, bias - mean @ hidden, output]


def train(features: Array, present: Array, right: Array) -> RowRanker:
    """Fit the networks."""
    networks = [fit(features, present, right, seed) for seed in range(NETWORKS)]
    return RowRanker(*(np.stack(part) for part in zip(*networks, strict=True)))


def report(ranker: RowRanker, features: Array, present: Array, right: Array) -> str:
    """Say how the ranker does on some rows."""
    weighed = [ranker.weigh(rows[exists > 0]) for rows, exists in zip(features, present, strict=True)]
    is_right = np.array([answer[each.argmax()] for each, answer in zip(weighed, right, strict=True)])
    sure = np.array([each.max() >= 0.9 for each in weighed])
    wrong = (1 - is_right[sure]).sum() / max(1, sure.sum())
    return (
        f"{len(sure)} rows of held-out made-up ledgers: {is_right.mean():.1%} right, "
        f"{sure.mean():.1%} at 0.9 or more, {wrong:.1%} of those wrong"
    )


def main(path: Path = SHIPPED, ledgers: int = LEDGERS) -> None:
    """Rebuild the weights."""
    encoder = Encoder.load()
    with threadpool_limits(1):  # The order of a sum, and so its last digit, depends on the threads.
        train(*gather(range(ledgers), encoder)).save(path)
        held_out = range(ledgers, ledgers + min(ledgers, HELD_OUT))
        print(report(RowRanker.load(path), *gather(held_out, encoder)))


if __name__ == "__main__":
    main()
