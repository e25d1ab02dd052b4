"""Finding the metrics that a recipe names. Each file in `metrics/` ships its own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path

from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.hashing import digest
from spasm_hub.common.progress import notice
from spasm_hub.common.settings import parse_yaml
from spasm_hub.corpus.metrics import JudgeRecord, MetricDeclaration
from spasm_hub.generation.domain import Domain
from spasm_hub.judging.metric import Metric, TextMetric
from spasm_hub.judging.own_metrics import FunctionMetric, QuestionMetric
from spasm_hub.recipes.judging import Judging, MetricSpec
from spasm_hub.recipes.recipe import Recipe

_FOLDER = Path(__file__).with_name("metrics")
# In `turn_scores` and in the report's data, these keys stand beside the metrics' columns.
_RESERVED = (
    *("index", "dialogues", "personas", "pairs", "turn"),
    *("shortest", "longest", "mean_utterances"),
)


@cache
def shipped() -> dict[str, Metric]:
    """The metrics that are code."""
    modules = (f"{__package__}.metrics.{path.stem}" for path in sorted(_FOLDER.glob("[!_]*.py")))
    metrics = [metric for module in modules for metric in import_module(module).METRICS]
    return {metric.declaration.name: metric for metric in metrics}


@cache
def rubrics() -> dict[str, list[MetricSpec]]:
    """The shipped questions, each by its name, and all of a file by the file's."""
    found = {}
    for path in sorted(_FOLDER.glob("*.yaml")):
        found[path.stem] = [MetricSpec(**keys) for keys in parse_yaml(path.read_bytes(), path.name)]
        found |= {spec.name: [spec] for spec in found[path.stem]}
    return found


def text_metrics() -> list[TextMetric]:
    return [metric for metric in shipped().values() if isinstance(metric, TextMetric)]


def dataset_metrics(judge: JudgeRecord | None = None) -> list[MetricDeclaration]:
    """The metrics that a dataset with this judge's scores has columns for, in their order."""
    scored = judge.versions if judge else {}
    usual = [m for name, m in shipped().items() if m.column_order is not None or name in scored]
    usual.sort(key=lambda metric: metric.column_order or len(shipped()))
    declared = {m.declaration.name: m.declaration for m in (*usual, *text_metrics())}
    if judge:
        declared |= {name: judge.metrics[name] for name in sorted(judge.metrics)}
    return [
        metric.model_copy(update={"version": scored.get(name, metric.version)})
        for name, metric in declared.items()
    ]


def recipe_metrics(
    recipe: Recipe,
    domains: Mapping[str, Domain] | None = None,
    *,
    names: Iterable[str] | None = None,
    run_code: bool = True,
) -> list[Metric]:
    """As `named_metrics`, and refused before any call if the recipe's models cannot score them."""
    metrics = named_metrics(recipe, domains, names, run_code)
    for metric in metrics:
        if problem := missing_model(metric, recipe):
            raise SpasmError(problem)
    return metrics


def named_metrics(
    recipe: Recipe,
    domains: Mapping[str, Domain] | None = None,
    names: Iterable[str] | None = None,
    run_code: bool = True,
) -> list[Metric]:
    """The recipe's metrics; or those in `names`, which are the recipe's own or shipped.

    `run_code` must be False for a recipe that was read from a run folder or a dataset. Its
    functions are then left out.
    """
    chosen = list(_expanded(recipe.judge.metrics))
    own = {spec.name: spec for spec in chosen if isinstance(spec, MetricSpec)}
    sampled = recipe.judge.sample if isinstance(recipe.judge.sample, dict) else {}
    for name in sampled.keys() - own.keys() - shipped().keys():
        raise SpasmError(f"judge.sample: {name} is no metric. {suggest(name, [*own, *shipped()])}")
    if names is not None:
        chosen = list(_expanded(names, own))
    metrics: list[Metric] = []
    for entry in dict.fromkeys(chosen):
        if not isinstance(entry, MetricSpec):
            metrics.append(entry)
        elif entry.ask:
            metrics.append(QuestionMetric(entry, domains or {}))
        elif run_code:
            metrics.append(FunctionMetric(entry))
        else:
            notice(
                f"{entry.name} is a function, and a stored recipe runs no code. Its scores stay "
                "as they are; to add to them, name the recipe with --recipe."
            )
    _refuse_clashes(metrics)
    return metrics


def metric_names(judge: Judging) -> set[str]:
    """It loads no function, so the recipe may be a stored one."""
    return {
        entry.name if isinstance(entry, MetricSpec) else entry.declaration.name
        for entry in _expanded(judge.metrics)
    }


