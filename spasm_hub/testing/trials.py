"""A test's planned dialogues, each with what came of it."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from spasm_hub.common.tables import column_name
from spasm_hub.corpus.metrics import JudgeRecord, MetricDeclaration
from spasm_hub.corpus.records import Dialogue
from spasm_hub.generation.workload import Workload
from spasm_hub.judging.metric import Metric, TextMetric
from spasm_hub.judging.metrics.simulator_fault import SIMULATOR_FAULT
from spasm_hub.recipes.recipe import Pairing, Recipe
from spasm_hub.runs.store import RunStore
from spasm_hub.testing.faults import Fault, FaultFinder


@dataclass(frozen=True, kw_only=True)
class Trial:
    """One planned dialogue of one agent."""

    agent: str
    case: str  # The same for every agent that meets this persona, scenario and seed.
    persona: str
    task: Hashable  # The same for all tries at one scenario.
    fields: dict[str, str]  # The persona's and the scenario's.
    dialogue: Dialogue | None = None  # None if it could not be made.
    scores: dict[str, float | None] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    fault: Fault | None = None
    is_set_apart: bool = False  # The simulator, not the agent, spoiled it or failed to make it.
    is_unchecked: bool = False  # The judge was asked for the simulator's faults, and gave nothing.

    @property
    def crashed(self) -> bool:
        return bool(self.dialogue and self.dialogue.agent_error)

    def score(self, metric: MetricDeclaration) -> float:
        """The worst that there is, if it has no value or the agent crashed."""
        value = self.scores.get(metric.name)
        if value is None or self.crashed:
            return metric.range[metric.better == "lower"]
        return value


def agent_names(recipe: Recipe) -> dict[Pairing, str]:
    """With one client, an agent goes by its own name."""
    is_plain = len({pairing.client for pairing in recipe.pairings}) == 1
    return {each: each.responder if is_plain else each.name for each in recipe.pairings}


def read_trials(store: RunStore, workload: Workload, metrics: Sequence[Metric]) -> list[Trial]:
    """In the order in which they were planned."""
    judges = [judge for _, judge in store.judges()]
    return list(_trials(store, workload, metrics, judges[-1] if judges else None))


def _trials(
    store: RunStore, workload: Workload, metrics: Sequence[Metric], judge: JudgeRecord | None
) -> Iterator[Trial]:
    recipe, personas, names = workload.recipe, store.personas(), agent_names(workload.recipe)
    made = {
        (each.pairing, each.domain, each.persona_id, each.dialogue_index, each.history): each
        for each in store.dialogues()
    }
    planned = [
        (slot, index, history, workload.scenario(slot, index))
        for slot in workload.persona_slots()
        for index, history in workload.dialogues_of_a_persona()
    ]
    finder = FaultFinder(scenario for *_, scenario in planned)
    for slot, index, history, scenario in planned:
        persona, domain = slot.persona or personas.get(slot.persona_key), slot.domain.name
        persona_id = persona.id if persona else slot.name
        dialogue = made.get((slot.pairing.name, domain, persona_id, index, history))
        fields = {"domain": domain} | (persona.fields if persona else {}) | scenario
        results = store.scores(dialogue.id, judge) if dialogue and judge else {}
        scores, reasons = {}, {}
        for metric in metrics if dialogue else ():
            declared = metric.declaration
            if dialogue and isinstance(metric, TextMetric):
                results[declared.name] = metric.measure(dialogue.lines, dialogue.language)
            if result := results.get(declared.name):
                scores[declared.name] = result["columns"].get(declared.column)
                failing = [
                    t for t in result["turns"] if not declared.passes(t.get(declared.column))
                ]
                cells = failing[0] if failing else result["columns"]
                reasons[declared.name] = cells.get(declared.detail("reason") or "") or ""
        check = SIMULATOR_FAULT.declaration
        verdict = results.get(check.name)
        fault = finder.find(dialogue, verdict) if dialogue else None
        # A responder that we prompt may itself be why a dialogue could not be made.
        is_lost = not dialogue and recipe.models[slot.pairing.responder].verbatim
        yield Trial(
            agent=names[slot.pairing],
            case=f"{domain} {slot.number + 1}.{index + 1}" + f" {history}" * (history != "ecp"),
            persona=persona_id,
            task=(domain, history, *(scenario.items() or [slot.position])),
            fields={column_name(name): value for name, value in fields.items()},
            dialogue=dialogue,
            scores=scores,
            reasons=reasons,
            fault=fault,
            is_set_apart=bool(fault) or is_lost,
            is_unchecked=bool(verdict and verdict["columns"].get(check.column) is None),
        )
