"""Multiplying by a weight on an x86 CPU, with the weight laid out once for the best kernel.

PyTorch's default rearranges a weight at every product, which is most of the cost at a decoding
step's few rows, and on AMD's processors it leaves the widest instructions unused.
"""

from collections.abc import Callable

import torch
from torch import Tensor

Product = Callable[[Tensor], Tensor]  # From rows to `rows @ weight.T + bias`.

_USUAL_ROWS = 32
# FBGEMM passes over a weight again for every few rows, so it gets pieces that stay in the cache.
_PIECE_OUTPUTS = 4096
_FLOAT32_ROUNDING = 1e-6  # A product in float32 has about this relative error by itself.


def is_supported(dtype: torch.dtype) -> bool:
    return (
        torch.backends.mkldnn.is_available()
        and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        and (
            dtype == torch.float32
            or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())
        )
    )


def bfloat16_is_faster() -> bool:
    """Whether the CPU has instructions for it. The others emulate it, many times slower."""
    return (
        is_supported(torch.bfloat16)
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    )


def packed(weight: Tensor, bias: Tensor | None, *, bfloat16: bool = False) -> Product:
    """A product that holds a copy of the weight, in 16 bits if that leaves the weight as it is.

    Most models are published in 16 bits, and decoding waits for memory, so this is much faster.
    The arithmetic stays in the weight's type, unless `bfloat16` allows rounding the rows.
    """
    if weight.dtype == torch.float32:
        if bfloat16 and _fits(weight, torch.bfloat16):
            rounded = packed(weight.bfloat16(), None)
            if bias is None:
                return lambda rows: rounded(rows.bfloat16()).float()
            return lambda rows: rounded(rows.bfloat16()) + bias
        if _has_fbgemm() and _fits(weight, torch.float16):
            return _stored_in_float16(weight, bias)
    return unpacked(torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS), bias)


def unpacked(weight: Tensor, bias: Tensor | None) -> Product:
    """A product that reads the weight where it lies."""
    multiply = torch.ops.mkldnn._linear_pointwise.default
    return lambda rows: multiply(rows, weight, bias, "none", [], "")


def side_by_side(products: list[Product]) -> Product:
    if len(products) == 1:
        return products[0]
    return lambda rows: torch.cat([product(rows) for product in products], -1)


def _has_fbgemm() -> bool:
    return torch.backends.quantized.engine in ("x86", "fbgemm") and hasattr(
        torch.ops.quantized, "linear_dynamic_fp16"
    )


def _fits(weight: Tensor, dtype: torch.dtype) -> bool:
    # In small pieces, so that the check stays in the cache and ends at the first misfit.
    return all(
        (piece - piece.to(dtype)).norm() <= _FLOAT32_ROUNDING * piece.norm()
        for piece in weight.split(128)
    )


def _stored_in_float16(weight: Tensor, bias: Tensor | None) -> Product:
    if len(weight) > _PIECE_OUTPUTS:
        pieces = [slice(at, at + _PIECE_OUTPUTS) for at in range(0, len(weight), _PIECE_OUTPUTS)]
        return side_by_side(
            [_stored_in_float16(weight[x], None if bias is None else bias[x]) for x in pieces]
        )
    stored = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    multiply = torch.ops.quantized.linear_dynamic_fp16.default
    return lambda rows: multiply(rows, stored)
