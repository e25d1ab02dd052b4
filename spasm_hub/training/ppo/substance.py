"""How much a line adds to its dialogue. It needs no model.

A consistency judge finds no fault in a line that says nothing, or says the same again.
"""

from collections.abc import Iterable, Set

from spasm_hub.common.languages import load_language
from spasm_hub.common.text import words
from spasm_hub.corpus.records import Dialogue
from spasm_hub.corpus.repetition import Phrase, is_copy, line_repetition, phrases

ENOUGH_NEW_WORDS = 2  # Asking for more would pay a policy to invent details.


def client_phrases(dialogues: Iterable[Dialogue]) -> set[Phrase]:
    return {
        phrase
        for dialogue in dialogues
        for index in dialogue.client_indices
        for phrase in phrases(dialogue.lines[index].text)
    }


def new_words(dialogue: Dialogue) -> list[int]:
    """For each client line, how many of its content words nobody had said."""
    lists = load_language(dialogue.language)
    said = set(lists.function_words | lists.filler_words)
    counts = []
    for speaker, text in dialogue.lines:
        own = set(words(text))
        if speaker == "client":
            counts.append(len(own - said))
        said |= own
    return counts


def substance(dialogue: Dialogue, elsewhere: Set[Phrase] = frozenset()) -> list[float]:
    """For each client line: 0 if it is evasive or a copy, 1 if it is fresh and says something."""
    shares = line_repetition(
        dialogue.lines, {*elsewhere, *phrases(dialogue.briefing.client_prompt)}
    )
    return [
        0.0 if is_copy(shares[index]) else (1 - shares[index]) * min(count / ENOUGH_NEW_WORDS, 1)
        for index, count in zip(dialogue.client_indices, new_words(dialogue), strict=True)
    ]
