"""The shipped recipes, and loading any recipe by name or path."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.settings import parse_settings, parse_yaml, read_yaml
from spasm_hub.recipes.engine_traits import ENGINES
from spasm_hub.recipes.recipe import Recipe

RecipeSource = str | os.PathLike[str] | Mapping[str, Any] | Recipe
Overrides = Iterable[str] | Mapping[str, Any]

SHIPPED = {path.stem: path for path in sorted(Path(__file__).parents[1].glob("hub_configs/*.yaml"))}


def load_recipe(source: RecipeSource = "quickstart", overrides: Overrides = ()) -> Recipe:
    """A recipe from a shipped name, a YAML path or a dict.

    `overrides` are `"key=value"` strings, or a dict, with dotted keys such as `personas.count`.
    Paths in a file are relative to that file; those in overrides, to the working folder.
    """
    origin = "the recipe"
    if isinstance(source, Recipe):
        data = source.model_dump(exclude_unset=True)
    elif isinstance(source, Mapping):
        data = _copied(source)
    else:
        path = _locate(os.fspath(source))
        origin, data = f"recipe {source}", read_yaml(path)
        _anchor_paths(data, path.parent)
    for key, value in _pairs(overrides):
        _override(data, key, value)
    _anchor_paths(data, Path.cwd())
    recipe = parse_settings(Recipe, data, origin)
    return recipe.for_languages([recipe.language])


def _copied(value: Any) -> Any:
    """Only the containers: a user's agent may be an object that cannot be copied."""
    if isinstance(value, Mapping):
        return {key: _copied(item) for key, item in value.items()}
    return [_copied(item) for item in value] if isinstance(value, list | tuple) else value


def _locate(name: str) -> Path:
    if (path := Path(name).expanduser()).is_file():
        return path
    if name in SHIPPED:
        return SHIPPED[name]
    raise SpasmError(f"'{name}' is neither a file nor a shipped recipe. {suggest(name, SHIPPED)}")


def _anchor_paths(data: dict[str, Any], folder: Path) -> None:
    def anchored(value: Any) -> Any:
        if not isinstance(value, str | os.PathLike):
            return value
        path = folder / os.path.expanduser(value)  # noqa: PTH111 - leaves an unknown ~name alone
        return str(path.resolve()) if path.exists() else os.fspath(value)

    def domain(value: Any) -> Any:
        return anchored(value) if str(value).lower().endswith((".yaml", ".yml")) else value

    def anchor_function(entry: Any) -> None:
        if isinstance(entry, dict) and isinstance(function := entry.get("function"), str):
            file, _, name = function.rpartition(":")
            if file.lower().endswith(".py"):
                # Also if it is missing: a file of that name elsewhere is other code.
                entry["function"] = f"{(folder / os.path.expanduser(file)).resolve()}:{name}"  # noqa: PTH111

    if domains := data.get("domains"):
        listed = domains if isinstance(domains, list | tuple) else [domains]
        data["domains"] = [domain(value) for value in listed]
    if isinstance(personas := data.get("personas"), dict):
        personas.update(
            {key: anchored(personas[key]) for key in personas.keys() & {"file", "from"}}
        )
    if isinstance(table := data.get("scenarios"), dict) and table.keys() == {"file"}:
        data["scenarios"] = table["file"]
    if "scenarios" in data:
        data["scenarios"] = anchored(data["scenarios"])
    if not isinstance(models := data.get("models", {}), dict):
        return
    judge = data.get("judge")
    metrics = judge.get("metrics") if isinstance(judge, dict) else None
    for entry in [*models.values(), *(metrics if isinstance(metrics, list) else [metrics])]:
        anchor_function(entry)
    if isinstance(judge, dict) and "embedder" in judge and str(judge["embedder"]) not in models:
        judge["embedder"] = anchored(judge["embedder"])
    if isinstance(judge, dict) and "human" in judge:
        judge["human"] = anchored(judge["human"])
    for spec in models.values():
        traits = isinstance(spec, dict) and ENGINES.get(str(spec.get("engine")).strip().lower())
        if traits and traits.loads_weights:
            spec.update({key: anchored(spec[key]) for key in ("model", "adapter") if key in spec})


def _pairs(overrides: Overrides) -> Iterable[tuple[str, Any]]:
    if isinstance(overrides, Mapping):
        yield from overrides.items()
        return
    for override in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise SpasmError("--set takes key=value, such as personas.count=8.")
        yield key.strip(), parse_yaml(value, f"--set {key}")


def _override(data: dict[str, Any], key: str, value: Any) -> None:
    if key == "personas.file":  # A file replaces sampling, so the sampling keys go.
        before = data.get("personas")
        kept = before.keys() & {"shared"} if isinstance(before, dict) else ()
        data["personas"] = {name: data["personas"][name] for name in kept}
    elif key == "personas.from" and isinstance(data.get("personas"), dict):
        data["personas"] = {name: old for name, old in data["personas"].items() if name != "file"}
    *parents, last = key.split(".")
    node: Any = data
    try:
        for part in parents:
            # Copied on the way down, since a YAML alias may share the node.
            position: Any = int(part) if isinstance(node, list) else part
            child = node[position] if isinstance(node, list) else node.get(part) or {}
            node[position] = _copied(child)
            node = node[position]
        node[int(last) if isinstance(node, list) else last] = value
    except AttributeError, IndexError, TypeError, ValueError:
        raise SpasmError(f"--set {key}: the recipe has no such place.") from None
