"""Output tokens per second of the `transformers` engine and its peers.

    python -m benchmarks.embedded_engine [WORKLOAD...] [--checkout FOLDER] [--vllm-python PYTHON]
        [--llama-server PROGRAM --gguf FILE] [--avx2]

Every contender runs the same model on the CPU, in a process of its own, and samples the same number
of tokens for each line: nobody may end a line early. Loading is not timed. All compute in float32,
except llama.cpp, which uses the weights of its file, and `auto`, the engine with `dtype: auto`.
"""

import asyncio
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click

from benchmarks.llama_cpp import llama_server
from spasm_hub.corpus.records import Briefing, Line, Message, Speaker
from spasm_hub.generation.projection import project
from spasm_hub.recipes.models import ModelSpec

TEMPERATURE = 0.7
AT_ONCE = 32  # Dialogues.
AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "FBGEMM_ENABLE_INSTRUCTIONS": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}
PEOPLE = [
    ("a night nurse in Leeds", "sleeping badly", "worn out"),
    ("a baker in Lyon", "a rising rent", "anxious"),
    ("a law student in Nairobi", "a failed exam", "ashamed"),
    ("a bus driver in Osaka", "an ageing father", "guilty"),
    ("a programmer in Lima", "a move abroad", "hopeful"),
    ("a retired teacher in Perth", "long empty days", "lonely"),
    ("a plumber in Gdansk", "a quarrel with a brother", "angry"),
    ("a florist in Austin", "a coming wedding", "overwhelmed"),
]
CUES = ["Begin.", "Say what is on your mind.", "Open with a question.", "Start with today."]
Speak = Callable[[list[Message], int, str], Awaitable[tuple[str, int]]]


@dataclass(frozen=True)
class Workload:
    size: str = "135M"
    dialogues: int = 32
    lines: int = 8
    tokens: tuple[int, int] = (32, 32)  # The least and the most in a line.

    @property
    def spec(self) -> ModelSpec:
        model = f"HuggingFaceTB/SmolLM2-{self.size}-Instruct"
        return ModelSpec(engine="transformers", model=model, device="cpu", dtype="float32")

    def length(self, dialogue: int, line: int) -> int:
        return random.Random(f"{dialogue} {line}").randint(*self.tokens)


WORKLOADS = {
    "equal": Workload(),
    "ragged": Workload(tokens=(8, 56)),
    "360m": Workload(size="360M", lines=4),
    "tenfold": Workload(dialogues=320),
    "short": Workload(dialogues=16, lines=2, tokens=(16, 16)),
}


