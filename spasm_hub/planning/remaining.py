"""How much of a recipe is left to do in a run folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spasm_hub.generation.pinned_settings import RecipePins
from spasm_hub.generation.workload import PersonaSlot, Workload
from spasm_hub.judging.metric import Metric
from spasm_hub.judging.registry import judge_record
from spasm_hub.judging.sampling import sampled_share
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.runs.session import with_revisions
from spasm_hub.runs.store import RunStore

Kind = tuple[str, str]  # A pairing and a domain.


@dataclass
class Remaining:
    examples: dict[Kind, PersonaSlot] = field(default_factory=dict)
    planned: Counter[Kind] = field(default_factory=Counter)
    dialogues: Counter[Kind] = field(default_factory=Counter)
    personas: Counter[Kind] = field(default_factory=Counter)
    scores: dict[str, float] = field(default_factory=dict)  # Metric -> dialogues to score.


def remaining(workload: Workload, metrics: Sequence[Metric], store: RunStore | None) -> Remaining:
    """With a store, a recipe that `run` would refuse for it is refused."""
    left, places, recipe = Remaining(), workload.dialogues_of_a_persona(), workload.recipe
    filled, personas = (store.filled_slots(), store.personas()) if store else ({}, {})
    last_key = None
    for slot in workload.persona_slots():
        left.examples.setdefault(kind := (slot.pairing.name, slot.domain.name), slot)
        done = sum(slot.slot(*place) in filled for place in places) if filled else 0
        left.planned[kind] += len(places)
        left.dialogues[kind] += len(places) - done
        key = slot.persona_key
        left.personas[kind] += not (slot.persona or key in personas or key == last_key)
        last_key = key
    in_the_end, scored = left.dialogues.total(), {}
    if store:
        pinned = _pinned_offline(recipe, store)
        RecipePins(pinned, workload, store)
        in_the_end += store.count_dialogues()
        scored = store.count_scored(judge_record(pinned, metrics))
    for declared in (metric.declaration for metric in metrics):
        wanted = in_the_end * sampled_share(declared, recipe.judge)
        left.scores[declared.name] = max(wanted - scored.get(declared.name, 0), 0)
    return left


def _pinned_offline(recipe: Recipe, store: RunStore) -> Recipe:
    """A Hub model that the run has not used has no stored work, so its commit does not matter."""
    known = store.revisions()
    specs = {recipe.judge.embedder: recipe.embedder_spec, **recipe.models}
    names = [
        name
        for name, spec in specs.items()
        if spec.traits.remote
        or all(
            (source in known and revision in (None, known[source]))
            or Path(source).expanduser().is_dir()
            for source, revision in (
                (spec.model, spec.revision),
                (spec.adapter, spec.adapter_revision),
            )
            if source
        )
    ]
    return with_revisions(recipe, names, store)
