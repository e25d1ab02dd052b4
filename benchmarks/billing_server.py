"""One run of `bill`: the `paper` recipe against a server that counts its tokens.

    python billing_server.py PERSONAS LINE_WORDS BATCH

It runs inside the checkout that is measured, whose own scripted model tells what a request is for.
So it imports only what the first release has too.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import lru_cache
from itertools import cycle
from pathlib import Path
from random import Random

from tokenizers import Tokenizer

from benchmarks.scripted_runs import paper_recipe
from tests.support.recipes import ALL_METRICS, saved, stored_dialogues, stored_scores
from tests.support.scripted import VOCABULARY, job_of, scripted_reply, sentence

TOKENIZER = "HuggingFaceTB/SmolLM3-3B"
TOKENS_AROUND_A_MESSAGE, TOKENS_BEFORE_A_REPLY = 4, 3
LENGTHS = (4, 6, 6, 8, 8, 10, 12, 18)  # Nine lines on average, as in the SPASM authors' release.
QUESTION_SHARE = 0.25  # Of lines. No detector is asked after a question.
GOODBYE = "Thank you, goodbye."
PROBE_WORDS, REASON_WORDS, QUESTION_WORDS, OPTION_WORDS = 32, 28, 10, 5


class CountingModel:
    """Replies of a capable model's lengths, each readable at the first try."""

    def __init__(self, line_words: int) -> None:
        self._line_words, self._lengths = line_words, cycle(LENGTHS)
        self._length_by_first_line: dict[str, int] = {}
        tokenizer = Tokenizer.from_pretrained(TOKENIZER)
        self._tokens = lru_cache(50_000)(
            lambda text: len(tokenizer.encode(text, add_special_tokens=False))
        )
        self.jobs = defaultdict(lambda: [0, 0, 0])  # Requests, tokens read and tokens written.

    def __call__(self, body: dict) -> str:
        messages = body["messages"]
        job, texts = job_of(messages), [message["content"] for message in messages]
        reply = self._reply(job, body, texts)
        markup = TOKENS_AROUND_A_MESSAGE * len(texts) + TOKENS_BEFORE_A_REPLY
        self.count({"quiz": "qa"}.get(job, job), texts, markup, self._tokens(reply))
        return reply

    def count(self, job: str, texts: list[str], markup: int = 0, written: int = 0) -> None:
        used = 1, sum(map(self._tokens, texts)) + markup, written
        self.jobs[job] = [before + more for before, more in zip(self.jobs[job], used, strict=True)]

    def _reply(self, job: str, body: dict, texts: list[str]) -> str:
        random = Random(json.dumps([texts, body.get("seed")]))
        if job == "line":
            return self._line(texts, random)
        if job == "detector":
            return "Yes" if GOODBYE in texts[-1] else "No"
        if job == "probe":
            return sentence(random, PROBE_WORDS)
        if job == "questions":
            return json.dumps([_question(random) for _ in range(5)])
        usual = scripted_reply(body["messages"], body.get("seed"))
        if job in ALL_METRICS and "\n" in usual:
            return f"{sentence(random, REASON_WORDS)}\n{usual.splitlines()[-1]}"
        return usual

    def _line(self, texts: list[str], random: Random) -> str:
        known = self._length_by_first_line
        sizes = (round(self._line_words * random.uniform(0.25, 0.75)) for _ in range(2))
        line = " ".join(sentence(random, size) for size in sizes)
        first = next((n for n, text in enumerate(texts) if text in known), None)
        if first is not None and len(texts) - first >= known[texts[first]] - 2:
            return f"{line} {GOODBYE}"
        if random.random() < QUESTION_SHARE:
            line = f"{line[:-1]}?"
        if first is None:
            known[line] = next(self._lengths)
        return line


def _question(random: Random) -> dict:
    right, *wrong = (" ".join(random.sample(VOCABULARY, OPTION_WORDS)) for _ in range(5))
    return {"question": sentence(random, QUESTION_WORDS), "right": right, "wrong": wrong}


def main(personas: int, line_words: int, batch: int) -> None:
    if batch:
        from tests.support.batch_server import BatchServer as Server
    else:
        from tests.support.chat_server import ChatServer as Server
    model = CountingModel(line_words)

    class BillingServer(Server):
        async def _embed(self, request):
            model.count("embedding", (await request.json())["input"])
            return await super()._embed(request)

    with BillingServer(script=model, keep=False) as server, tempfile.TemporaryDirectory() as out:
        recipe = paper_recipe(server, personas, **({"batch": True} if batch else {}))
        for command in ("generate", saved(recipe, Path(out)), "--out", out), ("judge", out):
            subprocess.run(
                [sys.executable, "-m", "spasm_hub", *command], stdout=sys.stderr, check=True
            )
        dialogues = stored_dialogues(out)
        for results in stored_scores(out).values():
            if set(ALL_METRICS) - results.keys() or any(x["unscored"] for x in results.values()):
                raise SystemExit("A dialogue lacks a score.")
    if batch and server.count:
        raise SystemExit(f"{server.count} chat calls went past the batch API.")
    lines = sum(len(dialogue.lines) for dialogue in dialogues)
    print(json.dumps({"dialogues": len(dialogues), "lines": lines, "jobs": model.jobs}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
