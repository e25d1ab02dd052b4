"""What one dialogue should take of a budget, so that batches need not wait to find that out."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice
from statistics import fmean

from spasm_hub.generation.workload import Workload
from spasm_hub.judging.metric import CallEstimate, Metric
from spasm_hub.judging.sampling import sampled_share
from spasm_hub.planning.estimate import LINE_TOKENS, Shape, typical_calls, usual_shape
from spasm_hub.planning.remaining import remaining
from spasm_hub.runs.budget import BudgetMeter, Spend
from spasm_hub.runs.session import RunSession

Forecast = Callable[[], float]

_STEP = 1.05  # What is measured is rounded up to a power of this, so few plans are worked out.
_DIALOGUES_MEASURED = 100


def generating_forecast(
    session: RunSession, workload: Workload, metrics: Sequence[Metric]
) -> Forecast | None:
    """The plan, with the lengths of lines and of dialogues that the run has seen so far."""
    recipe, meter, store = workload.recipe, session.meter, session.store
    has_agent = any(recipe.models[name].verbatim for name in recipe.generating_models)
    if has_agent or not _is_needed(session):  # An agent's lines may be of any length, uncounted.
        return None
    left, usual = remaining(workload, metrics, None), usual_shape(recipe)
    imported = store.count_dialogues() - len(store.filled_slots())
    longest = 2 * recipe.turns.max

    @cache
    def share(shape: Shape) -> float:
        calls = typical_calls(workload, metrics, left, shape)
        return _share(meter, ((call, count) for _, call, count in calls)) / workload.dialogues

    def forecast() -> float:
        lengths = usual.lengths
        if recipe.turns.detector != "none" and not recipe.turns.lengths:
            # Lines of unfinished dialogues count too, since the short ones finish first.
            made = store.count_dialogues() - imported
            stretch = _rounded(meter.lines / made / fmean(lengths)) if made else longest
            lengths = tuple(min(2 * math.ceil(n * stretch / 2), longest) for n in lengths)
        tokens = _rounded(meter.line_tokens / meter.lines) if meter.lines else LINE_TOKENS
        return share(Shape(lengths, math.ceil(tokens)))

    return forecast


def judging_forecast(session: RunSession, metrics: Sequence[Metric]) -> Forecast | None:
    """From the prompts for a sample of the stored dialogues."""
    if not _is_needed(session):
        return None
    recipe, store = session.recipe, session.store

    @cache
    def forecast() -> float:
        sample = list(islice(store.dialogues_at_random(), _DIALOGUES_MEASURED))
        clients = store.clients()
        calls = (
            (call, sampled_share(metric.declaration, recipe.judge))
            for dialogue in sample
            for metric in metrics
            if metric.declaration.method != "probe" or dialogue.pairing in clients
            if dialogue.persona or not metric.declaration.needs_persona
            for call in metric.estimate(
                dialogue, recipe, clients.get(dialogue.pairing or "") or recipe.judge_spec
            )
        )
        return _share(session.meter, calls) / len(sample)

    return forecast


def _is_needed(session: RunSession) -> bool:
    """With direct calls, it costs little time to let a few dialogues finish and measure them."""
    return session.meter.is_limited and any(spec.batch for spec in session.recipe.models.values())


def _rounded(value: float) -> float:
    return float(_STEP ** math.ceil(math.log(value, _STEP))) if value else 1


def _share(meter: BudgetMeter, calls: Iterable[tuple[CallEstimate, float]]) -> float:
    tokens = cost = 0.0
    for (model, read, written, times), count in calls:
        tokens += (read + written) * times * count
        if model.price:
            cost += model.price.of(read, written, batch=model.batch and written > 0) * times * count
    return meter.share(Spend(tokens, cost))
