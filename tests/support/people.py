"""Scripted stand-ins for people's chats, in two styles. No person wrote this text."""

import json
from random import Random

from spasm_hub import build, import_dialogues
from tests.support.runs import make_dialogue

THINGS = ["bike", "oven", "visa", "roof", "lease", "sofa", "piano", "boat", "shed", "loan"]


def casual(random, things=THINGS):
    start = random.choice(["ok so", "hm", "yeah but", "and", "well", "nah"])
    end = random.choice(["is dead", "just broke", "still bugs me", "was fine", "not again"])
    return f"{start} my {random.choice(things)} {end} {random.randrange(99)}"


def formal(random, things=THINGS):
    first, second = random.sample(things, 2)
    return f"I truly appreciate that, and my {first} is a wonderful reminder of the {second}!"


def talks(style, count, random, things=THINGS, lines=4):
    return [
        make_dialogue(
            *(text for _ in range(lines) for text in (style(random, things), "Go on.")),
            persona=None,
        )
        for _ in range(count)
    ]


def people_dataset(folder, count=60):
    """Each person goes without a word once the partner has said "All sorted."."""
    random = Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "chats.jsonl").open("w") as file:
        for _ in range(count):
            messages = []
            for answer in [*["Tell me more."] * random.randrange(1, 4), "All sorted."]:
                messages.append({"role": "user", "content": casual(random)})
                messages.append({"role": "assistant", "content": answer})
            print(json.dumps({"messages": messages}), file=file)
    import_dialogues(folder / "chats.jsonl", "chat", folder / "run")
    return build(folder / "run", splits={"test": 0.4, "validation": 0})
