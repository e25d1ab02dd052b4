"""The metrics that a recipe spells out: a question for the judge, or a Python function."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from inspect import isawaitable, iscoroutinefunction
from typing import Any, Literal, SupportsFloat

from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.functions import (
    describe_error,
    function_name,
    function_version,
    load_function,
)
from spasm_hub.common.hashing import digest
from spasm_hub.common.progress import notice
from spasm_hub.common.tables import column_name
from spasm_hub.corpus.metrics import Detail, MetricDeclaration
from spasm_hub.corpus.records import Dialogue
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.generation.domain import Domain
from spasm_hub.generation.prompts import PLACEHOLDER, fill, prompts, transcript
from spasm_hub.judging.judges.llm import Case, JudgedMetric
from spasm_hub.judging.judges.verdict import Verdict
from spasm_hub.judging.metric import Context, VerdictMetric
from spasm_hub.recipes.judging import MetricSpec
from spasm_hub.recipes.recipe import Recipe

_RATING = re.compile(r"(\d{1,3})(?: ?(?:/|out of) ?\d+)?(?: \D*)?")
# One thread, so that a function need not be thread-safe and yet stalls no model call.
_FUNCTION_THREAD = ThreadPoolExecutor(1, "spasm-hub-metric")


def _declare(
    spec: MetricSpec, method: Literal["verdict", "function"], meaning: str
) -> MetricDeclaration:
    speaker = spec.speaker or ("client" if spec.per == "line" else None)
    about = "The judge's reason" if method == "verdict" else "The type of the function's error"
    return MetricDeclaration(
        name=spec.name,
        column=spec.name,
        title=spec.title or spec.name.replace("_", " ").capitalize(),
        meaning=spec.meaning or meaning,
        method=method,
        speaker=speaker or "both",
        per=spec.per,
        better=spec.better,
        scale=spec.scale,
        question=spec.ask,
        selects_rows=spec.selects_rows and speaker is not None,
        details=(Detail(name=f"{spec.name}_reason", kind="reason", per=spec.per, meaning=about),),
    )


class QuestionMetric(JudgedMetric):
    """Yes is 1, and a scale's ratings are spread evenly from 0 to 1."""

    needs_chat_judge = True

    def __init__(self, spec: MetricSpec, domains: Mapping[str, Domain]) -> None:
        assert spec.ask
        self._spec, self._ask, self._domains = spec, spec.ask.strip(), domains
        self.declaration = _declare(spec, "verdict", self._ask)
        self._answers = {"Yes": 1.0, "No": 0.0}
        if spec.scale:
            low, high = spec.scale
            self._answers = {str(n): (n - low) / (high - low) for n in range(low, high + 1)}

    @property
    def fields(self) -> list[str]:
        """The persona's and the scenario's fields that the question names."""
        return PLACEHOLDER.findall(self._ask)

    def check_fields(self, known: Iterable[str]) -> None:
        names = sorted({"persona", *map(column_name, known)})
        for field in self.fields:
            if column_name(field) not in names:
                raise SpasmError(
                    f"judge.metrics: the question of {self._spec.name} names {{{field}}}, which is "
                    f"no field of a persona or a scenario. {suggest(field, names)}"
                )

    def lines_of(self, dialogue: Dialogue) -> list[int]:
        """A dialogue that lacks a field, being of another domain, is not asked about."""
        if not set(map(column_name, self.fields)) <= _fields(dialogue).keys():
            return []
        return [at for at in super().lines_of(dialogue) if at or not self._spec.skip_opening]

    def texts(self) -> Mapping[str, Any]:
        return prompts("question")

    def case(self, dialogue: Dialogue, index: int | None) -> Case:
        spec, texts, fields = self._spec, self.texts(), _fields(dialogue)
        end = len(dialogue.lines) if index is None else index + 1
        start = max(end - spec.window, 0) if spec.window else 0
        speaker = self.declaration.speaker
        subject = "line" if index is not None else "dialogue" if speaker == "both" else "speaker"
        domain = self._domains.get(dialogue.domain)
        # An agent that fails may have used tools for a line that never came.
        calls = [call for call in dialogue.tool_calls if index is None or call.line < end]
        values = {
            "roles": fill(texts["roles"], domain.roles.model_dump()) if domain else "",
            "lines": transcript(dialogue.lines[start:end], start, calls),
            "subject": fill(
                texts["subjects"][subject], {"number": end, "speaker": speaker.upper()}
            ),
            "question": fill(self._ask, {f: fields.get(column_name(f), f) for f in self.fields}),
            **dict(zip(("low", "high"), spec.scale or (), strict=False)),
        }
        has_one_token_answers = not spec.scale or spec.scale[1] < 10
        choices = self._answers if has_one_token_answers else None
        return Case(
            {**texts, **texts["scale" if spec.scale else "yes_no"]}, values, self._read, choices
        )

    def version(self, recipe: Recipe) -> str:
        keys = {"ask", "per", "speaker", "scale", "window", "skip_opening", "version"}
        asked = self._spec.model_dump(include=keys)
        return digest(self.texts(), asked, recipe.judge_spec.identity())

    def _read(self, value: str) -> Verdict | None:
        answer = rating[1] if (rating := _RATING.fullmatch(value)) else value.capitalize()
        return Verdict(self._answers[answer]) if answer in self._answers else None


