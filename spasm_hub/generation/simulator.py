"""A simulated user for your own loop: give it the dialogue so far, and get its next line."""

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from spasm_hub.common.background_loop import BackgroundLoop
from spasm_hub.common.errors import SpasmError
from spasm_hub.common.hashing import derive_seed, digest
from spasm_hub.corpus.records import Line, Message, to_messages
from spasm_hub.engines import open_engine
from spasm_hub.engines.base import CallFailed, Completion, Engine, Request
from spasm_hub.engines.text import without_reasoning
from spasm_hub.generation.asking import decide
from spasm_hub.generation.domain import load_domain, plain_domain
from spasm_hub.generation.simulation import Scene, Simulated, rejection_advice, speak
from spasm_hub.generation.simulator_inputs import (
    PersonaSource,
    ScenarioSource,
    read_chat,
    read_persona,
    read_scenario,
)
from spasm_hub.generation.termination import (
    asks_something,
    client_leaves,
    detector_prompt,
    is_looping,
)
from spasm_hub.recipes.loading import load_recipe

ModelSource = str | os.PathLike[str] | Mapping[str, Any]


class Turn(NamedTuple):
    text: str  # Empty only if the client has left without a word.
    done: bool  # This is the client's last turn.


@dataclass
class TurnUsage:
    """The tokens of every call behind one turn."""

    input_tokens: int = 0
    output_tokens: int = 0


