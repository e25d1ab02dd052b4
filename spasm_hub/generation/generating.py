"""Filling a run folder with the personas and dialogues that it lacks."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Protocol
from weakref import WeakValueDictionary

from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.progress import Progress, notice
from spasm_hub.corpus.checks import dialogue_errors
from spasm_hub.corpus.identity import wording_id
from spasm_hub.corpus.records import Dialogue, History, Persona, Speaker
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.engines.base import CallFailed
from spasm_hub.generation.agents import try_agents
from spasm_hub.generation.domain import SHIPPED
from spasm_hub.generation.persona_writing import PersonaWriter
from spasm_hub.generation.personas import PersonaMaker
from spasm_hub.generation.pinned_settings import RecipePins, keep_shipped_domains
from spasm_hub.generation.prompts import transcript
from spasm_hub.generation.real_dialogues import credit_sources
from spasm_hub.generation.simulation import Scene, Simulated, rejection_advice, simulate
from spasm_hub.generation.workload import PersonaSlot, Workload
from spasm_hub.runs.metered import Model
from spasm_hub.runs.records import FailedDialogue, RecipeRecord, Rejection
from spasm_hub.runs.replay import CallLog
from spasm_hub.runs.session import Job, RunSession

# Each call reads the system prompt and, on average, half the lines. That prompt is as long as
# about seven lines.
_SYSTEM_PROMPT_WEIGHT = 14
_FREE_DRAWS = ("breaks_a_rule", "duplicate")


class Scorer(Protocol):
    model: Model | None

    async def score(
        self, dialogue: Dialogue, log: CallLog, stored: Mapping[str, MetricResult]
    ) -> None: ...


class _AllTriesRejected(CallFailed):
    def __init__(self, reason: str, advice: str) -> None:
        super().__init__(advice)
        self.reason = reason


@dataclass
class _SharedPersona:
    """What the dialogues of one persona share while they are under way."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    ready: tuple[Persona, CallLog] | CallFailed | None = None


