"""The checks of whole files: shards against the manifest, and the card against both."""

import re
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from datasets import DatasetInfo, Features
from datasets.info import DatasetInfosDict

from spasm_hub.common.card_header import split_card
from spasm_hub.corpus.dataset import BuiltDataset
from spasm_hub.corpus.manifest import MANIFEST_NAME, SPLITS, Shard, file_sha256
from spasm_hub.corpus.redaction import GENERATED, sensitive_errors
from spasm_hub.validation.columns import undeclared_columns
from spasm_hub.validation.findings import Findings
from spasm_hub.validation.rows import redaction_policy

_CARD = "README.md"
# It quotes only rows and the manifest, and its escaping makes some plain words look like a key.
_GENERATED_TEXT = re.compile(r"<!-- spasm-hub:begin.*?<!-- spasm-hub:end -->", re.DOTALL)


def sound_shards(dataset: BuiltDataset, findings: Findings) -> list[Shard]:
    """Reports each shard's faults, and returns the shards whose rows can be checked."""
    manifest = dataset.manifest
    missing = [name for name in manifest.files if not (dataset.folder / name).is_file()]
    findings.add_all("missing_file", missing)
    sound = []
    for shard in (shard for shard in manifest.shards if shard.path not in missing):
        path = dataset.folder / shard.path
        if path.stat().st_size != shard.size or file_sha256(path) != shard.sha256:
            findings.add("shard_hash", shard.path)
        try:
            footer = pq.read_metadata(path)
        except pa.ArrowException, OSError:
            findings.add("unreadable", shard.path)
            continue
        if footer.num_rows != shard.rows or not footer.num_rows:
            findings.add("row_count", shard.path)
        columns = _differing(footer.schema.to_arrow_schema(), manifest.schema_of(shard.table))
        if columns := columns or undeclared_columns(manifest, shard.table):
            findings.add("schema", f"{shard.path} ({', '.join(columns)})")
        else:
            sound.append(shard)
    return sound


def _differing(found: pa.Schema, wanted: pa.Schema) -> list[str]:
    ours, theirs = ({field.name: field.type for field in schema} for schema in (wanted, found))
    return [n for n in ours | theirs if ours.get(n) != theirs.get(n) or found.names.count(n) > 1]


def check_domain_files(dataset: BuiltDataset, findings: Findings) -> None:
    policy = redaction_policy(dataset.manifest)
    for file in dataset.manifest.domain_files:
        if (path := dataset.folder / file.path).is_file() and file_sha256(path) != file.sha256:
            findings.add("shard_hash", file.path)
            for reason in sensitive_errors(path.read_text("utf-8", errors="replace"), policy):
                findings.add(reason, file.path)


def _table_of(dataset: BuiltDataset, config: str) -> str:
    return config if config in dataset.manifest.columns else "dialogues"


def check_configs(dataset: BuiltDataset, findings: Findings) -> None:
    shards = {shard.path: shard for shard in dataset.manifest.shards}
    for config, paths in dataset.manifest.configs.items():
        table = _table_of(dataset, config)
        for position, path in enumerate(paths):
            shard = shards.get(path)
            if (
                shard is None
                or path in paths[:position]
                or shard.table != table
                or shard.split not in SPLITS
                or (shard.history == "concat" and not config.endswith("no_ecp"))
            ):
                findings.add("config", f"{config} ({path})")


def check_card(dataset: BuiltDataset, findings: Findings) -> None:
    """The card's header is what `load_dataset` goes by."""
    texts = {
        name: (dataset.folder / name).read_bytes().decode("utf-8-sig", errors="replace")
        for name in (_CARD, MANIFEST_NAME)
        if (dataset.folder / name).is_file()
    }
    # The owner's contact details belong on a card; a key does not.
    for name, text in texts.items():
        if "credentials" in sensitive_errors(_GENERATED_TEXT.sub("", text), GENERATED):
            findings.add("credentials", name)
    if _CARD not in texts:
        return
    try:
        header = split_card(texts[_CARD].replace("\r\n", "\n"))[0]
        infos = DatasetInfosDict.from_dataset_card_data(header)
        files = {config["config_name"]: _files(config) for config in header.get("configs") or ()}
    except yaml.YAMLError, ValueError, TypeError, KeyError, AttributeError:
        findings.add("card", f"{_CARD} (its YAML header is broken)")
        return
    for config in dataset.manifest.configs:
        if part := _mismatch(dataset, config, files.get(config), infos.get(config)):
            findings.add("card", f"{config} ({part})")


def _files(config: dict[str, Any]) -> dict[str, list[str]]:
    paths = {entry["split"]: entry["path"] for entry in config["data_files"]}
    return {split: [path] if isinstance(path, str) else path for split, path in paths.items()}


def _mismatch(
    dataset: BuiltDataset, config: str, files: dict[str, list[str]] | None, info: DatasetInfo | None
) -> str | None:
    if files is None or info is None:
        return "not listed"
    splits = {split: shards for split in SPLITS if (shards := dataset.shards(config, split))}
    if files != {split: [shard.path for shard in shards] for split, shards in splits.items()}:
        return "data_files"
    counts = {split: sum(shard.rows for shard in shards) for split, shards in splits.items()}
    if counts != {name: split.num_examples for name, split in (info.splits or {}).items()}:
        return "num_examples"
    schema = dataset.manifest.schema_of(_table_of(dataset, config))
    return "features" if info.features != Features.from_arrow_schema(schema) else None
