"""A dataset's scores as the viewer shows and explains them, from its metrics' declarations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import polars as pl

from spasm_hub.common.tables import Row
from spasm_hub.corpus.metrics import PASS_MARK, MetricDeclaration
from spasm_hub.corpus.reasons import without_score
from spasm_hub.reporting.measures.columns import scores_of

_SUBJECTS = {"client": "the client's lines", "responder": "the responder's lines"}


@dataclass(frozen=True)
class Score:
    """A metric's own column, or that of one of its parts."""

    column: str
    title: str
    meaning: str
    metric: MetricDeclaration

    @property
    def is_part(self) -> bool:
        return self.column != self.metric.column

    @property
    def explanation(self) -> str:
        metric, (low, high) = self.metric, self.metric.range
        meaning = self.meaning or self.title
        sentences = [
            meaning if meaning.endswith(("?", ".")) else f"{meaning}.",
            f"It runs from {low:g} to {high:g}, and {metric.better} is better.",
        ]
        if metric.scale:
            sentences.append("That stands for the ratings {} to {}.".format(*metric.scale))
        elif metric.method == "verdict" and metric.question == meaning:
            sentences.append("Yes is 1.")
        if gives_verdicts(metric):
            side = "under" if metric.better == "higher" else "over"
            sentences.append(f"A {metric.per} fails with a score {side} {PASS_MARK:g}.")
        if metric.per == "line" and not self.is_part:
            subject = _SUBJECTS.get(metric.speaker, "its lines")
            sentences.append(f"A dialogue's score is the mean over {subject}.")
        if metric.method == "text":
            sentences.append("It is counted from the text, with no judge.")
        return " ".join(sentences)


@dataclass(frozen=True)
class Finding:
    """What one metric says of a line or of a whole dialogue."""

    metric: MetricDeclaration
    score: float | None
    reason: str | None = None
    lines: list[int] = field(default_factory=list)  # The positions of what is at fault.
    answers: list[str] = field(default_factory=list)  # To questions that were asked aside.

    @property
    def passes(self) -> bool | None:
        return self.metric.passes(self.score) if gives_verdicts(self.metric) else None

    @property
    def rating(self) -> float | None:
        if self.score is None or not self.metric.scale:
            return None
        low, high = self.metric.scale
        return round(low + self.score * (high - low), 1)


def gives_verdicts(metric: MetricDeclaration) -> bool:
    """Whether its scores pass or fail the text, and so can be checked against labels."""
    return metric.method in ("verdict", "function")


def declared_scores(metrics: Iterable[MetricDeclaration]) -> Iterator[Score]:
    """Those that are only counted from the text come last."""
    for metric in sorted(metrics, key=lambda metric: metric.method == "text"):
        for one in scores_of([metric]):
            yield Score(one["column"], one["title"], one["meaning"], metric)


def findings(cells: Row, metrics: Iterable[MetricDeclaration], per: str) -> list[Finding]:
    """`cells` is a row with `per` "dialogue", and an entry of its `turn_scores` with "line"."""
    found = []
    for metric in metrics:
        if metric.per != per or metric.method == "text":
            continue
        details = {d.kind: cells.get(d.name) for d in metric.details if d.per in (per, "both")}
        line = details.get("line")
        finding = Finding(
            metric,
            cells.get(metric.column),
            without_score(details.get("reason")),
            details.get("lines") or ([] if line is None else [line]),
            details.get("answers") or [],
        )
        if finding.score is not None or finding.reason:
            found.append(finding)
    return found


def count_failures(metrics: Iterable[MetricDeclaration]) -> pl.Expr:
    """For each row: its lines that fail a verdict, plus the verdicts that it fails as a whole."""

    def fails(metric: MetricDeclaration, score: pl.Expr) -> pl.Expr:
        merit = score if metric.better == "higher" else 1 - score
        return (merit < PASS_MARK).fill_null(False)

    judged = list(filter(gives_verdicts, metrics))
    counts = [fails(m, pl.col(m.column)) for m in judged if m.per == "dialogue"]
    if tests := [fails(m, pl.element().struct.field(m.column)) for m in judged if m.per == "line"]:
        counts.append(pl.col("turn_scores").list.eval(pl.any_horizontal(tests)).list.sum())
    return pl.sum_horizontal(pl.repeat(0, pl.len()), *counts)