class Generator:
    def __init__(self, session: RunSession, workload: Workload) -> None:
        self._session, self._workload = session, workload
        store, recipe = self._store, self._recipe = session.store, session.recipe
        keep_shipped_domains(workload, store)
        self._pins = RecipePins(recipe, workload, store)
        self._personas = store.personas()
        self._maker = PersonaMaker(self._personas.values())
        self._filled = store.filled_slots()
        self._contents = {self._content_key(*entry) for entry in self._filled.items()}
        self._spent = store.spent_attempts()
        self._is_migrated = store.is_migrated()
        self._given = store.given_personas()
        # A given persona has many slots, and its questions must be written only once.
        self._logs = WeakValueDictionary[str, CallLog]()
        self._advice: dict[str, str] = {}  # By reason, so that the failures of one kind add up.
        self._models = {
            name: session.model(recipe.models[name]) for name in recipe.generating_models
        }
        self._unrecorded = self._record_recipe()
        self._uncredited = workload.sources
        self._writer = None
        if workload.real and recipe.personas.model:
            self._writer = PersonaWriter(store, self._models[recipe.personas.model], recipe.seed)

    def _record_recipe(self) -> RecipeRecord | None:
        """Stores what judging and building need. Returns what must wait for a first dialogue."""
        store, recipe, own_domains = self._store, self._recipe, {}
        store.put_last_recipe("run", recipe.model_dump(mode="json", exclude_unset=True))
        store.put_dataset_settings(recipe.dataset.model_dump())
        for pairing in recipe.pairings:
            store.put_client(pairing.name, recipe.models[pairing.client])
        for source, domain in zip(recipe.domains, self._workload.domains, strict=True):
            store.put_domain(domain.name, content := domain.model_dump(), domain.record())
            if source not in SHIPPED or recipe.scenarios is not None:
                own_domains[Path(source).name] = content
        record = RecipeRecord(recipe=recipe.published(), domain_files=own_domains)
        if has_made_rows := any(earlier.id == record.id for earlier in store.recipes()):
            store.put_recipe(record)  # Its licence may have been corrected.
        store.flush()
        return None if has_made_rows else record

    async def run(self, scorer: Scorer | None) -> None:
        """With a scorer, each dialogue is judged as soon as it is made."""
        workload, places = self._workload, self._workload.dialogues_of_a_persona()
        done = self._record_plan()
        if done < workload.dialogues:
            for shortfall in workload.shortfalls():
                notice(shortfall)
            await try_agents(workload, {name: model.engine for name, model in self._models.items()})

        def jobs() -> Iterator[Job]:
            for _, group in groupby(workload.persona_slots(), attrgetter("persona_key")):
                shared, persona_slots = _SharedPersona(), list(group)
                for place in places:
                    for persona_slot in persona_slots:
                        if persona_slot.slot(*place) not in self._filled:
                            yield self._fill(persona_slot, shared, *place, scorer)

        models = list(self._models.values())
        # A classifier's many small calls would set a window of hundreds of dialogues.
        if scorer and scorer.model and scorer.model.spec.traits.chat:
            models.append(scorer.model)
        progress = Progress("Dialogues", workload.dialogues, done)
        await self._session.work_through(jobs(), models, progress)

    def _record_plan(self) -> int:
        """Returns how many of the recipe's dialogues the run has."""
        workload, places = self._workload, self._workload.dialogues_of_a_persona()
        failed = {failure.slot for failure in self._store.failures()}
        done = tried = 0
        for persona_slot in workload.persona_slots() if self._filled or failed else ():
            for place in places:
                done += (slot := persona_slot.slot(*place)) in self._filled
                tried += slot in self._filled or slot in failed
        self._store.put_planned(workload.dialogues + len(self._filled) + len(failed) - tried)
        if others := len(self._filled) - done:
            notice(f"The run also holds {others:,} dialogues of an earlier recipe; they stay.")
        if not workload.listed and self._recipe.personas.count < len(workload.domains):
            notice("personas.count is below the number of domains, so the last ones get none.")
        return done

    async def _fill(
        self,
        persona_slot: PersonaSlot,
        shared: _SharedPersona,
        index: int,
        history: History,
        scorer: Scorer | None,
    ) -> None:
        slot = persona_slot.slot(index, history)
        if self._recipe.turns.lengths:
            lines = self._recipe.turns.utterances(index)
            self._session.meter.scheduler.set_size(lines * (lines + _SYSTEM_PROMPT_WEIGHT))
        async with shared.lock:
            if shared.ready is None:
                try:
                    persona = await self._persona(persona_slot)
                    log = self._logs.setdefault(persona.id, CallLog(self._store, persona.id))
                    shared.ready = persona, log
                except CallFailed as error:
                    shared.ready = error
        if isinstance(shared.ready, CallFailed):
            self._store.put_failure(FailedDialogue(slot, "no_persona"))
            raise shared.ready.with_traceback(None)
        persona, log = shared.ready
        try:
            dialogue = await self._dialogue(persona_slot, persona, log, index, history)
        except CallFailed as error:
            reason = error.reason if isinstance(error, _AllTriesRejected) else "call_failed"
            self._store.put_failure(FailedDialogue(slot, reason, persona.fields))
            raise
        if scorer:
            await scorer.score(dialogue, log, {})

    def _as_begun(self, persona: Persona) -> Persona:
        """With the id that format 1 gave it, if the run has calls under that id."""
        if not self._is_migrated or (old_id := wording_id(persona.description)) == persona.id:
            return persona
        opening = self._given.get(old_id)
        is_another = opening is not None and not persona.description.startswith(opening)
        if is_another or not self._store.calls(old_id, 1):
            return persona
        return replace(persona, stored_id=old_id)

    async def _persona(self, persona_slot: PersonaSlot) -> Persona:
        if not (persona_slot.real and self._writer):
            return self._as_begun(persona_slot.persona or await self._drawn_persona(persona_slot))
        key = persona_slot.persona_key
        # A persona is stored with its first dialogue, which has the scenario.
        if (persona := self._personas.get(key)) and (made := self._store.dialogues_of(persona.id)):
            scenario = made[0].scenario
        else:
            persona, scenario = await self._writer.write(persona_slot.real)
        self._workload.written[key] = scenario
        return persona

    async def _drawn_persona(self, persona_slot: PersonaSlot) -> Persona:
        store, name, writer = self._store, persona_slot.name, self._recipe.personas.model
        if persona := self._personas.get(name):
            return persona
        model = CallLog(store, name).engine(self._models[writer]) if writer else None
        seed, round = derive_seed(self._recipe.seed, name), self._spent.get(name, 0)
        rejections: list[Rejection] = []

        def keep(reason: str, text: str) -> None:
            # Draws that cost nothing may run into thousands, so one of each kind stands for them.
            if reason not in _FREE_DRAWS or all(one.reason != reason for one in rejections):
                rejections.append(Rejection("persona", reason, text, name))

        try:
            persona, resampled = await self._maker.make(
                persona_slot.domain, seed, model, round, keep
            )
        except CallFailed:
            store.put_spent_attempts(name, round + 1)
            raise
        finally:
            store.put_rejections(name, rejections)
        store.put_tallies("persona", name, resampled)
        return persona

    async def _dialogue(
        self,
        persona_slot: PersonaSlot,
        persona: Persona,
        log: CallLog,
        index: int,
        history: History,
    ) -> Dialogue:
        recipe, store, slot = self._recipe, self._store, persona_slot.slot(index, history)
        pairing = persona_slot.pairing
        client, responder = self._models[pairing.client], self._models[pairing.responder]
        detector = log.engine(self._models[name]) if (name := recipe.detector_model) else None
        first = self._spent.get(slot, 0)
        for attempt in range(first, first + recipe.replies.replacements + 1):
            scene = self._workload.scene(persona_slot, persona, index, history, attempt)
            made = await simulate(scene, log.engine(client), log.engine(responder), detector)
            dialogue = Dialogue(
                domain=persona_slot.domain.name,
                history=history,
                lines=made.lines,
                briefing=scene.briefing,
                persona=persona,
                scenario=dict(scene.scenario),
                pairing=pairing.name,
                dialogue_index=index,
                stop_reason=made.stop_reason,
                client_model=_name_as_served(client, "client", made),
                responder_model=_name_as_served(responder, "responder", made),
                regenerations=len(made.rejections),
                tool_calls=made.tool_calls,
                agent_error=made.agent_error,
                source=persona_slot.real.source if persona_slot.real else None,
            )
            item, fault = f"{slot} {attempt}", self._fault(scene, made, dialogue, slot)
            store.put_tallies("reply", item, made.regenerations, history)
            store.put_rejections(item, _rejections(made, fault, slot))
            if not fault:
                if made.trimmed:
                    store.put_tallies("trim", item, {"cut_short": made.trimmed}, history)
                self._keep(persona_slot, persona, dialogue, slot)
                return dialogue
            store.put_tallies("dialogue", item, {fault: 1}, history)
            store.put_spent_attempts(slot, attempt + 1)
        assert fault
        advice = rejection_advice(fault, made.rejected.text if made.rejected else "")
        raise _AllTriesRejected(fault, self._advice.setdefault(fault, advice))

    def _fault(self, scene: Scene, made: Simulated, dialogue: Dialogue, slot: str) -> str | None:
        """Whatever a user's agent did is a result, and the client's lines passed one by one."""
        if made.failure or scene.verbatim:
            return made.failure
        is_duplicate = self._content_key(slot, dialogue.content_id) in self._contents
        # Each line's wording was checked as it came.
        errors = dialogue_errors(dialogue, suspect=False)
        return next(iter(errors), "duplicate" if is_duplicate else None)

    def _content_key(self, slot: str, content_id: str) -> str:
        """Pairings that share their personas and seeds may well give the same dialogue."""
        pairing = slot.partition(" ")[0] if self._recipe.personas.shared else ""
        return f"{pairing}{content_id}"

    def _keep(
        self, persona_slot: PersonaSlot, persona: Persona, dialogue: Dialogue, slot: str
    ) -> None:
        store = self._store
        self._contents.add(self._content_key(slot, dialogue.content_id))
        self._pins.pin_dialogue(persona_slot)
        if self._unrecorded:
            store.put_recipe(self._unrecorded)
            self._unrecorded = None
        if self._uncredited:
            credit_sources(store, self._uncredited)
            self._uncredited = []
        if persona_slot.persona:
            store.put_given_persona(persona.id, persona.description[:60])
        elif (key := persona_slot.persona_key) not in self._personas:
            # Until now its calls could replay it, and a run that made nothing pins nothing.
            self._personas[key] = persona
            self._pins.pin_persona(persona_slot)
            store.put_persona(key, persona)
        store.put_dialogue(dialogue, slot)


def _name_as_served(model: Model, speaker: Speaker, made: Simulated) -> str:
    names = dict.fromkeys(
        model.name_as_served(completion.served_model)
        for line, completion in zip(made.lines, made.completions, strict=True)
        if line.speaker == speaker
    )
    return ", ".join(names) or model.name


def _rejections(made: Simulated, fault: str | None, slot: str) -> Iterator[Rejection]:
    for reply in made.rejections:
        place = f"{slot}, line {reply.line + 1}"
        yield Rejection("reply", reply.cause, reply.text, place, reply.speaker)
    if fault:
        text = made.rejected.text if made.rejected else transcript(made.lines)
        yield Rejection("dialogue", fault, text, slot)
