"""What the training experiments share."""

import argparse
import json
import time
from pathlib import Path

from spasm_hub.engines.embedder import EmbedderEngine
from spasm_hub.recipes.default_models import ENGLISH
from spasm_hub.recipes.models import ModelSpec

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"


def parser(description, out, **inputs):
    options = argparse.ArgumentParser(description=description.partition("\n")[0])
    for name, meaning in inputs.items():
        options.add_argument(name, type=Path, help=meaning)
    options.add_argument("stages", nargs="*", metavar="STAGE", help="By default, all of them.")
    options.add_argument("--out", type=Path, default=Path(out))
    options.add_argument("--dtype", default="auto", help="bfloat16 is faster on some CPUs.")
    options.add_argument("--samples", type=int, default=4, help="Dialogues to print the lines of.")
    return options


def run_stages(options, stages):
    args, named = options.parse_intermixed_args(), {stage.__name__: stage for stage in stages}
    if unknown := set(args.stages) - named.keys():
        options.error(f"'{unknown.pop()}' is not a stage. Choose from: {', '.join(named)}.")
    args.out = args.out.resolve()
    for name in args.stages or named:
        started, cpu = time.monotonic(), time.process_time()
        named[name](args)
        seconds, cpu_seconds = time.monotonic() - started, time.process_time() - cpu
        print(f"{name}: {seconds:,.0f} s, {cpu_seconds:,.0f} CPU s\n", flush=True)


def embedder(model=ENGLISH["embedder"]):
    return EmbedderEngine(ModelSpec(engine="embedder", model=model)).encode


def interval(estimate, form=".3f"):
    value, low, high = (estimate[part] for part in ("value", "low", "high"))
    if value is None:
        return "unknown"
    return f"{value:{form}}" + ("" if low is None else f" [{low:{form}}, {high:{form}}]")


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
