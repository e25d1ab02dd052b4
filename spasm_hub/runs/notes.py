"""The small records of a run folder: its recipes, domains, prompts, judges and pinned settings."""

from typing import Any

import orjson

from spasm_hub.corpus.manifest import DomainRecord, Source
from spasm_hub.corpus.metrics import JudgeRecord
from spasm_hub.recipes.models import ModelSpec
from spasm_hub.runs.database import Database, read_record
from spasm_hub.runs.records import RecipeRecord

Json = dict[str, Any]


class RunNotes:
    """The part of `RunStore` that is kept as named JSON values."""

    _db: Database

    def _loads(self, body: bytes) -> Any:
        return read_record(body, self._db.path.parent)

    def _put_note(self, kind: str, name: str, value: object) -> None:
        self._db.put("REPLACE INTO notes VALUES (?,?,?)", kind, name, orjson.dumps(value))

    def _note(self, kind: str, name: str) -> Any:
        rows = self._db.rows("SELECT body FROM notes WHERE kind=? AND name=?", kind, name)
        return self._loads(rows[0][0]) if rows else None

    def _notes(self, kind: str) -> Json:
        rows = self._db.rows("SELECT name, body FROM notes WHERE kind=? ORDER BY name", kind)
        return {name: self._loads(body) for name, body in rows}

    def put_last_recipe(self, origin: str, recipe: Json) -> None:
        """`origin` is the command, `run` or `judge`, or stands for the recipe's file."""
        self._put_note("recipe", origin, recipe)

    def last_recipe(self, origin: str) -> Json | None:
        """As the user gave it, addresses included. No code that it names may be imported."""
        return self._note("recipe", origin)

    def put_recipe(self, record: RecipeRecord) -> None:
        """One that asks for the same dialogues as an earlier one takes its place."""
        order = 1 + max((n["order"] for n in self._notes("recipe_record").values()), default=0)
        self._put_note("recipe_record", record.id, {"order": order, **record.model_dump()})

    def recipes(self) -> list[RecipeRecord]:
        """Every recipe that made dialogues here, the latest last."""
        notes = sorted(self._notes("recipe_record").values(), key=lambda note: note["order"])
        adjustments = self._notes("adjustments")
        for spec in (spec for note in notes for spec in note["recipe"].get("models", {}).values()):
            if spec.get("model") in adjustments:
                spec["adjusted_parameters"] = adjustments[spec["model"]]
        return [RecipeRecord(**note) for note in notes]

    def put_dataset_settings(self, settings: Json) -> None:
        self._put_note("settings", "dataset", settings)

    def dataset_settings(self) -> Json | None:
        """Those of the recipe that was run last, even if it made nothing new."""
        return self._note("settings", "dataset")

    def put_adjustments(self, model: str, adjustments: dict[str, str]) -> None:
        self._put_note("adjustments", model, adjustments)

    def put_revision(self, model: str, revision: str) -> None:
        self._put_note("revision", model, revision)

    def revisions(self) -> dict[str, str]:
        """The Hub commit of each model that this run looked up."""
        return self._notes("revision")

    def put_served_names(self, identity: str, names: list[str]) -> None:
        self._put_note("served", identity, names)

    def served_names(self, identity: str) -> list[str]:
        """The names that a model's server has answered with, the first first."""
        return self._note("served", identity) or []

    def is_migrated(self) -> bool:
        return self._note("run", "first_format") is not None

    def identity_gaps(self) -> dict[str, list[str]]:
        """For the models of a migrated run, the parts of their identity that its calls lack."""
        return self._notes("identity_gap")

    def put_cheapest_job(self, stage: str, share: float) -> None:
        self._put_note("cheapest_job", stage, share)

    def cheapest_job(self, stage: str) -> float | None:
        return self._note("cheapest_job", stage)

    def put_client(self, pairing: str, spec: ModelSpec) -> None:
        self._put_note("client", pairing, spec.model_dump(mode="json"))

    def client(self, pairing: str) -> ModelSpec | None:
        """The model that spoke as the client in this pairing, with its address and price."""
        return self.clients().get(pairing)

    def clients(self) -> dict[str, ModelSpec]:
        return {pairing: ModelSpec(**spec) for pairing, spec in self._notes("client").items()}

    def put_domain(self, name: str, content: Json, record: DomainRecord) -> None:
        self._put_note("domain", name, content)
        self._put_note("domain_record", name, record.model_dump())

    def domain_contents(self) -> dict[str, Json]:
        """Each domain as its file would give it."""
        return self._notes("domain")

    def domains(self) -> dict[str, DomainRecord]:
        return {name: DomainRecord(**body) for name, body in self._notes("domain_record").items()}

    def put_prompts(self, name: str, texts: Json) -> None:
        self._put_note("prompts", name, texts)

    def prompts(self) -> dict[str, Json]:
        """The prompt files that this run has used, by name."""
        return self._notes("prompts")

    def put_pin(self, key: str, value: object) -> None:
        self._put_note("pin", key, value)

    def pins(self) -> Json:
        return self._notes("pin")

    def put_spent_attempts(self, slot: str, attempts: int) -> None:
        self._put_note("spent_attempts", slot, attempts)

    def spent_attempts(self) -> dict[str, int]:
        return self._notes("spent_attempts")

    def put_given_persona(self, persona_id: str, opening: str) -> None:
        self._put_note("given_persona", persona_id, opening)

    def given_personas(self) -> dict[str, str]:
        """The personas of a user's file that have dialogues here: id -> their first words."""
        return self._notes("given_persona")

    def put_source(self, source: Source) -> None:
        self._put_note("source", source.name, source.model_dump())

    def sources(self) -> list[Source]:
        return [Source(**body) for body in self._notes("source").values()]

    def put_imported_dataset(self, build_id: str, manifest: Json) -> None:
        self._put_note("dataset", build_id, manifest)

    def imported_datasets(self) -> dict[str, Json]:
        """The manifests of the built datasets that were imported here, by build id."""
        return self._notes("dataset")

    def put_judge(self, judge: JudgeRecord, used_at: float) -> None:
        self._put_note("judge", judge.name, {"used_at": used_at, "record": judge.model_dump()})

    def judges(self) -> list[tuple[float, JudgeRecord]]:
        """Each judge with the time of its last use, the latest last."""
        notes = sorted(self._notes("judge").values(), key=lambda note: note["used_at"])
        return [(note["used_at"], JudgeRecord(**note["record"])) for note in notes]

    def put_persona_data(
        self, judge: JudgeRecord, metric: str, persona_id: str, value: object
    ) -> None:
        """What a metric works out once for a persona, such as its questions."""
        self._put_note(_persona_kind(judge, metric), persona_id, value)

    def persona_data(self, judge: JudgeRecord, metric: str, persona_id: str) -> Any:
        return self._note(_persona_kind(judge, metric), persona_id)

    def put_batch(self, model: str, key: str, entry: Json) -> None:
        self._put_note(f"batch {model}", key, entry)

    def drop_batch(self, model: str, key: str) -> None:
        self._db.put("DELETE FROM notes WHERE kind=? AND name=?", f"batch {model}", key)

    def batches(self, model: str) -> dict[str, Json]:
        """The batches that were sent to this model's provider, and are not yet collected."""
        return self._notes(f"batch {model}")


def _persona_kind(judge: JudgeRecord, metric: str) -> str:
    return f"questions {judge.name} {judge.versions.get(metric)}"
