"""Playing and scoring one simulator's dialogues."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Annotated

from pydantic import Field

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.progress import Progress, notice
from spasm_hub.common.settings import Settings, Several
from spasm_hub.corpus.records import Dialogue
from spasm_hub.generation.domain import Domain
from spasm_hub.judging.metric import ContrastMetric, Metric
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.runs.replay import CallLog
from spasm_hub.runs.session import RunSession
from spasm_hub.runs.store import RunStore
from spasm_hub.training.data import TrainingData
from spasm_hub.training.evaluation.ending_f1 import predicted_endings
from spasm_hub.training.evaluation.held_out import HeldOut
from spasm_hub.training.evaluation.held_out_people import Person
from spasm_hub.training.evaluation.scored_dialogue import ScoredDialogue
from spasm_hub.training.fixed_models import FixedModels


class Design(Settings):
    lengths: Several[Annotated[int, Field(ge=2, le=1000, multiple_of=2)]] = Field(min_length=1)
    personas: int = Field(ge=1, le=100_000)
    dialogues_per_persona: int = Field(ge=1, le=100)
    seed: int = Field(ge=0, lt=2**63)
    metrics: Several[str] | None


@dataclass
class Played:
    scored: list[ScoredDialogue]
    # By a real dialogue's id: the simulator's own in its place, and where it would leave.
    as_people: dict[str, tuple[Dialogue, set[int]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Evaluator:
    store: RunStore
    recipe: Recipe
    data: TrainingData
    domains: Mapping[str, Domain]
    metrics: Sequence[Metric]
    design: Design
    people: Sequence[Person]

    async def openings(self, held_out: HeldOut) -> list[Dialogue]:
        recipe = self.recipe
        async with RunSession(self.store, recipe) as session:
            writer = None
            if name := recipe.personas.model:
                writer = CallLog(self.store, "personas").engine(session.model(recipe.models[name]))
            return await held_out.openings(self.design.seed, writer, recipe.turns.first_speaker)

    async def run(self, name: str, starts: Sequence[tuple[Dialogue, str]]) -> Played:
        """In a session of its own, so that one simulator at a time is in memory.

        `starts` are openings with their owners. A person who is among them is paid for once, since
        equal calls are replayed.
        """
        design, spec = self.design, self.recipe.models[name]
        numbers, most = range(design.dialogues_per_persona), max(design.lengths) // 2
        played = Played([ScoredDialogue(*start, n) for start, n in product(starts, numbers)])
        contrasts = [metric for metric in self.metrics if isinstance(metric, ContrastMetric)]
        at_once = [metric for metric in self.metrics if metric not in contrasts]
        async with RunSession(self.store, self.recipe) as session:
            fixed = FixedModels(session, self.data, self.domains, self.metrics)
            # One scope for a persona, so that every model gets the same questions about it.
            models_for = cache(fixed.scoped)

            async def play(one: ScoredDialogue) -> None:
                others = models_for(one.owner)
                seed = derive_seed(design.seed, one.owner, one.number)
                made, _ = await others.converse(others.engine(spec), one.dialogue, seed, most, spec)
                await one.score(made, at_once, others, spec, design.lengths)

            async def contrast(one: ScoredDialogue) -> None:
                others = models_for(one.owner)
                await one.score(one.dialogue, contrasts, others, spec, design.lengths)

            async def stand_in(person: Person) -> None:
                real, opening = person.dialogue, person.opening
                others = models_for(real.persona_id)
                client, seed = others.engine(spec), derive_seed(design.seed, real.persona_id, 0)
                lines = min(len(real.client_indices), most)
                made, _ = await others.converse(client, opening, seed, lines, spec)
                # Without the topic that the opening may add: the real lines tell it.
                scene = others.scene(real, seed, lines, spec)
                played.as_people[real.id] = made, await predicted_endings(real, scene, client, most)

            models, progress = [session.model(spec)], Progress(name, len(played.scored))
            await session.work_through(map(play, played.scored), models, progress)
            if contrasts and progress.done:
                await models_for("contrasts").fit([one.dialogue for one in played.scored])
                scoring = Progress(f"{name}, contrasted", len(played.scored))
                await session.work_through(map(contrast, played.scored), models, scoring)
            if self.people and progress.done:
                standing_in = Progress(f"{name}, as people", len(self.people))
                await session.work_through(map(stand_in, self.people), models, standing_in)
        for reason, count in session.failures.most_common(1):
            if not progress.done:
                raise SpasmError(f"Every dialogue of {name} failed: {reason}")
            notice(f"{count:,} dialogues failed; the same command tries them again: {reason}")
        return played
