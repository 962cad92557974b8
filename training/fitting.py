"""Fits the sorts of model that the reader runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from beanproof.reading.ranking.forest import Forest, Table
from beanproof.reading.tagging.features import match_scores
from beanproof.reading.tagging.network import Features, Floats, Network, as_chances, logit

UNASKED = -1.0
"""The answer to a question that does not apply to an input."""
_BATCH = 64
_BINS = 64


@dataclass(frozen=True)
class Regimen:
    """How a network is trained."""

    hidden: int
    epochs: int
    least_count: int = 2
    rate: float = 6e-3
    cue_dropout: float = 0.5
    dropout: float = 0.3
    decay: float = 0.03


class _Adam:
    """Adam with decoupled weight decay. It can update some rows only, as features are sparse."""

    def __init__(self, weights: Floats, decay: float) -> None:
        self.weights, self.decay = weights.astype(np.float32), decay
        self.mean, self.square = np.zeros_like(self.weights), np.zeros_like(self.weights)

    def step(self, gradient: Floats, rate: float, steps: int, rows: np.ndarray | slice = slice(None)) -> None:
        self.mean[rows] = mean = 0.9 * self.mean[rows] + 0.1 * gradient
        self.square[rows] = square = 0.995 * self.square[rows] + 0.005 * gradient**2
        change = mean / (np.sqrt(square / (1 - 0.995**steps)) + 1e-5)
        self.weights[rows] = self.weights[rows] * (1 - rate * self.decay) - rate * change


def _bags(inputs: Sequence[Features], vocabulary: np.ndarray) -> sparse.csr_matrix:
    hashes = np.concatenate([features.hashes for features in inputs])
    rows = np.repeat(np.arange(len(inputs)), [len(features.hashes) for features in inputs])
    known = np.isin(hashes, vocabulary)
    rows, columns = rows[known], np.searchsorted(vocabulary, hashes[known])
    values = (1 / np.sqrt(np.bincount(rows)[rows])).astype(np.float32)
    return sparse.csr_matrix((values, (rows, columns)), shape=(len(inputs), len(vocabulary)))


class _Trainee:
    """A network in training, with its inputs."""

    def __init__(self, inputs: Sequence[Features], start: Floats, regimen: Regimen, steps: int) -> None:
        """`start` is the first bias of each output."""
        self._rng = rng = np.random.default_rng(len(inputs))
        self._regimen, self._steps, self._step = regimen, steps, 0
        hashes, counts = np.unique(np.concatenate([each.hashes for each in inputs]), return_counts=True)
        self._vocabulary = hashes[counts >= regimen.least_count]
        self._bags, self.vectors = _bags(inputs, self._vocabulary), np.stack([each.vector for each in inputs])
        self._cue = _Adam(rng.normal(0, 0.02, (len(self._vocabulary), regimen.hidden)), regimen.decay)
        self._vector = _Adam(rng.normal(0, 0.05, (self.vectors.shape[1], regimen.hidden)), regimen.decay * 5)
        self._output = _Adam(rng.normal(0, 0.05, (regimen.hidden, len(start))), regimen.decay)
        self._hidden_bias, self._output_bias = _Adam(np.full(regimen.hidden, 0.2), 0), _Adam(start, 0)

    def _survivors(self, shape: tuple[int, ...], dropout: float) -> Floats:
        return (self._rng.random(shape, np.float32) >= dropout) * np.float32(1 / (1 - dropout))

    def forward(self, batch: np.ndarray) -> tuple[Floats, Callable[[Floats], None]]:
        """Return the outputs for some inputs, and a function that learns from the slope of their loss."""
        regimen, bag = self._regimen, self._bags[batch]
        rows, columns = np.unique(bag.indices, return_inverse=True)
        data = bag.data * self._survivors(bag.data.shape, regimen.cue_dropout)
        bag = sparse.csr_matrix((data, columns, bag.indptr), shape=(len(batch), len(rows)))
        dense = self.vectors[batch] * self._survivors((len(batch), self.vectors.shape[1]), regimen.dropout)
        hidden = bag @ self._cue.weights[rows] + dense @ self._vector.weights + self._hidden_bias.weights
        gate = (hidden > 0) * self._survivors(hidden.shape, regimen.dropout)
        hidden *= gate

        def learn(error: Floats) -> None:
            self._step = step = self._step + 1
            back = error @ self._output.weights.T * gate
            rate = regimen.rate * min(step / 30, 1.0, 1.5 * (1 - step / self._steps) + 0.02)
            self._cue.step(bag.T @ back, rate * 2, step, rows)
            self._vector.step(dense.T @ back, rate / 2, step)
            self._output.step(hidden.T @ error, rate, step)
            self._hidden_bias.step(back.sum(axis=0), rate, step)
            self._output_bias.step(error.sum(axis=0), rate, step)

        return hidden @ self._output.weights + self._output_bias.weights, learn

    def network(self, choices: int = 0) -> Network:
        # Fifteen levels a weight cost no accuracy, and compress to half the size.
        scales = np.abs(self._cue.weights).max(axis=1) / 7
        return Network(
            self._vocabulary,
            np.round(self._cue.weights / scales[:, None]).astype(np.int8),
            scales,
            self._vector.weights.astype(np.float16),
            self._hidden_bias.weights,
            self._output.weights.astype(np.float16),
            self._output_bias.weights,
            np.array(choices, np.int32),
        )


# One thread: the order of a sum, and so its last digit, depends on the threads.
@threadpool_limits.wrap(1)
def fit_network(inputs: Sequence[Features], answers: Floats, regimen: Regimen, choices: int = 0) -> Network:
    rng = np.random.default_rng(0)
    asked, yes = answers != UNASKED, answers.clip(0).astype(np.float32)
    batches = max(len(inputs) // _BATCH, 1)
    order = [b for _ in range(regimen.epochs) for b in np.array_split(rng.permutation(len(inputs)), batches)]
    trainee = _Trainee(inputs, logit((yes.sum(axis=0) + 0.1) / (asked.sum(axis=0) + 1)), regimen, len(order))
    for batch in order:
        sums, learn = trainee.forward(batch)
        chances = as_chances(np.where(asked[batch], sums, np.float32(-30)), choices)
        learn((chances - yes[batch]) * asked[batch] / _BATCH)
    return trainee.network(choices)


class Pairing(NamedTuple):
    """The accounts of one chart, and notes that are about some of them."""

    names: list[Features]
    vectors: Floats
    notes: list[Features]
    answers: Floats
    """A row for each note, which shares 1 among its accounts."""


@threadpool_limits.wrap(1)
def fit_match(pairings: Sequence[Pairing], regimen: Regimen, width: int) -> tuple[Network, Network]:
    """Return a network for names and one for notes, whose vectors pick a note's accounts from its chart."""
    rng, order = np.random.default_rng(0), []
    firsts = np.cumsum([(0, 0), *((len(each.names), len(each.notes)) for each in pairings)], axis=0)
    for _ in range(regimen.epochs):
        parts = [
            (at, part)
            for at, each in enumerate(pairings)
            for part in np.array_split(rng.permutation(len(each.notes)), len(each.notes) // 24 + 1)
        ]
        shuffled = [parts[at] for at in rng.permutation(len(parts))]
        order += [shuffled[at : at + 4] for at in range(0, len(parts), 4)]
    names = _Trainee([f for each in pairings for f in each.names], np.zeros(width), regimen, len(order))
    notes = _Trainee([f for each in pairings for f in each.notes], np.zeros(width), regimen, len(order))
    for batch in order:
        answers = block_diag(*(pairings[at].answers[part] for at, part in batch))
        own = block_diag(*(np.ones_like(pairings[at].answers[part]) for at, part in batch))
        rows = np.concatenate([firsts[at, 1] + part for at, part in batch])
        things, learn_things = notes.forward(rows)
        columns = np.concatenate([np.arange(firsts[at, 0], firsts[at + 1, 0]) for at, _ in batch])
        meanings, learn_meanings = names.forward(columns)
        vectors = np.concatenate([pairings[at].vectors for at, _ in batch])
        scores = match_scores(things, notes.vectors[rows], meanings, vectors) - 100 * (1 - own)
        error = (as_chances(scores, len(columns)) - answers) / _BATCH
        learn_things(error @ meanings)
        learn_meanings(error.T @ things)
    return names.network(), notes.network()


def _edges(column: Floats) -> Floats:
    """Return where to cut a feature: between its distinct values, about as many of them in each bin."""
    distinct = np.unique(column)
    between = (distinct[1:] + distinct[:-1]) / 2
    return (
        between[np.unique(np.linspace(0, len(between) - 1, _BINS).astype(int))] if len(between) else between
    )


@threadpool_limits.wrap(1)
def fit_forest(table: Table, answers: np.ndarray, counts: Floats, trees: int, depth: int) -> Forest:
    # The library's own binning takes longer than the fit where rows have weights.
    # The yeses are few, and would share one bin at the top of a feature if they were not half the sample.
    classes = (table.values[answers == answer] for answer in (True, False))
    sample = np.concatenate([rows[:: len(rows) // 8000 + 1] for rows in classes])
    edges = [_edges(column) for column in sample.T]
    bins = np.stack(
        [np.searchsorted(*pair).astype(np.uint8) for pair in zip(edges, table.values.T, strict=True)], axis=1
    )
    model = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=0.09,
        max_depth=depth,
        max_leaf_nodes=63,
        min_samples_leaf=40,
        l2_regularization=3,
        max_features=0.35,
        max_bins=_BINS + 1,
        early_stopping=False,
        monotonic_cst=[{"+": 1, "-": -1}.get(name[-1], 0) for name in table.names],
        random_state=0,
    ).fit(bins, answers, counts)
    roots, nodes = [], []
    for (tree,) in model._predictors:
        roots.append(len(nodes))
        queue = [0]
        for source in queue:
            node = tree.nodes[source]
            if node["is_leaf"]:
                nodes.append(
                    (0, np.inf, len(nodes), node["value"] + model._baseline_prediction.item() / trees)
                )
            else:
                edge = edges[node["feature_idx"]][int(node["num_threshold"])]
                nodes.append((node["feature_idx"], edge, roots[-1] + len(queue), 0))
                queue += [node["left"], node["right"]]
    feature, threshold, left, value = np.array(nodes).T
    whole = (np.array(column, np.int32) for column in (roots, feature, left, depth))
    roots, feature, left, levels = whole
    return Forest(roots, feature, threshold.astype(np.float32), left, value.astype(np.float32), levels)
