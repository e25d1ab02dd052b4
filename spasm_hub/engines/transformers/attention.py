"""Attention for many sequences packed into one forward pass of a stock model.

The model sees one long row of tokens with their true positions, so none of its matrix products
is spent on padding. Only attention tells the sequences apart: each has a row in the cache.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, DynamicCache

from spasm_hub.engines.transformers.prefix_tree import KVCache

NAME = "spasm_hub_packed"
# Attending to this many tokens of padding costs about as much as one more call.
_PADDING_PER_CALL = {"cpu": 256}
_PADDING_PER_ACCELERATOR_CALL = 16_384


class Chunk(NamedTuple):
    """The tokens that one sequence adds, and the position of the first."""

    tokens: list[int]
    start: int

    @property
    def stop(self) -> int:
        return self.start + len(self.tokens)


@dataclass
class _Group:
    """Neighbouring rows that add equally many tokens, and share one attention call."""

    rows: slice
    tokens: slice
    length: int  # Of the longest row.
    positions: torch.Tensor  # [rows, new tokens]
    masks: dict[tuple[int | None, int], torch.Tensor] = field(default_factory=dict)
    bags: dict[torch.Size, tuple[torch.Tensor, torch.Tensor]] = field(default_factory=dict)

    def mask(self, window: int | None, repeats: int, dtype: torch.dtype) -> torch.Tensor:
        if (window, repeats) not in self.masks:
            earlier = torch.arange(self.length, device=self.positions.device)
            distance = self.positions.repeat(1, repeats)[:, None, :, None] - earlier
            hidden = (distance < 0) | (distance >= (window or self.length))
            zeros = torch.zeros_like(hidden, dtype=dtype)
            self.masks[window, repeats] = zeros.masked_fill_(hidden, -torch.inf)
        return self.masks[window, repeats]

    def attend_one(
        self,
        query: torch.Tensor,
        keys: torch.Tensor,
        values: torch.Tensor,
        mask: torch.Tensor,
        scale: float,
    ) -> torch.Tensor:
        """For one new token in each row. The CPU's fused kernel is made for many, and is slower."""
        # With queries in any other layout, this product takes a kernel that is half as fast.
        scores = keys[self.rows, :, : self.length] @ query[self.tokens].contiguous().mT
        weights = torch.add(mask, scores.mT, alpha=scale).softmax(-1)
        rows, heads, repeats, _ = weights.shape
        if weights.shape not in self.bags:
            starts = torch.arange(rows * heads).repeat_interleave(repeats) * values.shape[2]
            slots = (starts[:, None] + torch.arange(self.length)).flatten()
            self.bags[weights.shape] = slots, torch.arange(0, len(slots), self.length)
        # `weights @ values` as a table look-up, which is faster than a product of so few rows.
        sums, *_ = torch.embedding_bag(
            values[self.rows].flatten(0, 2),
            *self.bags[weights.shape],
            per_sample_weights=weights.flatten(),
        )
        return sums.view(rows, heads, repeats, -1)

    def attend_many(
        self,
        query: torch.Tensor,
        keys: torch.Tensor,
        values: torch.Tensor,
        mask: torch.Tensor,
        scale: float,
    ) -> torch.Tensor:
        by_row = query[self.tokens].unflatten(0, self.positions.shape)
        output = scaled_dot_product_attention(
            by_row.permute(0, 2, 3, 1, 4).flatten(2, 3),
            keys[self.rows, :, : self.length],
            values[self.rows, :, : self.length],
            mask,
            scale=scale,
        )
        return output.unflatten(2, (query.shape[2], -1)).permute(0, 3, 1, 2, 4).flatten(0, 1)


