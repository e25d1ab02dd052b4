"""Real people whom no model was trained on, and a simulator in the place of each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.languages import load_language
from spasm_hub.common.progress import notice
from spasm_hub.common.text import words
from spasm_hub.corpus.dataset import BuiltDataset
from spasm_hub.corpus.people import read_people
from spasm_hub.corpus.records import Dialogue, Persona
from spasm_hub.generation.localization import localized
from spasm_hub.generation.prompts import fill
from spasm_hub.generation.scenarios import listing
from spasm_hub.reporting.human_likeness.comparison import MIN_DIALOGUES
from spasm_hub.reporting.human_likeness.matching import MAX_PAIRS

TOPIC_WORDS = 4


@dataclass(frozen=True)
class Person:
    dialogue: Dialogue  # The real one.
    opening: Dialogue  # What a simulator is told in their place, with no lines.

    def paired(self, dialogue: Dialogue) -> Dialogue:
        """Under this person's name, so that a classifier holds it out along with their own."""
        return replace(dialogue, persona=Persona(self.dialogue.persona_id))


def hold_out_people(
    dataset: BuiltDataset, count: int, seed: int, is_trained_on: bool
) -> list[Person]:
    """Those of the test and validation splits."""
    found = read_people(dataset, MAX_PAIRS, ["test", "validation"])
    if len(found) < MIN_DIALOGUES and not is_trained_on:
        notice(f"{dataset.label} holds out too few people, so those of its train split count too.")
        found = read_people(dataset, MAX_PAIRS)
    if len(found) < MIN_DIALOGUES:
        raise SpasmError(
            f"A comparison with people needs {MIN_DIALOGUES} held-out dialogues, and "
            f"{dataset.label} has {len(found)}. Import more, or raise dataset.splits."
        )
    order = sorted(found, key=lambda dialogue: derive_seed(seed, dialogue.id))
    chosen = order[: max(count, MIN_DIALOGUES)]
    users = Counter(word for dialogue in found for word in set(_content_words(dialogue)))
    return [Person(dialogue, _opening(dialogue, users, len(found))) for dialogue in chosen]


def _opening(dialogue: Dialogue, users: Counter[str], among: int) -> Dialogue:
    """With no persona or scenario, it is told the topic, which would otherwise give it away."""
    opening = replace(dialogue, history="ecp", lines=[], tool_calls=[], stop_reason=None)
    if dialogue.persona or dialogue.scenario:
        return opening
    counts = Counter(_content_words(dialogue))
    telling = sorted(counts, key=lambda word: -counts[word] * log(among / users[word]))
    if not (topic := ", ".join(telling[:TOPIC_WORDS])):
        return opening
    texts, briefing = localized("dialogue", dialogue.language), dialogue.briefing
    told = fill(texts["scenario"], {"scenario": listing({"topic": topic})})
    prompt = f"{briefing.client_prompt}\n\n{told}"
    return replace(opening, briefing=replace(briefing, client_prompt=prompt))


def _content_words(dialogue: Dialogue) -> Sequence[str]:
    lists = load_language(dialogue.language)
    plain = lists.function_words | lists.filler_words
    return [word for _, text in dialogue.lines for word in words(text) if word not in plain]
