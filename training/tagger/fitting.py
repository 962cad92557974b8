"""Fits the adapter to generated, model-written and weakly labelled notes, and scores it on held-out ones."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from beanproof.models.adapted import Base
from beanproof.models.encoder import Encoder
from beanproof.reading.roles.inputs import inputs_of
from beanproof.reading.roles.labels import KINDS, ROLES, Role
from beanproof.reading.roles.tagger import SHIPPED
from training.tagger.generator import Generator, acquainted, reworded, roughened
from training.tagger.markup import Labelled
from training.tagger.network import Network
from training.tagger.weak import weak_notes, written_notes

ROUNDS = 20
_GENERATED, _WEAK = 5000, 1100
"""Notes in each round, beside one form of each model-written one."""
_HARD = 0.5
"""A generated note whose kind and figures were this surprising comes again in the next round."""
_WEIGHT = 3
"""What a note's kind and the role of a figure count for, against the role of a word."""
_HELD_OUT = 25
"""One model-written note in this many is only scored."""
_ROW, _ROWS = 80, 7
"""The word pieces in a row, and the rows in a batch. A longer note is left out."""
_RATE, _WARM_UP = 1.5e-3, 0.04
_SMOOTHING = 0.01
_FIGURES = {
    frozenset({Role.FILLER}): frozenset(Role),
    frozenset({Role.VAGUE}): frozenset({Role.AMOUNT}),
}
"""A figure that its writer left unmarked may be anything, and one among vague words is still the amount."""


class Batch(NamedTuple):
    """Notes, one after another. The masks are true for each answer that counts as right."""

    ids: Tensor
    shapes: Tensor
    places: Tensor
    roles: Tensor
    is_figure: Tensor
    kinds: Tensor
    alert: Tensor
    notes: list[Labelled | None]


class _Laid(NamedTuple):
    """The fields of a batch, for one note."""

    note: Labelled | None
    fields: list[np.ndarray]


def _one(note: Labelled, encoder: Encoder) -> _Laid:
    inputs = inputs_of(note.text, note.known, encoder.ids, encoder.marks)
    allowed = [piece.roles for piece in note.pieces for _ in piece.text]
    roles = np.ones((len(inputs.ids), len(ROLES)), bool)
    is_figure = np.zeros(len(roles), bool)
    for first, word in zip(inputs.firsts, inputs.words, strict=True):
        is_figure[first] = word.kind == "digits"
        right = (
            _FIGURES.get(allowed[word.start], allowed[word.start])
            if is_figure[first]
            else allowed[word.start]
        )
        roles[first] = [role in right for role in ROLES]
    kinds, alert = [kind in note.kinds for kind in KINDS], [note.is_alert is not no for no in (True, False)]
    fields = inputs.ids, inputs.shapes, range(len(roles)), roles, is_figure, [kinds], [alert]
    return _Laid(note, list(map(np.array, fields)))


def _padding(count: int) -> _Laid:
    """A note of nothing, about which nothing is asked."""
    masks = (count, len(ROLES)), count, (1, len(KINDS)), (1, 2)
    pieces = np.zeros(count, int), np.zeros((count, 4), int), np.arange(count)
    return _Laid(None, [*pieces, *(np.ones(shape, bool) for shape in masks)])


def _batches(notes: Iterable[Labelled], encoder: Encoder, rng: random.Random) -> list[Batch]:
    """Pack notes into full rows. Batches of one size are far quicker, and mixed ones teach better."""
    rows: list[list[_Laid]] = []
    with_room = defaultdict(list)
    made = [one for note in notes if len((one := _one(note, encoder)).fields[0]) <= _ROW]
    for one in rng.sample(made, len(made)):
        room = next((room for room in range(len(one.fields[0]), _ROW) if with_room[room]), _ROW)
        rows += [[]] * (room == _ROW)
        at = len(rows) - 1 if room == _ROW else with_room[room].pop()
        rows[at] = [*rows[at], one]
        with_room[room - len(one.fields[0])].append(at)
    for room, places in with_room.items():
        for at in places if room else ():
            rows[at].append(_padding(room))
    rng.shuffle(rows)
    batches = []
    for start in range(0, len(rows), _ROWS):
        packed = [one for row in rows[start : start + _ROWS] for one in row]
        fields = [
            torch.from_numpy(np.concatenate(field))
            for field in zip(*(one.fields for one in packed), strict=True)
        ]
        by_piece = (field.unflatten(0, (-1, _ROW)) for field in fields[:5])
        batches.append(Batch(*by_piece, *fields[5:], [one.note for one in packed]))
    return batches


