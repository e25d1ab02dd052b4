from math import log2

import pytest
import torch

from spasm_hub.engines import products

pytestmark = pytest.mark.skipif(
    not products.is_supported(torch.float32), reason="This CPU keeps PyTorch's own products."
)


def error_of(weight, bias, rows, **options):
    found = products.packed(weight, bias, **options)(rows)
    expected = rows.double() @ weight.double().T + (0 if bias is None else bias)
    assert (found.shape, found.dtype) == (expected.shape, torch.float32)
    return (found - expected).norm() / expected.norm()


@pytest.mark.parametrize("published", [torch.bfloat16, torch.float16, torch.float32])
@pytest.mark.parametrize("scale", [1e-8, 1e-4, 0.02, 1e5])  # Float16 holds only some of these.
@pytest.mark.parametrize("shape", [(1, 7), (50, 600), (4101, 24)])
def test_no_weight_loses_precision_by_how_it_is_stored(published, scale, shape):
    torch.manual_seed(0)
    weight = torch.randn(shape).to(published).float() * 2 ** round(log2(scale))
    for bias, rows in (None, (1,)), (torch.randn(shape[0]) * scale, (2, 65)):
        assert error_of(weight, bias, torch.randn(*rows, shape[1])) < 2e-6


def test_weights_published_in_16_bits_are_stored_in_16_bits(monkeypatch):
    monkeypatch.setattr(products, "unpacked", None)
    weight = (0.02 * torch.randn(64, 64)).bfloat16().float()
    assert error_of(weight, None, torch.randn(3, 64)) < 2e-6


@pytest.mark.skipif(not products.bfloat16_is_faster(), reason="This CPU has no bfloat16.")
def test_bfloat16_never_rounds_a_trained_change_away():
    torch.manual_seed(0)
    weight, bias, rows = torch.randn(64, 64).bfloat16().float(), torch.randn(64), torch.randn(3, 64)
    assert 1e-4 < error_of(weight, bias, rows, bfloat16=True) < 5e-3
    assert error_of(weight + 1e-4 * torch.randn(64, 64), bias, rows, bfloat16=True) < 2e-6
