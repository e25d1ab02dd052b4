"""`build`: run folders, and datasets that were built before, into a dataset."""

import gc
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import pyarrow as pa

from spasm_hub.builder.cleaning import Cleaner
from spasm_hub.builder.inputs import names_a_dataset, open_inputs
from spasm_hub.builder.kept_out import KeptOutLog, describe_kept_out
from spasm_hub.builder.personas import PersonaTable
from spasm_hub.builder.provenance import Provenance, merged_settings
from spasm_hub.builder.redacting import redact_manifest
from spasm_hub.builder.runs import MergedRuns
from spasm_hub.builder.shards import Part, ShardWriter
from spasm_hub.builder.splits import rows_by_split
from spasm_hub.builder.staging import staging
from spasm_hub.builder.training_rows import training_schemas, training_tables
from spasm_hub.builder.views import views_for
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.common.progress import Progress, notice
from spasm_hub.common.threads import quick_thread_switches
from spasm_hub.corpus.column_types import to_columns
from spasm_hub.corpus.dataset import BuiltDataset, DatasetSource
from spasm_hub.corpus.dataset_settings import DatasetSettings, Splits
from spasm_hub.corpus.manifest import MANIFEST_NAME, Manifest, Shard
from spasm_hub.corpus.redaction import policy_for
from spasm_hub.corpus.schema import PERSONAS
from spasm_hub.dataset_card.card import CARD_NAME, read_card, write_card

_LIBRARIES = ("spasm-hub", "datasets", "pyarrow")


def build(
    folders: DatasetSource | Iterable[DatasetSource],
    out: DatasetSource | None = None,
    judge: str | None = None,
    license: str | None = None,
    name: str | None = None,
    splits: Splits | dict[str, float] | None = None,
    where: str | None = None,
    redact: Sequence[str] | None = None,
) -> BuiltDataset:
    """Build run folders, built datasets or Hub ids into a dataset at `out`.

    `out` is by default the `dataset` in the first folder, which must then be a run's. The scores
    are those of `judge`, by default the one that was used last. The other arguments override the
    recipes' `dataset` settings: `where` is an SQL condition that a dialogue must meet, and
    `redact` the kinds of detail to replace.
    """
    sources = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    target = _target(sources, out)
    overrides = {
        "license": license,
        "name": name,
        "splits": splits,
        "where": where,
        "redact": redact,
    }
    with open_inputs(sources) as inputs, _no_cycle_collection():
        runs = MergedRuns(inputs, judge)
        settings = merged_settings(inputs, overrides)
        with staging(target) as stage:
            if stage.previous and stage.previous.settings.splits != settings.splits:
                notice(
                    "The split shares differ from the last build's, so some personas change split."
                )
            manifest = _write_data(runs, settings, license, stage.folder)
            card = target / CARD_NAME
            existing = read_card(card, str(target)) if card.is_file() else None
            manifest.figures = write_card(BuiltDataset(stage.folder, manifest), existing)
            (stage.folder / MANIFEST_NAME).write_bytes(manifest.model_dump_json(indent=1).encode())
            stage.swap(manifest)
    return BuiltDataset(target, manifest)


def _target(sources: Sequence[DatasetSource], out: DatasetSource | None) -> Path:
    if not sources:
        raise SpasmError("Name at least one run folder or dataset to build.")
    if out is not None:
        return Path(out).expanduser()
    if names_a_dataset(sources[0]):
        raise SpasmError(
            f"{sources[0]} is not a run folder. To build from a dataset or a Hub id, name the new "
            "dataset's folder with --out."
        )
    return Path(sources[0]).expanduser() / "dataset"


