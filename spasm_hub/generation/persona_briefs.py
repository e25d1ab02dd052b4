"""Reading what a model wrote about a real person, and keeping only what is sound."""

import re
from collections.abc import Iterable
from typing import get_args

from spasm_hub.common.languages import load_language
from spasm_hub.common.text import clean_text, sentences, words
from spasm_hub.corpus.redaction import Kind, redact
from spasm_hub.engines.base import Completion
from spasm_hub.engines.text import without_reasoning
from spasm_hub.generation.prompts import prompts
from spasm_hub.generation.real_dialogues import RealDialogue

# A prompt that holds this many of the client's words in a row would teach a simulator to copy.
QUOTED_WORDS = 10
_ECHOED_WORDS = 8  # Of our own instructions or example.
_FEWEST_WORDS = 3  # In a part.
# With so many content words in the messages, a true description has one of them.
_WORDS_TO_EXPECT_ONE = 15
_STEM = 5
_PARTS = ("persona", "manner", "goal")
_LABEL = re.compile(
    rf"(?:^[\W\d_]{{0,8}}|(?<=[.。\"])[ *,]{{0,3}}\"?)({'|'.join(_PARTS)})[*_\" ]*(?:[:：][*_]*|$)",
    re.I | re.M,
)
_MARKER = re.compile(rf"\[(?:{'|'.join(get_args(Kind))})\]")
Run = tuple[str, ...]


class UnusableBrief(Exception):
    """Its argument is the reason's code."""


def read_brief(reply: Completion, real: RealDialogue) -> tuple[str, str]:
    """The persona's description and the goal. Raises `UnusableBrief`.

    A sentence at fault is left out, which costs no further call.
    """
    if reply.cut_short or reply.no_text:
        raise UnusableBrief(reply.no_text or "cut_short")
    parts, texts = _parts(without_reasoning(clean_text(reply.text))), prompts("real_personas")
    ours = _runs([texts["system"], texts["example"]["reply"]], _ECHOED_WORDS)
    said = _runs(real.messages, QUOTED_WORDS)
    who, goal = (_sound_sentences(parts.get(name, ""), said, ours) for name in ("persona", "goal"))
    try:
        manner = _sound_sentences(parts.get("manner", ""), said, ours)
    except UnusableBrief:
        manner = ""  # The counted habits say enough.
    subjects = _stems(" ".join(real.messages), real.language)
    if len(subjects) >= _WORDS_TO_EXPECT_ONE and not subjects & _stems(
        f"{who} {goal}", real.language
    ):
        raise UnusableBrief("unrelated_brief")
    return " ".join(filter(None, [who, manner, real.habits.describe(real.language)])), goal


def _parts(text: str) -> dict[str, str]:
    _, *labelled = _LABEL.split(text)
    parts: dict[str, str] = {}
    for label, part in zip(labelled[::2], labelled[1::2], strict=True):
        # A remark to the reader may follow the last part, after a blank line.
        paragraph = " ".join(part.strip().partition("\n\n")[0].split()).strip("*,}` ")
        is_quoted = paragraph.startswith('"') or paragraph.count('"') % 2
        parts.setdefault(label.lower(), paragraph.strip('"') if is_quoted else paragraph)
    return parts


def _sound_sentences(text: str, said: set[Run], ours: set[Run]) -> str:
    kept, fault = [], "unreadable_brief"
    for sentence in sentences(redact(text)[0]):
        if _MARKER.search(sentence):
            fault = "contact_details"
        elif said & _runs([sentence], QUOTED_WORDS):
            fault = "quotes_the_lines"
        elif ours & _runs([sentence], _ECHOED_WORDS):
            fault = "unrelated_brief"
        else:
            kept.append(sentence)
    if len(words(sound := " ".join(kept))) < _FEWEST_WORDS:
        raise UnusableBrief(fault)
    return sound


def _runs(texts: Iterable[str], length: int) -> set[Run]:
    return {
        tuple(found[start : start + length])
        for found in map(words, texts)
        for start in range(len(found) - length + 1)
    }


def _stems(text: str, language: str) -> set[str]:
    lists = load_language(language)
    return {word[:_STEM] for word in {*words(text)} - lists.function_words - lists.filler_words}
