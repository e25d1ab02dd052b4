"""A recipe's real prompts, measured around lines of a typical length."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from spasm_hub.corpus.records import Dialogue, Line, Persona, Speaker
from spasm_hub.engines.text import CHARACTERS_PER_TOKEN, estimate_tokens
from spasm_hub.generation.persona_writing import (
    TYPICAL_BRIEF_TOKENS,
    TYPICAL_PERSONA_TOKENS,
    writer_prompt,
)
from spasm_hub.generation.personas import persona_prompt
from spasm_hub.generation.pinned_settings import keep_shipped_domains
from spasm_hub.generation.projection import project
from spasm_hub.generation.termination import detector_prompt
from spasm_hub.generation.workload import PersonaSlot, Workload
from spasm_hub.judging.metric import CallEstimate, Metric
from spasm_hub.planning.checks import checked_metrics
from spasm_hub.planning.plan import Plan, Stage
from spasm_hub.planning.remaining import Remaining, remaining
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.runs.budget import amount
from spasm_hub.runs.pins import prompts_of
from spasm_hub.runs.store import RunStore

# Where a detector ends dialogues, the SPASM authors' release averages nine utterances. Lengths
# spread around that, which matters because a dialogue's tokens grow with its square.
NATURAL_LENGTHS = (4, 6, 6, 8, 8, 10, 12, 18)
LINE_TOKENS = 40
_VALIDATIONS_PER_PERSONA = 1.1
_REAL_DIALOGUES_MEASURED = 200  # They are in random order.
_SHARE_OF_ENDS_ALLOWED = 0.6  # By the rules, before the last one.


class Shape(NamedTuple):
    lengths: tuple[int, ...]  # Of equally common dialogues.
    line_tokens: int


@dataclass
class _Total:
    model: ModelSpec
    requests: float = 0
    input_tokens: float = 0
    output_tokens: float = 0

    def cost(self, batch: bool = False) -> float | None:
        if price := self.model.price:
            is_chat = self.model.traits.remote and self.output_tokens and not self.model.verbatim
            batch = bool(is_chat) and (batch or self.model.batch)
            return price.of(self.input_tokens, self.output_tokens, batch=batch)
        return None if self.model.traits.remote and not self.model.verbatim else 0


def estimate(recipe: Recipe, store: RunStore | None = None) -> Plan:
    """With a store, only what that run still lacks."""
    workload = Workload(recipe)
    recipe = workload.recipe
    if store:
        keep_shipped_domains(workload, store)
    metrics = [m for m in checked_metrics(workload) if m.declaration.method != "text"]
    totals: dict[tuple[str, str], _Total] = {}
    with prompts_of(store) if store else nullcontext():
        left = remaining(workload, metrics, store)
        for stage, call, count in typical_calls(workload, metrics, left, usual_shape(recipe)):
            total = totals.setdefault((stage, call.model.model_dump_json()), _Total(call.model))
            total.requests += (times := call.times * count)
            total.input_tokens += call.input_tokens * times
            total.output_tokens += call.output_tokens * times
    order = list(dict.fromkeys(stage for stage, _ in totals))
    stages = [
        Stage(
            stage=stage,
            model=total.model.public_name,
            requests=round(total.requests),
            input_tokens=round(total.input_tokens),
            output_tokens=round(total.output_tokens),
            cost=total.cost(),
        )
        for (stage, _), total in totals.items()
        if round(total.requests)
    ]
    lengths = _lengths(recipe)
    plan = Plan(
        personas=len(workload.given) or workload.persona_count,
        dialogues=workload.dialogues,
        dialogues_done=workload.dialogues - left.dialogues.total() if store else None,
        stages=sorted(stages, key=lambda stage: order.index(stage.stage)),
        batch_saving=sum((t.cost() or 0) - (t.cost(batch=True) or 0) for t in totals.values()),
        assumptions=(
            f"Assumes {sum(lengths) / len(lengths):.0f} lines a dialogue and at most "
            f"{LINE_TOKENS} tokens a line, with no regeneration, reasoning or cache discount. "
            "An `nli` judge is free and not listed. Set `budget` for a firm limit."
        ),
    )
    whole_cost, whole_tokens = plan.cost, plan.tokens
    for part in plan.stages:
        part.share = (part.cost or 0) / whole_cost if whole_cost else part.tokens / whole_tokens
    plan.warnings = [*workload.shortfalls(), *_past_the_budget(plan, recipe, store)]
    return plan


def _past_the_budget(plan: Plan, recipe: Recipe, store: RunStore | None) -> Iterator[str]:
    tokens, cost = store.spent() if store else (0, 0.0)
    for name, needed, spent, most in (
        ("tokens", plan.tokens, tokens, recipe.budget.tokens),
        ("cost", plan.cost, cost, recipe.budget.cost),
    ):
        if most and needed and spent + needed > most:
            already = f", of which {amount(spent)} is spent" if spent else ""
            yield (
                f"The estimate of {amount(needed)} is more than budget.{name} allows "
                f"({amount(most)}{already}), so expect the run to stop after about "
                f"{max(most - spent, 0) / needed:.0%} of this work."
            )


def usual_shape(recipe: Recipe) -> Shape:
    return Shape(tuple(_lengths(recipe)), LINE_TOKENS)


def typical_calls(
    workload: Workload, metrics: Sequence[Metric], left: Remaining, shape: Shape
) -> Iterator[tuple[str, CallEstimate, float]]:
    """Each typical call with its stage, and how many dialogues or personas make it."""
    recipe, planned = workload.recipe, left.planned.total()
    for kind, slot in left.examples.items():
        persona, client = _typical_persona(workload, slot), recipe.models[slot.pairing.client]
        for call in _persona_calls(workload, slot, persona):
            yield "personas", call, left.personas[kind]
        for sample, share in _typical_dialogues(workload, slot, persona, shape):
            for stage, call in _generating_calls(recipe, slot, sample):
                yield stage, call, left.dialogues[kind] * share
            for metric in metrics:
                name = metric.declaration.name
                count = left.scores[name] * left.planned[kind] / planned * share
                yield from ((name, call, count) for call in metric.estimate(sample, recipe, client))


def _filler(tokens: int) -> str:
    return "x" * (tokens * CHARACTERS_PER_TOKEN)


def _lengths(recipe: Recipe) -> list[int]:
    turns = recipe.turns
    if turns.lengths:
        return [turns.utterances(index) for index in range(min(recipe.dialogues_per_persona, 100))]
    if turns.detector == "none":
        return [2 * turns.max]
    return [min(max(length, turns.min_utterances), 2 * turns.max) for length in NATURAL_LENGTHS]


def _typical_persona(workload: Workload, slot: PersonaSlot) -> Persona:
    if given := workload.given:
        size = sum(estimate_tokens(persona.description) for persona in given) // len(given)
        return Persona(_filler(size), given[0].fields)
    if slot.real:
        return Persona(_filler(TYPICAL_PERSONA_TOKENS))
    fields = slot.domain.sample(Random(0))
    return Persona(slot.domain.describe(fields), fields)


def _typical_dialogues(
    workload: Workload, slot: PersonaSlot, persona: Persona, shape: Shape
) -> Iterator[tuple[Dialogue, float]]:
    """Each with its share of the dialogues."""
    recipe, lengths = workload.recipe, shape.lengths
    for history in recipe.history:
        scene = workload.scene(slot, persona, 0, history)
        speakers: tuple[Speaker, Speaker] = "client", "responder"
        exchange = [
            Line(speaker, _filler(min(shape.line_tokens, scene.replies.of(speaker).max_tokens)))
            for speaker in speakers
        ]
        greeting = exchange[1:] if recipe.turns.first_speaker == "responder" else []
        for length, count in Counter(lengths).items():
            sample = Dialogue(
                domain=slot.domain.name,
                history=history,
                lines=greeting + exchange * (length // 2),
                briefing=scene.briefing,
                persona=persona,
                scenario=dict(scene.scenario),
            )
            yield sample, count / len(lengths) / len(recipe.history)


def _persona_calls(
    workload: Workload, slot: PersonaSlot, persona: Persona
) -> Iterator[CallEstimate]:
    recipe = workload.recipe
    if not (name := recipe.personas.model):
        return
    writer, size = recipe.models[name], estimate_tokens(persona.description)
    if sample := workload.real[:_REAL_DIALOGUES_MEASURED]:
        for real in sample:
            yield CallEstimate.of(
                writer, writer_prompt(real), TYPICAL_BRIEF_TOKENS, 1 / len(sample)
            )
    else:
        prompt = persona_prompt("validator", slot.domain, persona.fields)
        yield CallEstimate.of(writer, prompt, 1, _VALIDATIONS_PER_PERSONA)
        yield CallEstimate.of(writer, persona_prompt("crafter", slot.domain, persona.fields), size)


def _generating_calls(
    recipe: Recipe, slot: PersonaSlot, sample: Dialogue
) -> Iterator[tuple[str, CallEstimate]]:
    lines, turns = sample.lines, recipe.turns
    # The second history mode gets its first exchange from its twin.
    shared = 0 if sample.history == recipe.history[0] else 2
    for index, (speaker, text) in enumerate(lines[shared:], shared):
        model = recipe.models[getattr(slot.pairing, speaker)]
        if model.traits.runs_code:
            yield "dialogues", CallEstimate(model, 0, 0)
        else:
            view = project(lines[:index], speaker, sample.briefing, sample.history)
            yield "dialogues", CallEstimate.of(model, view, estimate_tokens(text))
    if (name := recipe.detector_model) and not turns.lengths:
        earlier_ends = len(range(turns.min_utterances, len(lines), 2))
        times = earlier_ends * _SHARE_OF_ENDS_ALLOWED + (len(lines) < 2 * turns.max)
        prompt = detector_prompt(lines, turns)
        yield "termination", CallEstimate.of(recipe.models[name], prompt, 1, times)
