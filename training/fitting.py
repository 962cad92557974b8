"""Fits the two sorts of model that the reader runs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from beanproof.reading.ranking.forest import Forest, Table
from beanproof.reading.tagging.network import Features, Floats, Network, as_chances, logit

UNASKED = -1.0
"""The answer to a question that does not apply to an input."""
_BATCH = 64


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


# One thread: the order of a sum, and so its last digit, depends on the threads.
@threadpool_limits.wrap(1)
def fit_network(inputs: Sequence[Features], answers: Floats, regimen: Regimen, choices: int = 0) -> Network:
    rng = np.random.default_rng(0)
    hashes, counts = np.unique(np.concatenate([features.hashes for features in inputs]), return_counts=True)
    vocabulary = hashes[counts >= regimen.least_count]
    bags, vectors = _bags(inputs, vocabulary), np.stack([features.vector for features in inputs])
    asked, yes = answers != UNASKED, answers.clip(0).astype(np.float32)
    cue = _Adam(rng.normal(0, 0.02, (len(vocabulary), regimen.hidden)), regimen.decay)
    vector = _Adam(rng.normal(0, 0.05, (vectors.shape[1], regimen.hidden)), regimen.decay * 5)
    output = _Adam(rng.normal(0, 0.05, (regimen.hidden, answers.shape[1])), regimen.decay)
    hidden_bias = _Adam(np.full(regimen.hidden, 0.2), 0)
    output_bias = _Adam(logit((yes.sum(axis=0) + 0.1) / (asked.sum(axis=0) + 1)), 0)

    def survivors(shape: tuple[int, ...], dropout: float) -> Floats:
        return (rng.random(shape, np.float32) >= dropout) * np.float32(1 / (1 - dropout))

    batches = max(len(inputs) // _BATCH, 1)
    order = [b for _ in range(regimen.epochs) for b in np.array_split(rng.permutation(len(inputs)), batches)]
    for step, batch in enumerate(order, 1):
        bag = bags[batch]
        rows, columns = np.unique(bag.indices, return_inverse=True)
        data = bag.data * survivors(bag.data.shape, regimen.cue_dropout)
        bag = sparse.csr_matrix((data, columns, bag.indptr), shape=(len(batch), len(rows)))
        dense = vectors[batch] * survivors(vectors[batch].shape, regimen.dropout)
        hidden = bag @ cue.weights[rows] + dense @ vector.weights + hidden_bias.weights
        gate = (hidden > 0) * survivors(hidden.shape, regimen.dropout)
        hidden *= gate
        logits = np.where(asked[batch], hidden @ output.weights + output_bias.weights, np.float32(-30))
        error = (as_chances(logits, choices) - yes[batch]) * asked[batch] / _BATCH
        back = error @ output.weights.T * gate
        rate = regimen.rate * min(step / 30, 1.0, 1.5 * (1 - step / len(order)) + 0.02)
        cue.step(bag.T @ back, rate * 2, step, rows)
        vector.step(dense.T @ back, rate / 2, step)
        output.step(hidden.T @ error, rate, step)
        hidden_bias.step(back.sum(axis=0), rate, step)
        output_bias.step(error.sum(axis=0), rate, step)

    # Fifteen levels a weight cost no accuracy, and compress to half the size.
    scales = np.abs(cue.weights).max(axis=1) / 7
    halves = (vector.weights.astype(np.float16), hidden_bias.weights, output.weights.astype(np.float16))
    quantised = np.round(cue.weights / scales[:, None]).astype(np.int8)
    return Network(vocabulary, quantised, scales, *halves, output_bias.weights, np.array(choices, np.int32))


@threadpool_limits.wrap(1)
def fit_forest(table: Table, answers: np.ndarray, counts: Floats, trees: int, depth: int) -> Forest:
    model = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=0.1,
        max_depth=depth,
        max_leaf_nodes=31,
        min_samples_leaf=30,
        l2_regularization=3,
        max_features=0.4,
        max_bins=63,
        early_stopping=False,
        monotonic_cst=[{"+": 1, "-": -1}.get(name[-1], 0) for name in table.names],
        random_state=0,
    ).fit(table.values, answers, counts)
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
                nodes.append((node["feature_idx"], node["num_threshold"], roots[-1] + len(queue), 0))
                queue += [node["left"], node["right"]]
    feature, threshold, left, value = np.array(nodes).T
    whole = (np.array(column, np.int32) for column in (roots, feature, left, depth))
    roots, feature, left, levels = whole
    return Forest(roots, feature, threshold.astype(np.float32), left, value.astype(np.float32), levels)
