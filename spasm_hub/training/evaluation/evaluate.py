"""Simulators side by side, on the same held-out personas and seeds."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from spasm_hub.common.blocking import run_blocking
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.common.settings import parse_settings
from spasm_hub.corpus.dataset import DatasetSource, open_dataset
from spasm_hub.generation.domain import Domain
from spasm_hub.judging import registry
from spasm_hub.judging.metric import Metric
from spasm_hub.recipes.judging import EVALUATION_METRICS
from spasm_hub.recipes.loading import Overrides, RecipeSource
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.runs.session import with_revisions
from spasm_hub.runs.store import RunStore
from spasm_hub.training import fixed_models
from spasm_hub.training.data import local_model, open_data
from spasm_hub.training.evaluation.assistant_loss import assistant_losses
from spasm_hub.training.evaluation.comparison import Comparison, compare
from spasm_hub.training.evaluation.evaluator import Design, Evaluator
from spasm_hub.training.evaluation.held_out import HeldOut, hold_out
from spasm_hub.training.evaluation.held_out_people import hold_out_people
from spasm_hub.training.evaluation.human_likeness import human_likeness
from spasm_hub.training.folder import CALLS_FOLDER, Location, check_free

LENGTHS = (10, 20, 40, 60)


def evaluate(
    models: Location | Iterable[Location],
    dataset: DatasetSource | None = None,
    config: str = "default",
    out: Location | None = None,
    *,
    recipe: RecipeSource = "quickstart",
    overrides: Overrides = (),
    lengths: int | Sequence[int] = LENGTHS,
    personas: int = 32,
    dialogues_per_persona: int = 1,
    seed: int = 0,
    metrics: str | Sequence[str] | None = None,
    human: DatasetSource | None = None,
) -> Comparison:
    """Compares `models`: folders, Hub ids, or names of the recipe's models. The first is the base.

    `recipe` gives the responder, the judge and any metrics of your own; `metrics` names the ones to
    score, if not the usual. Each dialogue is played once, to the greatest of `lengths`, and scored
    up to each. Calls are stored in `out`, so the same call again resumes, and one with a further
    model pays for that model alone. With `human`, a dataset of real dialogues, each model also
    takes the place of its held-out people; `dataset` then defaults to it.
    """
    sizes = {"personas": personas, "dialogues_per_persona": dialogues_per_persona, "seed": seed}
    options = {"lengths": lengths, "metrics": metrics, **sizes}
    design = parse_settings(Design, options, "the evaluation's options")
    if (source := human if dataset is None else dataset) is None:
        raise SpasmError("Name the personas' dataset as --dataset, or one of people as --human.")
    loaded = fixed_models.recipe_with_responder(recipe, overrides, human)
    data = open_data(source, config)
    loaded = fixed_models.with_data_defaults(loaded, data)
    domains = fixed_models.known_domains(data, loaded)
    names, judge = design.metrics, loaded.judge
    if human is not None and not (judge.model or "metrics" in judge.model_fields_set):
        names = names or []  # The comparison with people needs no judge.
    chosen = _metrics(loaded, domains, names)
    real = None if human is None else open_dataset(human)
    is_of_people = bool(real and real.manifest.build_id == data.dataset.manifest.build_id)
    people = hold_out_people(real, design.personas, design.seed, is_of_people) if real else []
    if is_of_people:
        held_out = HeldOut([person.opening for person in people], 0, [], [])
    else:
        held_out = hold_out(data, design.personas, design.seed, domains)
    registry.check_fields(chosen, held_out.field_names())
    clients = _clients([models] if isinstance(models, str | os.PathLike) else models, loaded)
    fixed_models.check_speakers([*clients.values(), fixed_models.responder_spec(loaded)])
    folder = Path(out or Path("runs", f"{config}-evaluation")).expanduser()
    if not (folder / CALLS_FOLDER / "evaluation").is_dir():
        check_free(folder)

    with RunStore(folder / CALLS_FOLDER / "evaluation", "create") as store:
        everyone = loaded.model_copy(update={"models": loaded.models | clients})
        writer = [loaded.personas.model] if loaded.personas.model and held_out.fresh else []
        used = [*clients, *writer, *fixed_models.model_names(loaded, chosen)]
        pinned = with_revisions(everyone, used, store)
        clients = {name: _told_apart(name, pinned.models[name], store) for name in clients}
        pinned = pinned.model_copy(update={"models": pinned.models | clients})
        evaluator = Evaluator(store, pinned, data, domains, chosen, design, people)
        try:
            openings = run_blocking(evaluator.openings(held_out))
            owners = [p.dialogue for p in people] if is_of_people else openings
            starts = list(zip(openings, (owner.persona_id for owner in owners), strict=True))
            played = {name: run_blocking(evaluator.run(name, starts)) for name in clients}
            losses = assistant_losses(clients, folder / CALLS_FOLDER / "assistant_loss")
        except KeyboardInterrupt as interrupt:
            interrupt.add_note("Every finished call is stored; the same command resumes.")
            raise
    setting = {
        "dataset": data.record(),
        "personas": {"test": len(held_out.from_test), "fresh": held_out.fresh}
        | ({"people": len(people)} if is_of_people else {}),
        "dialogues_per_persona": design.dialogues_per_persona,
        "seed": design.seed,
        "revisions": {name: spec.revision for name, spec in clients.items()},
        **fixed_models.describe(pinned, chosen),
    }
    dialogues = {name: own.scored for name, own in played.items()}
    likeness = human_likeness(people, played, max(design.lengths)) if people else None
    declared = [metric.declaration for metric in chosen]
    rows = [row for n in sorted(design.lengths) for row in compare(dialogues, declared, n)]
    comparison = Comparison(folder, setting, rows, declared, losses, likeness)
    comparison.save(dialogues)
    return comparison


def _metrics(
    recipe: Recipe, domains: Mapping[str, Domain], names: list[str] | None
) -> list[Metric]:
    """Those that need no model are always measured."""
    chosen = registry.recipe_metrics(recipe, domains, names=names)
    if names is None:
        usual = registry.named_metrics(recipe, domains, EVALUATION_METRICS)
        # A probe costs several calls for each turn, so a further one is measured only if named.
        further = [metric for metric in chosen if metric.declaration.method != "probe"]
        chosen = [m for m in usual if not registry.missing_model(m, recipe)] + further
    return list({m.declaration.name: m for m in (*chosen, *registry.text_metrics())}.values())


def _clients(models: Iterable[Location], recipe: Recipe) -> dict[str, ModelSpec]:
    if not (names := [os.fspath(model) for model in models]):
        raise SpasmError("Name at least one model to evaluate.")
    clients = {name: recipe.models.get(name) or local_model(name) for name in names}
    for name, spec in clients.items():
        if not spec.can("client"):
            raise SpasmError(f"The recipe's '{name}' cannot play a client. Name a chat model.")
    return clients


def _told_apart(name: str, spec: ModelSpec, store: RunStore) -> ModelSpec:
    """Two servers may call different models the same, so entries never share their calls."""
    if not spec.traits.remote:
        return spec
    if (key := f"client {digest(spec.identity())}") not in (pins := store.pins()):
        store.put_pin(key, name)
    if pins.get(key, name) == name:
        return spec
    return spec.model_copy(update={"revision": f"{spec.revision or ''}@{name}"})