def _fields(dialogue: Dialogue) -> dict[str, str]:
    persona = dialogue.persona
    fields = {"persona": persona.description} | persona.fields if persona else {}
    return {column_name(name): value for name, value in (fields | dialogue.scenario).items()}


class FunctionMetric(VerdictMetric):
    """A function that raises, or gives what is no score, leaves nulls with its error as reason."""

    def __init__(self, spec: MetricSpec) -> None:
        assert spec.function
        self._spec, self._function = spec, load_function(spec.function)
        self._version = function_version(self._function)
        self._has_failed = False
        summary = (self._function.__doc__ or "").strip().partition("\n")[0].rstrip(".")
        is_documented = summary and hasattr(self._function, "__code__")
        meaning = summary if is_documented else f"The function {function_name(spec.function)}"
        self.declaration = _declare(spec, "function", meaning)

    async def score(self, dialogue: Dialogue, context: Context) -> MetricResult:
        return self.result(await self._verdicts(dialogue))

    async def verdict(self, dialogue: Dialogue, index: int | None, context: Context) -> Verdict:
        return (await self._verdicts(dialogue))[index]

    def version(self, recipe: Recipe) -> str:
        shape = self._spec.model_dump(include={"per", "speaker", "scale", "version"})
        return digest(self._version, shape)

    async def _verdicts(self, dialogue: Dialogue) -> dict[int | None, Verdict]:
        places: list[int | None] = [*self.lines_of(dialogue)]
        if self._spec.per == "dialogue":
            places = [None]
        if not places:
            return {}
        try:
            values = await self._call(dialogue)
            values = [values] if places == [None] else _one_for_each(values, len(places))
            return {at: self._verdict(value) for at, value in zip(places, values, strict=True)}
        except (Exception, SystemExit) as error:
            if not self._has_failed:
                self._has_failed = True
                notice(f"The metric {self._spec.name} failed: {describe_error(error)}")
            return dict.fromkeys(places, Verdict(None, f"Unscored: {describe_error(error)}"))

    async def _call(self, dialogue: Dialogue) -> Any:
        if iscoroutinefunction(self._function):
            return await self._function(dialogue)
        given = await asyncio.wrap_future(_FUNCTION_THREAD.submit(self._function, dialogue))
        return await given if isawaitable(given) else given

    def _verdict(self, value: Any) -> Verdict:
        if value is None:
            return Verdict(None)
        low, high = self._spec.scale or (0, 1)
        if not (isinstance(value, SupportsFloat) and low <= float(value) <= high):
            raise ValueError(
                f"it returned {value!r:.100}. Return None or a number from {low} to {high}, or "
                "give the metric another `scale`."
            )
        return Verdict((float(value) - low) / (high - low))


def _one_for_each(values: Any, lines: int) -> list[Any]:
    if values is None:
        return [None] * lines
    found = list(values) if isinstance(values, Iterable) else None
    if found is None or len(found) != lines:
        raise ValueError(
            f"it returned {found or values!r:.100}. With `per: line`, return one value for each of "
            f"the speaker's {lines} lines."
        )
    return found