def _write_data(
    runs: MergedRuns, settings: DatasetSettings, license: str | None, root: Path
) -> Manifest:
    """Writes the shards and the domain files. `license` is the owner's, if it overrides all."""
    cleaner = Cleaner(runs, settings)
    schemas = {"dialogues": cleaner.schema, "personas": PERSONAS}
    schemas |= training_schemas(runs.metrics, any(run.has_tool_calls for run in runs.inputs))
    configs = views_for({name for run in runs.inputs for name in run.domain_names}, schemas)
    shards = _write_shards(runs, cleaner, settings, schemas, root)
    views = {config.name: [s.path for s in shards if config.includes(s)] for config in configs}

    provenance, found = Provenance(runs), list[str]()
    generated, imported = (policy_for(history, settings.redact) for history in (None, "imported"))
    domain_files = provenance.write_domains(root, generated, found)
    cleaner.counts.update(("redaction", kind, None) for kind in found)
    manifest = Manifest(
        build_id=digest([shard.sha256 for shard in shards]),
        settings=settings,
        licenses=[license] if license else provenance.licenses(settings.license),
        metrics=runs.metrics,
        columns={table: to_columns(schema) for table, schema in schemas.items()},
        shards=shards,
        configs={config: files for config, files in views.items() if files},
        domain_files=domain_files,
        judge=runs.judge and runs.judge.model_copy(update={"metrics": {}}),  # They are above.
        redacted={"generated": sorted(generated.kinds), "imported": sorted(imported.kinds)},
        filters=provenance.filters() + ([cleaner.filter.record] if cleaner.filter else []),
        copies=cleaner.copies,
        tallies=provenance.tallies(cleaner.counts),
        libraries={library: version(library) for library in _LIBRARIES},
        **provenance.records(),
    )
    return redact_manifest(manifest, generated)


@contextmanager
def _no_cycle_collection() -> Iterator[None]:
    """Rows hold no cycles, and searching them for some would take a third of a build's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _write_shards(
    runs: MergedRuns,
    cleaner: Cleaner,
    settings: DatasetSettings,
    schemas: Mapping[str, pa.Schema],
    root: Path,
) -> list[Shard]:
    if not (total := sum(run.dialogues for run in runs.inputs)):
        raise SpasmError("There are no dialogues to build. Run `generate` or `import` first.")
    folders = [run.folder for run in runs.inputs if not run.is_dataset]
    log, place, unjudged = KeptOutLog(folders), ("", ""), 0
    with (
        quick_thread_switches(),
        closing(cleaner.clean(runs.batches(), log)) as batches,
        ShardWriter(root, schemas) as writer,
        closing(PersonaTable(root / "personas.sqlite", settings.redact)) as personas,
        Progress("Building", total) as progress,
    ):
        for rows, table, copies in batches:
            if rows and place != (place := (rows[0]["domain"], rows[0]["history"])):
                writer.end("dialogues")
            personas.add(rows)
            pieces = []
            for split, positions in rows_by_split(table, settings.splits):
                training = training_tables([rows[n] for n in positions], runs.metrics, schemas)
                pieces.append(_pieces(Part("dialogues", split, *place), table, positions, training))
            writer.write(chain.from_iterable(pieces))
            unjudged += table["judge_model"].null_count
            progress.done += copies
        for table in personas.tables(runs.questions):
            for split, positions in rows_by_split(table, settings.splits):
                writer.write(_pieces(Part("personas", split), table, positions))
        shards = writer.finish()
    if not shards:
        raise SpasmError("\n".join([_why_nothing_is_left(cleaner), *describe_kept_out(folders)]))
    cleaner.counts.update({("redaction", kind, None): n for kind, n in personas.redactions.items()})
    _tell_of_missing_scores(runs, unjudged)
    return shards


def _pieces(
    part: Part, table: pa.Table, positions: list[int], training: Iterable[tuple[str, pa.Table]] = ()
) -> Iterator[tuple[Part, pa.Table]]:
    """These rows of the table, and their training rows."""
    yield part, table.take(positions)
    for name, piece in training:
        yield Part(name, part.split), piece


def _why_nothing_is_left(cleaner: Cleaner) -> str:
    if cleaner.filter and (record := cleaner.filter.record).tested:
        nulls = f" ({record.undecided:,} lack a value that it needs)" if record.undecided else ""
        return (
            f"None of the {record.tested:,} dialogues meets {record.where!r}{nulls}. "
            "Nothing was built, and an earlier build stays as it was."
        )
    reasons = ", ".join(f"{reason} {count:,}" for (_, reason, _), count in cleaner.counts.items())
    return f"Every dialogue has errors ({reasons}), so there is nothing to build."


def _tell_of_missing_scores(runs: MergedRuns, unjudged: int) -> None:
    if not (judge := runs.judge) or not judge.model:
        return
    if unjudged:
        notice(
            f"{unjudged:,} dialogues have no scores from {judge.model}, the judge of this "
            "build. Run `spasm-hub judge` on their folder, or name another with --judge."
        )
    for other in runs.judges:
        if names := [name for name in other.versions if name not in judge.versions]:
            notice(
                f"A build has one judge's scores, here those of {judge.model}. It leaves out "
                f"{', '.join(names)}, which only another has scored. To take that one's scores, "
                f"add --judge {other.name}"
            )
