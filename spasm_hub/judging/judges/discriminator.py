"""A classifier that tells simulated lines from people's by their style alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log2

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.languages import load_language
from spasm_hub.common.text import words
from spasm_hub.corpus.records import Dialogue

FOLDS = 3
MAX_LINES = 3000  # Of each side.
MIN_LINES = 4
_PHRASE_TOKENS = 3
_TOKEN = re.compile(r"\w+|[^\w\s]|\n")
_Styled = tuple[str, str | None]  # A line and its language.


class Discriminator:
    """No line is scored by a model that was fitted on its own persona's lines."""

    def __init__(self, simulated: Sequence[Dialogue], people: Sequence[Dialogue]) -> None:
        self.people = people
        self._models = [
            _fitted(*([d for d in side if _fold(d) != fold] for side in (simulated, people)))
            for fold in range(FOLDS)
        ]

    def chances(self, dialogue: Dialogue) -> list[float | None]:
        """For each client line, that a person wrote it. None with too few lines to fit on."""
        lines = _lines(dialogue)
        if (model := self._models[_fold(dialogue)]) is None or not lines:
            return [None] * len(lines)
        return model.predict_proba(lines)[:, 1].tolist()


def _fitted(simulated: Sequence[Dialogue], people: Sequence[Dialogue]) -> Pipeline | None:
    """People's lines are taken from the same places in their dialogues, greetings for greetings."""
    placed = (pair for dialogue in simulated for pair in enumerate(_lines(dialogue)))
    ours = list(islice(placed, MAX_LINES))
    by_place = defaultdict[int, list[_Styled]](list)
    for dialogue in people:
        for place, line in enumerate(_lines(dialogue)):
            by_place[place].append(line)
    if len(ours) < MIN_LINES or len(by_place[0]) < MIN_LINES:
        return None
    # Past the end of most people's dialogues, their latest usual place stands in.
    latest = max(place for place, lines in by_place.items() if len(lines) >= MIN_LINES)
    counts = np.bincount([min(place, latest) for place, _ in ours]).tolist()
    lines, weights = [line for _, line in ours], [1.0] * len(ours)
    for place, count in enumerate(counts):
        theirs = by_place[place][:count]  # With more, any unseen phrase would count as a person's.
        lines += theirs
        weights += [count / len(theirs) for _ in theirs]
    model = make_pipeline(
        TfidfVectorizer(analyzer=style_phrases, sublinear_tf=True),
        LogisticRegression(alpha=0.25, solver="newton-cg"),
    )
    is_person = np.arange(len(lines)) >= len(ours)
    return model.fit(lines, is_person, logisticregression__sample_weight=weights)


def style_phrases(line: _Styled) -> Iterator[str]:
    """Words that could tell the topic are masked, so that changing the subject earns nothing."""
    text, language = line
    lists = load_language(language)
    tokens = ["<start>"]
    for token in _TOKEN.findall(text):
        if not (parts := words(token)):
            tokens.append(token)
        for word in parts:
            is_plain = word in lists.function_words or word in lists.filler_words
            shown = word if is_plain else "<long>" if len(word) > 7 else "<word>"
            tokens.append(shown.upper() if token[0].isupper() else shown)
    tokens.append("<end>")
    yield f"<length {round(2 * log2(len(tokens)))}>"
    for size in range(1, _PHRASE_TOKENS + 1):
        yield from map(" ".join, zip(*(tokens[at:] for at in range(size)), strict=False))


def _lines(dialogue: Dialogue) -> list[_Styled]:
    return [(dialogue.lines[at].text, dialogue.language) for at in dialogue.client_indices]


def _fold(dialogue: Dialogue) -> int:
    return derive_seed(dialogue.persona_id, "fold") % FOLDS
