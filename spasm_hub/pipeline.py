"""The stages in order. Each function resumes where an earlier call on the same folder stopped."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from spasm_hub.common.blocking import run_blocking
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.common.progress import notice
from spasm_hub.corpus.records import AGENT_ERROR
from spasm_hub.generation.generating import Generator
from spasm_hub.generation.workload import Workload
from spasm_hub.judging.metric import Metric
from spasm_hub.judging.registry import model_names, recipe_metrics
from spasm_hub.judging.removed_metrics import retire_removed_metrics
from spasm_hub.judging.sampling import sampled_share
from spasm_hub.judging.scoring import Scorer
from spasm_hub.planning import Plan, checked_metrics, estimate
from spasm_hub.planning.forecast import generating_forecast, judging_forecast
from spasm_hub.recipes.loading import Overrides, RecipeSource, load_recipe
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.runs.accounts import total_coverage, total_tallies, total_usage
from spasm_hub.runs.budget import BudgetReached
from spasm_hub.runs.outcome import Outcome, count_copied_lines
from spasm_hub.runs.rejections import export_rejections
from spasm_hub.runs.session import RunSession, with_revisions
from spasm_hub.runs.store import RunStore

Folder = str | os.PathLike[str]


def run(
    recipe: RecipeSource = "quickstart", out: Folder | None = None, overrides: Overrides = ()
) -> Outcome:
    """Generates, judges, builds and validates. The dataset lands in `out/dataset`.

    `out` defaults to `runs/<the recipe's name>`. If dialogues fail or the budget runs out, the
    rest is built, and the outcome is not `complete`.
    """
    with _resumable():
        outcome = _generate(recipe, out, overrides, judging=True)
        if outcome.dialogues:
            _build(outcome)
        return outcome


def generate(
    recipe: RecipeSource = "quickstart", out: Folder | None = None, overrides: Overrides = ()
) -> Outcome:
    """Makes the recipe's personas and dialogues in the run folder `out`, and judges nothing."""
    with _resumable():
        return _generate(recipe, out, overrides, judging=False)


def judge(folder: Folder, recipe: RecipeSource | None = None, overrides: Overrides = ()) -> Outcome:
    """Scores what this judge has not, null verdicts included.

    With no `recipe`, the judge is the run's own, else the last one used on it, else quickstart's.
    A recipe that is read from the folder runs none of its functions.
    """
    with _resumable(), RunStore(folder, "write") as store:
        loaded = load_recipe(recipe or _usual_judge(store), overrides)
        loaded = loaded.for_languages(store.languages())
        if not loaded.judge.metrics:
            raise SpasmError("The recipe has no judge. Give it `judge: {model: NAME}`.")
        if not store.count_dialogues():
            raise SpasmError(f"{folder} has no dialogues yet. Run `generate` or `import` first.")
        run_code = bool(recipe)
        named = loaded if run_code else _without_functions(loaded)
        metrics = recipe_metrics(named, run_code=run_code)
        loaded = with_revisions(loaded, model_names(loaded, metrics), store)
        if recipe:
            _note_recipe(store, loaded, recipe)
        outcome = run_blocking(_work(store, loaded, None, metrics, run_code))
        store.put_last_recipe("judge", loaded.model_dump(mode="json", exclude_unset=True))
        return outcome


def plan(
    recipe: RecipeSource = "quickstart", overrides: Overrides = (), out: Folder | None = None
) -> Plan:
    """Estimates a recipe's requests, tokens and cost. It needs no key and no network.

    With `out`, it leaves out what that run folder already holds.
    """
    loaded = load_recipe(recipe, overrides)
    if out is None:
        return estimate(loaded)
    with RunStore(out) as store:
        return estimate(loaded, store)


def _generate(
    source: RecipeSource, out: Folder | None, overrides: Overrides, judging: bool
) -> Outcome:
    workload = Workload(load_recipe(source, overrides))
    metrics = checked_metrics(workload)
    if out is None:
        out = Path("runs", "recipe" if isinstance(source, Mapping | Recipe) else Path(source).stem)
    with RunStore(out, "create") as store:
        _note_recipe(store, workload.recipe, source, "run")
        return fill_store(store, workload, metrics if judging else [])


def _note_recipe(store: RunStore, recipe: Recipe, source: RecipeSource, *commands: str) -> None:
    """A recipe replaces the last one of its file, and of these commands."""
    is_file = isinstance(source, str | os.PathLike) and Path(source).expanduser().is_file()
    files = [f"file {digest(str(Path(str(source)).expanduser().resolve()))}"] if is_file else []
    retire_removed_metrics(store, recipe, [*commands, *files])
    for file in files:
        store.put_last_recipe(
            file, recipe.model_dump(mode="json", include={"judge"}, exclude_unset=True)
        )


def fill_store(store: RunStore, workload: Workload, metrics: Sequence[Metric]) -> Outcome:
    """Makes and scores what `store` lacks of the workload."""
    recipe = workload.recipe
    names = [*recipe.generating_models, *model_names(recipe, metrics)]
    return run_blocking(_work(store, with_revisions(recipe, names, store), workload, metrics))


