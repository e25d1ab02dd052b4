"""The dialogues of real people in a dataset, which simulated ones are compared with."""

from collections.abc import Sequence

import polars as pl

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.progress import notice
from spasm_hub.corpus.dataset import BuiltDataset, DatasetSource, explain_reading, open_dataset
from spasm_hub.corpus.manifest import Shard
from spasm_hub.corpus.records import Dialogue

MAX_FOR_FITTING = 1000


def imported_shards(dataset: BuiltDataset) -> list[Shard]:
    return [shard for shard in dataset.shards() if shard.history == "imported"]


def read_people(
    dataset: BuiltDataset, count: int, splits: Sequence[str] | None = None
) -> list[Dialogue]:
    """A random sample of its imported dialogues, or of all if it has none."""
    if not (shards := imported_shards(dataset)):
        notice("The dataset given as --human has no imported dialogues: models wrote it.")
    shards = [s for s in shards or dataset.shards() if splits is None or s.split in splits]
    if not shards:
        return []
    rows = dataset.scan_shards(shards)
    with explain_reading():
        # Ids are hashes, so the first ones are a fair sample.
        ids = rows.select("id").sort("id").head(count).collect()["id"]
        chosen = rows.filter(pl.col("id").is_in(ids.implode())).drop("turn_scores").sort("id")
        dialogues = map(Dialogue.from_row, chosen.collect().iter_rows(named=True))
    return [dialogue for dialogue in dialogues if dialogue.client_indices]


def people_for_fitting(source: DatasetSource) -> list[Dialogue]:
    """Those of the train split, so that the others stay held out."""
    dataset = open_dataset(source)
    if not (people := read_people(dataset, MAX_FOR_FITTING, ["train"])):
        raise SpasmError(f"{dataset.label} has no people in its train split to compare with.")
    return people
