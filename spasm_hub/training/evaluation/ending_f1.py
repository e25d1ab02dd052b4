"""Whether a simulator, shown a person's real dialogue, leaves where that person did."""

from collections.abc import Sequence, Set
from dataclasses import replace

import numpy as np

from spasm_hub.common.bootstrap import Estimate, bootstrap
from spasm_hub.corpus.records import Dialogue, Line
from spasm_hub.engines.base import ContextOverflow, Engine
from spasm_hub.generation.leaving import ended_naturally
from spasm_hub.generation.simulation import Scene, Simulated, speak
from spasm_hub.generation.termination import client_leaves
from spasm_hub.recipes.recipe import Turns

_AT_ANY_POINT = Turns(min_utterances=2)


async def predicted_endings(real: Dialogue, scene: Scene, client: Engine, most: int) -> set[int]:
    """After how many client lines it would leave. It is asked at the person's last `most` turns.

    Leaving is what a `Simulator` takes for it: the trained signal, or a goodbye by the rules.
    """
    scene, session = replace(scene, turns=_AT_ANY_POINT), f"{real.id} ending"
    turns = list(enumerate(real.client_indices))[-most:]
    if ended_naturally(real) and real.lines[-1].speaker == "responder":
        turns.append((len(real.client_indices), len(real.lines)))
    found = set()
    try:
        for said, index in turns:
            made = Simulated(real.lines[:index])
            await speak(scene, made, "client", client, session)
            spoke = len(made.lines) > index
            if made.left or (spoke and client_leaves(_after_greeting(made.lines), scene.turns)):
                found.add(said + spoke)
    except ContextOverflow:
        pass  # It cannot read on, so it has not left by its own choice.
    finally:
        client.release(session)
    return found


def ending_f1(people: Sequence[Dialogue], predicted: Sequence[Set[int]]) -> Estimate:
    """Over the lines of all dialogues: the harmonic mean of precision and recall."""
    actual = list(map(_endings, people))
    pairs = list(zip(actual, predicted, strict=True))
    hits = np.array([2 * len(real & guessed) for real, guessed in pairs], float)
    named = np.array([len(real) + len(guessed) for real, guessed in pairs], float)
    if not any(actual):
        return Estimate(value=None, low=None, high=None, n=0, personas=0)
    owners = [dialogue.persona_id for dialogue in people]
    return bootstrap(lambda hit, both: hit / np.maximum(both, 1e-12), [hits, named], owners)


def people_ending_f1(people: Sequence[Dialogue]) -> Estimate:
    """For one half of the people, if each had left after as many lines as one of the other half."""
    half = len(people) // 2
    return ending_f1(people[:half], list(map(_endings, people[half : 2 * half])))


def _endings(dialogue: Dialogue) -> set[int]:
    return {len(dialogue.client_indices)} if ended_naturally(dialogue) else set()


def _after_greeting(lines: list[Line]) -> list[Line]:
    return lines[lines[0].speaker == "responder" :]
