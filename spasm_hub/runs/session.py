"""One session of work on a run folder: its models, its spending and its window of work."""

import asyncio
import gc
from collections import Counter
from collections.abc import Coroutine, Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, Self

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.common.progress import Progress
from spasm_hub.engines import open_engine
from spasm_hub.engines.base import CallFailed
from spasm_hub.engines.revisions import pin_revision
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.runs.budget import BudgetMeter
from spasm_hub.runs.journal import BatchJournal
from spasm_hub.runs.metered import Model, SharedEngine
from spasm_hub.runs.pins import prompts_of
from spasm_hub.runs.servers import label_servers
from spasm_hub.runs.store import RunStore

Job = Coroutine[Any, Any, None]

_FEWEST_FAILURES_TO_STOP = 16
_WINDOW_WITH_NO_MODEL = 32
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def with_revisions(recipe: Recipe, names: Iterable[str], store: RunStore) -> Recipe:
    """The recipe with these models tied to exact weights: the ones this run has used before."""
    models, judge = label_servers(recipe.models, store), recipe.judge
    names = list(names)
    if judge.embedder in names and judge.embedder not in models:
        names.remove(judge.embedder)
        names.append(recipe.embedder_spec.public_name)
        models[names[-1]] = recipe.embedder_spec
        judge = judge.model_copy(update={"embedder": names[-1]})
    known = store.revisions()
    for name in dict.fromkeys(names):
        models[name] = pin_revision(models[name], known)
    for model, revision in known.items():
        store.put_revision(model, revision)
    return recipe.model_copy(update={"models": models, "judge": judge})


class RunSession:
    """Inside its `async with` block, `prompts` answers with the run's own texts."""

    def __init__(self, store: RunStore, recipe: Recipe) -> None:
        self.store, self.recipe = store, recipe
        self.meter = BudgetMeter(store, recipe.budget)
        self.failures = Counter[str]()
        self._exits = ExitStack()
        self._engines: dict[Hashable, SharedEngine] = {}
        self._models: dict[Hashable, Model] = {}

    async def __aenter__(self) -> Self:
        self._exits.enter_context(prompts_of(self.store))
        return self

    async def __aexit__(self, *_: object) -> None:
        self._exits.close()
        for model in self._models.values():
            if adjustments := dict(model.engine.adjustments):
                self.store.put_adjustments(model.name, adjustments)
        for shared in self._engines.values():
            await shared.engine.close()

    @property
    def unpriced(self) -> list[str]:
        """The servers' models that this session used, and whose calls add nothing to the cost."""
        specs = (model.spec for model in self._models.values())
        return sorted({spec.public_name for spec in specs if spec.traits.remote and not spec.price})

    def model(self, spec: ModelSpec) -> Model:
        """Specs share an engine where they can, and so one copy of the weights and its limits."""
        if (key := (spec.engine_key(), spec.model_dump_json())) not in self._models:
            spec, identity = self._priced(spec), self._identity(spec)
            if key[0] not in self._engines:
                engine = open_engine(spec, BatchJournal(self.store, digest(spec.model)))
                self._engines[key[0]] = SharedEngine(engine, spec.calls_in_flight)
            self._models[key] = Model(spec, identity, self._engines[key[0]], self.meter)
        return self._models[key]

    def _priced(self, spec: ModelSpec) -> ModelSpec:
        """A model with no price in this recipe keeps the one that the run knows for it."""
        if spec.price or not spec.traits.remote:
            return spec
        for known in (*self.recipe.models.values(), *self.store.clients().values()):
            is_there = (known.model, known.base_url) == (spec.model, spec.base_url)
            if known.price and (is_there or known.identity() == spec.identity()):  # Or it moved.
                return spec.model_copy(update={"price": known.price})
        if self.recipe.budget.cost and not spec.verbatim:
            raise SpasmError(
                f"budget.cost needs a price for {spec.public_name}, which this work calls. Add "
                "that model to the recipe's `models` with its `price`, or use budget.tokens."
            )
        return spec

    def _identity(self, spec: ModelSpec) -> str:
        """What its stored calls are found by."""
        left_out = self.store.identity_gaps().get(digest(spec.model, spec.adapter), ())
        return digest({key: value for key, value in spec.identity().items() if key not in left_out})

    async def work_through(
        self, jobs: Iterator[Job], models: Iterable[Model], progress: Progress
    ) -> None:
        """Keeps a window of jobs under way. One that fails is counted; the others go on."""
        window = max((model.spec.jobs_in_flight for model in models), default=_WINDOW_WITH_NO_MODEL)
        meter, scheduler, failed_in_a_row = self.meter, self.meter.scheduler, 0

        async def work() -> None:
            nonlocal failed_in_a_row
            while not meter.stop and (job := next(jobs, None)):
                try:
                    with scheduler.job() if meter.is_limited else nullcontext():
                        await job
                    progress.done += 1
                    failed_in_a_row = 0
                except CallFailed as error:
                    self.failures[str(error)] += 1
                    progress.failures += 1
                    failed_in_a_row += 1
                    if failed_in_a_row >= max(window, _FEWEST_FAILURES_TO_STOP):
                        meter.halt(SpasmError(f"Every dialogue is failing: {error}"))
                except SpasmError as error:
                    meter.halt(error)
                await asyncio.sleep(0)  # A job replayed from the store never waits.

        # Sizes are shares of the budget, so they hold for this stage under this budget alone.
        stage = digest(progress.label, self.recipe.budget.model_dump())
        scheduler.begin_stage(self.store.cheapest_job(stage))
        meter.progress, progress.tokens, progress.at_once = progress, meter.tokens, window
        with progress, _fewer_collections():
            async with asyncio.TaskGroup() as workers:
                for _ in range(min(window, progress.total - progress.done)):
                    workers.create_task(work())
            if scheduler.cheapest:
                self.store.put_cheapest_job(stage, scheduler.cheapest)
            await self.store.durable()
        if meter.stop:
            raise meter.stop


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """By default, Python would spend a fifth of the time searching calls in flight for cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], _OBJECTS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        gc.set_threshold(*usual)
