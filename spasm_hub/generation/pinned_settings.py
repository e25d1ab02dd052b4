"""The settings that stored items rest on. A recipe may add to a run, but never alter it."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.corpus.identity import wording_id
from spasm_hub.generation.domain import SHIPPED, Domain
from spasm_hub.generation.workload import PersonaSlot, Workload
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.runs.pins import Pins
from spasm_hub.runs.store import RunStore

_SAMPLING_KEYS = {"fields", "rules", "persona_template"}
_SPEAKING_KEYS = {
    "roles",
    "client_prompt",
    "client_reminder",
    "responder_prompt",
    "responder_reminder",
    "opening_cues",
}
# A model's identity holds these only when they are set, but setting one is a change too.
_OPTIONAL_MODEL_KEYS = {"max_tokens", "temperature", "verbatim"}


def keep_shipped_domains(workload: Workload, store: RunStore) -> None:
    """Puts the run's own copy in place of each shipped domain, which a release may have changed."""
    recipe, stored, last = workload.recipe, store.domain_contents(), store.last_recipe("run") or {}
    if last.get("scenarios") is not None and recipe.scenarios is None:
        return  # The copies hold the last recipe's scenarios.
    earlier = [last, *(record.recipe for record in store.recipes())]
    used = {source for one in earlier for source in one.get("domains", ())}
    for position, source in enumerate(recipe.domains):
        if source in SHIPPED and source in used and source in stored:
            shipped, own = workload.domains[position], Domain(**stored[source])
            if _language(own) != _language(shipped):
                continue
            if recipe.scenarios is not None:
                own = own.model_copy(update={"scenarios": shipped.scenarios})
            workload.domains[position] = own


class RecipePins:
    """Refuses a recipe that would alter what the run holds. `recipe` has its exact revisions."""

    def __init__(self, recipe: Recipe, workload: Workload, store: RunStore) -> None:
        self._pins = Pins(store)
        self._of_personas = {
            domain.name: {} if workload.given else _persona_pins(recipe, domain)
            for domain in workload.domains
        }
        by_domain = {domain.name: _dialogue_pins(recipe, domain) for domain in workload.domains}
        self._of_dialogues = {
            (pairing, name): pins
            | _model_pins(recipe, pairing.client)
            | _model_pins(recipe, pairing.responder)
            for pairing in recipe.pairings
            for name, pins in by_domain.items()
        }
        used = [*self._of_personas.values(), *self._of_dialogues.values()]
        self._pins.check({key: value for pins in used for key, value in pins.items()})
        _refuse_lost_personas(workload, store)

    def pin_persona(self, slot: PersonaSlot) -> None:
        self._pins.pin(self._of_personas[slot.domain.name])

    def pin_dialogue(self, slot: PersonaSlot) -> None:
        self._pins.pin(self._of_dialogues[slot.pairing, slot.domain.name])


def _refuse_lost_personas(workload: Workload, store: RunStore) -> None:
    given = {id_ for one in workload.given for id_ in (one.id, wording_id(one.description))}
    for persona_id, opening in store.given_personas().items():
        if given and persona_id not in given:
            raise SpasmError(
                f'personas.file no longer has "{opening}…", whose dialogues this run holds. '
                "Put it back, or give a new --out folder."
            )


def _language(domain: Domain) -> str:
    return domain.language or "en"


def _under(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{prefix}.{key}": value for key, value in values.items()}


def _model_pins(recipe: Recipe, name: str | None) -> dict[str, Any]:
    if not name:
        return {}
    spec = recipe.models[name]
    pins = spec.identity() | spec.model_dump(include=_OPTIONAL_MODEL_KEYS)
    return _under(f"models.{name}", pins | _code_pin(spec))


def _code_pin(spec: ModelSpec) -> dict[str, str]:
    """An agent's file, comments and layout aside. Its state changes as it runs, so is left out."""
    file = Path(spec.function.rpartition(":")[0] if isinstance(spec.function, str) else "")
    if file.suffix.lower() != ".py":
        return {}
    code = ast.unparse(ast.parse(file.expanduser().read_bytes()))
    return {"function": f"{file.name} with hash {digest(code)[:12]}"}


def _persona_pins(recipe: Recipe, domain: Domain) -> dict[str, Any]:
    pools = {} if recipe.personas.source else domain.model_dump(include=_SAMPLING_KEYS)
    return {
        "seed": recipe.seed,
        "personas.model": recipe.personas.model,
        **_model_pins(recipe, recipe.personas.model),
        **_under(f"domains.{domain.name}", pools),
    }


def _dialogue_pins(recipe: Recipe, domain: Domain) -> dict[str, Any]:
    scenarios = domain.model_dump(include={"scenarios"})["scenarios"]
    return {
        "seed": recipe.seed,
        "personas.shared": recipe.personas.shared,
        **_under("turns", recipe.turns.model_dump()),
        **_under("replies", recipe.replies.model_dump(exclude={"regenerations", "replacements"})),
        **_model_pins(recipe, recipe.detector_model),
        **_under(f"domains.{domain.name}", domain.model_dump(include=_SPEAKING_KEYS)),
        f"domains.{domain.name}.language": _language(domain),
        f"domains.{domain.name}.scenarios": f"hash {digest(scenarios)[:12]}" if scenarios else None,
    }
