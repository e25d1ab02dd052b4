"""Reading a model's raw text."""

import math
import re
from collections.abc import Iterable, Sequence

from spasm_hub.corpus.markup import REASONING_TAG, is_spoken_of
from spasm_hub.corpus.records import Message

CHARACTERS_PER_TOKEN = 4
TOKENS_PER_MESSAGE = 4
# Tokens for one character, with the large vocabularies of current models.
TOKENS_PER_IDEOGRAPH = 0.68
TOKENS_PER_OTHER_LETTER = 0.29

_IDEOGRAPHS = re.compile("[\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]+")
# Some models wrap the answer too, after their reasoning.
_WRAPPED = re.compile(
    r"(?:<(?:answer|response)>|<\|START_RESPONSE\|>|<\|begin_of_solution\|>)?(.*?)"
    r"(?:</(?:answer|response)>|<\|(?:END_RESPONSE|end_of_solution|return|end)\|>)?\Z",
    re.S,
)
_FIRST_WORD = re.compile(r"\W*(?:answer\W+)?(\w+)(.*)", re.I | re.S)


def without_reasoning(text: str) -> str:
    """The answer alone. The opening tag may have been in the prompt, or never be closed.

    A tag that the answer only speaks of stays.
    """
    tags = list(REASONING_TAG.finditer(text))
    used = [tag for tag in tags if not is_spoken_of(tag)]
    if not used:
        return text.strip()
    if used[-1]["opening"]:
        # Reasoning that was opened ends at the next closing tag, wherever that stands.
        used += [t for t in tags if t.start() > used[-1].start() and not t["opening"]][:1]
    kept: list[str] = []
    start: int | None = 0  # Of the answer's current part; None inside reasoning.
    for tag in used:
        if not tag["opening"]:
            kept, start = kept if start is None else [], tag.end()
        elif start is not None:
            kept, start = [*kept, text[start : tag.start()]], None
    parts = kept if start is None else [*kept, text[start:]]
    return _WRAPPED.sub(r"\1", " ".join(filter(None, map(str.strip, parts))), count=1).strip()


def stated_choice(text: str, choices: Sequence[str]) -> int | None:
    """The position of the choice that a reply opens with."""
    if not (match := _FIRST_WORD.match(without_reasoning(text))):
        return None
    word, rest = match.groups()
    if re.match(r" [a-z]", rest) and (len(word) == 1 or word.casefold() == "no"):
        return None  # "A good question" picks no option A, and "No idea" is not "No".
    folded = [choice.casefold() for choice in choices]
    return folded.index(word.casefold()) if word.casefold() in folded else None


def estimate_tokens(text: str) -> int:
    if text.isascii():
        return -(-len(text) // CHARACTERS_PER_TOKEN)
    plain = len(text.encode("ascii", "ignore"))
    ideographs = sum(map(len, _IDEOGRAPHS.findall(text)))
    return math.ceil(
        plain / CHARACTERS_PER_TOKEN
        + ideographs * TOKENS_PER_IDEOGRAPH
        + (len(text) - plain - ideographs) * TOKENS_PER_OTHER_LETTER
    )


def estimate_prompt_tokens(messages: Iterable[Message]) -> int:
    return sum(estimate_tokens(message["content"]) + TOKENS_PER_MESSAGE for message in messages)


def fold_system_message(messages: Sequence[Message]) -> list[Message]:
    """For a model that takes no system message: it opens the first user message instead."""
    if messages[0]["role"] != "system":
        return list(messages)
    system, *rest = messages
    opening = [system, rest.pop(0)] if rest and rest[0]["role"] == "user" else [system]
    return [{"role": "user", "content": "\n\n".join(part["content"] for part in opening)}, *rest]
