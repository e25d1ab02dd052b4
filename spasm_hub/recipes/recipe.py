"""The recipe: what to simulate, with which models, and how to judge it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from spasm_hub.common.errors import suggest
from spasm_hub.common.functions import function_name
from spasm_hub.common.settings import AnyCase, LanguageTag, Settings, Several
from spasm_hub.corpus.dataset_settings import DatasetSettings
from spasm_hub.corpus.records import Speaker
from spasm_hub.recipes.default_models import default_model, is_english
from spasm_hub.recipes.engine_traits import Task, engines_for
from spasm_hub.recipes.judging import Judging
from spasm_hub.recipes.models import ModelSpec

MAX_DIALOGUES = 10_000_000
_PUBLISHED_MODEL_KEYS = {
    *("revision", "adapter_revision", "dtype", "reasoning_tokens"),
    *("max_tokens", "temperature", "verbatim"),
}


def _dataset_name(source: str) -> str:
    """A Hub id as it is, or a folder's own name. Loading has made a folder's path absolute."""
    if not (path := Path(source)).is_absolute():
        return source
    return path.parent.name if path.name == "dataset" else path.name


class Pairing(Settings):
    client: str
    responder: str

    @property
    def name(self) -> str:
        return f"{self.client}/{self.responder}"


class Personas(Settings):
    count: int = Field(4, ge=1, le=MAX_DIALOGUES)
    model: str | None = None
    file: str | None = None
    source: str | None = Field(None, alias="from")  # A dataset of real dialogues.
    split: AnyCase[Literal["train", "validation", "test"]] | None = None  # Of that dataset.
    shared: bool = False  # Every pairing meets the same personas, scenarios and seeds.

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.file and (self.model or "count" in self.model_fields_set):
            raise ValueError("a `file` is used whole and as written; remove `count` and `model`.")
        if self.source and not self.model:
            raise ValueError("`from` needs a `model` to write the personas, and no `file`.")
        if self.split and not self.source:
            raise ValueError("`split` chooses among the dialogues of `from`, which is not set.")
        return self

    @property
    def most(self) -> int | None:
        """How many of the dialogues of `from` are used; None for all."""
        return self.count if "count" in self.model_fields_set else None

    def published(self) -> dict[str, Any]:
        """With no local path."""
        shared = self.model_dump(include={"shared"}, exclude_defaults=True)
        if self.file:
            return {"file": Path(self.file).name} | shared
        if not self.source:
            return self.model_dump(exclude_none=True)
        name = _dataset_name(self.source)
        given = {"from": name, "split": self.split, "count": self.most, "model": self.model}
        return {key: value for key, value in given.items() if value} | shared


class Turns(Settings):
    max: int = Field(25, ge=1, le=500)
    detector: str = "rules"
    min_utterances: int = Field(4, ge=2)
    window: int = Field(4, ge=2)
    lengths: Several[Annotated[int, Field(ge=2, le=1000, multiple_of=2)]] = []
    first_speaker: AnyCase[Speaker] = "client"

    def utterances(self, dialogue_index: int) -> int:
        """The most that this dialogue of a persona may have."""
        return self.lengths[dialogue_index % len(self.lengths)] if self.lengths else 2 * self.max


class Sampling(Settings):
    """One speaker's own values. Those left out are the ones for both."""

    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: PositiveInt | None = None


class Replies(Settings):
    temperature: float = Field(0.7, ge=0, le=2)
    max_tokens: PositiveInt = 200
    trim: bool = False
    regenerations: int = Field(3, ge=0, le=20)
    replacements: int = Field(3, ge=0, le=20)
    client: Sampling = Sampling()
    responder: Sampling = Sampling()

    def of(self, speaker: Speaker, model: ModelSpec | None = None) -> Self:
        """With that speaker's `temperature` and `max_tokens`: its own, its model's, or these."""
        own = self._own(speaker, model)
        return self.model_copy(update=own | {speaker: Sampling()}) if own else self

    def with_models(self, client: ModelSpec | None, responder: ModelSpec | None) -> Self:
        """With what each speaker's model sets taken into `client` and `responder`."""
        own = {
            "client": Sampling(**self._own("client", client)),
            "responder": Sampling(**self._own("responder", responder)),
        }
        return self.model_copy(update=own)

    def _own(self, speaker: Speaker, model: ModelSpec | None) -> dict[str, Any]:
        return {
            key: value
            for source in (model, getattr(self, speaker))
            for key in ("temperature", "max_tokens")
            if source and (value := getattr(source, key)) is not None
        }


class Budget(Settings):
    tokens: PositiveInt | None = None
    cost: PositiveFloat | None = None


