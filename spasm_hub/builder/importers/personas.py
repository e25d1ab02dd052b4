"""Writing a persona and a scenario for each imported dialogue that has no persona."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from spasm_hub.builder.importers.domains import import_domain
from spasm_hub.builder.importers.result import FileImport, PersonaWork
from spasm_hub.common.blocking import run_blocking
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.progress import Progress
from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset_settings import Splits
from spasm_hub.corpus.manifest import Source
from spasm_hub.corpus.records import Dialogue
from spasm_hub.engines.text import estimate_prompt_tokens
from spasm_hub.generation.domain import Domain
from spasm_hub.generation.persona_writing import (
    TYPICAL_BRIEF_TOKENS,
    PersonaWriter,
    telling_the_goal,
    writer_prompt,
)
from spasm_hub.generation.real_dialogues import RealDialogue, credit_sources
from spasm_hub.recipes.loading import Overrides, RecipeSource, load_recipe
from spasm_hub.runs.budget import BudgetReached
from spasm_hub.runs.rejections import export_rejections
from spasm_hub.runs.session import RunSession, with_revisions
from spasm_hub.runs.store import RunStore

if TYPE_CHECKING:
    from spasm_hub.corpus.dataset import BuiltDataset


class _Waiting(NamedTuple):
    dialogue: Dialogue
    real: RealDialogue
    domain: Domain
    result: FileImport
    row: Row  # A built dataset's, which has more columns than a dialogue.


class PersonaQueue:
    """The dialogues that wait for a persona. Each enters the run once it has one."""

    def __init__(self, source: RecipeSource, overrides: Overrides) -> None:
        self._recipe = load_recipe(source, overrides)
        if not (name := self._recipe.personas.model):
            raise SpasmError(
                "--write-personas needs a recipe that names the writer, as in `personas: {model: "
                f"NAME}}`. Its models are: {', '.join(self._recipe.models) or 'none'}."
            )
        self._name, self._spec = name, self._recipe.models[name]
        self._writer = self._spec.public_name
        self._uncredited: list[Source] = []
        self._waiting: list[_Waiting] = []
        self._ids: set[str] = set()
        self._contents: set[str] = set()

    def begin(self, ids: set[str], contents: set[str]) -> None:
        """Given the ids and the content ids of the run's dialogues."""
        self._ids, self._contents = set(ids), set(contents)

    def take(
        self, dialogue: Dialogue, domain: Domain, result: FileImport, row: Row | None = None
    ) -> bool:
        """Whether the dialogue needs a persona. If so, it is counted in `result`."""
        if dialogue.persona or dialogue.history != "imported":
            return False
        if not (real := RealDialogue.of(dialogue, domain.roles)).has_words:
            return False
        if dialogue.id in self._ids:
            raise SpasmError(
                f"The run has dialogues of {result.file} already, with no persona, and an import "
                "replaces none. To write their personas, give a new --out."
            )
        if dialogue.content_id in self._contents:
            result.already_there += 1
        else:
            self._contents.add(dialogue.content_id)
            self._waiting.append(_Waiting(dialogue, real, domain, result, row or {}))
            result.waiting += 1
        return True

    def taker_of_rows(self, dataset: BuiltDataset, result: FileImport) -> Callable[[Row], bool]:
        """`take`, for the rows of a built dataset."""
        from spasm_hub.builder.importers.built import domain_files  # Loads the table libraries.

        contents = dict(reversed(domain_files(dataset)))
        domain = cache(lambda name, language: import_domain(name, contents, language))
        return lambda row: (
            not row["persona"]
            and self.take(
                Dialogue.from_row(row), domain(row["domain"], row["language"]), result, row
            )
        )

    def will_credit(self, sources: Iterable[Source], held_out: Splits | None = None) -> None:
        """The writer is named beside these once it has written a persona."""
        self._uncredited += [source.with_personas([self._writer], held_out) for source in sources]

    def estimate(self) -> PersonaWork:
        read = sum(estimate_prompt_tokens(writer_prompt(one.real)) for one in self._waiting)
        written = len(self._waiting) * TYPICAL_BRIEF_TOKENS
        price = self._spec.price
        cost = price.of(read, written, batch=self._spec.batch) if price else None
        return PersonaWork(self._writer, len(self._waiting), read + written, cost, is_estimate=True)

    def write(self, store: RunStore) -> PersonaWork:
        try:
            return run_blocking(self._write(store))
        except KeyboardInterrupt as interrupt:
            interrupt.add_note("Every finished call is stored; the same command goes on from here.")
            raise

    async def _write(self, store: RunStore) -> PersonaWork:
        recipe = with_revisions(self._recipe, [self._name], store)
        tokens, cost = store.spent()
        work = PersonaWork(self._writer)
        async with RunSession(store, recipe) as session:
            model = session.model(recipe.models[self._name])
            writer = PersonaWriter(store, model, recipe.seed)

            async def add(one: _Waiting) -> None:
                persona, scenario = await writer.write(one.real)
                briefing = replace(
                    telling_the_goal(one.domain).brief(persona, 0, scenario),
                    responder_prompt=one.dialogue.briefing.responder_prompt,
                    language=one.dialogue.language,
                )
                new = replace(one.dialogue, persona=persona, scenario=scenario, briefing=briefing)
                store.put_row(one.row | new.to_row())
                if not work.personas:
                    credit_sources(store, self._uncredited)
                work.personas += 1
                one.result.waiting -= 1
                one.result.added += 1
                one.result.with_persona += 1

            progress = Progress("Personas", len(self._waiting))
            try:
                await session.work_through(map(add, self._waiting), [model], progress)
            except BudgetReached as reached:
                work.stopped = str(reached)
            finally:
                store.flush()
                work.rejected_file, _ = export_rejections(store)
        work.failures = dict(session.failures)
        tokens_now, cost_now = store.spent()
        work.tokens, work.cost = tokens_now - tokens, cost_now - cost if model.spec.price else None
        return work
