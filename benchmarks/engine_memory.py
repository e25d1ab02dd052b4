"""The memory that the `transformers` engine takes for one short reply, beside the model's size.

python -m benchmarks.engine_memory [MODEL] [--dtype auto]

It counts what the process holds, and not the model's files, which the system may cache. Linux only.
"""

import asyncio
import time

import click
import psutil

from spasm_hub.engines.base import Request
from spasm_hub.engines.transformers import TransformersEngine
from spasm_hub.recipes.models import ModelSpec

GIB = 2**30


def held() -> int:
    memory = psutil.Process().memory_info()
    return memory.rss - memory.shared


async def measure(spec: ModelSpec) -> None:
    before = peak = held()
    start = time.perf_counter()
    request = Request([{"role": "user", "content": "Name three rivers."}], "client", 12)
    async with TransformersEngine(spec) as engine:
        reply = asyncio.create_task(engine.complete(request))
        while not reply.done():
            peak = max(peak, held())
            await asyncio.sleep(0.05)
        print(f"{time.perf_counter() - start:.0f} s: {reply.result().text!r}")
        print(
            f"Weights in float32 {4 * engine._model.num_parameters() / GIB:.2f} GiB, "
            f"peak {(peak - before) / GIB:.2f}, once running {(held() - before) / GIB:.2f}"
        )


@click.command(help=__doc__)
@click.argument("model", default="HuggingFaceTB/SmolLM3-3B")
@click.option("--dtype", default="auto", show_default=True)
def main(model: str, dtype: str) -> None:
    asyncio.run(measure(ModelSpec(engine="transformers", model=model, device="cpu", dtype=dtype)))


if __name__ == "__main__":
    main()
