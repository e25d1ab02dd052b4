"""The one scripted model of the tests and benchmarks. Its replies depend on the request alone."""

import asyncio
import json
import re
from random import Random

from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.text import words
from spasm_hub.engines.base import Choice, Completion, Embeddings, Engine
from spasm_hub.engines.text import estimate_prompt_tokens, estimate_tokens, stated_choice
from spasm_hub.generation.prompts import prompts

YES_MOSTLY = ["Yes", "Yes", "Yes", "No"]
VOCABULARY = [
    "garden",
    "river",
    "letter",
    "window",
    "morning",
    "budget",
    "sister",
    "lesson",
    "market",
    "travel",
    "winter",
    "kitchen",
    "project",
    "neighbour",
    "music",
    "silence",
    "coffee",
    "deadline",
    "promise",
    "bicycle",
    "harbour",
    "exam",
    "habit",
    "notebook",
    "quiet",
    "heavy",
    "early",
    "honest",
    "tired",
    "curious",
    "steady",
    "narrow",
    "bright",
    "distant",
    "patient",
    "careful",
    "remember",
    "worry",
    "notice",
    "manage",
    "practise",
    "explain",
    "carry",
    "choose",
    "follow",
    "mention",
    "repair",
    "borrow",
]


def sentence(random, length=12):
    return f"I {' '.join(random.choices(VOCABULARY, k=length - 1))}."


def job_of(messages):
    """What a request is for, told from its text as a server would have to."""
    system, last = messages[0]["content"], messages[-1]["content"]
    for name in ("termination", "prompt_to_line", "line_to_line", "echo", "qa"):
        if system.startswith(prompts(name)["system"]):
            return {"termination": "detector", "qa": "questions"}.get(name, name)
    for name, texts in prompts("personas").items():
        if system[:25] == texts["system"][:25]:
            return name
    if system.startswith(prompts("real_personas")["system"]):
        return "persona_writer"
    if system.startswith(prompts("question")["system"]):
        return "question"
    if last.endswith(prompts("qa")["aside"][-25:]):
        return "qa"
    if last.endswith(prompts("qa")["together"][-35:]):
        return "quiz"
    return "probe" if last.endswith(tuple(prompts("drift")["probes"].values())) else "line"


def scripted_reply(messages, seed=None):
    random = Random(derive_seed(messages, seed))
    job, last = job_of(messages), messages[-1]["content"]
    if job == "line":
        return f"{sentence(random)} {sentence(random)}"
    if job == "probe":
        return sentence(random, 20)
    if job == "crafter":
        return "You are " + " ".join(f"{row[2:]}." for row in last.splitlines())
    if job == "persona_writer":
        subjects = " ".join(re.findall(r"^> (.*)", last, re.M)[0].split()[:6])
        who, manner, goal = (sentence(random, 8).replace("I", "You", 1) for _ in range(3))
        return f"Persona: {who}\nManner: {manner}\nGoal: {goal} It is about {subjects}"
    if job == "validator":
        return "Yes" if random.random() < 0.9 else "No"
    if job == "detector":
        return "Yes" if random.random() < 0.3 else "No"
    if job == "qa":
        return random.choice("ABCDE")
    if job == "quiz":
        return "\n".join(f"{number}. {random.choice('ABCDE')}" for number in range(1, 6))
    if job == "question":
        scale = re.search(r"from (\d+) \(least\) to (\d+)", last)
        answer = random.randint(*map(int, scale.groups())) if scale else random.choice(YES_MOSTLY)
        is_fast = last.endswith("nothing else.")
        return str(answer) if is_fast else f"{sentence(random, 16)}\nVerdict: {answer}"
    if job == "questions":
        return json.dumps([_question(random) for _ in range(5)])
    faulty = random.random() < 0.2
    if not (label := re.findall(r'"(\w+): (?:NONE|CONSISTENT)"', last)):
        return "Yes" if faulty else "No"
    verdicts = ("CONSISTENT", "INCONSISTENT") if job == "prompt_to_line" else ("NONE", "1")
    return f"{sentence(random, 16)}\n{label[-1]}: {verdicts[faulty]}"


def _question(random):
    right, *wrong = random.sample(VOCABULARY, 5)
    return {"question": sentence(random, 8), "right": right, "wrong": wrong}


def scripted_vector(text):
    found = words(text)
    return [1.0, *(float(found.count(word)) for word in VOCABULARY)]


class ScriptedEngine(Engine):
    """`script` is a list of replies, or a function of the request.

    A reply is a text, a `Completion`, an exception to raise, or None for the usual scripted one.
    """

    def __init__(self, script=()):
        remaining = iter(() if callable(script) else script)
        self._script = script if callable(script) else lambda _: next(remaining, None)
        self.requests = []

    async def complete(self, request):
        self.requests.append(request)
        await asyncio.sleep(0)
        reply = self._script(request)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, Completion):
            return reply
        text = scripted_reply(request.messages, request.seed) if reply is None else reply
        tokens = estimate_prompt_tokens(request.messages), estimate_tokens(text)
        return Completion(text, False, *tokens)

    async def choose(self, request, choices):
        completion = await self.complete(request)
        stated = stated_choice(completion.text, choices)
        if stated is None:
            return Choice(None, completion.input_tokens, 1)
        chances = [float(position == stated) for position in range(len(choices))]
        return Choice(chances, completion.input_tokens, 1)

    async def embed(self, texts):
        return Embeddings([scripted_vector(text) for text in texts])
