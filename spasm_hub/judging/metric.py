"""The interface of every metric, shipped or a user's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched
from typing import Any, NamedTuple

from spasm_hub.common.blocking import gather
from spasm_hub.common.tables import Row
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.corpus.records import Dialogue, Line, Message, Question
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.engines.base import Engine
from spasm_hub.engines.text import estimate_prompt_tokens
from spasm_hub.generation.domain import Domain
from spasm_hub.judging.judges.verdict import Verdict
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.recipes.recipe import Recipe

# A line's prompt may hold the whole dialogue, so memory would grow with the square of its length.
LINES_AT_ONCE = 16


@dataclass(frozen=True)
class Context:
    """What a metric may use. An engine is None where the recipe or the dialogue has none."""

    recipe: Recipe
    judge: Engine | None = None
    embedder: Engine | None = None
    client: Engine | None = None  # The model that spoke, for probes.
    client_spec: ModelSpec | None = None
    domains: Mapping[str, Domain] = field(default_factory=dict)  # Those that are not shipped.
    round: int = 0  # How often null verdicts have been asked for again.
    # For the calls that are about no one dialogue, and each metric's lean once it is measured.
    shared_judge: Engine | None = None
    leans: dict[str, float] = field(default_factory=dict)
    fitted: dict[str, Any] = field(default_factory=dict)  # What each contrast's `fit` gave.
    # By persona id. A metric that writes questions leaves them here, for the `personas` table.
    questions: dict[str, list[Question]] = field(default_factory=dict)


class CallEstimate(NamedTuple):
    model: ModelSpec
    input_tokens: int
    output_tokens: int
    times: float = 1

    @classmethod
    def of(
        cls, model: ModelSpec, prompt: Sequence[Message], output_tokens: int, times: float = 1
    ) -> CallEstimate:
        return cls(model, estimate_prompt_tokens(prompt), output_tokens, times)


class Metric:
    """A file in `metrics/` ships one by listing it in `METRICS`."""

    declaration: MetricDeclaration
    column_order: int | None = None  # If set, every dataset has its columns, measured or not.
    needs_judge = needs_chat_judge = needs_embedder = needs_people = False

    async def score(self, dialogue: Dialogue, context: Context) -> MetricResult:
        raise NotImplementedError

    def estimate(
        self, dialogue: Dialogue, recipe: Recipe, client: ModelSpec
    ) -> Iterator[CallEstimate]:
        """The calls that scoring this dialogue would take."""
        return iter(())

    def version(self, recipe: Recipe) -> str:
        """A hash of what decides its scores. When it changes, they are measured again."""
        raise NotImplementedError

    def lines_of(self, dialogue: Dialogue) -> list[int]:
        """The positions of the lines that it scores."""
        declared = self.declaration
        own = [at for at, line in enumerate(dialogue.lines) if declared.covers(line.speaker)]
        if declared.needs_persona and not dialogue.persona:
            return []
        return own[1:] if declared.needs_earlier_line else own


class VerdictMetric(Metric):
    """A metric that reads the text alone, and so can be checked against people's labels."""

    async def verdict(self, dialogue: Dialogue, index: int | None, context: Context) -> Verdict:
        """On line `index`, from what was said up to it; or, with None, on the whole dialogue."""
        raise NotImplementedError

    async def score(self, dialogue: Dialogue, context: Context) -> MetricResult:
        if self.declaration.per == "dialogue":
            verdicts = [] if not self.lines_of(dialogue) else [None]
            return self.result({at: await self.verdict(dialogue, at, context) for at in verdicts})
        found: dict[int | None, Verdict] = {}
        for indices in in_groups(self.lines_of(dialogue)):
            given = await gather(self.verdict(dialogue, index, context) for index in indices)
            found |= zip(indices, given, strict=True)
        return self.result(found)

    def result(self, verdicts: Mapping[int | None, Verdict]) -> MetricResult:
        declared = self.declaration

        def cells(verdict: Verdict) -> Row:
            first = verdict.conflicts[0] if verdict.conflicts else None
            details = {"reason": verdict.reason, "lines": verdict.conflicts, "line": first}
            return {declared.column: verdict.score} | {
                detail.name: details[detail.kind] for detail in declared.details
            }

        if whole := verdicts.get(None):
            unscored = int(whole.score is None)
            return MetricResult(columns=cells(whole), turns=[], unscored=unscored, round=0)
        turns = [{"index": index} | cells(verdict) for index, verdict in verdicts.items()]
        return line_results(declared.column, turns)


class TextMetric(Metric):
    """A metric that needs no model. Every build works it out, so no run stores it."""

    def measure(self, lines: Sequence[Line], language: str | None) -> MetricResult:
        raise NotImplementedError

    async def score(self, dialogue: Dialogue, context: Context) -> MetricResult:
        return self.measure(dialogue.lines, dialogue.language)

    def version(self, recipe: Recipe) -> str:
        return self.declaration.version


class ContrastMetric(Metric):
    """A metric that sets a dialogue against others, and so is fitted before it scores."""

    async def fit(self, peers: Sequence[Dialogue], context: Context) -> Any:
        """What `score` will find in `context.fitted`. A peer may have a persona and no lines."""
        raise NotImplementedError


async def fit_contrasts(
    metrics: Iterable[Metric], peers: Sequence[Dialogue], context: Context
) -> None:
    for metric in metrics:
        if isinstance(metric, ContrastMetric):
            context.fitted[metric.declaration.name] = await metric.fit(peers, context)


def in_groups[T](indices: Sequence[T]) -> Iterator[Sequence[T]]:
    return batched(indices, LINES_AT_ONCE, strict=False)


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def line_results(column: str, turns: list[Row]) -> MetricResult:
    """A null is counted, and left out of the mean."""
    scores = [turn[column] for turn in turns]
    return MetricResult(
        columns={column: mean(scores)}, turns=turns, unscored=scores.count(None), round=0
    )
