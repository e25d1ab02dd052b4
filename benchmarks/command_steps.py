"""What `commands` times. The steps of one size share a folder, and read earlier steps' output."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

import aiohttp

import spasm_hub as api
from spasm_hub.corpus.records import to_messages
from tests.support.recipes import saved, small_recipe, stored_dialogues

RECIPE, TINY = "recipe.yaml", "../tiny"
METRICS = ["prompt_to_line", "line_to_line", "echo"]
OWN_METRICS = [
    {"name": "goal_met", "per": "dialogue", "ask": "Did the client get what they came for?"},
    {"name": "brevity", "per": "line", "speaker": "responder", "function": "own.py:brevity"},
]
OWN_CODE = """
def reply(messages):
    return f"That was message {len(messages)}. Tell me more about {messages[-1]['content'][2:40]}?"

def brevity(dialogue):
    return [min(50 / len(text), 1) for who, text in dialogue.lines if who == "responder"]
"""
TRAINING = f"run --model {TINY} --max-steps 2 --batch-size 4"
WHERE = "echo = 0 AND repetition < 0.3"
TURNS, SLOTS = 6, 64


class Step(NamedTuple):
    command: str | None  # None if only Python has it.
    call: Callable[[], object]
    use: Callable[[], object] | None = None  # Of a server, once it listens.


def prepare(folder, server, dialogues):
    """Writes the recipes."""
    shape = {
        "domains": ["education", "open_ended"],
        "personas": {"count": dialogues // 3},
        "dialogues_per_persona": 3,
        "turns": {"max": TURNS, "detector": "none"},
        "replies": {"max_tokens": 60, "temperature": 1},
    }
    (own := folder / "own").mkdir(parents=True)
    saved(small_recipe(server, METRICS, {"concurrency": SLOTS}, **shape), folder)
    recipe = small_recipe(server, OWN_METRICS, {"concurrency": SLOTS}, **shape)
    recipe["models"]["agent"] = {"engine": "python", "function": "own.py:reply"}
    saved(recipe | {"pairings": [{"client": "m", "responder": "agent"}]}, own)
    (own / "own.py").write_text(OWN_CODE)
    return folder


def write_inputs():
    """A file to import and a file of labels, each with one row for each of the run's dialogues."""
    chats = [{"messages": to_messages(d.lines[:-1])} for d in stored_dialogues("run")]
    labels = [
        chat | {"metric": "line_to_line", "consistent": bool(number % 3)}
        for number, chat in enumerate(chats)
    ]
    for name, rows in (("chats", chats), ("labels", labels)):
        Path(f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def steps(dialogues, port):
    repo, personas = f"owner/{Path.cwd().name}", max(dialogues // 50, 2)
    url, own = api.load_recipe(RECIPE).models["m"].base_url, f"own/{RECIPE}"
    model = {"engine": "openai", "model": "scripted", "base_url": url, "concurrency": SLOTS}
    return {
        "init": Step("init new", lambda: api.init("new")),
        "plan": Step(f"plan {RECIPE}", lambda: api.plan(RECIPE)),
        "preview": Step(f"preview {RECIPE}", lambda: api.preview(RECIPE)),
        "run": Step(f"run {RECIPE} --out run", lambda: api.run(RECIPE, "run")),
        "plan --out": Step(f"plan {RECIPE} --out run", lambda: api.plan(RECIPE, out="run")),
        "generate": Step(f"generate {RECIPE} --out parts", lambda: api.generate(RECIPE, "parts")),
        "generate, batches": Step(
            f"generate {RECIPE} --out batched --set models.m.batch=true",
            lambda: api.generate(RECIPE, "batched", {"models.m.batch": True}),
        ),
        "judge": Step("judge parts", lambda: api.judge("parts")),
        "judge, probes on a tenth": Step(
            "judge parts --set judge.metrics=[qa,drift] --set judge.sample=0.1",
            lambda: api.judge("parts", None, ["judge.metrics=[qa,drift]", "judge.sample=0.1"]),
        ),
        "judge, own metrics": Step(f"judge parts --recipe {own}", lambda: api.judge("parts", own)),
        "test": Step(f"test {own} --out tests", lambda: api.test(own, "tests")),
        "Simulator": Step(None, lambda: asyncio.run(_simulate(model, dialogues))),
        "serve": Step(
            f"serve scripted --base-url {url} --port {port} --set concurrency={SLOTS}",
            lambda: api.serve(api.Simulator(model=model), port=port),
            lambda: asyncio.run(_call_served(port, dialogues)),
        ),
        "build": Step("build run --out built", lambda: api.build("run", "built")),
        "build --where": Step(
            f"build run --out part --where '{WHERE}'", lambda: api.build("run", "part", where=WHERE)
        ),
        "validate": Step("validate run", lambda: api.validate("run")),
        "import": Step(
            "import chats.jsonl --domain advice --out imported",
            lambda: api.import_dialogues("chats.jsonl", "advice", "imported"),
        ),
        "report": Step(f"report run --recipe {RECIPE}", lambda: api.report("run", recipe=RECIPE)),
        "report --human": Step(
            "report run --no-geometry --human ../people",
            lambda: api.report("run", geometry=False, human="../people"),
        ),
        "agreement": Step(
            f"agreement labels.jsonl --recipe {RECIPE}",
            lambda: api.agreement("labels.jsonl", RECIPE),
        ),
        "view": Step(
            f"view run --port {port} --no-browser",
            lambda: api.view("run", port=port, open_browser=False),
            lambda: urlopen(f"http://127.0.0.1:{port}/?q=sister").read(),
        ),
        "push": Step(f"push run {repo}", lambda: api.push("run", repo)),
        "train sft": Step(f"train sft {TRAINING} --out sft", lambda: _train("sft")),
        "train kto": Step(f"train kto {TRAINING} --out kto", lambda: _train("kto")),
        "train ppo": Step(
            f"train ppo {TRAINING} --recipe {RECIPE} --out ppo",
            lambda: _train("ppo", recipe=RECIPE),
        ),
        "evaluate": Step(
            f"evaluate {TINY} --dataset run --recipe {RECIPE} --lengths 4 --personas {personas} "
            "--out eval",
            lambda: api.evaluate(
                TINY, "run", out="eval", recipe=RECIPE, lengths=4, personas=personas
            ),
        ),
    }


def _train(method, **options):
    trainer = getattr(api, f"train_{method}")
    trainer("run", model=TINY, out=method, max_steps=2, batch_size=4, **options)


async def _converse(next_line, dialogues, roles):
    """`roles` are the simulated user's and the agent's."""
    free = asyncio.Semaphore(SLOTS)

    async def dialogue(number):
        messages = []
        async with free:
            for turn in range(TURNS):
                said = await next_line(f"You are customer {number}, and it is late.", messages)
                texts = said, f"That is point {turn} noted. What else?"
                messages += [{"role": r, "content": t} for r, t in zip(roles, texts, strict=True)]

    await asyncio.gather(*map(dialogue, range(dialogues)))


async def _simulate(model, dialogues):
    async with api.Simulator(model=model) as user:

        async def next_line(persona, messages):
            return (await user.next_turn(messages, persona=persona)).text

        await _converse(next_line, dialogues, ("user", "assistant"))


async def _call_served(port, dialogues):
    async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", raise_for_status=True) as session:

        async def next_line(persona, messages):
            body = {"messages": [{"role": "system", "content": persona}, *messages]}
            async with session.post("/v1/chat/completions", json=body) as reply:
                return (await reply.json())["choices"][0]["message"]["content"]

        await _converse(next_line, dialogues, ("assistant", "user"))
