"""Where figures, and not words, are what is new in a line, as in a lesson on sums."""

import re
from collections import Counter

from spasm_hub.common.text import sentences

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_RESULT = re.compile(r"=\W{0,3}\d")
Calculation = tuple[str, ...]


def new_working(text: str, known: set[Calculation]) -> float:
    """The share of the text that is in sentences with a calculation not `known`, which gains them.

    A calculation is a result and the two numbers before its equals sign, whatever words join them.
    """
    new = 0
    for sentence in sentences(text):
        numbers = [*_NUMBER.finditer(sentence)]
        results = {result.end() - 1 for result in _RESULT.finditer(sentence)}
        size = len(known)
        known.update(
            tuple(number[0].replace(",", "") for number in numbers[at - 2 : at + 1])
            for at in range(2, len(numbers))
            if numbers[at].start() in results
        )
        new += len(sentence) * (len(known) > size)
    return new / len(text)


def answers_with_a_figure(question: str, text: str) -> bool:
    """Whether the text is one statement, with a figure that the question before it did not give."""
    if not _asks(question) or _asks(text) or not (figures := _NUMBER.findall(text)):
        return False
    return bool(Counter(figures) - Counter(_NUMBER.findall(question))) and len(sentences(text)) == 1


def _asks(text: str) -> bool:
    return "?" in text or "？" in text
