"""The fixed models around a simulator, from a recipe: its responder and its judge."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.corpus.dataset import DatasetSource
from spasm_hub.corpus.people import imported_shards
from spasm_hub.corpus.records import Dialogue
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.engines.base import Engine
from spasm_hub.engines.python import PythonEngine
from spasm_hub.generation.agents import load_agents
from spasm_hub.generation.domain import Domain, Roles, load_domain
from spasm_hub.generation.simulation import Scene, Simulated, simulate
from spasm_hub.judging import registry
from spasm_hub.judging.metric import Context, Metric, fit_contrasts
from spasm_hub.recipes.loading import Overrides, RecipeSource, load_recipe
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.recipes.recipe import Recipe, Replies, Turns
from spasm_hub.runs.replay import CallLog
from spasm_hub.runs.session import RunSession
from spasm_hub.training.data import TrainingData


def recipe_with_responder(
    source: RecipeSource, overrides: Overrides, human: DatasetSource | None = None
) -> Recipe:
    recipe = load_recipe(source, overrides)
    if human is not None:
        recipe = _with_people(recipe, human)
    if not recipe.pairings:
        raise SpasmError(
            "The recipe names no responder. Give it `pairings: [{client: NAME, responder: NAME}]`."
        )
    load_agents(recipe)
    return recipe


def with_data_defaults(recipe: Recipe, data: TrainingData) -> Recipe:
    """Default models read the dataset's languages, and its imported dialogues are the people."""
    dataset = data.dataset
    if not recipe.judge.human and imported_shards(dataset):
        pinned = f"{dataset.repo_id}@{dataset.revision}" if dataset.repo_id else dataset.folder
        recipe = _with_people(recipe, pinned)
    domains = {shard.domain for shard in dataset.shards(data.config)}
    records = dataset.manifest.domains
    return recipe.for_languages(records[name].language for name in records if name in domains)


def _with_people(recipe: Recipe, human: DatasetSource) -> Recipe:
    judge = recipe.judge.model_copy(update={"human": os.fspath(human)})
    return recipe.model_copy(update={"judge": judge})


def responder_spec(recipe: Recipe) -> ModelSpec:
    return recipe.models[recipe.pairings[0].responder]


def replies(recipe: Recipe, client: ModelSpec | None = None) -> Replies:
    return recipe.replies.with_models(client, responder_spec(recipe))


def runs_in_this_process(spec: ModelSpec) -> bool:
    """Whether its weights load on a device that we name. vLLM and Ray pick their own."""
    return spec.traits.takes_device and not spec.replicas


def check_speakers(specs: Iterable[ModelSpec]) -> None:
    """Refuses a wrong name or a missing chat template before any weights load."""
    for spec in filter(runs_in_this_process, specs):
        from spasm_hub.engines.loading import load_chat_tokenizer

        load_chat_tokenizer(spec)


def field_names(openings: Iterable[Dialogue]) -> Iterable[str]:
    """What a metric's question may name."""
    for opening in openings:
        yield from (*(opening.persona.fields if opening.persona else ()), *opening.scenario)


def model_names(recipe: Recipe, metrics: Sequence[Metric]) -> list[str]:
    called = [metric for metric in metrics if metric.needs_judge or metric.needs_embedder]
    return [recipe.pairings[0].responder, *registry.model_names(recipe, called)]


def describe(recipe: Recipe, metrics: Sequence[Metric]) -> dict[str, Any]:
    """What decides the dialogues and their scores, with no address or key."""

    def named(spec: ModelSpec) -> dict[str, Any]:
        return {"model": spec.public_name, "revision": spec.revision}

    verdicts = recipe.judge.model_dump(include={"verdict", "every"})
    is_judged = any(metric.needs_judge for metric in metrics)
    sampling = replies(recipe)
    own = {entry.name: entry for entry in recipe.judge.metrics if not isinstance(entry, str)}
    versions = {
        entry.name: digest(
            entry.model_dump(exclude={"function", "title", "meaning"}),
            metric.version(recipe) if entry.function else None,
        )
        for metric in metrics
        if (entry := own.get(metric.declaration.name))
    }
    people = {
        metric.declaration.name: metric.version(recipe) for metric in metrics if metric.needs_people
    }
    return {
        "responder": named(responder_spec(recipe)),
        "judge": named(recipe.judge_spec) | verdicts if is_judged else None,
        "replies": sampling.model_dump(include={"temperature", "max_tokens", "trim"})
        | sampling.model_dump(include={"client", "responder"}, exclude_defaults=True),
        "own_metrics": versions or None,
        "people": people or None,
    }


