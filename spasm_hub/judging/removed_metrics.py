"""A metric that is taken out of a recipe keeps its scores, and no longer selects training rows."""

from collections.abc import Iterable

from spasm_hub.common.progress import notice
from spasm_hub.judging.registry import metric_names
from spasm_hub.recipes.judging import Judging
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.runs.store import RunStore


def retire_removed_metrics(store: RunStore, recipe: Recipe, origins: Iterable[str]) -> None:
    """Compares the recipe with the last one that was stored under each of these names.

    Any other recipe only adds metrics, and so does one with no judge.
    """
    if not (named := metric_names(recipe.judge)):
        return
    judges = ((store.last_recipe(origin) or {}).get("judge") for origin in origins)
    removed = {name for judge in judges if judge for name in metric_names(Judging(**judge))} - named
    retired: set[str] = set()
    for used_at, judge in store.judges():
        changed = {
            name: metric.model_copy(update={"selects_rows": False})
            for name, metric in judge.metrics.items()
            if name in removed and metric.selects_rows
        }
        if changed:
            store.put_judge(judge.model_copy(update={"metrics": judge.metrics | changed}), used_at)
            retired.update(changed)
    store.flush()
    if retired:
        notice(
            f"The recipe no longer names {', '.join(sorted(retired))}. Those scores stay in the "
            "dataset, and select no training rows."
        )
