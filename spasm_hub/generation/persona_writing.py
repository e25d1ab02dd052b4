"""Writing a persona and a scenario from the client's lines of a real dialogue."""

from collections import Counter
from typing import NamedTuple

from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.languages import ENGLISH, load_language
from spasm_hub.common.text import clean_text
from spasm_hub.corpus.identity import written_id
from spasm_hub.corpus.reasons import explain
from spasm_hub.corpus.records import Message, Persona
from spasm_hub.engines.base import CallFailed, Request
from spasm_hub.generation.asking import chat
from spasm_hub.generation.domain import Domain, Roles
from spasm_hub.generation.localization import language_name, localized
from spasm_hub.generation.persona_briefs import UnusableBrief, read_brief
from spasm_hub.generation.prompts import fill, prompts
from spasm_hub.generation.real_dialogues import RealDialogue
from spasm_hub.generation.scenarios import Scenario, listing
from spasm_hub.runs.metered import Model
from spasm_hub.runs.records import Rejection
from spasm_hub.runs.replay import CallLog
from spasm_hub.runs.store import RunStore

GOAL = "goal"  # The scenario's field that is written.
TRIES_PER_ROUND = 3
TYPICAL_PERSONA_TOKENS, TYPICAL_BRIEF_TOKENS = 110, 100  # For `plan`. Both include the goal.
_MOST_TOKENS = 400
_FIRST_TEMPERATURE, _RETRY_TEMPERATURE = 0.3, 0.7
_EXAMPLE_ROLES = Roles(client="user", responder="assistant")


class Written(NamedTuple):
    persona: Persona
    scenario: Scenario


class PersonaWriter:
    """Its calls are the run's: stored, replayed and within the budget."""

    def __init__(self, store: RunStore, model: Model, seed: int) -> None:
        self._store, self._model, self._seed = store, model, seed
        self._rounds = store.spent_attempts()

    async def write(self, real: RealDialogue) -> Written:
        """After a failure, the next session replays these tries and makes as many new ones."""
        store, key = self._store, persona_key(real)
        engine, round = CallLog(store, key).engine(self._model), self._rounds.get(key, 0)
        rejected: list[Rejection] = []
        try:
            for attempt in range(TRIES_PER_ROUND * (round + 1)):
                messages = writer_prompt(real, rejected[-1].reason if rejected else None)
                temperature = _RETRY_TEMPERATURE if attempt else _FIRST_TEMPERATURE
                seed = derive_seed(self._seed, key, attempt)
                reply = await engine.complete(
                    Request(messages, "persona_writer", _MOST_TOKENS, temperature, seed, attempt)
                )
                try:
                    description, goal = read_brief(reply, real)
                except UnusableBrief as fault:
                    rejected.append(Rejection("persona", str(fault), clean_text(reply.text), key))
                else:
                    id_ = written_id(real.split_key, real.id, description)
                    return Written(Persona(description, {}, id_), {GOAL: goal} | real.scenario)
        finally:
            store.put_rejections(key, rejected)
            store.put_tallies("persona", key, Counter(one.reason for one in rejected))
        store.put_spent_attempts(key, round + 1)
        raise CallFailed(
            f"no usable persona, as {explain(rejected[-1].reason)}. Use a stronger personas.model"
        )


def persona_key(real: RealDialogue) -> str:
    return f"real {real.id}"


def writer_prompt(real: RealDialogue, fault: str | None = None) -> list[Message]:
    """`fault` is why the last try was rejected. All but the last message is the same for all."""
    texts = prompts("real_personas")

    def task(messages: list[str], roles: Roles, request: str) -> str:
        rows = "\n".join(f"> {text}" for text in messages)
        return fill(texts["user"], vars(roles) | {"messages": rows, "language": request.strip()})

    request = ""
    if load_language(real.language).code != ENGLISH:
        request = fill(texts["language"], {"language": language_name(real.language)})
    request += f" {texts['hints'].get(fault, '')}"
    return [
        *chat(texts["system"], task(texts["example"]["messages"], _EXAMPLE_ROLES, "")),
        {"role": "assistant", "content": texts["example"]["reply"]},
        {"role": "user", "content": task(real.messages, real.roles, request)},
    ]


def telling_the_goal(domain: Domain) -> Domain:
    """A domain whose prompts place its own scenarios' fields may have no place for a goal."""
    goal = f"{{{GOAL}}}"
    if goal in domain.brief(None, 0, {GOAL: goal}).client_prompt:
        return domain
    part = fill(
        localized("dialogue", domain.language)["scenario"], {"scenario": listing({GOAL: goal})}
    )
    return domain.model_copy(update={"client_prompt": f"{domain.client_prompt.strip()}\n\n{part}"})
