"""Finds out, by trying, which kinds of batch give a model's true output."""

from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from spasm_hub.engines.transformers.attention import (
    Chunk,
    Forward,
    PackedPass,
    forward,
    sliding_windows,
)
from spasm_hub.engines.transformers.prefix_tree import KVCache

_FIRST, _SECOND = [41, 97, 13, 58, 72, 29, 86], [64, 35, 90, 17]
_UNDERSTOOD_OPTIONS = {"scaling", "sliding_window", "dropout", "position_ids", "is_causal"}
# A real fault of the model shows again on the path that is taken instead.
_MISFITS = TypeError, ValueError, IndexError, AttributeError, RuntimeError


class _LayerProbe(PackedPass):
    """Notes what each layer asks of attention, and computes none."""

    def __init__(self, device: torch.device) -> None:
        super().__init__([Chunk(_SECOND, 0)], [], device)
        self.layout: KVCache = []
        self.windows: list[int | None] = []
        self.options: set[str] = set()

    def attend(self, query: Any, key: Any, value: Any, *_: Any, **options: Any) -> torch.Tensor:
        self.layout += [value.new_empty(0, x.shape[1], 0, x.shape[2]) for x in (key, value)]
        self.windows.append(options.get("sliding_window"))
        self.options |= {name for name, x in options.items() if x is not None and x is not False}
        return query.new_zeros(*query.shape[:2], value.shape[2])


def packed_layout(model: Any) -> KVCache | None:
    """Empty cache tensors of the right shapes, or None if packed attention does not suit."""
    if not model._supports_attention_backend or _positions_depend_on_length(model):
        return None
    layers = DynamicCache(config=model.config).layers
    if any(type(layer) not in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers):
        return None
    probe = _LayerProbe(model.device)
    try:
        forward(model, probe, [0])
    except _MISFITS:
        return None
    windows = sliding_windows(model)
    if probe.windows[: len(windows)] != windows or probe.options - _UNDERSTOOD_OPTIONS:
        return None
    return probe.layout


def packs_truly(model: Any, layout: KVCache, run: Forward) -> bool:
    """Whether packed passes through `run` give the true output."""
    cache = [x.new_zeros(2, x.shape[1], len(_FIRST), x.shape[3]) for x in layout]
    openings = [Chunk(_FIRST[:-1], 0), Chunk(_SECOND[:-1], 0)]
    endings = [Chunk(tokens[-1:], len(tokens) - 1) for tokens in (_FIRST, _SECOND)]
    try:
        run(PackedPass(openings, cache, model.device), [0])
        logits = run(PackedPass(endings, cache, model.device), [0, 1])
    except _MISFITS:
        return False
    return _is_true_output(model, logits)


def tolerates_padding(model: Any) -> bool:
    if _positions_depend_on_length(model):
        return False
    gap = [0] * (len(_FIRST) - len(_SECOND))
    ids = torch.tensor([_FIRST, gap + _SECOND], device=model.device)
    return _is_true_output(model, _next_logits(model, ids))


def _positions_depend_on_length(model: Any) -> bool:
    """Some rotary embeddings switch their frequencies by the longest sequence in the batch."""
    rope = getattr(model.config.get_text_config(decoder=True), "rope_parameters", None) or {}
    kinds = [x.get("rope_type") for x in (rope, *rope.values()) if isinstance(x, dict)]
    return "longrope" in kinds  # "dynamic" only switches past the context, which is refused.


def _is_true_output(model: Any, logits: torch.Tensor) -> bool:
    alone = [torch.tensor([tokens], device=model.device) for tokens in (_FIRST, _SECOND)]
    expected = torch.cat([_next_logits(model, ids) for ids in alone])
    allowed = (expected > -1e4).all(0)  # Some models rule tokens out with a huge penalty.
    error = (logits.float() - expected)[:, allowed].std(-1) / expected[:, allowed].std(-1)
    return bool(error.max() < (1e-3 if model.dtype == torch.float32 else 0.1))


def _next_logits(model: Any, ids: torch.Tensor) -> torch.Tensor:
    output = model.generate(
        ids,
        attention_mask=(ids != 0).long(),
        max_new_tokens=1,
        output_logits=True,
        return_dict_in_generate=True,
    )
    return output.logits[0].float()
