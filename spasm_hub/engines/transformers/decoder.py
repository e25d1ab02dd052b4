"""The forward pass of Llama and its relatives, in a third of the stock model's operations.

On a CPU, the small operations between the matrix products take a quarter of a small model's time,
and more cores do not shorten them. This pass reads the stock model's weights and settings.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import Linear
from torch.nn.functional import rms_norm, silu

from spasm_hub.engines.linear import FastLinears, has_hooks
from spasm_hub.engines.products import Product
from spasm_hub.engines.transformers.attention import PackedPass, forward, sliding_windows

MODEL_TYPES = {"granite", "llama", "mistral", "qwen2", "qwen3", "smollm3"}


class FusedDecoder:
    @staticmethod
    def suits(model: Any) -> bool:
        config = model.config
        return (
            model.device.type == "cpu"
            and config.model_type in MODEL_TYPES
            and config.hidden_act == "silu"
            # A trainer may have wrapped them, to shard them or to keep a copy.
            and all(type(x).__name__.endswith("DecoderLayer") for x in model.model.layers)
            and all(
                type(module).__name__.endswith("RMSNorm")
                for name, module in model.named_modules()
                if name.endswith("norm")
            )
        )

    def __init__(self, model: Any, linears: FastLinears) -> None:
        self._model, self._linears = model, linears
        self._windows = sliding_windows(model)
        self._head_counts = model.config.num_attention_heads, model.config.num_key_value_heads
        self._projections: list[list[Product]] = []
        self._bypassed: list[Any] = []

    def forget(self) -> None:
        self._projections = []

    def __call__(self, packed_pass: PackedPass, keep: list[int]) -> Tensor:
        model, body, config = self._model, self._model.model, self._model.config
        if not self._projections:
            self._join_projections()
        if any(map(has_hooks, self._bypassed)):
            return forward(model, packed_pass, keep)
        hidden = body.embed_tokens(packed_pass.ids) * getattr(config, "embedding_multiplier", 1)
        cos, sin = (
            x.view(len(hidden), 1, 2, -1)
            for x in body.rotary_emb(hidden, packed_pass.positions[None])
        )
        return self._logits(hidden, (cos, sin * sin.new_tensor([[-1], [1]])), packed_pass, keep)

    # Faster than `no_grad`. The rotary embedding stays outside, as it may keep what it computes.
    @torch.inference_mode()
    def _logits(
        self,
        hidden: Tensor,
        rotation: tuple[Tensor, Tensor],
        packed_pass: PackedPass,
        keep: list[int],
    ) -> Tensor:
        model, body, config = self._model, self._model.model, self._model.config
        residual = getattr(config, "residual_multiplier", 1)
        last = body.layers[-1]
        for layer, window, (qkv, out, gate, up, down) in zip(
            body.layers, self._windows, self._projections, strict=True
        ):
            attention = layer.self_attn
            heads = self._heads(attention, qkv(_norm(layer.input_layernorm, hidden)), *rotation)
            attended = packed_pass.attend(*heads, attention.scaling, window).flatten(1)
            if layer is last and len(keep) < len(hidden):
                if not keep:
                    return hidden.new_empty(0, config.vocab_size)
                hidden, attended = hidden[keep], attended[keep]  # No later layer reads the rest.
            hidden.add_(out(attended), alpha=residual)
            normed = _norm(layer.post_attention_layernorm, hidden)
            hidden.add_(down(silu(gate(normed), inplace=True).mul_(up(normed))), alpha=residual)
        logits = model.lm_head(_norm(body.norm, hidden))
        return logits / config.logits_scaling if hasattr(config, "logits_scaling") else logits

    def _heads(
        self, attention: Any, qkv: Tensor, cos: Tensor, sin: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The queries, keys and values, as [tokens, heads, width]."""
        asking, shared = self._head_counts
        halves = qkv.view(len(qkv), -1, 2, attention.head_dim // 2)
        query, key, value = halves.flatten(2).split_with_sizes([asking, shared, shared], 1)
        if "q_norm" in attention._modules:
            query.copy_(_norm(attention.q_norm, query))
            key.copy_(_norm(attention.k_norm, key))
        if vars(attention).get("use_rope", True):
            rotated = halves[:, : asking + shared]
            swapped = rotated.flip(2)
            rotated.mul_(cos).addcmul_(swapped, sin)
        return query, key, value

    def _join_projections(self) -> None:
        model, groups = self._model, []
        for layer in model.model.layers:
            attention, mlp = layer.self_attn, layer.mlp
            groups += [(attention.q_proj, attention.k_proj, attention.v_proj), (attention.o_proj,)]
            groups += [(mlp.gate_proj,), (mlp.up_proj,), (mlp.down_proj,)]
        joined = self._linears.joined(groups)
        self._projections = [joined[at : at + 5] for at in range(0, len(joined), 5)]
        # A projection with an adapter or a hook is called as a module, so its hooks run.
        special = (x for group in groups for x in group if type(x) is not Linear or has_hooks(x))
        called = {module for projection in special for module in projection.modules()}
        modules = [model, model.model, model.model.norm, *model.model.layers.modules()]
        self._bypassed = [module for module in modules if module not in called]


def _norm(module: Any, hidden: Tensor) -> Tensor:
    return rms_norm(hidden, hidden.shape[-1:], module.weight, module.variance_epsilon)
