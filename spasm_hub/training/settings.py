"""The settings of each method, with defaults that scale with the dataset."""

import os
from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, field_validator

from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.settings import AnyCase, Settings, parse_settings, read_yaml
from spasm_hub.corpus.records import Speaker
from spasm_hub.recipes.judging import DEFAULT_REWARD

PRESETS = {path.stem: path for path in sorted(Path(__file__).parent.glob("presets/*.yaml"))}
SettingsSource = str | os.PathLike[str] | None
MAX_DEFAULT_BATCH = 64
MIN_STEPS_PER_EPOCH = 16


class Training(Settings):
    """What the methods share. None means chosen from the dataset, the model or the device."""

    method: ClassVar[str]
    lora_rate: ClassVar[float]
    full_rate: ClassVar[float]
    min_default_batch: ClassVar[int] = 2
    min_micro_batch: ClassVar[int] = 1
    has_reference: ClassVar[bool] = True  # Whether it also reads with the starting model.
    can_shard: ClassVar[bool] = True

    full: bool = False
    lora_rank: PositiveInt = 16
    learning_rate: PositiveFloat | None = None
    epochs: PositiveFloat | None = None
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt | None = None  # Per step, over all processes.
    micro_batch_size: PositiveInt = 2  # Per forward pass.
    max_grad_norm: PositiveFloat = 1.0
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    activation_checkpointing: bool | None = None
    save_steps: PositiveInt | None = None
    seed: int = Field(0, ge=0, lt=2**32)

    @property
    def rate(self) -> float:
        return self.learning_rate or (self.full_rate if self.full else self.lora_rate)

    def batch(self, examples: int) -> int:
        """A small dataset gets small batches, so that an epoch still has several steps."""
        scaled = min(examples // MIN_STEPS_PER_EPOCH, MAX_DEFAULT_BATCH)
        return self.batch_size or max(scaled, self.min_default_batch)

    def split_batch(self, batch: int, processes: int) -> tuple[int, int]:
        """The examples in one pass, and the passes in one step, for each process."""
        share = ceil(batch / processes)
        micro_batch = max(min(self.micro_batch_size, share), self.min_micro_batch)
        return micro_batch, ceil(share / micro_batch)

    def steps(self, steps_per_epoch: float) -> int:
        """`max_steps` sets the length of a run, or caps it if `epochs` is given too."""
        if self.epochs is None:
            return self.max_steps or self._default_steps(steps_per_epoch)
        steps = ceil(self.epochs * steps_per_epoch)
        return min(steps, self.max_steps or steps)

    def _default_steps(self, steps_per_epoch: float) -> int:
        return ceil(steps_per_epoch * (2 if steps_per_epoch < 100 else 1))


class Supervised(Training):
    """What SFT and KTO share: both learn from a dataset's own lines."""

    speaker: AnyCase[Speaker] = "client"
    max_length: PositiveInt = 4096
    endings: bool = True  # Whether a client learns to leave where its dialogue ended naturally.


class Sft(Supervised):
    method = "sft"
    lora_rate = 2e-4
    full_rate = 1e-5
    has_reference = False


class Kto(Supervised):
    method = "kto"
    lora_rate = 2e-5
    full_rate = 1e-6
    min_micro_batch = 2

    beta: PositiveFloat = 0.1

    @field_validator("batch_size", "micro_batch_size")
    @classmethod
    def _has_neighbours(cls, size: int | None) -> int | None:
        if size == 1:
            raise ValueError(
                "KTO estimates its KL term from the batch's other lines. Use 2 or more."
            )
        return size


class Ppo(Training):
    """A step rolls out `batch_size` dialogues, then updates on them."""

    method = "ppo"
    lora_rate = 1e-4
    full_rate = 1e-6
    min_default_batch = 8
    can_shard = False
    max_default_steps: ClassVar[int] = 200

    utterances: int | None = Field(None, ge=2, le=1000, multiple_of=2)
    reward: dict[str, PositiveFloat] = Field(DEFAULT_REWARD, min_length=1)
    guards: bool = True
    kl_coefficient: NonNegativeFloat = 0.02
    critic_learning_rate: PositiveFloat = 5e-5
    gamma: float = Field(0.9, ge=0, le=1)
    gae_lambda: float = Field(0.5, ge=0, le=1)
    clip: float = Field(0.2, gt=0, lt=1)
    value_clip: PositiveFloat = 0.2
    update_epochs: PositiveInt = 2
    minibatches: PositiveInt = 2

    @field_validator("reward", mode="before")
    @classmethod
    def _named_weights(cls, reward: Any) -> Any:
        """Also takes the command line's form, `first=2,second`."""
        if isinstance(reward, str):
            parts = [part.partition("=") for part in reward.split(",")]
            reward = {
                name.strip().lower(): weight if equals else 1 for name, equals, weight in parts
            }
        return reward

    def _default_steps(self, steps_per_epoch: float) -> int:
        return min(ceil(3 * steps_per_epoch), self.max_default_steps)


class _File(Settings):
    sft: dict[str, Any] = {}
    kto: dict[str, Any] = {}
    ppo: dict[str, Any] = {}


def load_settings[T: Training](
    kind: type[T], source: SettingsSource, options: Mapping[str, Any]
) -> T:
    """The method's part of a preset or YAML file, under those `options` that are not None."""
    stored: dict[str, Any] = {}
    if source is not None:
        name = os.fspath(source)
        path = PRESETS.get(name) or Path(name).expanduser()
        if not path.is_file():
            raise SpasmError(f"'{name}' is neither a file nor a preset. {suggest(name, PRESETS)}")
        stored = getattr(parse_settings(_File, read_yaml(path), f"settings {name}"), kind.method)
        if not stored:
            raise SpasmError(f"Settings {name} has nothing under `{kind.method}:`. Add that part.")
    given = {key: value for key, value in options.items() if value is not None}
    return parse_settings(kind, stored | given, f"the {kind.method.upper()} settings")
