import json
import shutil
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
import pytest

from spasm_hub.builder.training_rows import kto_labels, sft_targets
from spasm_hub.common.errors import SpasmError
from spasm_hub.corpus.column_types import to_columns, to_schema
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.corpus.records import to_lines
from spasm_hub.corpus.schema import dialogue_schema
from spasm_hub.judging.registry import shipped

FORMAT_1 = Path(__file__).parents[1] / "formats" / "format_1" / "dataset"


def test_the_manifest_describes_the_old_files():
    manifest = open_dataset(FORMAT_1).manifest
    assert manifest.format == 1
    for shard in manifest.shards:
        found = pq.read_schema(FORMAT_1 / shard.path)
        assert manifest.schema_of(shard.table).equals(found)
        assert to_schema(to_columns(found)).equals(found)
    versions = {metric.name: metric.version for metric in manifest.metrics}
    assert versions.items() > manifest.judge.versions.items()


def test_a_scan_keeps_every_value_and_adds_the_new_columns(hub):
    old = open_dataset(FORMAT_1)
    hub.create("owner/old", files={n: (FORMAT_1 / n).read_bytes() for n in old.manifest.files})
    rows = open_dataset("owner/old").scan().collect()
    assert rows.schema == pl.Schema(dialogue_schema(old.manifest.metrics))
    stored = pl.read_parquet([FORMAT_1 / shard.path for shard in old.shards()])
    for before, after in zip(stored.to_dicts(), rows.to_dicts(), strict=True):
        measured = shipped()["repetition"].measure(to_lines(before["messages"]), None)
        shares = [turn.pop("repetition") for turn in after["turn_scores"]]
        assert shares == [turn["repetition"] for turn in measured["turns"]]
        empty = {"scenario": [], "tool_calls": [], "agent_error": None, "language": None}
        assert after == before | empty | measured["columns"]


def test_the_copies_in_an_old_dataset_are_no_targets():
    dataset = open_dataset(FORMAT_1.parents[1] / "format_1_copies")
    copies = kept = 0
    for row in dataset.scan("default").collect().iter_rows(named=True):
        texts = [message["content"] for message in row["messages"]]
        exact = {at for at, text in enumerate(texts) if text in texts[:at] and len(text) > 30}
        labels = kto_labels(row, dataset.manifest.metrics)
        good = {*sft_targets(row, dataset.manifest.metrics), *(at for at in labels if labels[at])}
        assert not good & exact
        copies, kept = copies + len(exact), kept + len(good)
    assert min(copies, kept) > 20


@pytest.mark.parametrize("change", [{"judge": []}, {"judge": {"versions": 3}}, {"settings": "x"}])
def test_a_damaged_old_manifest_is_named(tmp_path, change):
    path = Path(shutil.copy(FORMAT_1 / "spasm_hub.json", tmp_path))
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(SpasmError, match=next(iter(change))):
        open_dataset(tmp_path)
