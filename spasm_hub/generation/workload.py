"""What a recipe asks for: its domains, and a slot for each persona in each pairing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import derive_seed
from spasm_hub.corpus.identity import wording_id
from spasm_hub.corpus.manifest import Source
from spasm_hub.corpus.records import History, Persona
from spasm_hub.generation.domain import Domain, load_domain
from spasm_hub.generation.persona_file import read_personas
from spasm_hub.generation.persona_writing import GOAL, persona_key, telling_the_goal
from spasm_hub.generation.real_dialogues import RealDialogue, read_real_dialogues
from spasm_hub.generation.scenarios import Scenario, field_names, pick
from spasm_hub.generation.simulation import Scene
from spasm_hub.recipes.recipe import MAX_DIALOGUES, Pairing, Recipe


@dataclass(frozen=True)
class PersonaSlot:
    """A persona's position. Seeds derive from it, so a larger recipe moves nothing."""

    pairing: Pairing
    domain: Domain
    position: int | str  # A sampled persona's number within its domain; else an id.
    number: int  # Its place among the domain's personas, sampled or given.
    persona: Persona | None = None  # From the user's file.
    shared: bool = False
    real: RealDialogue | None = None  # The one that its persona is written from.

    @property
    def name(self) -> str:
        """A shared persona has the same one in every pairing."""
        owner = "shared" if self.shared else self.pairing.name
        return f"{owner} {self.domain.name} {self.position}"

    @property
    def persona_key(self) -> str:
        """Under this the run stores its persona. A real person's is written only once."""
        return persona_key(self.real) if self.real else self.name

    def slot(self, dialogue_index: int, history: History) -> str:
        return f"{self.pairing.name} {self.domain.name} {self.position} {dialogue_index} {history}"


