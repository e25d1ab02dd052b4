"""`preview`: a recipe's first dialogues, with their scores and their cost."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from tempfile import TemporaryDirectory
from textwrap import fill

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.tables import Row
from spasm_hub.common.text import clean_text
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.corpus.reasons import explain, without_score
from spasm_hub.corpus.records import Dialogue, History
from spasm_hub.corpus.scores import score_columns
from spasm_hub.generation.workload import PersonaSlot, Workload
from spasm_hub.judging.registry import dataset_metrics, text_metrics
from spasm_hub.pipeline import fill_store
from spasm_hub.planning import checked_metrics
from spasm_hub.recipes.loading import Overrides, RecipeSource, load_recipe
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.runs.budget import amount
from spasm_hub.runs.outcome import Outcome
from spasm_hub.runs.store import RunStore

MAX_PREVIEWED = 50
_WIDTH = 100


class _FirstOf(Workload):
    """The first dialogue of each of the first personas, as a run would make it."""

    def __init__(self, recipe: Recipe, count: int) -> None:
        self._count = count
        super().__init__(recipe)

    def persona_slots(self) -> Iterator[PersonaSlot]:
        return islice(super().persona_slots(), self._count)

    def dialogues_of_a_persona(self) -> list[tuple[int, History]]:
        return super().dialogues_of_a_persona()[:1]

    @property
    def dialogues(self) -> int:
        return min(self._count, self.persona_slot_count)


@dataclass(frozen=True, repr=False)
class Preview:
    rows: list[Row]  # As a dataset would have them, before redaction.
    metrics: list[MetricDeclaration]
    roles: dict[str, dict[str, str]]  # By domain, then speaker.
    outcome: Outcome  # Its folder is gone.
    planned: int  # The dialogues of the whole recipe.

    def __repr__(self) -> str:
        outcome = self.outcome
        shown = ["\n".join(self._describe(n, row)) for n, row in enumerate(self.rows, 1)]
        ending = [*outcome.redone(), *outcome.remarks, *outcome.bill()]
        if self.rows:
            times = self.planned / len(self.rows)
            tokens = times * sum(one.input_tokens + one.output_tokens for one in outcome.usage)
            cost = f", and cost about {amount(times * outcome.cost)}" if outcome.cost else ""
            ending.append(
                f"At this rate the recipe's {self.planned:,} dialogues would take about "
                f"{tokens:,.0f} tokens{cost}. Nothing was kept."
            )
        return "\n\n".join([*shown, "\n".join(ending)])

    def _describe(self, number: int, row: Row) -> Iterator[str]:
        dialogue = Dialogue.from_row(row)
        turns = {turn["index"]: turn for turn in row.get("turn_scores", ())}
        yield f"Dialogue {number} ({dialogue.domain}): {explain(dialogue.stop_reason or '')}"
        yield _wrapped("Persona", row["persona"] or "")
        if dialogue.scenario:
            fields = "; ".join(f"{name}: {value}" for name, value in dialogue.scenario.items())
            yield _wrapped("Scenario", fields)
        for index, (speaker, text) in enumerate(dialogue.lines):
            for call in (call for call in dialogue.tool_calls if call.line == index):
                yield _wrapped("  Tool", f"{call.name}({call.arguments}) gave {call.result}")
            yield _wrapped(f"  {self.roles[dialogue.domain][speaker].capitalize()}", text)
            for metric in self.metrics:
                cells = turns.get(index, {})
                if metric.passes(score := cells.get(metric.column)) is False:
                    reason = without_score(cells.get(metric.detail("reason") or "")) or ""
                    yield _wrapped(f"    ! {metric.title} {score:.2f}", reason)
        if dialogue.agent_error:
            yield _wrapped("  The agent failed", dialogue.agent_error)
        scores = (
            f"{metric.title} {score:.2f}" + " (lower is better)" * (metric.better == "lower")
            for metric in self.metrics
            if (score := row.get(metric.column)) is not None
        )
        yield _wrapped("Scores", ", ".join(scores))


def _wrapped(label: str, text: str) -> str:
    indent = " " * (len(label) - len(label.lstrip()) + 2)
    return fill(f"{label}: {clean_text(text)}".removesuffix(": "), _WIDTH, subsequent_indent=indent)


def preview(
    recipe: RecipeSource = "quickstart", count: int = 3, overrides: Overrides = ()
) -> Preview:
    """Makes and scores the recipe's first `count` dialogues, in a folder that is then removed."""
    if not 1 <= count <= MAX_PREVIEWED:
        raise SpasmError(f"A preview has 1 to {MAX_PREVIEWED} dialogues. For more, use `run`.")
    loaded = load_recipe(recipe, overrides)
    # A batch could take a day, and a sample could leave these few unscored.
    changes = {f"models.{name}.batch": False for name, spec in loaded.models.items() if spec.batch}
    loaded = load_recipe(loaded, changes | {"judge.sample": 1} if loaded.judge.metrics else changes)
    workload = _FirstOf(loaded, count)
    metrics = checked_metrics(workload)
    with TemporaryDirectory() as folder, RunStore(folder, "create") as store:
        outcome = replace(fill_store(store, workload, metrics), rejected_file=None)
        judge = next((judge for _, judge in store.judges()), None)
        declared, rows = dataset_metrics(judge), []
        for dialogue in store.dialogues():
            results = [m.measure(dialogue.lines, dialogue.language) for m in text_metrics()]
            results += store.scores(dialogue.id, judge).values() if judge else ()
            rows.append(dialogue.to_row() | score_columns(results, declared))
    roles = {domain.name: domain.roles.model_dump() for domain in workload.domains}
    each = loaded.dialogues_per_persona * len(loaded.history)
    return Preview(rows, declared, roles, outcome, workload.persona_slot_count * each)
