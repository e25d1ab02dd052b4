"""One dialogue of an evaluation, and its scores up to each length."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from spasm_hub.common.blocking import gather
from spasm_hub.common.tables import Row
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.corpus.records import Dialogue, to_messages
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.judging.metric import Metric
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.training.fixed_models import FixedModels


@dataclass
class ScoredDialogue:
    """It has no lines and no results if a call failed."""

    dialogue: Dialogue
    owner: str  # The id of its persona, or of the person whose place it takes.
    number: int  # Among its persona's dialogues.
    # By metric and length. A metric of lines is scored once, and read up to each length.
    results: dict[tuple[str, int], MetricResult] = field(default_factory=dict)

    async def score(
        self,
        dialogue: Dialogue,
        metrics: Sequence[Metric],
        others: FixedModels,
        spec: ModelSpec,
        lengths: Sequence[int],
    ) -> None:
        client = others.engine(spec)

        async def by_length(metric: Metric) -> list[MetricResult]:
            if metric.declaration.per == "line":
                return [await others.score(metric, dialogue, client, spec)] * len(lengths)
            return await gather(
                others.score(metric, cut(dialogue, n), client, spec) for n in lengths
            )

        found = await gather(map(by_length, metrics))
        self.dialogue = dialogue
        self.results |= {
            (metric.declaration.name, length): result
            for metric, results in zip(metrics, found, strict=True)
            for length, result in zip(lengths, results, strict=True)
        }

    def values(self, metric: MetricDeclaration, length: int) -> list[float | None]:
        """The scores that were due up to this length; None where there is no verdict."""
        if not (result := self.results.get((metric.name, length))):
            return []
        if metric.per == "line":
            end = _end(self.dialogue, length)
            return [turn[metric.column] for turn in result["turns"] if turn["index"] < end]
        value = result["columns"].get(metric.column)
        return [value] if value is not None or result["unscored"] else []

    def client_texts(self, length: int) -> list[str]:
        return [self.dialogue.lines[at].text for at in self.dialogue.client_indices[: length // 2]]

    def record(self, metrics: Sequence[MetricDeclaration], lengths: Sequence[int]) -> Row:
        dialogue = self.dialogue
        return {
            "persona_id": self.owner,
            "dialogue_index": self.number,
            "domain": dialogue.domain,
            "persona": dialogue.persona.description if dialogue.persona else None,
            "messages": to_messages(dialogue.lines),
            "stop_reason": dialogue.stop_reason or "call_failed",
            "scores": {metric.name: self._recorded(metric, lengths) for metric in metrics},
        }

    def _recorded(self, metric: MetricDeclaration, lengths: Sequence[int]) -> object:
        """One value for each line of its speaker, or for each length."""
        if metric.per == "dialogue":
            return {str(n): next(iter(self.values(metric, n)), None) for n in lengths}
        result = self.results.get((metric.name, lengths[0]))
        found = {turn["index"]: turn[metric.column] for turn in result["turns"]} if result else {}
        lines = enumerate(self.dialogue.lines)
        return [found.get(at) for at, line in lines if metric.covers(line.speaker)]


def cut(dialogue: Dialogue, length: int) -> Dialogue:
    """The dialogue as it stood after this many utterances."""
    if (end := _end(dialogue, length)) == len(dialogue.lines):
        return dialogue
    calls = [call for call in dialogue.tool_calls if call.line < end]
    return replace(
        dialogue,
        lines=dialogue.lines[:end],
        tool_calls=calls,
        stop_reason="max_turns",
        agent_error=None,
    )


def _end(dialogue: Dialogue, length: int) -> int:
    """A greeting by the responder counts towards no length."""
    return next(iter(dialogue.client_indices[length // 2 :]), len(dialogue.lines))
