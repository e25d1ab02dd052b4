"""Simple features of how a client writes, and the variety of a sample's wording."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations
from statistics import fmean, pstdev

import numpy as np
from scipy.stats import hypergeom

from spasm_hub.reporting.human_likeness.matching import Excerpt
from spasm_hub.reporting.statistics.lexical import SAMPLE_WORDS, lexical_diversity

SHORT_WORDS = 3
FIRST_LINES = 300
HD_D_DRAWS = 42
# In any language at once, since imported dialogues do not say which they are in.
_POLITE = re.compile(
    r"\b(?:please|pls|thanks?|thx|sorry|apologi[sz]e|appreciate|kindly|excuse me"
    r"|por favor|gracias|perdón|disculp[ae]|obrigad[oa]|desculp[ae]|merci|désolée?|plaît"
    r"|bitte|danke|entschuldigung|grazie|per favore|scus[ai]|bedankt|alsjeblieft"
    r"|спасибо|пожалуйста|извините|شكرا)\b"
    r"|谢谢|謝謝|请|請|抱歉|对不起|ありがとう|すみません|お願い|감사|죄송|धन्यवाद|कृपया",
    re.IGNORECASE,
)
_QUESTION, _EXCLAMATION = re.compile("[?？؟]"), re.compile("[!！]")
_DASH = re.compile("[—–]| - |--")
_OF_A_LINE: dict[str, Callable[[str, list[str]], float]] = {
    "words_per_line": lambda _, words: len(words),
    "short_lines": lambda _, words: len(words) <= SHORT_WORDS,
    "questions": lambda line, _: bool(_QUESTION.search(line)),
    "politeness": lambda line, _: bool(_POLITE.search(line)),
    "exclamations": lambda line, _: bool(_EXCLAMATION.search(line)),
    "dashes": lambda line, _: bool(_DASH.search(line)),
    "lower_case_starts": lambda line, _: line.lstrip()[:1].islower(),
    "unpunctuated_ends": lambda line, _: line.rstrip()[-1:].isalnum(),
}
STYLE_FEATURES = (*_OF_A_LINE, "first_line_words", "first_line_share", "length_variation")


def style_features(excerpts: Sequence[Excerpt]) -> np.ndarray:
    """A row for each excerpt, in the order of STYLE_FEATURES. Two are NaN for a single line."""
    return np.array([_features(excerpt) for excerpt in excerpts], float)


def _features(excerpt: Excerpt) -> list[float]:
    counts = [len(words) for words in excerpt.words]
    several = len(counts) > 1 and sum(counts) > 0
    return [
        *(
            fmean(map(feature, excerpt.lines, excerpt.words, strict=True))
            for feature in _OF_A_LINE.values()
        ),
        counts[0],
        counts[0] / sum(counts) if several else np.nan,
        pstdev(map(float, counts)) / fmean(counts) if several else np.nan,
    ]


def variety(*samples: Sequence[Excerpt]) -> list[dict[str, float | None]]:
    """Each sample's measures, on equally many words, since most of them depend on that."""
    # The excerpts come in order of length.
    shuffled = [sorted(sample, key=lambda excerpt: excerpt.owner) for sample in samples]
    texts = [[word for e in sample for line in e.words for word in line] for sample in shuffled]
    size = max(min(*map(len, texts), SAMPLE_WORDS), 1)
    found = []
    for sample, text in zip(shuffled, texts, strict=True):
        lexical = lexical_diversity((line for e in sample for line in e.lines), size)
        openings = {excerpt.owner: excerpt.words[0] for excerpt in sample}
        found.append(
            {
                "first_turn_diversity": first_turn_diversity([*openings.values()][:FIRST_LINES]),
                "distinct_1": lexical["distinct_1"],
                "distinct_2": lexical["distinct_2"],
                "mattr": lexical["mattr"],
                "hd_d": hd_d(text[:size]),
                "yules_k": yules_k(text[:size]),
            }
        )
    return found


def first_turn_diversity(first_lines: Sequence[Sequence[str]]) -> float | None:
    """1 minus the mean Jaccard similarity of the words of two first lines."""
    pairs = combinations(map(set, first_lines), 2)
    similarities = [len(a & b) / len(a | b) for a, b in pairs if a or b]
    return 1 - fmean(similarities) if similarities else None


def hd_d(text: Sequence[str]) -> float | None:
    """The expected share of different words among 42 drawn from the text."""
    if len(text) < HD_D_DRAWS:
        return None
    counts, words = np.unique([*Counter(text).values()], return_counts=True)
    return float(words @ (1 - hypergeom.pmf(0, len(text), counts, HD_D_DRAWS))) / HD_D_DRAWS


def yules_k(text: Sequence[str]) -> float | None:
    """About 10,000 times the chance that two words of the text are the same."""
    pairs = sum(count * (count - 1) for count in Counter(text).values())
    return 1e4 * pairs / len(text) ** 2 if text else None
