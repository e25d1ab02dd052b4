"""Where rows come from: a file, a dataset on the Hub, or one that `build` made."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from spasm_hub.builder.importers.transcripts import has_labels
from spasm_hub.builder.importers.turns import MAX_CELL_CHARACTERS
from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.tables import (
    MAX_TITLE_LINES,
    SUFFIXES,
    PlacedRow,
    column_name,
    stream_table,
    tidy_row,
)
from spasm_hub.corpus.manifest import MANIFEST_NAME, Source, file_sha256

if TYPE_CHECKING:  # A file's import should not wait for polars to load.
    from spasm_hub.corpus.dataset import BuiltDataset


@dataclass(frozen=True)
class Origin:
    label: str  # As the user wrote it.
    source: Source  # Safe to publish.
    fingerprint: str  # The same for the same rows.
    rows: Iterator[PlacedRow]
    built: BuiltDataset | None = None  # If `build` made it, it has ids and scores to keep.


def open_origin(
    name: str | os.PathLike[str], expected: Collection[str], config: str | None, split: str | None
) -> Origin:
    path = Path(name).expanduser()
    repo_id, _, revision = str(name).partition("@")
    is_like_an_id = repo_id.count("/") == 1 and repo_id[0] not in "./~" and isinstance(name, str)
    if is_like_an_id and not path.exists() and path.suffix.lower() not in SUFFIXES:
        try:
            return _on_the_hub(repo_id, revision or None, config, split)
        except SpasmError as error:
            raise SpasmError(f"There is no file {name}. {error}") from error
    if (path / MANIFEST_NAME).is_file() or (path / "dataset" / MANIFEST_NAME).is_file():
        from spasm_hub.corpus.dataset import open_dataset

        built = open_dataset(path)
        source = Source(name=built.manifest.settings.name or "a local dataset")
        return Origin(str(name), source, built.manifest.build_id, iter(()), built)
    if config or split:
        raise SpasmError(f"--config and --split are for a dataset, and {name} is a file.")
    rows = stream_table(path, expected, mark_parts=True)
    if path.suffix.lower() == ".txt" and (transcript := _transcript(path, expected)):
        rows = iter([("line 1", {"transcript": transcript})])
    return Origin(str(name), Source(name=path.name), file_sha256(path), rows)


def _transcript(path: Path, expected: Collection[str]) -> str | None:
    """A text file that starts with `Name:` is one dialogue, unless that is a table's title."""
    with suppress(UnicodeDecodeError), path.open(encoding="utf-8-sig") as file:
        text = file.read(MAX_CELL_CHARACTERS + 1)
        first, *others = [line for line in text[:100_000].splitlines() if line.strip()] or [""]
        headers = (
            map(column_name, re.split(r"[,;\t|]", line)) for line in others[:MAX_TITLE_LINES]
        )
        is_table = any(sum(name in expected for name in names) > 1 for names in headers)
        if has_labels([first]) and not is_table and any(has_labels([line]) for line in others):
            return text
    return None


def _on_the_hub(
    repo_id: str, revision: str | None, config: str | None, split: str | None
) -> Origin:
    from huggingface_hub import DatasetCard, HfApi, hf_hub_download
    from huggingface_hub.errors import HFValidationError

    from spasm_hub.common.hub import hub_errors
    from spasm_hub.corpus.dataset import open_commit

    try:
        with hub_errors(repo_id):
            info = HfApi().dataset_info(repo_id, revision=revision)
            licence = None
            if any(file.rfilename == "README.md" for file in info.siblings or ()):
                card = hf_hub_download(repo_id, "README.md", repo_type="dataset", revision=info.sha)
                licence = DatasetCard.load(card, ignore_metadata_errors=True).data.get("license")
    except HFValidationError as error:
        raise SpasmError(str(error)) from error
    source = Source(
        name=repo_id,
        license=(", ".join(map(str, licence)) if isinstance(licence, list) else licence) or None,
        credit=f"{repo_id} on the Hugging Face Hub",
    )
    rows = _hub_rows(repo_id, str(info.sha), config, split)
    is_built = any(file.rfilename == MANIFEST_NAME for file in info.siblings or ())
    built = open_commit(repo_id, str(info.sha)) if is_built else None
    return Origin(repo_id, source, f"{repo_id} {info.sha} {config} {split}", rows, built)


def _hub_rows(
    repo_id: str, commit: str, config: str | None, split: str | None
) -> Iterator[PlacedRow]:
    import datasets
    import pyarrow as pa

    from spasm_hub.common.hub import hub_errors

    try:
        with hub_errors(repo_id):
            splits = datasets.load_dataset(repo_id, config, revision=commit, streaming=True)
            if split and split not in splits:
                raise SpasmError(f"{repo_id} has no split '{split}'. {suggest(split, splits)}")
            for name in [split] if split else list(splits):
                for number, row in enumerate(splits[name].decode(False), 1):
                    yield tidy_row(repo_id, f"{name} row {number}", row)
    except (ValueError, TypeError, RuntimeError, FileNotFoundError, pa.ArrowException) as error:
        raise SpasmError(
            f"Cannot load {repo_id}: {str(error).partition('Example of usage')[0].strip()}\n"
            "Choose a config with --config, or download a file of it and import that."
        ) from error