def known_domains(data: TrainingData, recipe: Recipe) -> dict[str, Domain]:
    """The dataset's own, and the recipe's, which win."""
    return data.domains() | {domain.name: domain for domain in map(load_domain, recipe.domains)}


class FixedModels:
    """The responder and the judge of one session. Their calls are stored, and never paid twice."""

    def __init__(
        self,
        session: RunSession,
        data: TrainingData,
        domains: Mapping[str, Domain],
        metrics: Sequence[Metric],
    ) -> None:
        self._session, self._recipe, self.metrics = session, session.recipe, metrics
        self._records = data.dataset.manifest.domains
        self._log = CallLog(session.store, "judge")
        self._context = Context(self._recipe, domains=domains, shared_judge=self._judge())
        if isinstance(agent := session.model(responder_spec(self._recipe)).engine, PythonEngine):
            agent.load()

    def scoped(self, scope: str) -> Self:
        """The same models, with their calls stored under `scope`."""
        scoped = copy(self)
        scoped._log = CallLog(self._session.store, scope)
        embeds = any(metric.needs_embedder for metric in self.metrics)
        embedder = scoped.engine(self._recipe.embedder_spec) if embeds else None
        scoped._context = replace(
            self._context, judge=scoped._judge(), embedder=embedder, questions={}
        )
        return scoped

    def _judge(self) -> Engine | None:
        is_needed = any(metric.needs_judge for metric in self.metrics)
        return self.engine(self._recipe.judge_spec) if is_needed else None

    def engine(self, spec: ModelSpec) -> Engine:
        return self._log.engine(self._session.model(spec))

    def scene(
        self, opening: Dialogue, seed: int, client_lines: int, client_spec: ModelSpec | None = None
    ) -> Scene:
        """Of a fixed length. The responder's last line is left out if no metric reads it."""
        recipe, record = self._recipe, self._records.get(opening.domain)
        names = (record.client_role, record.responder_role) if record else ("client", "responder")
        reads_responder = any(
            metric.declaration.covers("responder")
            for metric in self.metrics
            if metric.declaration.method != "text"
        )
        return Scene(
            opening.briefing,
            Roles(client=names[0], responder=names[1]),
            seed,
            utterances=2 * client_lines - (not reads_responder),
            turns=Turns(lengths=[2 * client_lines], first_speaker=recipe.turns.first_speaker),
            replies=replies(recipe, client_spec),
            scenario=opening.scenario,
            verbatim=responder_spec(recipe).verbatim,
        )

    async def converse(
        self,
        client: Engine,
        opening: Dialogue,
        seed: int,
        client_lines: int,
        client_spec: ModelSpec | None = None,
    ) -> tuple[Dialogue, Simulated]:
        scene = self.scene(opening, seed, client_lines, client_spec)
        made = await simulate(scene, client, self.engine(responder_spec(self._recipe)))
        kept = ("lines", "stop_reason", "tool_calls", "agent_error")
        return replace(opening, **{name: getattr(made, name) for name in kept}), made

    async def fit(self, peers: Sequence[Dialogue]) -> None:
        """Fits the contrasts anew, for every scope."""
        await fit_contrasts(self.metrics, peers, self._context)

    async def score(
        self,
        metric: Metric,
        dialogue: Dialogue,
        client: Engine,
        client_spec: ModelSpec | None = None,
    ) -> MetricResult:
        if not dialogue.client_indices:
            return MetricResult(columns={}, turns=[], unscored=0, round=0)
        return await metric.score(
            dialogue, replace(self._context, client=client, client_spec=client_spec)
        )
