"""`test`: one run of a recipe, read as a test of its responders."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from spasm_hub.common.display import Displayed
from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.output_files import writable
from spasm_hub.common.tables import Row, column_name
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.generation.scenarios import field_names
from spasm_hub.generation.workload import Workload
from spasm_hub.judging.metrics.simulator_fault import SIMULATOR_FAULT
from spasm_hub.judging.registry import missing_model, named_metrics
from spasm_hub.pipeline import Folder, fill_store
from spasm_hub.planning import checked_metrics
from spasm_hub.recipes.loading import Overrides, RecipeSource, load_recipe
from spasm_hub.recipes.recipe import Recipe
from spasm_hub.reporting.report import REPORT_NAME
from spasm_hub.runs.outcome import Outcome
from spasm_hub.testing.junit import render_junit
from spasm_hub.testing.measures import Measures, grouped
from spasm_hub.testing.presentation import render_page, render_text
from spasm_hub.testing.requirements import read_requirement
from spasm_hub.testing.store import FreshStore
from spasm_hub.testing.transcripts import transcript, worst
from spasm_hub.testing.trials import Trial, agent_names, read_trials

SHOWN_TRANSCRIPTS = 20  # On the page, of each kind.
_MOST_DEFAULT_GROUPS = 20


@dataclass(frozen=True)
class AgentResults(Displayed):
    data: Row = field(repr=False)  # Every figure on the page.
    trials: list[Trial] = field(repr=False)  # One for each planned dialogue.
    outcome: Outcome = field(repr=False)  # The run behind them.
    report: Path

    @property
    def passed(self) -> bool:
        """Whether every requirement is met."""
        return all(row["met"] for row in self.data["requirements"])

    def to_json(self) -> str:
        return orjson.dumps(self.data, option=orjson.OPT_INDENT_2).decode()

    def __str__(self) -> str:
        return f"{render_text(self.data)}\nWrote {self.report}"


def test(
    recipe: RecipeSource,
    out: Folder | None = None,
    overrides: Overrides = (),
    *,
    require: str | Iterable[str] = (),
    by: str | Iterable[str] | None = None,
    junit: Folder | None = None,
    html: Folder | None = None,
) -> AgentResults:
    """Lets every responder of the recipe meet the same personas, scenarios and opening lines.

    Each test makes a new run folder inside `out`, by default `runs/<the recipe's name>`. `require`
    holds bounds such as "goal_met >= 0.85", and `by` names fields of personas or scenarios.
    """
    workload, names = _workload(load_recipe(recipe, overrides))
    metrics = checked_metrics(workload)
    tested = [metric for metric in metrics if metric.declaration.name in names]
    declared = {metric.declaration.name: metric.declaration for metric in tested}
    agents = list(agent_names(workload.recipe).values())
    requirements = [read_requirement(text, declared, agents) for text in _listed(require)]
    fields = None if by is None else [_field(name, workload) for name in _listed(by)]
    name = "recipe" if isinstance(recipe, Mapping | Recipe) else Path(recipe).stem
    junit_file = _output_file(junit, "--junit", ".xml") if junit else None
    page_file = _output_file(html, "--html", ".html", ".htm") if html else None

    with FreshStore(Path(out or Path("runs", name)).expanduser()) as store:
        outcome = fill_store(store, workload, metrics)
        trials = read_trials(store, workload, tested)
    shown = list(declared.values())
    measures = Measures(trials, shown, _baselines(workload.recipe))
    data = measures.all(fields or _usual_fields(workload, trials), requirements)
    data |= {"name": name, "folder": str(outcome.folder), "remarks": _remarks(outcome, trials)}
    data |= _transcripts(trials, shown)
    results = AgentResults(data, trials, outcome, page_file or outcome.folder / REPORT_NAME)
    results.report.write_text(render_page(data), encoding="utf-8")
    if junit_file:
        junit_file.write_text(render_junit(data, trials, shown), encoding="utf-8")
    return results


test.__test__ = False  # type: ignore[attr-defined]  # pytest must not collect it where imported.


def _workload(recipe: Recipe) -> tuple[Workload, list[str]]:
    """The recipe as a test plays it, and the names of the metrics that it asked for."""
    if not (names := [metric.declaration.name for metric in named_metrics(recipe)]):
        raise SpasmError(
            "A test needs a metric. Add one to judge.metrics, such as "
            '{name: goal_met, ask: "Did the customer get what they came for?"}.'
        )
    entries, faults = list(recipe.judge.metrics), SIMULATOR_FAULT.declaration.name
    if faults not in names and not missing_model(SIMULATOR_FAULT, recipe):
        entries.append(faults)
    # A dialogue outside a sample would have no value, and so the worst score.
    judge = recipe.judge.model_copy(update={"metrics": entries, "sample": 1.0})
    personas = recipe.personas.model_copy(update={"shared": True})
    pairings = list(dict.fromkeys(recipe.pairings))
    changes = {"judge": judge, "personas": personas, "pairings": pairings}
    return Workload(recipe.model_copy(update=changes)), names


def _baselines(recipe: Recipe) -> dict[str, str]:
    """Each agent is compared with the first one that meets the same client."""
    first: dict[str, str] = {}
    return {
        name: baseline
        for pairing, name in agent_names(recipe).items()
        if (baseline := first.setdefault(pairing.client, name)) != name
    }


def _listed(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _field(name: str, workload: Workload) -> str:
    known = ["domain", *map(column_name, workload.field_names())]
    if column_name(name) not in known:
        raise SpasmError(f"--by: no persona or scenario has '{name}'. {suggest(name, known)}")
    return column_name(name)


def _usual_fields(workload: Workload, trials: Sequence[Trial]) -> list[str]:
    """The scenarios' first field, which is most often the goal, if it makes a short table."""
    first = [column_name(name) for name in field_names(workload.domains[0].scenarios)[:1]]
    return [n for n in first if 1 < len({t.fields.get(n) for t in trials}) <= _MOST_DEFAULT_GROUPS]


def _output_file(file: Folder, option: str, *suffixes: str) -> Path:
    """Checked before anything is paid for."""
    path = Path(file).expanduser()
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise SpasmError(f"{option} takes a file whose name ends in {suffixes[0]}, not {path}.")
    return writable(path, option)


def _transcripts(trials: Sequence[Trial], metrics: Sequence[MetricDeclaration]) -> Row:
    def shown(some: Sequence[Trial]) -> list[Row]:
        return [transcript(trial, metrics) for trial in some[:SHOWN_TRANSCRIPTS]]

    by_agent = grouped(trials, lambda trial: trial.agent)
    return {
        "worst": {agent: shown(worst(own, metrics)) for agent, own in by_agent.items()},
        "set_apart": shown([trial for trial in trials if trial.fault]),
    }


def _remarks(outcome: Outcome, trials: Sequence[Trial]) -> list[str]:
    stopped = ["The budget ended the test before all was made and scored."] * bool(outcome.stopped)
    count = sum(trial.is_unchecked and not trial.crashed for trial in trials)
    unchecked = [
        f"The judge gave no verdict on the simulator's faults in {count:,} of {len(trials):,} "
        "dialogues, so only the rules checked those."
    ] * bool(count)
    return [*stopped, *unchecked, *outcome.remarks, *outcome.bill()]
