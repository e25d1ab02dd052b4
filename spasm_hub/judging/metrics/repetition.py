"""Repetition: how much of a line repeats earlier lines of either speaker. It needs no model."""

from collections.abc import Sequence

from spasm_hub.common.tables import Row
from spasm_hub.corpus.metrics import Detail, MetricDeclaration
from spasm_hub.corpus.records import Line
from spasm_hub.corpus.repetition import line_repetition
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.judging.metric import TextMetric, line_results, mean


class Repetition(TextMetric):
    declaration = MetricDeclaration(
        name="repetition",
        column="repetition",
        title="Repetition",
        meaning="How much of a client's line repeats earlier lines of either speaker",
        method="text",
        better="lower",
        version="2",
        details=(
            Detail(
                name="responder_repetition",
                kind="part",
                per="dialogue",
                title="Responder's repetition",
                meaning="How much of a responder's line repeats earlier lines of either speaker",
            ),
        ),
    )

    def measure(self, lines: Sequence[Line], language: str | None) -> MetricResult:
        turns: list[Row] = []
        responder = []
        for index, share in enumerate(line_repetition(lines)):
            if lines[index].speaker == "client":
                turns.append({"index": index, "repetition": share})
            else:
                responder.append(share)
        result = line_results("repetition", turns)
        result["columns"]["responder_repetition"] = mean(responder)
        return result


METRICS = [Repetition()]
