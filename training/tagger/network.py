"""The tagger in torch. `models/adapted.py` and `reading/roles/tagger.py` compute the same with numpy."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from beanproof.models.adapted import EPSILON, HEADS, LAYERS, PRODUCTS, Base
from beanproof.models.encoder import WIDTH
from beanproof.reading.roles.inputs import SHAPES
from beanproof.reading.roles.labels import KINDS, ROLES

RANK = 24
_DROPOUT = 0.1


class _Frozen(torch.autograd.Function):
    """The product with a matrix that is not learned. On AMD's processors numpy's is a third quicker."""

    @staticmethod
    def forward(context: Any, rows: Tensor, matrix: np.ndarray) -> Tensor:
        context.matrix = matrix
        return torch.from_numpy(rows.detach().numpy() @ matrix)

    @staticmethod
    def backward(context: Any, slope: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(slope.contiguous().numpy() @ context.matrix.T), None


class Network:
    """The frozen base, and the tensors that are learned."""

    def __init__(self, base: Base) -> None:
        self._base = base
        self._frozen = {name: whole * scales for name, (whole, scales) in base.matrices.items()}
        learned = {
            name: torch.tensor(np.array(array))
            for name, array in base.arrays.items()
            if name.endswith((".bias", "LayerNorm.weight"))
        }
        for name, matrix in self._frozen.items():
            learned[f"{name}.down"] = torch.randn(len(matrix), RANK) * len(matrix) ** -0.5
            learned[f"{name}.up"] = torch.zeros(RANK, matrix.shape[1])
        learned["shapes"] = torch.zeros(SHAPES, WIDTH)
        for head, size in ("roles", len(ROLES)), ("kinds", len(KINDS)), ("cues", len(KINDS)), ("alert", 2):
            learned[f"{head}.weight"] = torch.randn(WIDTH, size) * 0.02
            learned[f"{head}.bias"] = torch.zeros(size)
        self.learned = {name: tensor.requires_grad_() for name, tensor in learned.items()}

    def states(self, ids: Tensor, shapes: Tensor, places: Tensor, training: bool) -> Tensor:
        """Return a vector for each piece, in its context.

        A row holds several notes, each of which begins where the place is 0, and sees only itself.
        """

        def dropped(states: Tensor) -> Tensor:
            return functional.dropout(states, _DROPOUT, training)

        notes = (places == 0).flatten().cumsum(0).view_as(places)
        sees = (notes[:, :, None] == notes[:, None, :])[:, None]
        states = torch.from_numpy(self._base.embedded(ids.numpy(), places.numpy()))
        states = dropped(self._norm("embeddings", states + self.learned["shapes"][shapes].sum(-2)))
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
            query, key, value = (
                self._product(f"{layer}.{name}", states).unflatten(-1, (HEADS, -1)).transpose(1, 2)
                for name in PRODUCTS[:3]
            )
            mixed = functional.scaled_dot_product_attention(query, key, value, sees).transpose(1, 2)
            attended = self._product(f"{layer}.attention.output.dense", mixed.flatten(2))
            states = self._norm(f"{layer}.attention.output", states + attended)
            inner = functional.gelu(self._product(f"{layer}.intermediate.dense", states))
            states = self._norm(f"{layer}.output", states + self._product(f"{layer}.output.dense", inner))
        return dropped(states)

    def __call__(self, ids: Tensor, shapes: Tensor, places: Tensor, training: bool) -> tuple[Tensor, ...]:
        """Score the roles of each piece, and each note's kind and source."""
        states, begins = self.states(ids, shapes, places, training), places == 0
        notes = begins.flatten().cumsum(0) - 1
        kinds, cues = self._head("kinds", states[begins]), self._head("cues", states).flatten(0, 1)
        owners = notes.flatten()[:, None].expand_as(cues)
        kinds = kinds + torch.zeros_like(kinds).scatter_reduce(0, owners, cues, "amax", include_self=False)
        return self._head("roles", states), kinds, self._head("alert", states[begins])

    def _head(self, name: str, states: Tensor) -> Tensor:
        return states @ self.learned[f"{name}.weight"] + self.learned[f"{name}.bias"]

    def _product(self, name: str, states: Tensor) -> Tensor:
        bias, down, up = (self.learned[f"{name}.{part}"] for part in ("bias", "down", "up"))
        rows = states.flatten(0, 1)
        plain = _Frozen.apply(rows, self._frozen[name]) + bias
        return plain.addmm_(rows @ down, up).unflatten(0, states.shape[:2])

    def _norm(self, name: str, states: Tensor) -> Tensor:
        weight, bias = (self.learned[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, (WIDTH,), weight, bias, EPSILON)
