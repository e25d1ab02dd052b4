"""How much of a line repeats earlier lines of either speaker. It needs no model."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import lru_cache
from itertools import pairwise

from spasm_hub.common.text import words
from spasm_hub.corpus.figures import Calculation, answers_with_a_figure, new_working
from spasm_hub.corpus.records import Line

PHRASE_WORDS = 4  # A line with fewer, such as "Yes.", may recur.
COPY_THRESHOLD = 0.6
SHARED_WORDS = 0.7  # Of a near copy's different words, those that its source has too.
NEAR_COPY_WORDS = 6  # "Good, how are you?" is no copy of "Hi, how are you?".
RECENT_LINES = 20
Phrase = tuple[str, ...]


def phrases(text: str) -> list[Phrase]:
    """Each run of four words."""
    return list(_phrases(words(text)))


def line_repetition(lines: Iterable[Line], elsewhere: Set[Phrase] = frozenset()) -> list[float]:
    """For every line, from 0 to 1: the share of its phrases that were used before, or `elsewhere`.

    One changed word breaks four phrases. So where nearly all of a line's words are in one earlier
    line, the share of its word pairs that are in that line counts, if it is higher. A new
    calculation, or a figure in answer to a question, is new although its words are not.
    """
    return list(_shares(tuple(lines), elsewhere) if elsewhere else _own_shares(tuple(lines)))


@lru_cache(maxsize=1)  # Each of a build's measures asks for those of one dialogue in turn.
def line_words(lines: tuple[Line, ...]) -> Sequence[tuple[Sequence[str], Set[str]]]:
    """The words of each line, in order and as a set."""
    return [(found := words(text), set(found)) for _, text in lines]


@lru_cache(maxsize=1)
def _own_shares(lines: tuple[Line, ...]) -> Sequence[float]:
    return _shares(lines, frozenset())


def _shares(lines: tuple[Line, ...], elsewhere: Set[Phrase]) -> list[float]:
    shares = []
    worded = line_words(lines)
    vocabulary: set[str] = set()
    said: set[Phrase] = set()
    # The latest line with each phrase, kept only where some lines are no longer recent.
    source: dict[Phrase, int] = {}
    calculations: set[Calculation] = set()
    is_long = len(lines) > RECENT_LINES
    for index, (own, distinct) in enumerate(worded):
        text, known, share = lines[index].text, len(said), 0.0
        # A set's growth tells how much was in it already, and no intersection need be made.
        familiar = len(vocabulary) + len(distinct)
        vocabulary |= distinct
        familiar -= len(vocabulary)
        if is_long or elsewhere:
            own_phrases = set(_phrases(own))
            fresh = len(own_phrases - said - elsewhere)
            said |= own_phrases
        else:
            said.update(_phrases(own))
            fresh = len(said) - known
        if len(own) - text.count("'") - text.count("’") >= PHRASE_WORDS:
            share = 1 - fresh / (len(own) - PHRASE_WORDS + 1)
            enough = SHARED_WORDS * len(distinct)
            if share < 1 and len(own) >= NEAR_COPY_WORDS and familiar >= enough:
                near = [*worded[max(index - RECENT_LINES, 0) : index]]
                if is_long:
                    near += [
                        worded[at] for at in set(map(source.get, own_phrases)) if at is not None
                    ]
                for other, its_words in near:
                    if len(its_words) >= enough and len(distinct & its_words) >= enough:
                        pairs = set(pairwise(own))
                        share = max(share, len(pairs.intersection(pairwise(other))) / len(pairs))
        if "=" in text:
            share *= 1 - new_working(text, calculations)
        shares.append(0.0 if share >= COPY_THRESHOLD and _is_an_answer(lines, index) else share)
        if is_long:
            source.update(dict.fromkeys(own_phrases, index))
    return shares


def _is_an_answer(lines: tuple[Line, ...], index: int) -> bool:
    """It may take its words from the question or from a longer line, but not be an earlier line."""
    if not (index and answers_with_a_figure(lines[index - 1].text, lines[index].text)):
        return False
    *earlier, _, (_, own) = line_words(lines)[max(index - RECENT_LINES, 0) : index + 1]
    return all(len(own & its) < SHARED_WORDS * len(own | its) for _, its in earlier)


def is_copy(share: float) -> bool:
    """Whether a line with this repetition copies, or nearly copies, what came before it."""
    return share >= COPY_THRESHOLD


def copies(lines: Iterable[Line]) -> list[bool]:
    return list(map(is_copy, line_repetition(lines)))


def _phrases(found: Sequence[str]) -> Iterator[Phrase]:
    return zip(found, found[1:], found[2:], found[3:], strict=False)
