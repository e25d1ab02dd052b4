"""A recipe's `judge`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, PositiveInt, Tag, model_validator

from spasm_hub.common.functions import FunctionSource, function_name
from spasm_hub.common.settings import AnyCase, Settings, Several

DEFAULT_METRICS = ("prompt_to_line", "line_to_line")
# A line that says nothing is consistent, but expresses no persona.
DEFAULT_REWARD = {"prompt_to_line": 3.0, "expression": 1.0}
# What `evaluate` measures besides a recipe's own metrics, as far as its judge can.
EVALUATION_METRICS = (*DEFAULT_METRICS, "qa", "informativeness", "adaptivity")


Share = Annotated[float, Field(gt=0, le=1)]


class MetricSpec(Settings):
    """A user's own metric. With neither `ask` nor `function`, it adapts a shipped rubric."""

    name: AnyCase[str] = Field(pattern=r"^[a-z][a-z0-9_]{0,59}$")
    ask: str | None = Field(None, min_length=1, max_length=10_000)
    function: FunctionSource | None = None
    per: AnyCase[Literal["line", "dialogue"]] = "dialogue"
    speaker: AnyCase[Literal["client", "responder"]] | None = None
    scale: tuple[int, int] | None = None
    better: AnyCase[Literal["higher", "lower"]] = "higher"
    title: str | None = Field(None, max_length=100)
    meaning: str | None = Field(None, max_length=1000)
    selects_rows: bool = True
    window: PositiveInt | None = None  # The judge sees this many lines, up to the one it scores.
    skip_opening: bool = False  # For a question about how a line answers the one before it.
    version: str | None = None  # To be changed when something that a function reads has changed.

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if self.ask and self.function:
            raise ValueError(f"{self.name} has both `ask` and `function`. Keep one.")
        if self.scale and not 0 <= self.scale[0] < self.scale[1] <= 100:
            raise ValueError("scale is the lowest and the highest rating, such as [1, 5].")
        return self


def _form(entry: Any) -> str:
    return "name" if isinstance(entry, str) else "own"


MetricEntry = Annotated[
    Annotated[AnyCase[str], Tag("name")] | Annotated[MetricSpec, Tag("own")], Discriminator(_form)
]


class Judging(Settings):
    model: str | None = None
    metrics: Several[MetricEntry] = Field(list(DEFAULT_METRICS), max_length=200)
    verdict: AnyCase[Literal["reasoned", "fast"]] = "reasoned"
    every: PositiveInt = 1
    sample: Share | dict[str, Share] = 1.0  # Of the dialogues: for the probes, or for each metric.
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    human: str | None = None  # A dataset of people, for the metrics that compare with them.

    def published_metrics(self) -> list[Any]:
        """With no local path."""
        return [
            entry
            if isinstance(entry, str)
            else entry.model_dump(mode="json", exclude_defaults=True)
            | ({"function": function_name(entry.function)} if entry.function else {})
            for entry in self.metrics
        ]
