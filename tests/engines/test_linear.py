import weakref

import pytest
import torch

from spasm_hub.engines import linear, products
from tests.support.tiny_models import tiny_model

IDS = torch.arange(40).view(2, 20)


@pytest.mark.parametrize("room", [0, 10_000, 2**30])
def test_the_output_is_the_same_however_many_weights_are_copied(monkeypatch, room):
    monkeypatch.setattr(linear, "MOST_COPIED_BYTES", room)
    copied, pack = [], products.packed
    monkeypatch.setattr(
        products, "packed", lambda x, *a, **k: copied.append(x.nbytes) or pack(x, *a, **k)
    )
    model = tiny_model(attention_bias=True)
    torch.nn.init.normal_(model.model.layers[0].self_attn.v_proj.bias)
    fast = linear.FastLinears(model)
    with torch.no_grad(), fast.installed():
        logits = model(IDS).logits
    torch.testing.assert_close(logits, model(IDS).logits, atol=1e-4, rtol=1e-4)
    assert sum(copied) <= room
    assert bool(copied) == bool(room and fast._forwards)


def test_forgetting_takes_up_new_weights():
    model = tiny_model()
    fast = linear.FastLinears(model)
    with torch.no_grad(), fast.installed():
        before = model(IDS).logits
        model.lm_head.weight.data *= 2
        fast.forget()
        torch.testing.assert_close(model(IDS).logits, 2 * before)


def test_bfloat16_differs_only_by_rounding():
    model = tiny_model(initializer_range=0.1).bfloat16()
    with torch.no_grad(), linear.FastLinears(model).installed():
        logits = model(IDS).logits
    torch.testing.assert_close(logits, model(IDS).logits, atol=0.03, rtol=0.03)


@pytest.mark.parametrize("tied", [False, True])
def test_in_place_only_a_shared_weight_is_held_twice(tied):
    model = tiny_model(tie_word_embeddings=tied)
    expected = model(IDS).logits.detach()
    originals = [weakref.ref(x.weight) for x in model.modules() if isinstance(x, torch.nn.Linear)]
    fast = linear.FastLinears(model, in_place=True)
    if not fast._forwards:
        pytest.skip("This CPU does not use oneDNN's layers.")
    for _ in range(2):
        with torch.no_grad(), fast.installed():
            torch.testing.assert_close(model(IDS).logits, expected, atol=1e-4, rtol=1e-4)
        fast.forget()
    assert sum(weight() is not None for weight in originals) == tied
