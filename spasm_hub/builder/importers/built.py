"""A built dataset back into a run store, with its ids, its scores and its provenance."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl
from pydantic import BaseModel

from spasm_hub.builder.training_rows import ROLES
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.progress import notice
from spasm_hub.common.settings import read_yaml
from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset import BuiltDataset, explain_reading
from spasm_hub.corpus.manifest import DomainFile, Manifest, Shard, Source, file_sha256
from spasm_hub.corpus.metrics import JudgeRecord, MetricDeclaration
from spasm_hub.corpus.schema import dialogue_schema, metric_fields
from spasm_hub.corpus.scores import MetricResult
from spasm_hub.runs.store import RunStore

ROWS_AT_ONCE = 2000
_SCORE_COLUMNS = ("scored_lines", "turn_scores", "judge_model")
_OWN_COLUMNS = [name for name in dialogue_schema([]).names if name not in _SCORE_COLUMNS]


class ImportedDataset(BaseModel):
    """What a run keeps of a dataset besides its rows, for the card of the next build."""

    manifest: Manifest
    domain_files: list[tuple[str, dict[str, Any]]]  # Each domain's name and content.
    shares_dialogues: bool  # The run had some of them, and so counts some of its calls, already.


def put_dataset(
    store: RunStore,
    dataset: BuiltDataset,
    shards: Sequence[Shard] | None = None,
    takes_over: Callable[[Row], bool] | None = None,
) -> tuple[int, int, int]:
    """Stores the dialogues of `shards`, by default all, but for those that a caller `takes_over`.

    Returns how many were read, how many were added, and how many of those have a persona.
    """
    manifest, known = dataset.manifest, store.dialogue_ids()
    shards = dataset.shards() if shards is None else shards
    _refuse_changed_files(dataset, [*shards, *_persona_shards(manifest)])
    _tell_of_unknown_columns(dataset)
    judge = _put_judge(store, manifest)
    metrics = [metric for metric in manifest.metrics if judge and metric.name in judge.versions]
    read = added = with_persona = taken = 0
    with explain_reading():
        for shard in shards:
            for batch in dataset.scan_shards([shard]).collect_batches(chunk_size=ROWS_AT_ONCE):
                for row in batch.iter_rows(named=True):
                    is_new, own = row["id"] not in known, {name: row[name] for name in _OWN_COLUMNS}
                    if takes_over and takes_over(own):
                        taken += 1
                        continue
                    store.put_row(own)
                    if judge:
                        had = {} if is_new else store.scores(row["id"], judge)
                        for metric in metrics:
                            if metric.name not in had and (result := _result(row, metric)):
                                store.put_score(row["id"], judge, metric.name, result)
                    read, added = read + 1, added + is_new
                    with_persona += is_new and bool(row["persona"])
                store.flush()
        if judge:
            _put_questions(store, dataset, judge)
    _put_provenance(store, dataset, shares_dialogues=added < read)
    return read + taken, added, with_persona


def _persona_shards(manifest: Manifest) -> list[Shard]:
    return [shard for shard in manifest.shards if shard.table == "personas"]


def _refuse_changed_files(dataset: BuiltDataset, shards: Sequence[Shard]) -> None:
    files: list[Shard | DomainFile] = [*shards, *dataset.manifest.domain_files]
    for file, path in zip(files, dataset.fetch(file.path for file in files), strict=True):
        if not path.is_file() or file_sha256(path) != file.sha256:
            raise SpasmError(
                f"{file.path} of {dataset.label} is missing or has changed since it was built, so "
                "its ids and scores cannot be trusted. Build or download the dataset again."
            )


def _tell_of_unknown_columns(dataset: BuiltDataset) -> None:
    known = dialogue_schema(dataset.manifest.metrics).names
    if unknown := [name for name in dataset.manifest.columns["dialogues"] if name not in known]:
        notice(
            f"{dataset.label} has columns that this spasm-hub does not know, and leaves out: "
            f"{', '.join(unknown)}. Upgrade spasm-hub to keep them."
        )


def _put_judge(store: RunStore, manifest: Manifest) -> JudgeRecord | None:
    """A judge that the run has used keeps its time, and its own version of each metric."""
    if not manifest.judge:
        return None
    versions = manifest.judge.versions
    declared = {metric.name: metric for metric in manifest.metrics if metric.name in versions}
    judge = manifest.judge.model_copy(update={"metrics": declared})
    uses = {known.name: (used_at, known) for used_at, known in store.judges()}
    used_at, known = uses.get(judge.name, (0.0, judge))
    store.put_judge(known.after(judge), used_at)
    return judge


def _result(row: Row, metric: MetricDeclaration) -> MetricResult | None:
    """What the judge gave, read back from the columns. None if it did not score this dialogue."""
    columns = {field.name: row[field.name] for field in metric_fields([metric], "dialogue")}
    names = [field.name for field in metric_fields([metric], "line")]
    turns = [
        {"index": turn["index"], **{name: turn[name] for name in names}}
        for turn in row["turn_scores"] or ()
        if any(turn[name] is not None for name in names)
    ]
    if not turns and all(value is None for value in columns.values()):
        return None
    if metric.per == "dialogue":
        unscored = int(columns[metric.column] is None)
    else:
        due = len(turns)
        if metric.method == "verdict":
            roles = [role for speaker, role in ROLES.items() if metric.covers(speaker)]
            due = sum(message["role"] in roles for message in row["messages"])
            due -= metric.needs_earlier_line
        unscored = max(due - sum(turn[metric.column] is not None for turn in turns), 0)
    return MetricResult(columns=columns, turns=turns, unscored=unscored, round=0)


def _put_questions(store: RunStore, dataset: BuiltDataset, judge: JudgeRecord) -> None:
    asking = [name for name, metric in judge.metrics.items() if metric.detail("choices")]
    if asking and (shards := _persona_shards(dataset.manifest)):
        rows = dataset.scan_shards(shards).select("persona_id", "questions")
        for id_, questions in rows.filter(pl.col("questions").is_not_null()).collect().iter_rows():
            if store.persona_data(judge, asking[0], id_) is None:
                store.put_persona_data(judge, asking[0], id_, questions)


def _put_provenance(store: RunStore, dataset: BuiltDataset, shares_dialogues: bool) -> None:
    manifest = dataset.manifest
    licenses = dataset_licenses(dataset)
    files = domain_files(dataset)
    contents = dict(reversed(files))
    own = store.domains()
    for name, record in manifest.domains.items():
        if name not in own and name in contents:
            store.put_domain(name, contents[name], record)
    if store.dataset_settings() is None:
        # Its splits stay, and its filter has done its work.
        license = licenses[0] if len(licenses) == 1 else manifest.settings.license
        settings = manifest.settings.model_copy(update={"where": None, "license": license})
        store.put_dataset_settings(settings.model_dump(mode="json"))
    if dataset.repo_id:
        credit = f"{dataset.repo_id} on the Hugging Face Hub"
        store.put_source(
            Source(name=dataset.repo_id, license=", ".join(licenses) or None, credit=credit)
        )
    if manifest.build_id not in store.imported_datasets():
        imported = ImportedDataset(
            manifest=manifest.model_copy(
                update={"licenses": licenses, "shards": [], "configs": {}}
            ),
            domain_files=files,
            shares_dialogues=shares_dialogues,
        )
        store.put_imported_dataset(manifest.build_id, imported.model_dump(mode="json"))


def domain_files(dataset: BuiltDataset) -> list[tuple[str, dict[str, Any]]]:
    """Each domain's name and content, the latest version first."""
    files = dataset.manifest.domain_files
    paths = dataset.fetch(file.path for file in files)
    return [(file.name, read_yaml(path)) for file, path in zip(files, paths, strict=True)]


def dataset_licenses(dataset: BuiltDataset) -> list[str]:
    """`push --license` changes the card alone, so the card has the last word."""
    from spasm_hub.dataset_card.card import CARD_NAME, card_license, read_card  # Loads matplotlib.

    (card,) = dataset.fetch([CARD_NAME])
    stated = card_license(read_card(card, dataset.label)) if card.is_file() else None
    if not stated:
        return dataset.manifest.licenses
    return list(map(str, stated)) if isinstance(stated, list) else [str(stated)]
