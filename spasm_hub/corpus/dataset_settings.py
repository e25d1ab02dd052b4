"""A recipe's `dataset`, which the manifest keeps too."""

from collections.abc import Mapping
from typing import Self

from pydantic import Field, field_validator, model_validator

from spasm_hub.common.settings import AnyCase, Settings, Several, parse_settings
from spasm_hub.corpus.redaction import Kind

MAX_WHERE_CHARACTERS = 10_000


class Splits(Settings):
    """Shares of the personas; the rest is `train`."""

    validation: float = Field(0.05, ge=0, lt=1)
    test: float = Field(0.05, ge=0, lt=1)

    @model_validator(mode="after")
    def _leave_a_train_split(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test must add up to less than 1.")
        return self

    def with_shares(self, shares: Mapping[str, float]) -> Self:
        return parse_settings(type(self), self.model_dump() | dict(shares), "dataset.splits")

    def at_least(self, other: Self) -> Self:
        return self.with_shares({name: max(share, getattr(self, name)) for name, share in other})

    def shortfall(self, held_out: Self) -> str | None:
        """Says where these shares hold out less than those."""
        problems = [
            f"{name} is {getattr(self, name):g} and must be at least {share:g}"
            for name, share in held_out
            if getattr(self, name) < share
        ]
        return ", and ".join(problems) or None


class DatasetSettings(Settings):
    name: str | None = None
    license: str | None = None
    splits: Splits = Splits()
    where: str | None = Field(None, max_length=MAX_WHERE_CHARACTERS)  # An SQL condition.
    redact: Several[AnyCase[Kind]] | None = None  # None: what suits generated or imported text.

    @field_validator("where")
    @classmethod
    def _blank_is_no_filter(cls, where: str | None) -> str | None:
        return (where or "").strip() or None

    @field_validator("redact")
    @classmethod
    def _in_one_order(cls, kinds: list[Kind] | None) -> list[Kind] | None:
        return None if kinds is None else sorted(kinds)
