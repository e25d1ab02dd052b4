"""`import`: files and datasets into a run folder, all in one commit."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spasm_hub.builder.importers.domains import import_domain
from spasm_hub.builder.importers.layout import Layout
from spasm_hub.builder.importers.origins import Origin, open_origin
from spasm_hub.builder.importers.reading import Known, look_at_built, read_built, read_file
from spasm_hub.builder.importers.result import FileImport, Imported
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.common.settings import parse_settings
from spasm_hub.corpus.manifest import STORE_NAME, Source
from spasm_hub.generation.domain import plain_domain
from spasm_hub.recipes.loading import Overrides, RecipeSource
from spasm_hub.runs.store import RunStore

if TYPE_CHECKING:
    from spasm_hub.builder.importers.personas import PersonaQueue

File = str | os.PathLike[str]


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


def _persona_queue(recipe: RecipeSource | None, overrides: Overrides) -> PersonaQueue | None:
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
    queue: PersonaQueue | None,
) -> list[FileImport]:
    results, chosen = [], None
    if domain and not all(origin.built for origin in origins):
        chosen = import_domain(os.fspath(domain), store.domain_contents(), layout.language)
    known = Known(store.dialogue_ids(), store.content_ids(), queue)
    for origin in origins:
        record = origin.source.model_copy(update=stated)
        result = FileImport(origin.label, record.name)
        if origin.built:
            read_built(origin.built, part, store, result, queue)
            known.ids = store.dialogue_ids()
        elif chosen:
            read_file(origin, chosen, layout, known, store, result)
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


def _dry_run(
    origins: list[Origin],
    domain: File | None,
    out: File | None,
    layout: Layout,
    stated: dict[str, str],
    part: tuple[str | None, str | None],
    queue: PersonaQueue | None,
) -> Imported:
    known, stored = Known(set(), set(), queue), {}
    if out and (Path(out).expanduser() / STORE_NAME).is_file():
        with RunStore(out) as store:
            known = Known(store.dialogue_ids(), store.content_ids(), queue)
            stored = store.domain_contents()
    chosen = import_domain(os.fspath(domain), stored, layout.language) if domain else plain_domain()
    results = []
    for origin in origins:
        record = origin.source.model_copy(update=stated)
        results.append(result := FileImport(origin.label, record.name, record.license))
        if origin.built:
            look_at_built(origin.built, part, known, result)
        else:
            read_file(origin, chosen, layout, known, None, result)
    _refuse_a_second_reading(known)
    return Imported(Path(out) if out else None, results, True, queue.estimate() if queue else None)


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


def _refuse_a_second_reading(known: Known) -> None:
    """`build` keeps one dialogue of equal lines, so it would mix the two readings at random."""
    if 2 * known.repeated > known.added:
        raise SpasmError(
            f"The run has the lines of {known.repeated:,} of these dialogues already, with another "
            "persona, scenario, domain or model. To import them with other options, give a new "
            "--out."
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
