"""What a run folder records besides its dialogues and scores."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import BaseModel

from spasm_hub.common.hashing import digest
from spasm_hub.corpus.usage import Stage

# With the personas, all in which the recipes of one run can differ. The rest is pinned.
_EXTENT = ("seed", "pairings", "domains", "history", "dialogues_per_persona")


class RecipeRecord(BaseModel):
    """A recipe that made dialogues. It holds no address, key or local path."""

    recipe: dict[str, Any]  # As `Recipe.published` gives it, with its `dataset` settings.
    domain_files: dict[str, dict[str, Any]] = {}  # A user's own domains: file name -> content.

    @property
    def id(self) -> str:
        """Equal for recipes that ask for the same dialogues."""
        personas = self.recipe.get("personas", {})
        extent = [self.recipe.get(key) for key in _EXTENT]
        real = [personas[key] for key in ("from", "split") if key in personas]
        return digest(extent, personas.get("count"), personas.get("file"), *real)


@dataclass(frozen=True)
class Rejection:
    """Text that was rejected or kept out. It is not redacted, so it stays in the run folder."""

    stage: Stage
    reason: str
    text: str
    place: str = ""  # Where it came from: a dialogue's slot or id, or a file's row.
    speaker: str | None = None


@dataclass(frozen=True)
class FailedDialogue:
    slot: str
    reason: str  # A short code that is safe to publish.
    fields: dict[str, str] = field(default_factory=dict)  # Its persona's, if it got that far.


class StoredCall(NamedTuple):
    body: Any
    tokens: int
    cost: float
    served: str | None


class DialogueKey(NamedTuple):
    domain: str
    history: str
    persona_id: str
    id: str
    size: int  # Of its row, in bytes.


class StoredScore(NamedTuple):
    dialogue_id: str
    metric: str
    unscored: int
    result: bytes  # A `MetricResult` as JSON.