class Recipe(Settings):
    """Judging needs only `judge` and the models that it names; generating needs the rest."""

    seed: int = Field(0, ge=0, lt=2**63)
    models: dict[str, ModelSpec] = Field(default_factory=dict)
    pairings: Several[Pairing] = []
    domains: Several[str] = []
    language: LanguageTag | None = None  # In place of each domain's own.
    # In place of each domain's own: a list, or the path of a table.
    scenarios: str | list[dict[str, str]] | None = None
    history: Several[AnyCase[Literal["ecp", "concat"]]] = Field(["ecp"], min_length=1)
    personas: Personas = Personas()
    dialogues_per_persona: int = Field(1, ge=1, le=10_000)
    turns: Turns = Turns()
    replies: Replies = Replies()
    judge: Judging = Judging(metrics=[])
    budget: Budget = Budget()
    dataset: DatasetSettings = DatasetSettings()

    @field_validator("scenarios", mode="wrap")
    @classmethod
    def _one_message_for_both_forms(cls, given: Any, check: ValidatorFunctionWrapHandler) -> Any:
        try:
            return check(given)
        except ValidationError:
            raise ValueError(
                "give a table's path, or a list such as [{goal: get a refund, order: A-1042}]. "
                "Each value is a text or a number, so put yes, no and dates in quotes."
            ) from None

    @model_validator(mode="after")
    def _models_suit_their_jobs(self) -> Self:
        if reserved := {"rules", "none"} & self.models.keys():
            raise ValueError(f"models: '{reserved.pop()}' is a value of turns.detector; rename it.")
        for key, name, task in self._tasks():
            if name not in self.models:
                raise ValueError(f"{key}: '{name}' is not in models. {suggest(name, self.models)}")
            if (model := self.models[name]).verbatim and not model.can(task):
                raise ValueError(f"{key}: '{name}' is an agent under test, so it can only respond.")
            if not model.can(task):
                engines = ", ".join(engines_for(task))
                raise ValueError(f"{key}: '{name}' needs one of the engines {engines}.")
        judge = self.judge.model if self.judge.metrics else None
        for name in [*self.generating_models, judge or ""] if self.budget.cost else ():
            spec = self.models.get(name)
            if spec and spec.traits.remote and not (spec.price or spec.verbatim):
                raise ValueError(f"budget.cost needs models.{name}.price.")
        return self

    def _tasks(self) -> list[tuple[str, str, Task]]:
        tasks: list[tuple[str, str | None, Task]] = [
            *(("pairings.client", pair.client, "client") for pair in self.pairings),
            *(("pairings.responder", pair.responder, "responder") for pair in self.pairings),
            ("personas.model", self.personas.model, "chat"),
            ("turns.detector", self.detector_model, "chat"),
            ("judge.model", self.judge.model, "judge"),
        ]
        if self.judge.embedder in self.models:
            tasks.append(("judge.embedder", self.judge.embedder, "embed"))
        return [(key, name, task) for key, name, task in tasks if name is not None]

    def for_languages(self, languages: Iterable[str | None]) -> Self:
        """With the default judge and embedder that can read dialogues in these languages."""
        if all(map(is_english, codes := list(languages))):
            return self
        judge = self.judge
        if "embedder" not in judge.model_fields_set:
            judge = judge.model_copy(update={"embedder": default_model("embedder", codes)})
        models = {name: spec.for_languages(codes) for name, spec in self.models.items()}
        return self.model_copy(update={"models": models, "judge": judge})

    def replies_of(self, pairing: Pairing) -> Replies:
        return self.replies.with_models(self.models[pairing.client], self.models[pairing.responder])

    @property
    def detector_model(self) -> str | None:
        return None if self.turns.detector in ("rules", "none") else self.turns.detector

    @property
    def generating_models(self) -> list[str]:
        speakers = [name for pair in self.pairings for name in (pair.client, pair.responder)]
        return list(
            dict.fromkeys(filter(None, [*speakers, self.personas.model, self.detector_model]))
        )

    @property
    def judge_spec(self) -> ModelSpec:
        return self.models[self.judge.model or ""]

    @property
    def embedder_spec(self) -> ModelSpec:
        name = self.judge.embedder
        return self.models.get(name) or ModelSpec(engine="embedder", model=name)

    def published(self) -> dict[str, Any]:
        """The recipe with no address, key name or local path."""
        data = self.model_dump(mode="json", exclude={"budget"}, exclude_none=True)
        data["models"] = {
            name: {"engine": spec.engine, "model": spec.public_name}
            | spec.model_dump(include=_PUBLISHED_MODEL_KEYS, exclude_defaults=True)
            | ({"function": function_name(spec.function)} if spec.function else {})
            for name, spec in self.models.items()
        }
        data["domains"] = [Path(domain).name for domain in self.domains]
        data["personas"] = self.personas.published()
        if self.scenarios is not None:  # They are published, and redacted, with each domain.
            del data["scenarios"]
        data["judge"]["metrics"] = self.judge.published_metrics()
        if human := data["judge"].get("human"):
            data["judge"]["human"] = _dataset_name(human)
        if self.judge.embedder not in self.models:
            data["judge"]["embedder"] = self.embedder_spec.public_name
        return data
