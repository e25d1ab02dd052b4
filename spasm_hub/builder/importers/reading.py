"""Reading one file or built dataset, into a run or only to look."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from spasm_hub.builder.importers.advice import refuse_a_misreading
from spasm_hub.builder.importers.conversion import Converter
from spasm_hub.builder.importers.documents import read_drafts
from spasm_hub.builder.importers.layout import Layout, Unusable
from spasm_hub.builder.importers.origins import Origin
from spasm_hub.builder.importers.result import FileImport, Sample, tally
from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.progress import notice
from spasm_hub.common.text import clean_text
from spasm_hub.corpus.manifest import Shard
from spasm_hub.corpus.records import Dialogue
from spasm_hub.generation.domain import Domain
from spasm_hub.runs.store import RunStore

if TYPE_CHECKING:
    from spasm_hub.builder.importers.personas import PersonaQueue
    from spasm_hub.corpus.dataset import BuiltDataset

DIALOGUES_AT_ONCE = 2000
_DIALOGUES_PER_NOTICE = 50_000
SAMPLES = 3


@dataclass
class Known:
    """What the run has, and how many of the dialogues added repeat lines that it had before."""

    ids: set[str]
    contents: set[str]
    queue: PersonaQueue | None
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


def look_at_built(
    dataset: BuiltDataset, part: tuple[str | None, str | None], known: Known, result: FileImport
) -> None:
    rows = dataset.scan_shards(_shards(dataset, *part, result))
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
    dataset: BuiltDataset, config: str | None, split: str | None, result: FileImport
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


def read_built(
    dataset: BuiltDataset,
    part: tuple[str | None, str | None],
    store: RunStore,
    result: FileImport,
    queue: PersonaQueue | None,
) -> None:
    from spasm_hub.builder.importers.built import put_dataset

    shards = _shards(dataset, *part, result)
    takes_over = queue.taker_of_rows(dataset, result) if queue else None
    result.read, result.added, result.with_persona = put_dataset(store, dataset, shards, takes_over)
    result.already_there = result.read - result.added - result.waiting
    if queue and result.waiting:
        queue.will_credit(dataset.manifest.sources, dataset.manifest.settings.splits)


def read_file(
    origin: Origin,
    domain: Domain,
    layout: Layout,
    known: Known,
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
