"""Real dialogues as the source of personas: which ones, whom to credit, and what stays held out."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import digest
from spasm_hub.common.language_detection import other_language
from spasm_hub.common.languages import ENGLISH
from spasm_hub.common.text import words
from spasm_hub.corpus.dataset_settings import Splits
from spasm_hub.corpus.identity import split_key
from spasm_hub.corpus.manifest import Source
from spasm_hub.corpus.records import Dialogue, Line
from spasm_hub.corpus.redaction import redact
from spasm_hub.generation.domain import Roles, plain_domain
from spasm_hub.generation.persona_file import MAX_PERSONAS
from spasm_hub.generation.scenarios import Scenario
from spasm_hub.generation.writing_habits import WritingHabits
from spasm_hub.recipes.recipe import Personas, Recipe
from spasm_hub.runs.store import RunStore

if TYPE_CHECKING:
    from spasm_hub.corpus.dataset import BuiltDataset

# Of the client's text that a writer reads. A pasted document would cost much and tell little.
MAX_LINE_CHARACTERS, MAX_CHARACTERS = 600, 5000


@dataclass(frozen=True)
class RealDialogue:
    """As much of it as a persona is written from. Contact details are replaced by markers."""

    id: str
    split_key: str
    messages: list[str]  # The client's.
    habits: WritingHabits
    roles: Roles
    stated_language: str | None
    scenario: Scenario
    source: str | None

    @classmethod
    def of(cls, dialogue: Dialogue, roles: Roles) -> Self:
        redacted = [Line(speaker, redact(text)[0]) for speaker, text in dialogue.lines]
        # `build` splits a dialogue with no persona by its lines as they are published.
        published = replace(dialogue, lines=redacted)
        said = [text for speaker, text in redacted if speaker == "client"]
        messages, size = [], 0
        for text in said:
            if size < MAX_CHARACTERS:
                messages.append(" ".join(text.split())[:MAX_LINE_CHARACTERS])
                size += len(messages[-1])
        return cls(
            id=digest(published.persona_id, published.content_id),
            split_key=split_key(published.persona_id),
            messages=messages,
            habits=WritingHabits.of(said or [""]),
            roles=roles,
            stated_language=dialogue.language,
            scenario=dialogue.scenario,
            source=dialogue.source,
        )

    @property
    def language(self) -> str:
        """Told only to keep to the messages' language, a small writer adds a translation."""
        return self.stated_language or other_language("\n".join(self.messages)) or ENGLISH

    @property
    def has_words(self) -> bool:
        return any(map(words, self.messages))


@dataclass(frozen=True)
class RealDialogues:
    """Those that `personas.from` names."""

    dialogues: list[RealDialogue]
    sources: list[Source]
    held_out: Splits  # The dataset's shares, for the held-out splits that are used.
    splits: Splits  # All its shares.

    def held_out_in(self, recipe: Recipe) -> Recipe:
        """The recipe with the dataset's split shares, but for those that it sets itself."""
        own = recipe.dataset.splits
        splits = self.splits.with_shares(own.model_dump(exclude_unset=True))
        if problem := splits.shortfall(self.held_out):
            raise SpasmError(
                f"dataset.splits would train on people whom personas.from holds out: {problem}. "
                "Remove dataset.splits, or use only the others with `personas.split: train`."
            )
        dataset = recipe.dataset.model_copy(update={"splits": splits})
        return recipe.model_copy(update={"dataset": dataset})


def read_real_dialogues(personas: Personas, writer: str) -> RealDialogues:
    """The imported ones, if the dataset has any. A larger `count` begins with the same ones."""
    # Imported here so that other runs do not wait for the table libraries.
    from spasm_hub.corpus.dataset import explain_reading, open_dataset

    dataset = open_dataset(personas.source or "")
    manifest, count = dataset.manifest, personas.most or MAX_PERSONAS + 1
    history = "imported" if any(s.history == "imported" for s in dataset.shards()) else "ecp"
    shards = [s for s in dataset.shards(split=personas.split) if s.history == history]
    roles = {
        name: Roles(client=domain.client_role, responder=domain.responder_role)
        for name, domain in manifest.domains.items()
    }
    found: dict[str, RealDialogue] = {}
    plain = plain_domain().roles
    with explain_reading():
        rows = dataset.scan_shards(shards).sort("id").head(count) if shards else None
        for batch in rows.collect_batches() if rows is not None else ():
            for row in batch.iter_rows(named=True):
                real = RealDialogue.of(Dialogue.from_row(row), roles.get(row["domain"], plain))
                if real.has_words:
                    found[real.id] = replace(real, split_key=split_key(row["persona_id"]))
    if not found:
        where = f" in its {personas.split} split" if personas.split else ""
        raise SpasmError(f"personas.from: {dataset.label} has no dialogue to write from{where}.")
    if len(found) > MAX_PERSONAS:
        raise SpasmError(
            f"personas.from: {dataset.label} is past the limit of {MAX_PERSONAS:,} personas. "
            "Set personas.count."
        )
    splits = manifest.settings.splits
    used = {name: share for name, share in splits if personas.split in (None, name)}
    held_out = Splits(**{"validation": 0, "test": 0} | used)
    named = {real.source for real in found.values()}
    sources = [source for source in manifest.sources if source.name in named or source.personas_by]
    if dataset.repo_id or manifest.licenses or not sources:
        sources.append(_as_source(dataset, personas))
    marked = [source.with_personas([writer], held_out) for source in sources]
    return RealDialogues(list(found.values()), marked, held_out, splits)


def credit_sources(store: RunStore, sources: Iterable[Source]) -> None:
    """One that the run has under another licence or credit stays beside the new one."""
    stored = {source.name: source for source in store.sources()}
    for source in sources:
        name, terms = source.name, (source.license, source.credit)
        while (earlier := stored.get(name)) and (earlier.license, earlier.credit) != terms:
            name = f"{name} (another)"
        base = earlier or source.model_copy(update={"name": name})
        stored[name] = base.with_personas(source.personas_by, source.held_out)
        store.put_source(stored[name])


def _as_source(dataset: BuiltDataset, personas: Personas) -> Source:
    manifest = dataset.manifest
    return Source(
        name=dataset.repo_id or manifest.settings.name or personas.published()["from"],
        license=", ".join(manifest.licenses) or None,
        credit=dataset.repo_id and f"{dataset.repo_id} on the Hugging Face Hub",
    )
