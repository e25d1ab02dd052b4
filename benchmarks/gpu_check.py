"""Runs the CUDA paths on models of real shapes with random weights, and prints time and memory.

    python -m benchmarks.gpu_check [--shape 135m|8b] [CHECK...]

It shows that they run and what they need. The models babble, so it says nothing about quality.
"""

import argparse
import asyncio
import math
import sys
import tempfile
import time
import traceback
from pathlib import Path

import numpy as np
import torch
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM
from transformers import AutoModelForSequenceClassification as AutoClassifier

import spasm_hub
from spasm_hub.engines import open_engine
from spasm_hub.engines.base import NliPair
from spasm_hub.engines.chat_template import render
from spasm_hub.engines.transformers import TransformersEngine
from spasm_hub.recipes.models import ModelSpec
from tests.support.runs import make_dataset
from tests.support.tiny_models import ask, by_generate, tiny_tokenizer

_SIZES = ("hidden_size", "intermediate_size", "num_hidden_layers", "num_attention_heads")
_SIZES += ("num_key_value_heads", "vocab_size")
SHAPES = {"135m": (576, 1536, 30, 9, 3, 49_152), "8b": (4096, 14_336, 32, 32, 8, 128_256)}


def chat_model(shape, dtype):
    tokenizer = tiny_tokenizer()
    sizes = dict(zip(_SIZES, SHAPES[shape], strict=True))
    ends = {"eos_token_id": tokenizer.eos_token_id, "pad_token_id": tokenizer.pad_token_id}
    config = AutoConfig.for_model("llama", max_position_embeddings=8192, **sizes, **ends)
    torch.manual_seed(0)
    with torch.device("cuda"):
        return AutoModelForCausalLM.from_config(config, dtype=dtype).eval()


@torch.no_grad()
def babbler(args):
    """One large feature acts as the head's bias, so it says some letters and ends its turn."""
    if not (folder := args.work / "babbler").is_dir():
        model, tokenizer = chat_model(args.shape, torch.bfloat16), tiny_tokenizer()
        width = model.config.hidden_size
        model.model.embed_tokens.weight[:, 0] = width / 4
        bias = model.lm_head.weight[:, 0]
        bias[:] = -10 / math.sqrt(width)
        bias[[*tokenizer.encode("abcdefghijklmno "), tokenizer.eos_token_id]] = 8 / math.sqrt(width)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return str(folder)


def complete_all(model, requests):
    async def work():
        async with TransformersEngine.from_model(model, tiny_tokenizer(), concurrency=64) as engine:
            await engine.complete(ask("Warm up.", max_tokens=4))
            started = time.perf_counter()
            replies = await asyncio.gather(*map(engine.complete, requests))
            return replies, time.perf_counter() - started

    return asyncio.run(work())


def exact(args):
    model = chat_model(args.shape, torch.float32)
    requests = [ask(f"Line {n}. " * (n + 1), max_tokens=12) for n in range(8)]
    replies, _ = complete_all(model, requests)
    with torch.device("cuda"):
        pairs = zip(requests, replies, strict=True)
        same = sum(by_generate(model, one) == list(reply.sampled_ids) for one, reply in pairs)
    assert same == len(requests), same
    return f"{same} greedy replies in float32 equal those of generate"


def speed(args):
    model, tokenizer = chat_model(args.shape, torch.bfloat16), tiny_tokenizer()
    requests = [ask(f"{n} " + "Some words. " * (10 + n), max_tokens=64) for n in range(64)]
    replies, seconds = complete_all(model, requests)
    prompts = {"input_ids": [render(tokenizer, one.messages) for one in requests]}
    batch = tokenizer.pad(prompts, padding_side="left", return_tensors="pt").to("cuda")
    for tokens in (4, 64):
        started = time.perf_counter()
        model.generate(**batch, max_new_tokens=tokens, min_new_tokens=tokens).cpu()
    padded = 64 * len(requests) / (time.perf_counter() - started)
    ours = sum(reply.output_tokens for reply in replies) / seconds
    return f"{ours:,.0f} tokens a second in bfloat16, and {padded:,.0f} with padded generate"