def _expanded(
    entries: Iterable[str | MetricSpec], own: Mapping[str, MetricSpec] | None = None
) -> Iterator[Metric | MetricSpec]:
    own = own or {}
    for entry in entries:
        spec = entry if isinstance(entry, MetricSpec) else None
        name = entry if isinstance(entry, str) else entry.name
        changes = spec.model_dump(exclude_unset=True, exclude={"name"}) if spec else {}
        if spec and (spec.ask or spec.function):
            if name in shipped() or name in rubrics():
                raise SpasmError(f"judge.metrics: {name} is a shipped metric. Rename yours.")
            yield spec
        elif name in own:
            yield own[name]
        elif name in rubrics():
            yield from (rubric.model_copy(update=changes) for rubric in rubrics()[name])
        elif name in shipped() and not changes:
            yield shipped()[name]
        elif name in shipped():
            raise SpasmError(f"judge.metrics: {name} takes no settings. Give its name alone.")
        else:
            known = suggest(name, [*own, *shipped(), *rubrics()])
            raise SpasmError(
                f"There is no metric '{name}'. {known} A metric of your own needs `ask` or "
                "`function` in the recipe's judge.metrics."
            )


def _refuse_clashes(metrics: Sequence[Metric]) -> None:
    own = [m.declaration for m in metrics if m not in shipped().values()]
    if not own:
        return
    from spasm_hub.corpus.schema import dialogue_schema  # Arrow would delay the first request.

    taken = {*_RESERVED, *dialogue_schema([]).names}
    for metric in (*(metric.declaration for metric in shipped().values()), *own):
        for column in (metric.column, *(detail.name for detail in metric.details)):
            if column in taken:
                raise SpasmError(
                    f"judge.metrics: {metric.name} would make a second column '{column}'. "
                    "Give the metric another name."
                )
            taken.add(column)


def missing_model(metric: Metric, recipe: Recipe) -> str | None:
    """Why the recipe's models cannot score this metric, if they cannot."""
    name = metric.declaration.name
    if metric.needs_judge and not recipe.judge.model:
        return f"{name} needs a judge. Name a `model` under `judge`, or leave the metric out."
    if metric.needs_people and not recipe.judge.human:
        return f"{name} needs dialogues of people. Name their dataset as --human or judge.human."
    embedder = recipe.embedder_spec
    if (
        metric.needs_embedder
        and recipe.budget.cost
        and embedder.traits.remote
        and not embedder.price
    ):
        return f"budget.cost needs models.{recipe.judge.embedder}.price."
    if metric.needs_chat_judge and not recipe.judge_spec.traits.chat:
        return f"`{recipe.judge_spec.engine}` cannot judge {name}. Use an LLM as `judge.model`."
    return None


def check_fields(metrics: Iterable[Metric], fields: Iterable[str]) -> None:
    """`fields` are those of all the personas and scenarios. They are read only if need be."""
    if asking := [m for m in metrics if isinstance(m, QuestionMetric) and m.fields]:
        known = set(fields)
        for metric in asking:
            metric.check_fields(known)


def model_names(recipe: Recipe, metrics: Sequence[Metric]) -> list[str]:
    """The judge and the embedder, as far as these metrics call them."""
    names = [recipe.judge.model] if recipe.judge.model and metrics else []
    return names + [recipe.judge.embedder] * any(metric.needs_embedder for metric in metrics)


def judge_record(recipe: Recipe, metrics: Sequence[Metric]) -> JudgeRecord:
    """Scores are stored under this, so any change to what decides them starts a new set."""
    versions = {metric.declaration.name: metric.version(recipe) for metric in metrics}
    declared = {metric.declaration.name: metric.declaration for metric in metrics}
    embeds = any(metric.needs_embedder for metric in metrics)
    embedder = recipe.embedder_spec.public_name if embeds else None
    if not recipe.judge.model:
        return JudgeRecord(
            model=None, verdict="functions", versions=versions, metrics=declared, embedder=embedder
        )
    spec = recipe.judge_spec
    plain = type(spec)(engine=spec.engine, model=spec.public_name).identity()
    settings = {k: v for k, v in spec.identity().items() if k != "revision" and v != plain.get(k)}
    if not spec.traits.chat:
        from spasm_hub.judging.judges.nli import nli_version  # It loads NumPy.

        settings["design"] = nli_version(spec)
    return JudgeRecord(
        model=spec.public_name,
        revision=spec.revision,
        verdict=recipe.judge.verdict if spec.traits.chat else "nli",
        variant=digest(settings)[:6] if settings else None,
        versions=versions,
        metrics=declared,
        embedder=embedder,
    )
