"""What each way of multiplying on a CPU does to a model's predictions of real chats.

    python -m benchmarks.cpu_precision CHATS [--model NAME] [--tokens 3000]

CHATS is JSON Lines with `messages` or `turns` in OpenAI's form. The reference is the stock model in
float32. Eight-bit products are simulated, with a scale for each row and for each output.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click
import torch

from spasm_hub.engines.linear import FastLinears
from spasm_hub.engines.loading import load_chat_model, load_chat_tokenizer
from spasm_hub.engines.products import bfloat16_is_faster
from spasm_hub.recipes.models import ModelSpec

CHAT_TOKENS = 200  # Only each chat's start is read, so that there are many chats.


def in_eight_bits(matrix: torch.Tensor) -> torch.Tensor:
    step = matrix.abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
    return (matrix / step).round() * step


@contextmanager
def bfloat16_products(model: Any) -> Iterator[None]:
    """A CPU without the instructions rounds each product's input and output, as they would."""
    if bfloat16_is_faster():
        with FastLinears(model, bfloat16=True).installed():
            yield
        return
    with ExitStack() as hooks:
        for layer in model.base_model.modules():
            if isinstance(layer, torch.nn.Linear):
                before = layer.register_forward_pre_hook(lambda _, x: x[0].bfloat16().float())
                after = layer.register_forward_hook(lambda *call: call[-1].bfloat16().float())
                hooks.callback(before.remove)
                hooks.callback(after.remove)
        yield


@contextmanager
def eight_bit_products(model: Any) -> Iterator[None]:
    """It rounds the weights for good, so it comes last."""
    for layer in model.base_model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight.copy_(in_eight_bits(layer.weight))
            layer.register_forward_pre_hook(lambda _, rows: in_eight_bits(rows[0]))
    with FastLinears(model, copy=False).installed():
        yield


@click.command(help=__doc__)
@click.argument("chats", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "name", default="HuggingFaceTB/SmolLM2-360M-Instruct", show_default=True)
@click.option("--tokens", default=3000, show_default=True)
@torch.no_grad()
def main(chats: Path, name: str, tokens: int) -> None:
    spec = ModelSpec(engine="transformers", model=name, device="cpu")
    model, tokenizer = load_chat_model(spec), load_chat_tokenizer(spec)
    texts: list[torch.Tensor] = []
    for row in map(json.loads, chats.read_text(encoding="utf-8").splitlines()):
        ids = tokenizer.apply_chat_template(row.get("messages") or row["turns"], return_dict=False)
        texts.append(torch.tensor(ids[:CHAT_TOKENS]))
        if sum(map(len, texts)) >= tokens:
            break
    targets = torch.cat([ids[1:] for ids in texts])[:, None]

    def predict() -> torch.Tensor:
        return torch.cat([model(ids[None, :-1]).logits[0].log_softmax(-1) for ids in texts])

    true = predict()
    loss = -true.gather(1, targets).mean()
    print(f"{len(targets):,} tokens of {len(texts)} chats, loss {loss:.4f}")
    ways = {
        "float32, 16-bit storage": lambda: FastLinears(model).installed(),
        "bfloat16 products": lambda: bfloat16_products(model),
        "eight-bit products": lambda: eight_bit_products(model),
    }
    for way, installed in ways.items():
        with installed():
            found = predict()
        same = (found.argmax(-1) == true.argmax(-1)).double().mean()
        gaps = torch.sub(true, found, out=found)
        rises = gaps.gather(1, targets)
        margin = 1.96 * rises.std() / len(rises) ** 0.5
        divergence = gaps.mul_(true.exp()).sum(-1).mean()
        print(
            f"{way:24} loss {rises.mean():+.5f} ± {margin:.5f}   KL {divergence:.5f}   "
            f"same top token {same:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
