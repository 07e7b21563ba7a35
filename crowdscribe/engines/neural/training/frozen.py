"""Frozen 8-bit layers that a gradient can pass through, as in QLoRA (Dettmers et al., 2023)."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from crowdscribe.engines.neural.int8 import Int8Linear, linear
from crowdscribe.engines.neural.weights import Weights


class LearningWeights(Weights):
    """`passes` names the layers that lie between an adapter and the loss."""

    def __init__(self, folder: Path, passes: Callable[[str], bool], head: str) -> None:
        super().__init__(folder)
        self._passes, self._head = passes, head
        self.sizes: dict[str, float] = {}  # of those layers' weights

    def linear(self, name: str, weight: Tensor, bias: Tensor | None) -> nn.Module:
        layer = super().linear(name, weight, bias)
        if self._passes(name):
            self.sizes[name] = float(weight.std())
        if not isinstance(layer, Int8Linear) or not (name == self._head or self._passes(name)):
            return layer
        if name == self._head:  # Eight bits would lose the many small gradients of a softmax.
            return _Frozen(weight, layer, partial(torch.matmul, other=weight.clone()))
        return _Frozen(weight, layer, linear(weight.T.contiguous(), None))


class _Frozen(nn.Linear):
    """PEFT adapts what it knows to be linear."""

    def __init__(
        self, weight: Tensor, forward: nn.Module, backward: Callable[[Tensor], Tensor]
    ) -> None:
        super().__init__(weight.shape[1], len(weight), bias=False, device="meta")
        self.weight = nn.Parameter(torch.empty(0), requires_grad=False)
        self._ways = forward, backward

    def forward(self, rows: Tensor) -> Tensor:
        product: Tensor = _Product.apply(rows, *self._ways)  # type: ignore[no-untyped-call]
        return product


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, forward: Any, backward: Any) -> Any:
        context.way_back = backward
        return forward(rows.detach())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return context.way_back(gradients[0]), None, None
