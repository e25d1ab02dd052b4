"""Supervised fine-tuning on those of a speaker's lines that failed no metric."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from spasm_hub.builder.training_rows import Metrics, sft_targets
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset import DatasetSource
from spasm_hub.training import supervised
from spasm_hub.training.examples import TurnEncoder, join_turns
from spasm_hub.training.folder import Location
from spasm_hub.training.settings import SettingsSource, Sft, load_settings
from spasm_hub.training.training_run import DEFAULT_MODEL, Trained, TrainingRun

_SCHEMA = pa.schema([("input_ids", supervised.IDS), ("labels", supervised.IDS)])


def train_sft(
    dataset: DatasetSource,
    config: str = "default",
    model: Location = DEFAULT_MODEL,
    out: Location | None = None,
    *,
    settings: SettingsSource = None,
    push: str | None = None,
    **options: Any,
) -> Trained:
    """Fine-tunes `model` into `out`. The same call again resumes.

    `settings` is a preset or a YAML file; `options` are fields of `Sft`, and win over it.
    """
    run = TrainingRun(load_settings(Sft, settings, options), dataset, config, model, out, push)
    encoder = supervised.turn_encoder(run, read_once=True)
    metrics = run.data.metrics
    train = supervised.to_dataset(examples(supervised.train_rows(run), metrics, encoder), _SCHEMA)
    if not encoder.counts:
        raise SpasmError(
            f"Every {run.speaker} line of config '{config}' is redacted, is a copy or fails a "
            "metric, so SFT has nothing to learn from. Use another config or dataset."
        )
    supervised.report_counts(run, encoder)
    counts = {**encoder.counts, "sequences": len(train)}
    validation = supervised.to_dataset(
        examples(supervised.validation_rows(run), metrics, encoder), _SCHEMA
    )

    from trl import SFTConfig, SFTTrainer

    return supervised.fit(run, SFTTrainer, SFTConfig, train, validation, counts)


def examples(rows: Iterable[Row], metrics: Metrics, encoder: TurnEncoder) -> Iterator[Row]:
    """One sequence for each dialogue, unless its length or the template forces more."""
    for row in rows:
        targets = sft_targets(row, metrics, encoder.speaker)
        turns = encoder.labelled_turns(row, dict.fromkeys(targets, True))
        for sequence in join_turns(turn for _, turn in turns):
            yield {"input_ids": sequence.input_ids, "labels": sequence.labels}
