"""A model's linear layers, run through the faster products of an x86 CPU."""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch.nn import Linear, Module, Parameter
from torch.nn.functional import linear

from spasm_hub.engines import products
from spasm_hub.engines.free_cores import limit_threads, use_free_cores
from spasm_hub.engines.products import Product

MOST_COPIED_BYTES = 4 * 2**30  # Weights beyond this are read where they lie, a little slower.

Layers = tuple[Module, ...]  # Layers that read the same rows.


class FastLinears:
    def __init__(
        self, model: Any, *, copy: bool = True, in_place: bool = False, bfloat16: bool = False
    ) -> None:
        """With `in_place`, each weight is replaced by its new layout, so it is in memory once.

        The model then runs only while this is installed. A weight that layers share is copied.
        `bfloat16` lets products round to it, except the output layer's, whose values are large.
        """
        layers = [module for module in model.modules() if _suits(module)]
        users = Counter(id(x) for _, x in model.named_parameters(remove_duplicate=False))
        self._replaceable = {x for x in layers if in_place and users[id(x.weight)] == 1}
        self._rounded = set(layers) - {model.get_output_embeddings()} if bfloat16 else set()
        self._copy = copy
        self._forwards = {layer: partial(self._multiply, layer) for layer in layers}
        self._products: dict[Layers, Product] = {}
        self.forget()

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Wraps one step of the model."""
        use_free_cores()
        for layer, forward in self._forwards.items():
            vars(layer)["forward"] = forward
        try:
            yield
        finally:
            for layer in self._forwards:
                del vars(layer)["forward"]

    def forget(self) -> None:
        """Drops the copies; the next products make them from the weights as they are then."""
        self._products = {k: v for k, v in self._products.items() if k[0].weight.is_meta}
        self._room = MOST_COPIED_BYTES if self._copy else 0

    def joined(self, groups: Sequence[Layers]) -> list[Product]:
        """For each group, a function that gives its layers' outputs side by side.

        Plain layers become one product; those with an adapter or a hook are called as they are.
        """
        plain = [
            layers
            for layers in groups
            if all(x in self._forwards and not has_hooks(x) for x in layers)
            and len({x.bias is None for x in layers}) == 1
        ]
        new = [layers for layers in plain if layers not in self._products]
        copied = [self._reserve(layers) for layers in new]
        # A weight is packed by one core, so several are packed at once.
        with ThreadPoolExecutor(torch.get_num_threads(), "pack", limit_threads, (1,)) as pool:
            list(pool.map(self._prepare, new, copied))
        return [self._products[x] if x in plain else products.side_by_side([*x]) for x in groups]

    def _multiply(self, layer: Linear, rows: torch.Tensor) -> torch.Tensor:
        if not rows.numel():
            return rows.new_empty(*rows.shape[:-1], layer.out_features)
        if rows.dtype != layer.weight.dtype and not layer.weight.is_meta:  # Under autocast.
            return linear(rows, layer.weight, layer.bias)
        if (layer,) not in self._products:
            self._prepare((layer,), self._reserve((layer,)))
        if rows.dim() == 1:
            return self._products[layer,](rows[None])[0]
        return self._products[layer,](rows)

    def _reserve(self, layers: Any) -> bool:
        """Whether there is room for a copy of the layers' weights."""
        size = sum(x.weight.nbytes for x in layers if x not in self._replaceable)
        if size > self._room:
            return False
        self._room -= size
        return True

    def _prepare(self, layers: Any, copied: bool) -> None:
        weights = [x.weight.detach() for x in layers]
        biases = [None if x.bias is None else x.bias.detach() for x in layers]
        if not copied:
            parts = list(map(products.unpacked, weights, biases, strict=True))
            self._products[layers] = products.side_by_side(parts)
            return
        rounded = self._rounded.issuperset(layers)
        bias = None if biases[0] is None else _stacked(biases)
        self._products[layers] = products.packed(_stacked(weights), bias, bfloat16=rounded)
        if self._replaceable.issuperset(layers):
            for layer in layers:
                layer.weight = Parameter(layer.weight.to("meta"), requires_grad=False)


def has_hooks(module: Module) -> bool:
    return bool(module._forward_hooks or module._forward_pre_hooks)


def _stacked(tensors: list[Any]) -> torch.Tensor:
    return torch.cat(tensors) if len(tensors) > 1 else tensors[0]


def _suits(module: Any) -> bool:
    return (
        type(module) is Linear
        and "forward" not in vars(module)  # Where accelerate puts its hooks.
        and module.weight.is_cpu
        and products.is_supported(module.weight.dtype)
    )