def _loss(scores: Tensor, allowed: Tensor) -> Tensor:
    """The surprise at the allowed answers. Where all are allowed, nothing is asked."""
    logs = scores.log_softmax(-1)
    surprise = -logs.masked_fill(~allowed, -1e9).logsumexp(-1) - _SMOOTHING * logs.mean(-1)
    return surprise * ~allowed.all(-1)


def _step(network: Network, batch: Batch) -> tuple[Tensor, list[Labelled]]:
    """The loss, and the generated notes that were hard."""
    roles, kinds, alert = network(batch.ids, batch.shapes, batch.places, training=True)
    by_word, by_kind = _loss(roles, batch.roles), _loss(kinds, batch.kinds)
    owners = (batch.places == 0).flatten().cumsum(0) - 1
    grave = by_kind.index_add(0, owners, (by_word * batch.is_figure).flatten())
    loss = (by_word * ~batch.is_figure).sum() + _WEIGHT * grave.sum() + _loss(alert, batch.alert).sum()
    pairs = zip(batch.notes, grave.tolist(), strict=True)
    return loss / (_ROW * _ROWS), [note for note, each in pairs if note and note.is_fresh and each > _HARD]


def _lessons(written: Sequence[Labelled], rng: random.Random, rounds: int) -> Iterator[list[Labelled]]:
    generator, weak = Generator(rng), list(weak_notes())
    rng.shuffle(weak)
    charts = [note.known.accounts for note in weak]
    for number in range(rounds):
        rough = [*generator.notes(_GENERATED), *reworded(written, rng)]
        examples = [weak[(number * _WEAK + at) % len(weak)] for at in range(_WEAK)]
        notes = [*(roughened(note, rng) for note in rough), *examples]
        yield [acquainted(note, rng.choice(charts), rng) for note in notes]


def _score(network: Network, batches: Sequence[Batch]) -> str:
    counts: Counter[str] = Counter()
    with torch.no_grad():
        for batch in batches:
            roles, kinds, _ = network(batch.ids, batch.shapes, batch.places, training=False)
            right = batch.roles.gather(-1, roles.argmax(-1, keepdim=True))[..., 0]
            asked = ~batch.roles.all(-1)
            sums = asked & batch.roles[..., ROLES.index(Role.AMOUNT)]
            fitting = batch.kinds.gather(-1, kinds.argmax(-1, keepdim=True))[~batch.kinds.all(-1)]
            for name, hits in ("words", right[asked]), ("amounts", right[sums]), ("kinds", fitting):
                counts.update({name: hits.numel(), f"{name} right": int(hits.sum())})
    names = "words", "amounts", "kinds"
    return ", ".join(f"{name} {counts[f'{name} right']} of {counts[name]}" for name in names)


def main(path: Path = SHIPPED, rounds: int = ROUNDS, start: Path | None = None, seed: int = 0) -> None:
    """Train on one core, and write the weights. To try new examples quickly, `start` from earlier ones."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    rng, encoder, started = random.Random(seed), Encoder.load(), time.process_time()
    base = Base.read(encoder.network)
    network = Network(base)
    for name, array in np.load(start).items() if start else ():
        if name in network.learned:
            network.learned[name].data = torch.from_numpy(array).float()
    notes = list(written_notes())
    held_out = _batches(notes[::_HELD_OUT], encoder, rng)
    del notes[::_HELD_OUT]
    optimiser = torch.optim.AdamW(network.learned.values(), betas=(0.9, 0.98), weight_decay=0, fused=True)
    again: list[Labelled] = []
    for number, lessons in enumerate(_lessons(notes, rng, rounds)):
        batches, again = _batches([*lessons, *again], encoder, rng), []
        for step, batch in enumerate(batches):
            done = (number + step / len(batches)) / rounds
            optimiser.param_groups[0]["lr"] = _RATE * min(done / _WARM_UP, 1 - done)
            loss, hard = _step(network, batch)
            again += [note._replace(is_fresh=False) for note in hard]
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.learned.values(), 1.0)
            optimiser.step()
        print(
            f"tagger, {time.process_time() - started:.0f} s: {_score(network, held_out)}; {len(again)} hard",
            flush=True,
        )
        arrays = {name: tensor.detach().half().numpy() for name, tensor in network.learned.items()}
        np.savez(path, **arrays)
