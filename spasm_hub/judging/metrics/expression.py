"""Expression: do the client's lines point to its own persona among others, in its own words?"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from spasm_hub.common.hashing import digest
from spasm_hub.common.languages import load_language
from spasm_hub.common.text import sentences, words
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.corpus.records import Dialogue
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.engines.text import estimate_tokens
from spasm_hub.judging.embedding import embed_texts
from spasm_hub.judging.metric import CallEstimate, Context, ContrastMetric, line_results
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.recipes.recipe import Recipe

if TYPE_CHECKING:
    import numpy as np

CANDIDATES = 32
COPIED_WORDS = 4  # Content words in a row. One short fact has few other wordings.
UNRELATED = 0.3  # The cosine similarity that any two sentences about oneself may have.
TEMPERATURE = 0.05


@dataclass(frozen=True)
class _Candidates:
    by_domain: Mapping[str, list[str]]  # Descriptions.
    facts: Mapping[str, np.ndarray]  # For each description, a vector for each sentence.

    def beside(self, description: str, domain: str) -> list[str]:
        """Those of its own domain come first, since the topic alone tells the others apart."""
        everyone = [*self.by_domain.get(domain, ()), *self.facts]
        others = (one for one in dict.fromkeys(everyone) if one != description)
        return [one for one in others if one in self.facts][: CANDIDATES - 1]


class Expression(ContrastMetric):
    needs_embedder = True
    declaration = MetricDeclaration(
        name="expression",
        column="expression",
        title="Expression",
        meaning="How clearly the client's lines, in words of their own, point to its persona "
        "among others",
        method="contrast",
        needs_persona=True,
    )

    async def fit(self, peers: Sequence[Dialogue], context: Context) -> _Candidates:
        by_domain = defaultdict[str, list[str]](list)
        known = {(one.persona.id, one.domain): one.persona for one in peers if one.persona}
        for (_, domain), persona in sorted(known.items()):
            if len(by_domain[domain]) < CANDIDATES:
                by_domain[domain].append(persona.description)
        earlier = getattr(context.fitted.get(self.declaration.name), "facts", {})
        facts = {}
        for description in (one for chosen in by_domain.values() for one in chosen):
            found = earlier.get(description)
            found = await embed_texts(sentences(description), context) if found is None else found
            if found is not None:
                facts[description] = found
        return _Candidates(by_domain, facts)

    async def score(self, dialogue: Dialogue, context: Context) -> MetricResult:
        import numpy as np

        if not (dialogue.persona and (indices := self.lines_of(dialogue))):
            return MetricResult(columns={}, turns=[], unscored=0, round=0)
        description = dialogue.persona.description
        candidates: _Candidates = context.fitted[self.declaration.name]
        others = candidates.beside(description, dialogue.domain)
        stated = sentences(description)
        said = [
            own_sentences(dialogue.lines[index].text, description, dialogue.language)
            for index in indices
        ]
        texts = [*stated, *(sentence for line in said for sentence in line)]
        if not others or (vectors := await embed_texts(texts, context)) is None:
            return line_results("expression", [{"index": i, "expression": None} for i in indices])
        own, *lines = np.split(vectors, np.cumsum([len(stated), *map(len, said)])[:-1])
        personas = [own, *(candidates.facts[other] for other in others)]
        facts, starts = np.vstack(personas), np.cumsum([0, *map(len, personas[:-1])])
        turns, so_far = [], np.zeros(len(facts))
        for index, line in zip(indices, lines, strict=True):
            # Each fact counts once, by the sentence that comes closest to it.
            shown = (line @ facts.T - UNRELATED).max(axis=0, initial=0)
            so_far = np.maximum(so_far, shown)
            both = [certainty(np.add.reduceat(cover, starts).tolist()) for cover in (shown, so_far)]
            turns.append({"index": index, "expression": sum(both) / 2})
        return line_results("expression", turns)

    def estimate(
        self, dialogue: Dialogue, recipe: Recipe, client: ModelSpec
    ) -> Iterator[CallEstimate]:
        if dialogue.persona:
            said = (dialogue.lines[index].text for index in dialogue.client_indices)
            tokens = sum(map(estimate_tokens, [dialogue.persona.description, *said]))
            yield CallEstimate(recipe.embedder_spec, tokens, 0)

    def version(self, recipe: Recipe) -> str:
        design = CANDIDATES, COPIED_WORDS, UNRELATED, TEMPERATURE
        return digest(design, recipe.embedder_spec.identity())


def certainty(evidence: Sequence[float]) -> float:
    """How far the evidence goes towards picking the first candidate: 0 for a guess, 1 if sure."""
    most = max(evidence)
    weights = [(one - most) / TEMPERATURE for one in evidence]
    log_chance = weights[0] - math.log(sum(map(math.exp, weights)))
    return max(1 + log_chance / math.log(len(evidence)), 0.0)


def own_sentences(text: str, description: str, language: str | None) -> list[str]:
    """The line's sentences, less those that are mostly the description with "I" for "you"."""
    common = load_language(language).function_words

    def content(passage: str) -> list[str]:
        return [word for word in words(passage) if word not in common]

    def runs(found: list[str]) -> Iterator[tuple[str, ...]]:
        return zip(*(found[at:] for at in range(COPIED_WORDS)), strict=False)

    given = set(runs(content(description)))
    parts = [(sentence, content(sentence)) for sentence in sentences(text)]
    in_line = runs([word for _, found in parts for word in found])
    copied = {at + n for at, run in enumerate(in_line) if run in given for n in range(COPIED_WORDS)}
    kept, start = [], 0
    for sentence, found in parts:
        if 2 * len(copied.intersection(range(start, start + len(found)))) <= len(found):
            kept.append(sentence)
        start += len(found)
    return kept


METRICS = [Expression()]