class Simulator:
    """Plays the client of `domain`, with the prompts that generation and training use.

    `model` is a Hub id or a folder, or a dict like an entry of a recipe's `models`. `detector` is
    "rules", "none", "self" or another model. `max_turns` counts the client's lines. `replies` are
    the recipe's keys of that name, such as `max_tokens`.
    """

    def __init__(
        self,
        persona: PersonaSource | None = None,
        model: ModelSource | None = None,
        domain: str | os.PathLike[str] | None = None,
        *,
        scenario: ScenarioSource | None = None,
        detector: ModelSource = "rules",
        language: str | None = None,
        max_turns: int = 25,
        seed: int = 0,
        **replies: Any,
    ) -> None:
        if model is None:
            raise SpasmError("A Simulator needs `model=`: a Hub id, a folder or a dict of keys.")
        models = {"client": _spec(model)}
        if detector not in ("rules", "none", "self"):
            models["detector"], detector = _spec(detector), "detector"
        self._recipe = recipe = load_recipe(
            {
                "seed": seed,
                "models": models,
                "pairings": [{"client": "client", "responder": "client"}],
                "language": language,
                "turns": {
                    "max": max_turns,
                    "detector": "client" if detector == "self" else detector,
                },
                "replies": replies,
            }
        )
        self.model_name = recipe.models["client"].public_name
        self.replies = recipe.replies.of("client", recipe.models["client"])
        given = plain_domain() if domain is None else load_domain(domain)
        self.domain = given.in_language(recipe.language)
        self.persona = None if persona is None else read_persona(persona)
        self._scenario = scenario
        self._engines = {
            name: (open_engine(spec), asyncio.Semaphore(spec.concurrency))
            for name, spec in recipe.models.items()
        }
        # An engine keeps its connections and caches on one event loop, whichever calls it.
        self._loop: BackgroundLoop | None = BackgroundLoop("simulator")
        # The dialogue of `start` and `reply`.
        self._lines: list[Line] = []
        self._scene: Scene | None = None
        self._started = 0

    async def next_turn(
        self,
        messages: Iterable[Any] = (),
        *,
        persona: PersonaSource | None = None,
        scenario: ScenarioSource | None = None,
        seed: int = 0,
    ) -> Turn:
        """The client's line after `messages`, in which it is `user`. Nothing is remembered.

        Give each dialogue of one persona its own `seed`, and keep it for all of its turns.
        """
        lines = read_chat(messages)
        return await self.play(self.scene(lines, persona, scenario, seed), lines)

    def scene(
        self,
        lines: Sequence[Line],
        persona: PersonaSource | None,
        scenario: ScenarioSource | None,
        seed: int,
    ) -> Scene:
        recipe, domain = self._recipe, self.domain
        if not (player := self.persona if persona is None else read_persona(persona)):
            raise SpasmError("The simulator has no persona. Pass one as `persona=`.")
        scene_seed = derive_seed(recipe.seed, seed)
        given = self._scenario if scenario is None else scenario
        number = derive_seed(recipe.seed, player.id) + seed
        fields = read_scenario(given, domain, number)
        first = lines[0].speaker if lines else "client"
        return Scene(
            domain.brief(player, seed % len(domain.opening_cues), fields, first),
            domain.roles,
            seed=scene_seed,
            utterances=2 * recipe.turns.max,
            turns=recipe.turns,
            replies=self.replies,
            scenario=fields,
        )

    async def play(self, scene: Scene, lines: list[Line], usage: TurnUsage | None = None) -> Turn:
        """`next_turn` for a scene that the caller may have adjusted."""
        return await self._running().run(self._play(scene, lines, usage or TurnUsage()))

    def start(
        self, persona: PersonaSource | None = None, scenario: ScenarioSource | None = None
    ) -> Turn:
        """The first line of a new dialogue, as the same persona or another."""
        if persona is not None:
            self.persona = read_persona(persona)
        number, self._started = self._started, self._started + 1
        self._lines, self._scene = [], None
        return self._continue(self.scene([], None, scenario, number), [])

    def reply(self, agent_text: str) -> Turn:
        """The client's answer to your agent. After an error, the call can be repeated."""
        if self._scene is None:
            raise SpasmError("No dialogue is under way. Call start() to begin one.")
        if not isinstance(agent_text, str):
            raise SpasmError(
                f"The agent's reply must be a text, not {type(agent_text).__name__}. If the agent "
                "called a tool, run it, and pass what the agent then says to the client."
            )
        if not without_reasoning(agent_text):
            raise SpasmError("The agent's reply is empty. Pass what it said to the client.")
        said = read_chat([{"role": "assistant", "content": agent_text}])
        return self._continue(self._scene, [*self._lines, *said])

    @property
    def messages(self) -> list[Message]:
        """The dialogue so far as your agent would be sent it: the client is `user`."""
        return to_messages(self._lines)

    def close(self) -> None:
        if loop := self._loop:
            self._loop = None
            try:
                for engine, _ in self._engines.values():
                    loop.submit(engine.close()).result()
            finally:
                loop.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def _running(self) -> BackgroundLoop:
        if self._loop is None:
            raise SpasmError("This Simulator is closed. Make a new one.")
        return self._loop

    def _continue(self, scene: Scene, lines: list[Line]) -> Turn:
        try:
            turn = self._running().wait_for(self._play(scene, lines, TurnUsage()))
        except CallFailed:
            if self._scene:
                self._scene = replace(scene, attempt=scene.attempt + 1)
            raise
        self._lines = [*lines, Line("client", turn.text)] if turn.text else lines
        self._scene = None if turn.done else scene
        return turn

    async def _play(self, scene: Scene, lines: list[Line], usage: TurnUsage) -> Turn:
        engines = {name: _Limited(*pair, usage) for name, pair in self._engines.items()}
        made, session = Simulated(list(lines)), digest(scene.briefing)
        await speak(scene, made, "client", engines["client"], session)
        if made.failure:
            advice = rejection_advice(made.failure, made.rejections[-1].text)
            raise CallFailed(f"The simulator has no line: {advice}")
        done = made.left or await _is_last(scene, made.lines, engines.get(scene.turns.detector))
        if done:
            self._engines["client"][0].release(session)
        return Turn(made.lines[-1].text if len(made.lines) > len(lines) else "", done)


class _Limited(Engine):
    """One turn's use of a shared engine: within its concurrency, and counted."""

    def __init__(self, engine: Engine, slots: asyncio.Semaphore, usage: TurnUsage) -> None:
        self._engine, self._slots, self._usage = engine, slots, usage

    async def complete(self, request: Request) -> Completion:
        async with self._slots:
            completion = await self._engine.complete(request)
        self._usage.input_tokens += completion.input_tokens
        self._usage.output_tokens += completion.output_tokens
        return completion


async def _is_last(scene: Scene, lines: list[Line], detector: Engine | None) -> bool:
    """`lines` end with the client's. Unlike a run, this must decide before the agent answers."""
    turns = scene.turns
    lines = lines[lines[0].speaker == "responder" :]
    if len(lines) + 1 >= scene.utterances or is_looping(lines, turns):
        return True
    if detector is None:
        return turns.detector == "rules" and client_leaves(lines, turns)
    if len(lines) + 1 < turns.min_utterances or asks_something(lines[-1].text):
        return False
    seed = derive_seed(scene.seed, len(lines), "detector")
    return await decide(detector, detector_prompt(lines, turns), "detector", seed) is True


def _spec(model: ModelSource) -> dict[str, Any]:
    return dict(model) if isinstance(model, Mapping) else {"engine": "transformers", "model": model}