def view(dialogue: int, lines: list[Line]) -> list[Message]:
    who, concern, mood = PEOPLE[dialogue % len(PEOPLE)]
    briefing = Briefing(
        f"You are {who}. You feel {mood} because of {concern}, and you have told nobody so far. "
        "You want to be heard, and to leave with one thing that you can try this week. You are "
        "chatting with a friend. Stay in your role, and write one to three sentences at a time.",
        "You are a warm, casual friend. Listen, ask what you need to know, and offer one idea at "
        "a time. Stay in your role, and write one to three sentences at a time.",
        CUES[dialogue // len(PEOPLE) % len(CUES)],
    )
    return project(lines, next_speaker(lines), briefing)


def next_speaker(lines: list[Line]) -> Speaker:
    return "responder" if len(lines) % 2 else "client"


async def converse(
    workload: Workload, speak: Speak, release: Callable[[str], None] = lambda _: None
) -> tuple[int, float]:
    """Tokens and seconds, with no barrier between the turns of the dialogues under way."""
    window = asyncio.Semaphore(AT_ONCE)

    async def dialogue(number: int) -> int:
        lines: list[Line] = []
        total = 0
        async with window:
            for line in range(workload.lines):
                length = workload.length(number, line)
                text, count = await speak(view(number, lines), length, str(number))
                lines.append(Line(next_speaker(lines), text))
                total += count
        release(str(number))
        return total

    # With several batch sizes, so that no compiling is left for the timed part.
    warm_up: list[Message] = [{"role": "user", "content": "Warm up."}]
    await asyncio.gather(*(speak(warm_up, length, f"warm-up {length}") for length in (2, 3, 4, 6)))
    start = time.perf_counter()
    counts = await asyncio.gather(*map(dialogue, range(workload.dialogues)))
    return sum(counts), time.perf_counter() - start


def load(workload: Workload) -> tuple[Any, Any]:
    from spasm_hub.engines.loading import load_chat_model, load_chat_tokenizer

    model, tokenizer = load_chat_model(workload.spec), load_chat_tokenizer(workload.spec)

    def never_end(_: Any, __: Any, logits: Any) -> None:
        logits[..., tokenizer.eos_token_id] = -1e9

    model.lm_head.register_forward_hook(never_end)
    return model, tokenizer


async def ours(workload: Workload, dtype: str = "float32") -> tuple[int, float]:
    from spasm_hub.engines.base import Request
    from spasm_hub.engines.transformers import TransformersEngine

    async def speak(messages: list[Message], length: int, session: str) -> tuple[str, int]:
        request = Request(messages, "client", length, TEMPERATURE, session=session)
        completion = await engine.complete(request)
        return completion.text, completion.output_tokens

    async with TransformersEngine.from_model(*load(workload), dtype=dtype) as engine:
        return await converse(workload, speak, engine.release)


async def padded(workload: Workload) -> tuple[int, float]:
    """One `generate` for each turn, which reads the histories again."""
    model, tokenizer = load(workload)
    tokenizer.padding_side = "left"
    model.generate(**tokenizer("Warm up.", return_tensors="pt"), max_new_tokens=4)
    dialogues: list[list[Line]] = [[] for _ in range(workload.dialogues)]
    total, start = 0, time.perf_counter()
    for line in range(workload.lines):
        lengths = [workload.length(number, line) for number in range(workload.dialogues)]
        views = [view(number, lines) for number, lines in enumerate(dialogues)]
        batch = tokenizer.apply_chat_template(
            views, add_generation_prompt=True, padding=True, return_tensors="pt"
        )
        output = model.generate(
            **batch, max_new_tokens=max(lengths), do_sample=True, temperature=TEMPERATURE, top_k=0
        )
        replies = output[:, batch["input_ids"].shape[1] :]
        for lines, ids, length in zip(dialogues, replies, lengths, strict=True):
            text = tokenizer.decode(ids[:length], skip_special_tokens=True)
            lines.append(Line(next_speaker(lines), text))
            total += len(ids[:length])
    return total, time.perf_counter() - start


async def vllm(workload: Workload) -> tuple[int, float]:
    """vLLM's own asynchronous engine with prefix caching, and none of this project's code."""
    os.environ |= {"VLLM_NO_USAGE_STATS": "1", "VLLM_HOST_IP": "127.0.0.1"}
    os.environ.setdefault("VLLM_CPU_KVCACHE_SPACE", "2")
    # Left alone, it keeps one core from the model.
    os.environ.setdefault("VLLM_CPU_OMP_THREADS_BIND", f"0-{(os.cpu_count() or 1) - 1}")
    from vllm import AsyncEngineArgs, SamplingParams
    from vllm.sampling_params import RequestOutputKind
    from vllm.v1.engine.async_llm import AsyncLLM

    arguments = AsyncEngineArgs(
        model=workload.spec.model, dtype="float32", enforce_eager=True, max_model_len=2048
    )
    engine = AsyncLLM.from_engine_args(arguments)

    async def speak(messages: list[Message], length: int, session: str) -> tuple[str, int]:
        ids = engine.get_tokenizer().apply_chat_template(
            messages, add_generation_prompt=True, return_dict=False
        )
        sampling = SamplingParams(
            max_tokens=length,
            temperature=TEMPERATURE,
            ignore_eos=True,
            output_kind=RequestOutputKind.FINAL_ONLY,
        )
        outputs = engine.generate({"prompt_token_ids": ids}, sampling, f"{session} {len(ids)}")
        (reply,) = [output.outputs[0] async for output in outputs]
        return reply.text, len(reply.token_ids)

    try:
        return await converse(workload, speak)
    finally:
        engine.shutdown()


async def llama_cpp(workload: Workload, program: str, gguf: str) -> tuple[int, float]:
    """Each speaker keeps a slot of its own, so the server reads no text twice."""
    import torch
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(workload.spec.model)
    spoken: Counter[str] = Counter()

    async def speak(messages: list[Message], length: int, session: str) -> tuple[str, int]:
        slot = int(session) % AT_ONCE + spoken[session] % 2 * AT_ONCE if session.isdigit() else -1
        spoken[session] += 1
        ids = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
        sampling = {"n_predict": length, "temperature": TEMPERATURE, "ignore_eos": True}
        body = {"prompt": ids, "id_slot": slot, "return_tokens": True, **sampling}
        async with client.post("/completion", json=body) as response:
            reply = await response.json()
        text = tokenizer.decode(reply["tokens"], skip_special_tokens=True)
        return text, reply["tokens_predicted"]

    async with llama_server(program, gguf, 2 * AT_ONCE, torch.get_num_threads()) as client:
        return await converse(workload, speak)


def measure(python: str, folder: Path, arguments: list[str]) -> tuple[int, float]:
    """Runs the copy of this script that lies in `folder`, on the package that lies there."""
    command = [python, "-m", "benchmarks.embedded_engine", *arguments]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    result = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=environment)
    if result.returncode:
        raise click.ClickException(f"{' '.join(command)} failed:\n{result.stderr[-3000:]}")
    return json.loads(result.stdout.rpartition("RESULT ")[2].splitlines()[0])


