"""`import`: files and datasets into a run folder, all in one commit."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spasm_hub.builder.importers.advice import refuse_a_misreading
from spasm_hub.builder.importers.conversion import Converter
from spasm_hub.builder.importers.documents import read_drafts
from spasm_hub.builder.importers.domains import import_domain
from spasm_hub.builder.importers.layout import Layout, Unusable
from spasm_hub.builder.importers.origins import Origin, open_origin
from spasm_hub.builder.importers.result import FileImport, Imported, Sample, tally
from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.hashing import digest
from spasm_hub.common.progress import notice
from spasm_hub.common.settings import parse_settings
from spasm_hub.common.text import clean_text
from spasm_hub.corpus.manifest import STORE_NAME, Shard, Source
from spasm_hub.corpus.records import Dialogue
from spasm_hub.generation.domain import Domain, plain_domain
from spasm_hub.recipes.loading import Overrides, RecipeSource
from spasm_hub.runs.store import RunStore

if TYPE_CHECKING:
    from spasm_hub.builder.importers.personas import PersonaQueue
    from spasm_hub.corpus.dataset import BuiltDataset

File = str | os.PathLike[str]
DIALOGUES_AT_ONCE = 2000
_DIALOGUES_PER_NOTICE = 50_000
SAMPLES = 3


def import_dialogues(
    files: File | Iterable[File],
    domain: File | None = None,
    out: File | None = None,
    *,
    source: str | None = None,
    license: str | None = None,
    credit: str | None = None,
    config: str | None = None,
    split: str | None = None,
    dry_run: bool = False,
    write_personas: RecipeSource | None = None,
    overrides: Overrides = (),
    **layout: Any,
) -> Imported:
    """Import files or datasets into the run folder `out`. An error leaves the run unchanged.

    A dataset that `build` made keeps its ids, scores and domains, and so needs no `domain`.
    `source`, `license` and `credit` are recorded for the card. `config` and `split` choose part of
    a dataset. A `dry_run` reads all, gives each file's first dialogues as `samples`, and writes
    nothing. `layout` takes `dialogue_column`, `speaker_column`, `text_column`, `id_column`,
    `order_column`, `persona_column`, `scenario_columns`, `client`, `responder`, `separator`,
    `date_order`, `keep_order`, `one_dialogue` and `language`.

    `write_personas` is a recipe, with its `overrides`, whose `personas.model` writes a persona and
    a goal for each dialogue that has no persona. Such a dialogue is added once it has them. If some
    are left, the result is not `complete`, and the same call goes on with them.
    """
    options = parse_settings(Layout, layout, "the import's options")
    names = [files] if isinstance(files, str | os.PathLike) else list(files)
    if not names:
        raise SpasmError("Name at least one file or Hub id to import.")
    queue = _persona_queue(write_personas, overrides)
    origins = [open_origin(name, options.expected_columns, config, split) for name in names]
    _check_options(origins, bool(domain or dry_run), options)
    given = {"name": source, "license": license, "credit": credit}
    stated = {key: value for key, value in given.items() if value}
    if dry_run:
        return _dry_run(origins, domain, out, options, stated, (config, split), queue)
    if out is None:
        raise SpasmError("Name the run folder with --out, or give --dry-run to only look.")
    with RunStore(out, "create") as store:
        # One transaction, and no scratch file in which a kill would leave unredacted text.
        with store.atomic():
            results = _import(origins, domain, store, options, stated, (config, split), queue)
        return Imported(Path(out), results, personas=queue.write(store) if queue else None)


def _persona_queue(recipe: RecipeSource | None, overrides: Overrides) -> "PersonaQueue | None":
    if recipe is None:
        if overrides:
            raise SpasmError("--set changes the recipe of --write-personas, which is not given.")
        return None
    from spasm_hub.builder.importers.personas import PersonaQueue  # Loads the engines.

    return PersonaQueue(recipe, overrides)


def _import(
    origins: list[Origin],
    domain: File | None,
    store: RunStore,
    layout: Layout,
    stated: dict[str, str],
    part: tuple[str | None, str | None],
    queue: "PersonaQueue | None",
) -> list[FileImport]:
    results, chosen = [], None
    if domain and not all(origin.built for origin in origins):
        chosen = import_domain(os.fspath(domain), store.domain_contents(), layout.language)
    known = _Known(store.dialogue_ids(), store.content_ids(), queue)
    for origin in origins:
        record = origin.source.model_copy(update=stated)
        result = FileImport(origin.label, record.name)
        if origin.built:
            _read_built(origin.built, part, store, result, queue)
            known.ids = store.dialogue_ids()
        elif chosen:
            _read(origin, chosen, layout, known, store, result)
            item = digest(origin.fingerprint, chosen.name)
            store.put_tallies("import", item, _counts(result), "imported")
        if stated or not origin.built:
            _record(record, stated, result, store)
        store.flush()
        if queue and result.waiting and not origin.built:
            queue.will_credit(one for one in store.sources() if one.name == record.name)
        results.append(result)
    _refuse_a_second_reading(known)
    if chosen and chosen.name not in store.domains():
        store.put_domain(chosen.name, chosen.model_dump(), chosen.record())
    return results


@dataclass
class _Known:
    """What the run has, and how many of the dialogues added repeat lines that it had before."""

    ids: set[str]
    contents: set[str]
    queue: "PersonaQueue | None"
    added: int = 0
    repeated: int = 0

    def __post_init__(self) -> None:
        if self.queue:
            self.queue.begin(self.ids, self.contents)

    def add(self, dialogue: Dialogue, store: RunStore | None, result: FileImport) -> None:
        if dialogue.id in self.ids:
            result.already_there += 1
            return
        if store:
            store.put_dialogue(dialogue)
        self.added += 1
        self.repeated += dialogue.content_id in self.contents
        result.added += 1
        result.with_persona += dialogue.persona is not None


def _dry_run(
    origins: list[Origin],
    domain: File | None,
    out: File | None,
    layout: Layout,
    stated: dict[str, str],
    part: tuple[str | None, str | None],
    queue: "PersonaQueue | None",
) -> Imported:
    known, stored = _Known(set(), set(), queue), {}
    if out and (Path(out).expanduser() / STORE_NAME).is_file():
        with RunStore(out) as store:
            known = _Known(store.dialogue_ids(), store.content_ids(), queue)
            stored = store.domain_contents()
    chosen = import_domain(os.fspath(domain), stored, layout.language) if domain else plain_domain()
    results = []
    for origin in origins:
        record = origin.source.model_copy(update=stated)
        results.append(result := FileImport(origin.label, record.name, record.license))
        if origin.built:
            _look_at_built(origin.built, _shards(origin.built, *part, result), known, result)
        else:
            _read(origin, chosen, layout, known, None, result)
    _refuse_a_second_reading(known)
    return Imported(Path(out) if out else None, results, True, queue.estimate() if queue else None)


def _look_at_built(
    dataset: "BuiltDataset", shards: list[Shard], known: _Known, result: FileImport
) -> None:
    rows = dataset.scan_shards(shards)
    takes_over = known.queue and known.queue.taker_of_rows(dataset, result)
    for batch in (rows if takes_over else rows.select("id", "persona")).collect_batches():
        for row in batch.iter_rows(named=True):
            result.read += 1
            if not (takes_over and takes_over(row)):
                result.added += (is_new := row["id"] not in known.ids)
                result.with_persona += is_new and bool(row["persona"])
                known.ids.add(row["id"])
    result.already_there = result.read - result.added - result.waiting
    for row in rows.head(SAMPLES).collect().iter_rows(named=True):
        sides = {"user": "client", "assistant": "responder"}
        result.samples.append(Sample.of(row["id"], Dialogue.from_row(row), sides))


def _shards(
    dataset: "BuiltDataset", config: str | None, split: str | None, result: FileImport
) -> list[Shard]:
    """Also notes what comes with them."""
    from spasm_hub.builder.importers.built import dataset_licenses

    shards = dataset.shards(config, split)
    if not shards or shards[0].table != "dialogues":
        raise SpasmError(
            f"{result.file} has no dialogues in that --config and --split. Leave them out to "
            "import all."
        )
    result.license = ", ".join(dataset_licenses(dataset)) or None
    if judge := dataset.manifest.judge:
        result.judge = judge.model or "your functions"
    return shards


def _check_options(origins: list[Origin], has_domain: bool, layout: Layout) -> None:
    for origin in origins:
        if not (origin.built or has_domain):
            raise SpasmError(
                f"Give --domain for {origin.label}: a shipped domain, a domain file or a new name."
            )
        if origin.built and layout != Layout():
            raise SpasmError(
                f"{origin.label} is a built dataset, which is imported as it is, with its scores. "
                "To read its dialogues another way, import one of its Parquet files."
            )


def _refuse_a_second_reading(known: _Known) -> None:
    """`build` keeps one dialogue of equal lines, so it would mix the two readings at random."""
    if 2 * known.repeated > known.added:
        raise SpasmError(
            f"The run has the lines of {known.repeated:,} of these dialogues already, with another "
            "persona, scenario, domain or model. To import them with other options, give a new "
            "--out."
        )


def _read_built(
    dataset: "BuiltDataset",
    part: tuple[str | None, str | None],
    store: RunStore,
    result: FileImport,
    queue: "PersonaQueue | None",
) -> None:
    from spasm_hub.builder.importers.built import put_dataset

    shards = _shards(dataset, *part, result)
    takes_over = queue.taker_of_rows(dataset, result) if queue else None
    result.read, result.added, result.with_persona = put_dataset(store, dataset, shards, takes_over)
    result.already_there = result.read - result.added - result.waiting
    if queue and result.waiting:
        queue.will_credit(dataset.manifest.sources, dataset.manifest.settings.splits)


def _read(
    origin: Origin,
    domain: Domain,
    layout: Layout,
    known: _Known,
    store: RunStore | None,
    result: FileImport,
) -> None:
    """With no store, it is a dry run."""
    converter = Converter(domain, layout, result.source)
    seen: set[str] = set()
    examples: dict[str, list[str]] = {}
    for draft in read_drafts(origin.rows, layout, origin.label, converter.columns):
        result.read += 1
        try:
            dialogue, sides = converter.convert(draft)
            if dialogue.id in seen:
                raise Unusable("duplicate")
        except Unusable as unusable:
            reason, *names = unusable.args
            tally(result.dropped, reason, draft.place)
            examples.setdefault(reason, names)
        else:
            seen.add(dialogue.id)
            for reason, count in draft.removed.items():
                tally(result.removed, reason, draft.place, count)
            if not store and len(result.samples) < SAMPLES:
                result.samples.append(Sample.of(draft.place, dialogue, sides))
            if not (known.queue and known.queue.take(dialogue, domain, result)):
                known.add(dialogue, store, result)
        if result.read % DIALOGUES_AT_ONCE == 0:
            refuse_a_misreading(result, examples, layout)
            if store:
                store.flush()
        if result.read % _DIALOGUES_PER_NOTICE == 0:
            notice(f"{origin.label}: {result.read:,} dialogues read")
    refuse_a_misreading(result, examples, layout, at_the_end=True)
    result.joined_lines = converter.joined
    known.ids |= seen
    for name in layout.scenario_columns:
        if name not in converter.columns:
            raise SpasmError(
                f"{origin.label} has no column '{name}' (--scenario-column). "
                f"{suggest(name, sorted(converter.columns))}"
            )
    result.other_columns = converter.other_columns()
    if result.other_columns:
        notice(
            f"{origin.label}: these columns are not imported: "
            f"{clean_text(', '.join(result.other_columns)[:600])}. To keep one, import into a new "
            "--out with --scenario-column NAME, or --persona-column NAME if it describes "
            "the client."
        )


def _record(
    source: Source,
    stated: dict[str, str],
    result: FileImport,
    store: RunStore,
) -> None:
    """Importing the same rows again may correct their source. New rows may not alter it."""
    if earlier := {one.name: one for one in store.sources()}.get(source.name):
        has_only_grown = result.already_there and not source.license
        other_license = not has_only_grown and source.license != earlier.license
        other_credit = not result.already_there and source.credit != earlier.credit
        if result.new and (other_license or other_credit):
            raise SpasmError(
                f"This run has other dialogues from a source named '{source.name}', with the "
                f"licence {earlier.license or 'not given'} and the credit "
                f"{earlier.credit or 'not given'}. Give {result.file} the same --license and "
                "--credit, or a name of its own with --source."
            )
        source = source.model_copy(update={k: v for k, v in earlier if v is not None} | stated)
    if earlier or result.new:
        store.put_source(source)
    result.license = source.license or result.license


def _counts(result: FileImport) -> dict[str, int]:
    dropped = {f"dialogue_{reason}": found.count for reason, found in result.dropped.items()}
    return dropped | {reason: found.count for reason, found in result.removed.items()}