class PackedPass:
    """One forward pass, in which chunk i continues row i of the cache."""

    def __init__(self, chunks: Sequence[Chunk], cache: KVCache, device: torch.device) -> None:
        def per_token(values: list[int]) -> torch.Tensor:
            return torch.tensor(values, device=device)

        self.ids = per_token([token for chunk in chunks for token in chunk.tokens])
        self.positions = per_token([at for p in chunks for at in range(p.start, p.stop)])
        self._rows = per_token([row for row, chunk in enumerate(chunks) for _ in chunk.tokens])
        self._tensors = iter(cache)  # Layers take their two tensors in turn.
        self._groups = []
        first_token = 0
        padding = _PADDING_PER_CALL.get(device.type, _PADDING_PER_ACCELERATOR_CALL)
        for rows in _runs(chunks, padding):
            members = chunks[rows]
            tokens = slice(first_token, first_token + len(members) * len(members[0].tokens))
            length = max(chunk.stop for chunk in members)
            positions = self.positions[tokens].view(len(members), -1)
            self._groups.append(_Group(rows, tokens, length, positions))
            first_token = tokens.stop

    def attend(
        self,
        query: torch.Tensor,
        key: torch.Tensor,
        value: torch.Tensor,
        scaling: float | None = None,
        sliding_window: int | None = None,
        **_: Any,
    ) -> torch.Tensor:
        """Each tensor, and the result, is [tokens, heads, width]."""
        keys, values = next(self._tensors), next(self._tensors)
        keys[self._rows, :, self.positions] = key.to(keys.dtype)
        values[self._rows, :, self.positions] = value.to(values.dtype)
        # Query heads that share a key head become extra queries, so its keys are read once.
        queries = query.unflatten(1, (key.shape[1], -1)).to(keys.dtype)
        scale = scaling or query.shape[2] ** -0.5
        by_hand = keys.is_cpu and keys.dtype != torch.float16  # It could overflow unscaled.
        outputs = []
        for group in self._groups:
            mask = group.mask(sliding_window, queries.shape[2], keys.dtype)
            is_one = by_hand and group.positions.shape[1] == 1
            attend = group.attend_one if is_one else group.attend_many
            outputs.append(attend(queries, keys, values, mask, scale))
        output = torch.cat(outputs) if len(outputs) > 1 else outputs[0]
        return output.flatten(1, 2).to(query.dtype)


# From a pass, and the indices of some of its tokens, to the logits that follow those tokens.
Forward = Callable[[PackedPass, list[int]], torch.Tensor]


def sliding_windows(model: Any) -> list[int | None]:
    """How far back each layer looks, by the model's configuration."""
    return [getattr(x, "sliding_window", None) for x in DynamicCache(config=model.config).layers]


def _runs(chunks: Sequence[Chunk], padding_per_call: int) -> list[slice]:
    runs, first, longest = [], 0, chunks[0].stop
    for row, chunk in enumerate(chunks):
        padding = max((chunk.stop - longest) * (row - first), longest - chunk.stop)
        count = len(chunk.tokens)
        if count != len(chunks[first].tokens) or padding * count > padding_per_call:
            runs.append(slice(first, row))
            first, longest = row, 0
        longest = max(longest, chunk.stop)
    return [*runs, slice(first, len(chunks))]


def _attention(
    module: Any, query: Any, key: Any, value: Any, mask: Any, *, packed_pass: Any, **options: Any
) -> tuple[torch.Tensor, None]:
    by_token = (x[0].transpose(0, 1) for x in (query, key, value))
    return packed_pass.attend(*by_token, mask=mask, **options)[None], None


AttentionInterface.register(NAME, _attention)


def forward(model: Any, packed_pass: PackedPass, keep: list[int]) -> torch.Tensor:
    """The stock model's own pass, as a `Forward`."""
    config = model.config.get_text_config(decoder=True)
    usual, config._attn_implementation = config._attn_implementation, NAME
    try:
        return model(
            input_ids=packed_pass.ids[None],
            position_ids=packed_pass.positions[None],
            use_cache=False,
            logits_to_keep=packed_pass.ids.new_tensor(keep),
            packed_pass=packed_pass,
        ).logits[0]
    finally:
        config._attn_implementation = usual  # A trainer may use the same model between steps.
