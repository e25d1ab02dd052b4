"""A fault of the simulator, and the phrases that the rules go by."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from spasm_hub.common.languages import fold, load_language
from spasm_hub.common.settings import read_yaml
from spasm_hub.common.text import words

KINDS = {
    "left_role": "left its role",
    "contradicted_scenario": "contradicted its scenario",
    "looped": "looped",
    "left_early": "left while a question was open",
}
_STEM = 5  # Letters. "cancel" and "cancelled" are one word, with no stemmer for each language.


class Fault(NamedTuple):
    kind: str
    line: int  # A position in the dialogue's lines.
    reason: str


@cache
def phrase_lists() -> dict[str, list[str]]:
    given = read_yaml(Path(__file__).with_name("phrases.yaml"))
    return {kind: lines.splitlines() for kind, lines in given.items()}


@cache
def phrases(kind: str) -> re.Pattern[str]:
    """To be searched in text that `fold` has prepared."""
    return re.compile("|".join(phrase_lists()[kind]))


def has(kind: str, text: str) -> bool:
    return phrases(kind).search(fold(text)) is not None


def stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in words(text)}


@lru_cache(maxsize=1024)  # The rules compare each line of a dialogue with all the others.
def content(text: str, language: str | None) -> frozenset[str]:
    """The stems of the words that carry something."""
    lists = load_language(language)
    carrying = set(words(text)) - lists.function_words - lists.filler_words
    return frozenset(stems(" ".join(carrying)))
