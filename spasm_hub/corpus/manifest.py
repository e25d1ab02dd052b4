"""The record of a build, kept beside the card. It holds no address, key or local path."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, model_validator

from spasm_hub.corpus.dataset_settings import DatasetSettings, Splits
from spasm_hub.corpus.metrics import JudgeRecord, MetricDeclaration
from spasm_hub.corpus.records import Speaker
from spasm_hub.corpus.usage import Coverage, Tally, Usage

if TYPE_CHECKING:
    import pyarrow as pa

MANIFEST_NAME = "spasm_hub.json"
STORE_NAME = "run.sqlite"
DATASET_FORMAT = 2
SPLITS = ("train", "validation", "test")
# The tables of training rows, by whose lines they teach and for which trainer.
TRAINING_TABLES: dict[tuple[Speaker, str], str] = {
    ("client", "sft"): "sft",
    ("client", "kto"): "kto",
    ("responder", "sft"): "responder_sft",
    ("responder", "kto"): "responder_kto",
}

Origin = Literal["generated", "imported"]


def origin_of(history: str | None) -> Origin:
    return "imported" if history == "imported" else "generated"


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Shard(BaseModel):
    path: str
    sha256: str
    size: int
    rows: int
    arrow_bytes: int = 0  # The size of its rows in memory.
    table: str
    split: str
    domain: str | None = None
    history: str | None = None


class Source(BaseModel):
    """Where imported dialogues, or those behind personas, came from. `name` is their `source`."""

    name: str
    license: str | None = None
    credit: str | None = None
    personas_by: list[str] = []  # The models that wrote personas from its dialogues.
    held_out: Splits | None = None  # The least shares that keep its held-out people held out.

    def with_personas(self, writers: Iterable[str], held_out: Splits | None = None) -> Self:
        """With these added to what it has."""
        if held_out and self.held_out:
            held_out = held_out.at_least(self.held_out)
        writers = sorted({*self.personas_by, *writers})
        return self.model_copy(
            update={"personas_by": writers, "held_out": held_out or self.held_out}
        )


class DomainRecord(BaseModel):
    description: str
    client_role: str
    responder_role: str
    pool_sizes: dict[str, int]
    language: str | None = None


class DomainFile(BaseModel):
    """A published domain, which a recipe can name. Merged runs may hold two of one name."""

    name: str
    path: str
    sha256: str


class Filter(BaseModel):
    """A `where` condition, the dialogues that it was put to, and how many of them it removed."""

    where: str
    tested: int
    removed: int
    undecided: int = 0  # Of the removed ones: a value that the condition needs was null.


class Copies(BaseModel):
    """One speaker's lines, and how many of them copy or nearly copy an earlier line."""

    lines: int = 0
    copied: int = 0

    @property
    def share(self) -> float:
        return self.copied / self.lines if self.lines else 0.0


class Manifest(BaseModel):
    format: int = DATASET_FORMAT  # That of the files. An older manifest is migrated as it is read.
    build_id: str
    settings: DatasetSettings = DatasetSettings()
    licenses: list[str] = []  # The owner's choice, or else that of each recipe behind the rows.
    metrics: list[MetricDeclaration]
    columns: dict[str, dict[str, Any]]  # Table -> column -> its type, as the files hold them.
    shards: list[Shard]
    configs: dict[str, list[str]]  # Config -> the paths of its shards.
    figures: list[str] = []  # The card's images.
    recipes: list[dict[str, Any]] = []
    domains: dict[str, DomainRecord] = {}
    domain_files: list[DomainFile] = []
    judge: JudgeRecord | None = None
    sources: list[Source] = []
    coverage: Coverage | None = None
    redacted: dict[Origin, list[str]]  # The kinds of detail that were replaced.
    filters: list[Filter] = []  # Those of the datasets that this one was built from come first.
    copies: dict[Speaker, Copies] = {}
    tallies: list[Tally] = []
    usage: list[Usage] = []
    libraries: dict[str, str] = {}

    @model_validator(mode="after")
    def _tables_are_described(self) -> Self:
        for table in {"dialogues", *self.columns, *(shard.table for shard in self.shards)}:
            if table not in self.columns:
                raise ValueError(f"columns: those of the table '{table}' are missing.")
            self.schema_of(table)
        return self

    def schema_of(self, table: str) -> pa.Schema:
        from spasm_hub.corpus.column_types import to_schema  # Generating needs no Arrow.

        return to_schema(self.columns[table])

    def shards_of(self, config: str, split: str | None = None) -> list[Shard]:
        paths = set(self.configs[config])
        return [s for s in self.shards if s.path in paths and split in (None, s.split)]

    @property
    def files(self) -> list[str]:
        """Every file that the build wrote."""
        data = [file.path for files in (self.shards, self.domain_files) for file in files]
        return [*data, *self.figures, "README.md", MANIFEST_NAME]