def encoders(args):
    """DeBERTa-v3-base and MiniLM-L6, each beside its own result on the CPU."""
    labels = dict(enumerate(["entailment", "neutral", "contradiction"]))
    relative = {"relative_attention": True, "position_buckets": 256, "share_att_key": True}
    relative |= {"pos_att_type": ["p2c", "c2p"], "position_biased_input": False}
    base = dict(zip(_SIZES, (768, 3072, 12, 12), strict=False)) | {"pooler_hidden_size": 768}
    small = dict(zip(_SIZES, (384, 1536, 6, 12), strict=False))
    deberta = AutoConfig.for_model("deberta-v2", id2label=labels, **base, **relative)
    models = {
        "nli": AutoClassifier.from_config(deberta),
        "embedder": AutoModel.from_config(AutoConfig.for_model("bert", **small)),
    }

    async def read(engine, device):
        spec = ModelSpec(engine=engine, model=str(args.work / engine), device=device)
        texts = ["I have a cat.", "I have never had a pet, and I want none."]
        async with open_engine(spec) as opened:
            if engine == "nli":
                return np.array((await opened.classify([NliPair(*texts)])).probabilities)
            return np.array((await opened.embed(texts)).vectors)

    gaps = {}
    for engine, model in models.items():
        model.save_pretrained(args.work / engine)
        tiny_tokenizer().save_pretrained(args.work / engine)
        on_gpu, on_cpu = (asyncio.run(read(engine, device)) for device in ("cuda", "cpu"))
        gaps[engine] = round(float(abs(on_gpu - on_cpu).max()), 4)
    assert max(gaps.values()) < 0.02, gaps
    return f"the largest differences from the CPU are {gaps}"


def _data(args):
    return make_dataset(args.work / "data", personas=48, domains=["open_ended"]).folder


def _recipe(args):
    return {
        "models": {
            "chat": {"engine": "transformers", "model": babbler(args)},
            "nli": {"engine": "nli", "model": str(args.work / "nli")},
        },
        "pairings": [{"client": "chat", "responder": "chat"}],
        "domains": ["open_ended"],
        "turns": {"max": 4},
        "replies": {"max_tokens": 100, "temperature": 1},
        "judge": {"model": "nli", "embedder": str(args.work / "embedder")},
    }


def _train(args, method, model, **options):
    trainer = getattr(spasm_hub, f"train_{method}")
    log = trainer(_data(args), model=model, out=args.work / method, **options).log
    assert all(math.isfinite(value) for entry in log for value in entry.values() if value)
    return log


def run(args):
    return str(spasm_hub.run(_recipe(args), args.work / "run")).partition("\n")[0]


def sft(args):
    log = _train(args, "sft", babbler(args), max_steps=20, batch_size=4, learning_rate=5e-3)
    assert log[-1]["validation_loss"] < log[0]["loss"]
    return f"the loss went from {log[0]['loss']:.2f} to {log[-1]['validation_loss']:.2f}"


def kto(args):
    return f"{len(_train(args, 'kto', args.work / 'sft', max_steps=4))} entries were logged"


def ppo(args):
    keys = {"recipe": _recipe(args), "settings": "lora_8b", "max_steps": 2, "utterances": 8}
    return f"the last step's KL was {_train(args, 'ppo', babbler(args), **keys)[-1]['kl']:.3g}"


def evaluate(args):
    keys = {"recipe": _recipe(args), "lengths": 4, "personas": 8, "out": args.work / "evaluation"}
    found = spasm_hub.evaluate(["chat", args.work / "ppo"], _data(args), **keys)
    return f"{len(found.rows)} models were compared"


def main():
    checks = {f.__name__: f for f in (exact, speed, encoders, run, sft, kto, ppo, evaluate)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checks", nargs="*", help="Later ones need what encoders and sft saved.")
    parser.add_argument("--shape", choices=SHAPES, default="135m")
    args = parser.parse_args()
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}, shape {args.shape}")
    with tempfile.TemporaryDirectory() as folder:
        args.work, failed = Path(folder), False
        for name in args.checks or checks:
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
            started = time.perf_counter()
            try:
                said = checks[name](args)
            except Exception:
                traceback.print_exc()
                said, failed = "FAILED", True
            seconds, peak = time.perf_counter() - started, torch.cuda.max_memory_allocated() / 1e9
            print(f"{name} ({seconds:.0f} s, {peak:.1f} GB): {said}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
