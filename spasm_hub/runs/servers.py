"""Telling apart two servers that a recipe asks for a model of one name."""

import re
from collections import defaultdict
from itertools import count

from spasm_hub.common.hashing import digest
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.runs.store import RunStore

_LABEL = re.compile(r"server-\d+")


def label_servers(models: dict[str, ModelSpec], store: RunStore) -> dict[str, ModelSpec]:
    """Each server after the first gets a `revision`, and so calls and scores of its own.

    An entry keeps what it had in this run, so that a server may move and entries may come and go.
    """
    earlier = _earlier_labels(store)
    namesakes = defaultdict(list)
    for name, spec in models.items():
        if spec.traits.remote and not spec.revision:
            namesakes[digest(spec.identity())].append(name)
    labelled = dict(models)
    for names in namesakes.values():
        by_address = {models[name].base_url: earlier[name] for name in names if name in earlier}
        for name in names:
            spec = models[name]
            if spec.base_url not in by_address:
                taken = {*by_address.values(), *earlier.values()}
                free = (label for n in count(2) if (label := f"server-{n}") not in taken)
                by_address[spec.base_url] = next(free) if by_address else None
            if own := earlier.get(name, by_address[spec.base_url]):
                labelled[name] = spec.model_copy(update={"revision": own})
    return labelled


def _earlier_labels(store: RunStore) -> dict[str, str | None]:
    """By the entry's name. None is for one that was used with no label."""
    revisions = {
        name: spec.get("revision")
        for recipe in filter(None, map(store.last_recipe, ("judge", "run")))
        for name, spec in recipe.get("models", {}).items()
    }
    for key, value in store.pins().items():
        if pinned := re.fullmatch(r"models\.(.+)\.revision", key):
            revisions[pinned[1]] = value
    return {name: one for name, one in revisions.items() if not one or _LABEL.fullmatch(one)}
