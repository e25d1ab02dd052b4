"""What a run starts from: one dialogue config at a fixed revision, and a model's name."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import polars as pl

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.settings import parse_settings, read_yaml
from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset import BuiltDataset, DatasetSource, explain_reading, open_dataset
from spasm_hub.corpus.manifest import TRAINING_TABLES
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.corpus.records import Dialogue, Persona, to_fields
from spasm_hub.generation.domain import Domain
from spasm_hub.recipes.models import ModelSpec

# These configs hold the lines of `default`, already cut into prompts for other trainers.
TABLE_SPEAKERS = {table: speaker for (speaker, _), table in TRAINING_TABLES.items()}
_NOT_BEGUN: Row = {
    "history": "ecp",
    "messages": [],
    "tool_calls": [],
    "stop_reason": None,
    "agent_error": None,
}


@dataclass(frozen=True)
class TrainingData:
    dataset: BuiltDataset
    config: str

    @property
    def name(self) -> str:
        """Its Hub id or its title, never a local path."""
        return self.dataset.repo_id or self.dataset.manifest.settings.name or "a local dataset"

    @property
    def metrics(self) -> Sequence[MetricDeclaration]:
        return self.dataset.manifest.metrics

    def rows(self, split: str) -> Iterator[Row]:
        for shard in self.dataset.shards(self.config, split):
            yield from _read(_as_ecp(self.dataset.scan_shards([shard]))).iter_rows(named=True)

    def sample(self, split: str, count: int, seed: int) -> Iterator[Row]:
        """Up to `count` rows from all over the split, which is stored one domain after another."""
        total = sum(shard.rows for shard in self.dataset.shards(self.config, split))
        chosen = set(Random(seed).sample(range(total), min(count, total)))
        return (row for position, row in enumerate(self.rows(split)) if position in chosen)

    def openings(self, split: str) -> list[Dialogue]:
        """Each different start of a dialogue: its persona and prompts, and no lines yet."""
        if not (shards := self.dataset.shards(self.config, split)):
            return []
        starts = (
            _as_ecp(self.dataset.scan_shards(shards))
            .drop("messages", "turn_scores")
            .sort("persona_id", "dialogue_index", "id")
            .unique(
                ["client_prompt", "responder_prompt", "opening_cue"],
                keep="first",
                maintain_order=True,
            )
        )
        rows = _read(starts).iter_rows(named=True)
        return [Dialogue.from_row(row | _NOT_BEGUN) for row in rows]

    def personas(self) -> list[Persona]:
        """Those of the whole dataset, in any config and split."""
        rows = self.dataset.scan().select("persona", "persona_fields").drop_nulls("persona")
        return [
            Persona(text, to_fields(fields))
            for text, fields in _read(rows.unique("persona")).iter_rows()
        ]

    def domains(self) -> dict[str, Domain]:
        """The users' own domains that are published with it."""
        files = self.dataset.manifest.domain_files
        paths = self.dataset.fetch(file.path for file in files)
        # Not `load_domain`, which would let someone else's dataset name a local file to read.
        return {
            file.name: parse_settings(Domain, read_yaml(path), f"domain {file.name}")
            for file, path in zip(files, paths, strict=True)
        }

    def usual_length(self) -> float:
        """The median number of utterances in the train split."""
        lengths = self.dataset.scan(self.config, "train").select(pl.col("num_turns").median())
        return _read(lengths).item()

    def record(self) -> dict[str, Any]:
        return {
            "id": self.dataset.repo_id,
            "revision": self.dataset.revision,
            "build_id": self.dataset.manifest.build_id,
            "config": self.config,
        }


def local_model(model: str | os.PathLike[str], **keys: Any) -> ModelSpec:
    """A folder's path is made absolute, so that only its last part is ever published."""
    folder = Path(model).expanduser()
    name = str(folder.resolve()) if os.fspath(model) and folder.is_dir() else os.fspath(model)
    return parse_settings(ModelSpec, {"engine": "transformers", "model": name, **keys}, "the model")


def _read(rows: pl.LazyFrame) -> pl.DataFrame:
    with explain_reading():
        return rows.collect()


def _as_ecp(rows: pl.LazyFrame) -> pl.LazyFrame:
    """A simulator is always shown its own view, also of the no-ECP dialogues of a named config."""
    return rows.with_columns(pl.col("history").replace("concat", "ecp"))


def open_data(location: DatasetSource, config: str, revision: str | None = None) -> TrainingData:
    dataset = open_dataset(location, revision)
    configs = dataset.manifest.configs
    usable = [name for name in configs if dataset.shards(name)[0].table == "dialogues"]
    name = "default" if config in TABLE_SPEAKERS else config
    if name not in usable:
        raise SpasmError(
            f"The dataset has no dialogue config '{config}'. It has: {', '.join(usable)}."
        )
    return TrainingData(dataset, name)