async def _work(
    store: RunStore,
    recipe: Recipe,
    workload: Workload | None,
    metrics: Sequence[Metric],
    run_code: bool = True,
) -> Outcome:
    stopped = None
    metrics = [metric for metric in metrics if metric.declaration.method != "text"]
    async with RunSession(store, recipe) as session:
        generator = Generator(session, workload) if workload else None
        scorer = Scorer(session, not workload, run_code) if metrics or not workload else None
        scheduler = session.meter.scheduler
        try:
            if generator and workload:
                at_once = scorer if scorer and _can_overlap(recipe) else None
                scheduler.forecast = generating_forecast(
                    session, workload, metrics if at_once else []
                )
                await generator.run(at_once)
            if scorer:
                scheduler.forecast = judging_forecast(session, metrics)
                await scorer.run()
        except BudgetReached as reached:
            stopped = str(reached)
        except SpasmError:
            with suppress(SpasmError):  # The first error says more.
                store.flush()
                export_rejections(store)
            raise
    store.flush()
    outcome = _outcome(session, stopped)
    if scorer and metrics:
        shares = {m.declaration.name: sampled_share(m.declaration, recipe.judge) for m in metrics}
        # A dialogue outside a metric's sample lacks nothing.
        widest = [name for name, share in shares.items() if share == max(shares.values())]
        outcome.judge, outcome.judge_model = scorer.record.name, scorer.record.model
        outcome.remarks = scorer.remarks()
        outcome.judged = outcome.dialogues - sum(1 for _ in store.unjudged(scorer.record, widest))
        outcome.unscored = store.count_unscored(scorer.record)
        outcome.sample = min(shares.values())
    if outcome.failures and not outcome.dialogues:
        where = f"\nThe rejected text is in {outcome.rejected_file}." * bool(outcome.rejected_file)
        raise SpasmError(f"No dialogue could be made. {outcome.shortfall()}{where}")
    if not outcome.complete:
        notice(outcome.shortfall())
    return outcome


def _outcome(session: RunSession, stopped: str | None) -> Outcome:
    store = session.store
    accounts, stop_reasons = [store.account()], store.stop_reasons()
    rejected_file, examples = export_rejections(store)
    return Outcome(
        folder=store.folder,
        dialogues=store.count_dialogues(),
        coverage=total_coverage(accounts),
        stop_reasons=stop_reasons,
        agent_error=store.an_agent_error() if AGENT_ERROR in stop_reasons else None,
        copied=count_copied_lines(store),
        usage=total_usage(accounts),
        cost=session.meter.cost,
        unpriced=session.unpriced,
        tallies=total_tallies(accounts),
        examples=examples,
        rejected_file=rejected_file,
        failures=dict(session.failures),
        stopped=stopped,
    )


def _build(outcome: Outcome) -> None:
    # Imported here so that the first request does not wait for the table libraries.
    from spasm_hub.builder.build import build
    from spasm_hub.builder.kept_out import describe_kept_out
    from spasm_hub.corpus.dataset import load_line
    from spasm_hub.validation.gate import validate

    built = build(outcome.folder)
    outcome.dataset, outcome.config = built.folder, next(iter(built.manifest.configs))
    outcome.load_line = load_line(built.folder, outcome.config)
    outcome.remarks += describe_kept_out([outcome.folder])
    if not (findings := validate(outcome.dataset)).ok:
        raise SpasmError(f"The dataset in {outcome.dataset} is not valid.\n{findings}")


def _can_overlap(recipe: Recipe) -> bool:
    """A judge in this process would only compete for the cores with a speaker in it."""
    if not (recipe.judge.model and recipe.judge_spec.traits.loads_weights):
        return True
    speakers = [recipe.models[name] for name in recipe.generating_models]
    judge = recipe.judge_spec.engine_key()
    return all(not spec.traits.loads_weights or spec.engine_key() == judge for spec in speakers)


def _without_functions(recipe: Recipe) -> Recipe:
    """The scorer says which functions it leaves out, and once is enough."""
    kept = [entry for entry in recipe.judge.metrics if isinstance(entry, str) or not entry.function]
    judging = recipe.judge.model_copy(update={"metrics": kept, "sample": 1.0})
    return recipe.model_copy(update={"judge": judging})


def _usual_judge(store: RunStore) -> RecipeSource:
    looked_up = store.revisions()
    for stored in filter(None, [store.last_recipe("run"), store.last_recipe("judge")]):
        if load_recipe(stored).judge.metrics:
            # The store gives these back by model, so `--set` can name another without them.
            for spec in stored["models"].values():
                for key, revision in (("model", "revision"), ("adapter", "adapter_revision")):
                    if spec.get(revision) == looked_up.get(spec.get(key)):
                        spec.pop(revision, None)
            return stored
    return "quickstart"


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note("Every finished call is stored; run the same command again to resume.")
        raise