class Workload:
    def __init__(self, recipe: Recipe) -> None:
        if not (recipe.pairings and recipe.domains):
            raise SpasmError(
                "To generate, a recipe needs `domains`, such as [advice], and `pairings`, such as "
                "[{client: NAME, responder: NAME}]."
            )
        self._replies = {pairing: recipe.replies_of(pairing) for pairing in recipe.pairings}
        self.domains = [load_domain(source) for source in recipe.domains]
        if recipe.scenarios is not None:
            self.domains = [domain.with_scenarios(recipe.scenarios) for domain in self.domains]
        self.domains = [domain.in_language(recipe.language) for domain in self.domains]
        self.recipe = recipe.for_languages(domain.language for domain in self.domains)
        names = [domain.name for domain in self.domains]
        if twice := [name for name in names if names.count(name) > 1]:
            raise SpasmError(f"Two of the domains are named '{twice[0]}'. Give one another `name`.")
        self.given: list[Persona] = []
        self.real: list[RealDialogue] = []
        self.sources: list[Source] = []  # Of the real dialogues.
        self.written: dict[str, Scenario] = {}  # By persona key, as the run comes to know them.
        if recipe.personas.source:
            writer = recipe.models[recipe.personas.model or ""].public_name
            found = read_real_dialogues(recipe.personas, writer)
            self.real, self.sources = found.dialogues, found.sources
            self.recipe = found.held_out_in(self.recipe)
        elif file := recipe.personas.file:
            self.given = read_personas(Path(file))
        elif bare := [domain.name for domain in self.domains if not domain.fields]:
            raise SpasmError(f"Domain {bare[0]} has no `fields`. Add some, or set personas.file.")
        if self.dialogues > MAX_DIALOGUES:
            raise SpasmError(
                f"The recipe asks for {self.dialogues:,} dialogues; a run holds {MAX_DIALOGUES:,} "
                "at most. Split it into runs with different seeds, and build them together."
            )

    @property
    def listed(self) -> int:
        """How many personas are given or written. Each is used in every domain and pairing."""
        return len(self.given) + len(self.real)

    @property
    def writes_scenarios(self) -> bool:
        return bool(self.real) and self.recipe.scenarios is None

    @property
    def persona_slot_count(self) -> int:
        per_pairing = self.listed * len(self.domains) or self.recipe.personas.count
        return per_pairing * len(self.recipe.pairings)

    @property
    def persona_count(self) -> int:
        """How many personas are made: drawn from the pools, or written from real dialogues."""
        personas = self.recipe.personas
        return len(self.real) if self.listed else personas.count * self._sets_of_personas

    @property
    def _sets_of_personas(self) -> int:
        return 1 if self.recipe.personas.shared else len(self.recipe.pairings)

    @property
    def dialogues(self) -> int:
        return (
            self.persona_slot_count * self.recipe.dialogues_per_persona * len(self.recipe.history)
        )

    def field_names(self) -> list[str]:
        """Those of any persona or scenario."""
        names = [name for persona in self.given for name in persona.fields]
        if self.writes_scenarios:
            return list(dict.fromkeys([GOAL, *field_names([real.scenario for real in self.real])]))
        for domain in self.domains:
            names += [*([] if self.listed else domain.values()), *field_names(domain.scenarios)]
        return list(dict.fromkeys(names))

    def persona_slots(self) -> Iterator[PersonaSlot]:
        """Pairings and domains take turns, so that a stopped run is still a fair sample."""
        pairings, domains = self.recipe.pairings, self.domains
        shared = self.recipe.personas.shared
        positions: set[str] = set()
        for number, persona in enumerate(self.given):
            # A run of format 1 has it under its wording, which two personas can share.
            wording = wording_id(persona.description)
            key = persona.id if wording in positions else wording
            positions.add(wording)
            for domain, pairing in product(domains, pairings):
                yield PersonaSlot(pairing, domain, key, number, persona, shared)
        for number, real in enumerate(self.real):
            for domain, pairing in product(domains, pairings):
                yield PersonaSlot(pairing, domain, real.id, number, None, shared, real)
        for number in range(0 if self.listed else self.recipe.personas.count):
            position, turn = divmod(number, len(domains))
            for pairing in pairings:
                yield PersonaSlot(pairing, domains[turn], position, position, None, shared)

    def dialogues_of_a_persona(self) -> list[tuple[int, History]]:
        return list(product(range(self.recipe.dialogues_per_persona), self.recipe.history))

    def scenario(self, persona_slot: PersonaSlot, dialogue_index: int) -> Scenario:
        recipe = self.recipe
        if persona_slot.real and self.writes_scenarios:
            unwritten = {GOAL: ""} | persona_slot.real.scenario
            return self.written.get(persona_slot.persona_key, unwritten)
        return pick(
            persona_slot.domain.scenarios,
            persona_slot.number * recipe.dialogues_per_persona + dialogue_index,
            derive_seed(recipe.seed, persona_slot.name, dialogue_index, "scenario"),
        )

    def scene(
        self,
        persona_slot: PersonaSlot,
        persona: Persona,
        dialogue_index: int,
        history: History = "ecp",
        attempt: int = 0,
    ) -> Scene:
        recipe, domain, pairing = self.recipe, persona_slot.domain, persona_slot.pairing
        scenario = self.scenario(persona_slot, dialogue_index)
        domain = telling_the_goal(domain) if self.writes_scenarios else domain
        briefing = domain.brief(persona, dialogue_index, scenario, recipe.turns.first_speaker)
        verbatim = recipe.models[pairing.responder].verbatim
        return Scene(
            replace(briefing, responder_prompt="") if verbatim else briefing,
            domain.roles,
            # The same in both history modes.
            seed=derive_seed(recipe.seed, persona_slot.name, dialogue_index),
            utterances=recipe.turns.utterances(dialogue_index),
            history=history,
            turns=recipe.turns,
            replies=self._replies[pairing],
            attempt=attempt,
            scenario=scenario,
            verbatim=verbatim,
        )

    def shortfalls(self) -> list[str]:
        """Where the recipe will give less than it asks for, as sentences for the user."""
        recipe, found = self.recipe, []
        if self.real and len(self.real) < (asked := recipe.personas.most or 0):
            found.append(
                f"personas.from gives {len(self.real):,} personas, and personas.count asks for "
                f"{asked:,}."
            )
        for turn, domain in enumerate([] if self.writes_scenarios else self.domains):
            each = self.listed or len(range(turn, recipe.personas.count, len(self.domains)))
            wanted = 0 if self.listed else each * self._sets_of_personas
            if wanted > (most := domain.most_personas(by_template=not recipe.personas.model)):
                found.append(
                    f"Domain {domain.name} can give {most:,} distinct personas at most, and the "
                    f"recipe asks for {wanted:,}. Lower personas.count, or widen the pools."
                )
            played = each * recipe.dialogues_per_persona
            if isinstance(domain.scenarios, list) and played < len(domain.scenarios):
                found.append(
                    f"Only {played:,} of the {len(domain.scenarios):,} scenarios of {domain.name} "
                    "are played. Raise personas.count or dialogues_per_persona to play them all."
                )
        return found