EXISTING = click.Path(exists=True, resolve_path=True)


@click.command(help=__doc__)
@click.argument("workloads", nargs=-1, type=click.Choice(list(WORKLOADS)))
@click.option("--checkout", type=EXISTING, help="Another clone of this project, to compare with.")
@click.option("--vllm-python", help="The Python of an environment with vLLM and spasm-hub.")
@click.option("--llama-server", "program", type=EXISTING, help="llama.cpp's server.")
@click.option("--gguf", type=EXISTING, help="The workload's model, converted for llama.cpp.")
@click.option("--padded/--no-padded", "with_padded", default=True, help="The slow baseline.")
@click.option("--auto", is_flag=True, help="Also run the engine with `dtype: auto`.")
@click.option("--avx2", is_flag=True, help="Hold PyTorch's libraries to AVX2.")
@click.option("--here", hidden=True)
def main(
    workloads: tuple[str, ...],
    checkout: str | None,
    vllm_python: str | None,
    program: str | None,
    gguf: str | None,
    with_padded: bool,
    auto: bool,
    avx2: bool,
    here: str | None,
) -> None:
    if bool(program) != bool(gguf):
        raise click.UsageError("--llama-server and --gguf go together.")
    if here:
        contenders: dict[str, Any] = {
            "ours": ours,
            "auto": partial(ours, dtype="auto"),
            "padded": padded,
            "vllm": vllm,
            "llama.cpp": partial(llama_cpp, program=program, gguf=gguf),
        }
        print("RESULT", json.dumps(asyncio.run(contenders[here](WORKLOADS[workloads[0]]))))
        return
    if avx2:
        os.environ |= AVX2
    python, root = sys.executable, Path(__file__).parents[1]
    runs: dict[str, Any] = {
        "ours": (python, root, ["ours"]),
        "auto": auto and (python, root, ["auto"]),
        "checkout": checkout and (python, Path(checkout), ["ours"]),
        "llama.cpp": program
        and (python, root, ["llama.cpp", "--llama-server", program, "--gguf", gguf]),
        "vllm": vllm_python and (vllm_python, root, ["vllm"]),
        "padded": with_padded and (python, root, ["padded"]),
    }
    for name in workloads or ["equal"]:
        print(f"{name}: {WORKLOADS[name]}")
        rates = {}
        for contender, run in runs.items():
            if run:
                interpreter, folder, arguments = run
                tokens, seconds = measure(interpreter, folder, [name, "--here", *arguments])
                rates[contender] = tokens / seconds
                print(
                    f"  {contender:10}{tokens:7,} tokens {seconds:6.1f} s {rates[contender]:6.0f} "
                    f"tokens/s   ours is {rates['ours'] / rates[contender]:.2f}x",
                    flush=True,
                )


if __name__ == "__main__":
    main()
