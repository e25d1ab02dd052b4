"""KTO: towards a speaker's lines that passed their metrics, and away from those that failed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from datasets import Dataset

from spasm_hub.builder.training_rows import Metrics, kto_labels
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset import DatasetSource
from spasm_hub.corpus.records import Speaker
from spasm_hub.training import supervised
from spasm_hub.training.examples import TurnEncoder
from spasm_hub.training.folder import Location
from spasm_hub.training.settings import Kto, SettingsSource, load_settings
from spasm_hub.training.training_run import DEFAULT_MODEL, Trained, TrainingRun

_SCHEMA = pa.schema(
    [("prompt_ids", supervised.IDS), ("completion_ids", supervised.IDS), ("label", pa.bool_())]
)


def train_kto(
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

    `settings` is a preset or a YAML file; `options` are fields of `Kto`, and win over it.
    """
    run = TrainingRun(load_settings(Kto, settings, options), dataset, config, model, out, push)
    metrics, rows = run.data.metrics, run.data.rows("train")
    given = (label for row in rows for label in kto_labels(row, metrics, run.speaker).values())
    if len(kinds := _first_of_each_kind(given)) < 2:
        raise _useless_labels(kinds, config, run.speaker)
    encoder = supervised.turn_encoder(run, read_once=False)
    train = _batchable(examples(supervised.train_rows(run), metrics, encoder), run.settings.seed)
    supervised.report_counts(run, encoder)
    if len(labels := Counter(train["label"])) < 2:  # Those that fit may be of one kind.
        raise _useless_labels(labels, config, run.speaker)
    counts = {**encoder.counts, "consistent": labels[True], "inconsistent": labels[False]}
    if run.speaker == "responder":
        counts = {**encoder.counts, "passed": labels[True], "failed": labels[False]}
    held_out = examples(supervised.validation_rows(run), metrics, encoder)

    from trl import KTOConfig, KTOTrainer

    return supervised.fit(
        run,
        KTOTrainer,
        KTOConfig,
        train,
        _batchable(held_out, run.settings.seed),
        counts,
        with_reference=run.settings.full,  # With LoRA, it is the model without its adapter.
        beta=run.settings.beta,
        **balanced_weights(labels),
    )


def examples(rows: Iterable[Row], metrics: Metrics, encoder: TurnEncoder) -> Iterator[Row]:
    for row in rows:
        labels = kto_labels(row, metrics, encoder.speaker)
        for label, (prompt, reply) in encoder.labelled_turns(row, labels):
            yield {"prompt_ids": prompt, "completion_ids": reply, "label": label}


def balanced_weights(labels: Counter[bool]) -> dict[str, float]:
    """Each kind of line carries half of the loss, however rare it is."""
    half = labels.total() / 2
    return {"desirable_weight": half / labels[True], "undesirable_weight": half / labels[False]}


def _batchable(rows: Iterable[Row], seed: int) -> Dataset:
    """Shuffled, since TRL reads in order, and with another row's reply for the KL estimate."""
    data = supervised.to_dataset(rows, _SCHEMA)
    if not len(data):
        return data
    order = np.random.default_rng(seed).permutation(len(data))
    others = np.empty_like(order)
    others[order] = np.roll(order, 1)
    table = data.data.table
    table = table.append_column("KL_completion_ids", table["completion_ids"].take(others))
    return Dataset(table, fingerprint="unused").select(order)


def _first_of_each_kind(labels: Iterable[bool]) -> Counter[bool]:
    """Counts only until both kinds have come up."""
    counts = Counter[bool]()
    for label in labels:
        counts[label] += 1
        if len(counts) == 2:
            break
    return counts


def _useless_labels(labels: Counter[bool], config: str, speaker: Speaker) -> SpasmError:
    if not labels:
        return SpasmError(
            f"KTO learns from verdicts, and no {speaker} line in the train split of config "
            f"'{config}' has one. Run `spasm-hub judge` on its run folder with a metric on the "
            f"{speaker}'s lines and build it again, or use `train sft`."
        )
    return SpasmError(
        f"All {labels.total():,} scored {speaker} lines of config '{config}' "
        f"{'pass' if labels[True] else 'fail'}, and KTO needs both kinds. Use more dialogues, or "
        "another judge or metric."
    )
