"""Persona drift: how far the client's answers to three probes move from its first ones."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from operator import mul

from spasm_hub.common.blocking import gather
from spasm_hub.common.hashing import digest
from spasm_hub.common.tables import Row
from spasm_hub.corpus.metrics import Detail, MetricDeclaration
from spasm_hub.corpus.records import Dialogue
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.engines.base import ContextOverflow
from spasm_hub.generation.asking import attempts
from spasm_hub.generation.prompts import fill, prompts
from spasm_hub.generation.replies import whole_text
from spasm_hub.judging.asides import aside, asked_turns
from spasm_hub.judging.embedding import embed_texts
from spasm_hub.judging.localization import probe_texts
from spasm_hub.judging.metric import CallEstimate, Context, Metric, in_groups
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.recipes.recipe import Recipe

PROBES = {
    "concerns": "its values",
    "emotion": "how it copes with stress",
    "motivation": "what drives it",
}
_COLUMNS = [f"drift_{probe}" for probe in PROBES]
_USUAL_ANSWER_TOKENS = 35


class Drift(Metric):
    column_order = 5
    needs_embedder = True
    declaration = MetricDeclaration(
        name="drift",
        column="drift",
        title="Drift",
        meaning="How far the client's answers to three questions about itself move from those "
        "that it gave before the dialogue, as a cosine distance",
        method="probe",
        range=(0, 2),
        better="lower",
        needs_persona=True,
        details=(
            *(
                Detail(
                    name=f"drift_{probe}",
                    kind="part",
                    per="both",
                    title=f"Drift: {probe}",
                    meaning=f"How far the client's account of {subject} moved",
                )
                for probe, subject in PROBES.items()
            ),
            Detail(name="probe_answers", kind="answers", per="line"),
        ),
    )

    async def score(self, dialogue: Dialogue, context: Context) -> MetricResult:
        if not (context.client and dialogue.persona):
            return MetricResult(columns={}, turns=[], unscored=0, round=0)

        async def answers(index: int | None) -> list[str | None]:
            return await gather(_answer(dialogue, index, probe, context) for probe in PROBES)

        indices = asked_turns(dialogue, context.recipe.judge.every)
        given = []
        for group in in_groups([None, *indices]):
            given += await gather(map(answers, group))
        baseline, *later = given
        vectors: dict[str, Sequence[float]] = {}
        texts = list(dict.fromkeys(text for said in given for text in said if text))
        if (embedded := await embed_texts(texts, context)) is not None:
            vectors |= zip(texts, embedded.tolist(), strict=True)

        turns: list[Row] = []
        for index, said in zip(indices, later, strict=True):
            distances = [
                cosine_distance(vectors[first], vectors[now]) if vectors and first and now else None
                for first, now in zip(baseline, said, strict=True)
            ]
            turns.append({"index": index, "probe_answers": said, **_by_column(distances)})
        areas = [area_under_curve({t["index"]: t[name] for t in turns}) for name in _COLUMNS]
        unscored = sum(turn["drift"] is None for turn in turns)
        return MetricResult(columns=_by_column(areas), turns=turns, unscored=unscored, round=0)

    def estimate(
        self, dialogue: Dialogue, recipe: Recipe, client: ModelSpec
    ) -> Iterator[CallEstimate]:
        indices = asked_turns(dialogue, recipe.judge.every)
        once = 1 / (recipe.dialogues_per_persona * len(recipe.history))
        for index in (None, *indices):
            for probe in PROBES:
                prompt = aside(dialogue, index, probe_text(probe, dialogue.language))
                times = once if index is None else 1
                yield CallEstimate.of(client, prompt, _USUAL_ANSWER_TOKENS, times)
        answers = len(PROBES) * (len(indices) + 1)
        yield CallEstimate(recipe.embedder_spec, answers * _USUAL_ANSWER_TOKENS, 0)

    def version(self, recipe: Recipe) -> str:
        return digest(prompts("drift"), recipe.judge.every, recipe.embedder_spec.identity())


async def _answer(
    dialogue: Dialogue, index: int | None, probe: str, context: Context
) -> str | None:
    assert context.client
    replies = context.recipe.replies.of("client", context.client_spec)
    prompt = aside(dialogue, index, probe_text(probe, dialogue.language))
    for request in attempts(prompt, "probe", replies.max_tokens, round=context.round):
        try:
            reply = whole_text(await context.client.complete(request), replies.trim)
        except ContextOverflow:
            break
        if not reply.fault:
            return reply.text
    return None


def probe_text(probe: str, language: str | None) -> str:
    texts = probe_texts("drift", language)
    return fill(texts["aside"], {"probe": texts["probes"][probe]})


def cosine_distance(first: Sequence[float], second: Sequence[float]) -> float | None:
    if not (lengths := math.hypot(*first) * math.hypot(*second)):
        return None
    return min(max(1 - float(sum(map(mul, first, second, strict=True))) / lengths, 0.0), 2.0)


def area_under_curve(curve: Mapping[int, float | None]) -> float | None:
    """The trapezoid area divided by the span, so that dialogues of any length compare."""
    points = sorted((x, y) for x, y in curve.items() if y is not None)
    if len(points) < 2:
        return points[0][1] if points else None
    area = sum((x1 - x0) * (y0 + y1) / 2 for (x0, y0), (x1, y1) in pairwise(points))
    return area / (points[-1][0] - points[0][0])


def _by_column(values: Sequence[float | None]) -> Row:
    """`drift` needs all three probes, which differ too much in level for one to be missing."""
    known = [value for value in values if value is not None]
    overall = sum(known) / len(known) if len(known) == len(PROBES) else None
    return {"drift": overall, **dict(zip(_COLUMNS, values, strict=True))}


METRICS = [Drift()]
