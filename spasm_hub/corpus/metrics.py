"""What a metric says of itself. A dataset's manifest stores this, and its readers go by it."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from spasm_hub.corpus.records import Speaker

PASS_MARK = 0.5


class Detail(BaseModel):
    """A further column of a metric, beside its score."""

    model_config = ConfigDict(frozen=True)

    name: str
    # part: a score of its own, with the metric's range. reason: why the score is what it is.
    # line, lines: positions in `messages` of what is at fault. choices, answers: the client's
    # answers to questions that were asked aside.
    kind: Literal["part", "reason", "line", "lines", "choices", "answers"]
    per: Literal["line", "dialogue", "both"]  # In `turn_scores`, as a column, or as both.
    meaning: str = ""
    title: str = ""


class MetricDeclaration(BaseModel):
    """A metric of lines has a value in `turn_scores`, and sums those up in its column."""

    model_config = ConfigDict(frozen=True)

    name: str  # As a recipe names it.
    column: str
    title: str
    meaning: str
    # verdict: a judge reads the text. probe: the client's model is questioned aside.
    # text: every build works it out from the text alone. function: a user's own code.
    # contrast: the text is set against other dialogues, with no judge.
    method: Literal["verdict", "probe", "text", "function", "contrast"]
    speaker: Literal["client", "responder", "both"] = "client"
    per: Literal["line", "dialogue"] = "line"
    range: tuple[float, float] = (0, 1)
    better: Literal["higher", "lower"] = "higher"
    scale: tuple[int, int] | None = None  # The ratings that 0 and 1 stand for.
    question: str | None = None  # What a person who labels is asked.
    needs_persona: bool = False
    needs_earlier_line: bool = False  # So the speaker's first line has no value.
    selects_rows: bool = False  # A line that fails it is no good example for training.
    details: tuple[Detail, ...] = ()
    version: str = ""  # A hash of all that decides its scores.

    def merit(self, score: float | None) -> float | None:
        """The score from 0 (worst) to 1 (best)."""
        if score is None:
            return None
        return min(max(score if self.better == "higher" else 1 - score, 0.0), 1.0)

    def passes(self, score: float | None) -> bool | None:
        return None if (merit := self.merit(score)) is None else merit >= PASS_MARK

    def covers(self, speaker: Speaker) -> bool:
        return self.speaker in (speaker, "both")

    def detail(self, kind: str) -> str | None:
        """The name of its first detail of this kind."""
        return next((detail.name for detail in self.details if detail.kind == kind), None)


class JudgeRecord(BaseModel):
    """Who gave one set of scores. With no model, the set holds only users' functions."""

    model: str | None
    revision: str | None = None
    verdict: Literal["reasoned", "fast", "nli", "functions"]
    variant: str | None = None  # A hash of the settings that make another judge of one model.
    versions: dict[str, str]  # Metric -> the hash of its prompts and settings.
    metrics: dict[str, MetricDeclaration] = {}
    embedder: str | None = None

    @property
    def name(self) -> str:
        if self.model is None:
            return self.verdict
        revision = f"@{self.revision[:8]}" if self.revision else ""
        return f"{self.model}{revision}:{self.verdict}{f'-{self.variant}' if self.variant else ''}"

    def after(self, earlier: JudgeRecord) -> JudgeRecord:
        """This record, with the metrics that the same judge scored before and it does not name."""
        return self.model_copy(
            update={
                "versions": earlier.versions | self.versions,
                "metrics": earlier.metrics | self.metrics,
                "embedder": self.embedder or earlier.embedder,
            }
        )
