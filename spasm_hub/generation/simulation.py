"""One dialogue, as one coroutine: the speakers take turns until it ends."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple
from uuid import uuid4

from spasm_hub.common.hashing import derive_seed, digest
from spasm_hub.common.text import clean_text, shortened
from spasm_hub.corpus.records import (
    AGENT_ERROR,
    Briefing,
    History,
    Line,
    Speaker,
    ToolCall,
    to_messages,
)
from spasm_hub.corpus.redaction import policy_for, redact
from spasm_hub.engines.base import CallFailed, Completion, ContextOverflow, Engine, Request
from spasm_hub.generation.asking import RETRY_TEMPERATURE
from spasm_hub.generation.domain import Roles
from spasm_hub.generation.leaving import take_signal
from spasm_hub.generation.localization import aside, localized
from spasm_hub.generation.projection import project, with_aside
from spasm_hub.generation.replies import read_line
from spasm_hub.generation.termination import has_ended, is_looping
from spasm_hub.recipes.recipe import Replies, Turns

_FIXES = {
    "cut_short": "Raise replies.max_tokens or, for a model that reasons, its reasoning_tokens.",
    "duplicate": "Raise replies.temperature, or give the domain more opening_cues.",
    "refusal": "The model will not play this role. Use another, or soften the persona and prompts.",
    "content_filter": "The provider refuses this content. Use another, or soften the prompts.",
    "reasoning_only": (
        "Correct the server's reasoning parser, or turn thinking off with the model's "
        "thinking_switch."
    ),
    "tool_call": "Remove `tools` from the model's extra_body or its server.",
}
_QUOTED = 200  # Characters of a rejected reply.


@dataclass(frozen=True)
class Scene:
    """All that decides a dialogue, besides the models."""

    briefing: Briefing
    roles: Roles
    seed: int
    utterances: int  # The most, both speakers' together.
    history: History = "ecp"
    turns: Turns = field(default_factory=Turns)
    replies: Replies = field(default_factory=Replies)
    attempt: int = 0  # How many dialogues this one replaces.
    scenario: Mapping[str, str] = field(default_factory=dict)
    verbatim: bool = False  # The responder is a user's agent, which is tested as it is.

    @cached_property
    def replies_by_speaker(self) -> dict[Speaker, Replies]:
        return {speaker: self.replies.of(speaker) for speaker in ("client", "responder")}


class Rejection(NamedTuple):
    speaker: Speaker
    line: int  # The position that the reply was to have.
    cause: str
    text: str  # As the model wrote it.


@dataclass
class Simulated:
    lines: list[Line] = field(default_factory=list)
    completions: list[Completion] = field(default_factory=list)  # The reply behind each line.
    stop_reason: str = "max_turns"
    rejections: list[Rejection] = field(default_factory=list)
    failure: str | None = None  # Why the last try at the next line was rejected too.
    rejected: Completion | None = None  # That last try.
    tool_calls: list[ToolCall] = field(default_factory=list)
    agent_error: str | None = None
    left: bool = False  # The client gave the signal for leaving, after its last line or alone.

    @property
    def regenerations(self) -> Counter[str]:
        return Counter(rejection.cause for rejection in self.rejections)

    @property
    def trimmed(self) -> int:
        return sum(completion.cut_short for completion in self.completions)


async def simulate(
    scene: Scene, client: Engine, responder: Engine, detector: Engine | None = None
) -> Simulated:
    """Raises `CallFailed` if an engine does, unless that is a user's agent.

    A speaker that keeps breaking role is a `failure`.
    """
    dialogue = Simulated()
    lines = dialogue.lines
    name = digest(scene.briefing, scene.seed, scene.history, scene.attempt)
    engines: dict[Speaker, Engine] = {"client": client, "responder": responder}
    # An agent may keep state, so a dialogue that starts again must be a new one to it.
    sessions = {
        "client": f"{name} client",
        "responder": uuid4().hex if scene.verbatim else f"{name} responder",
    }
    greeting = int(scene.turns.first_speaker == "responder")  # It counts towards no limit.
    try:
        while (said := len(lines) - greeting) < scene.utterances:
            speaker: Speaker = "responder" if said % 2 else "client"
            if speaker == "responder" and scene.verbatim:
                await _ask_agent(scene, dialogue, responder, sessions[speaker])
            else:
                await speak(scene, dialogue, speaker, engines[speaker], sessions[speaker])
            if dialogue.failure or dialogue.agent_error:
                dialogue.stop_reason = "failed" if dialogue.failure else AGENT_ERROR
                break
            if dialogue.left and lines[-1].speaker == "responder":
                dialogue.stop_reason = "natural"
                break
            may_end = speaker == "responder" and 0 < said + 1 < scene.utterances
            if may_end and (reason := await _ending(scene, lines[greeting:], detector)):
                dialogue.stop_reason = reason
                break
    except ContextOverflow:
        if len(lines) - greeting < 2:
            raise
        answered = len(lines) - (lines[-1].speaker == "client")  # The responder has the last word.
        del lines[answered:], dialogue.completions[answered:]
        dialogue.stop_reason = "context_limit"
    finally:
        for speaker, engine in engines.items():
            engine.release(sessions[speaker])
    return dialogue


async def _ending(scene: Scene, lines: list[Line], detector: Engine | None) -> str | None:
    seed = derive_seed(scene.seed, scene.attempt, len(lines), "detector")
    if await has_ended(lines, scene.turns, detector, seed):
        return "natural"
    return "loop" if is_looping(lines, scene.turns) else None


async def speak(
    scene: Scene, dialogue: Simulated, speaker: Speaker, engine: Engine, session: str | None
) -> None:
    """Adds the speaker's next line to `dialogue`, unless it sets `failure` or only `left`."""
    replies = scene.replies_by_speaker[speaker]
    view = messages = project(dialogue.lines, speaker, scene.briefing, scene.history)
    for attempt in range(replies.regenerations + 1):
        # The first regeneration differs by its reminder; later ones need chance as well.
        needs_chance = scene.attempt > 0 or attempt > 1
        request = Request(
            messages,
            role=speaker,
            max_tokens=replies.max_tokens,
            temperature=max(replies.temperature, RETRY_TEMPERATURE * needs_chance),
            seed=derive_seed(scene.seed, scene.attempt, len(dialogue.lines), attempt),
            attempt=attempt,
            session=session,
        )
        completion = await engine.complete(request)
        said, leaves = take_signal(completion)
        leaves &= speaker == "client"  # One model may play both, and only the client leaves.
        text, fault = read_line(
            said, speaker, scene.roles, scene.briefing, replies.trim, dialogue.lines
        )
        if leaves and not said.text:
            # A client that will say no more has ended its dialogue, which is no reason to drop it.
            has_spoken = any(line.speaker == "client" for line in dialogue.lines)
            insists = attempt == replies.regenerations
            if has_spoken and (insists or _may_leave(scene, dialogue.lines, 0)):
                dialogue.left = True
                return
            fault = "left_early"
        if fault is None:
            dialogue.lines.append(Line(speaker, text))
            dialogue.completions.append(said)
            dialogue.left |= leaves and _may_leave(scene, dialogue.lines, 1)
            return
        dialogue.rejections.append(Rejection(speaker, len(dialogue.lines), fault, completion.text))
        hints = localized("dialogue", scene.briefing.language)["hints"]
        hint = hints.get("empty_line" if fault == "left_early" else fault, "")
        role = getattr(scene.roles, speaker)
        reminder = aside("regeneration_reminder", speaker, scene.briefing, role=role, hint=hint)
        messages = with_aside(view, reminder)
    dialogue.failure, dialogue.rejected = fault, completion


def _may_leave(scene: Scene, lines: list[Line], still_to_come: int) -> bool:
    greeting = lines[0].speaker == "responder"
    length = len(lines) - greeting + still_to_come
    return not scene.turns.lengths and length >= scene.turns.min_utterances


async def _ask_agent(scene: Scene, dialogue: Simulated, agent: Engine, conversation: str) -> None:
    """Adds the agent's line as it is, or sets `agent_error`. It is asked once."""
    position = len(dialogue.lines)
    request = Request(
        to_messages(dialogue.lines),
        role="responder",
        session=conversation,
        verbatim=True,
        conversation_id=conversation,
        scenario=scene.scenario,
    )
    try:
        completion = await agent.complete(request)
    except CallFailed as error:
        dialogue.agent_error = agent_error(error)
        return
    for number, call in enumerate(completion.tool_calls, len(dialogue.tool_calls) + 1):
        dialogue.tool_calls.append(call._replace(line=position, id=call.id or f"call_{number}"))
    if not completion.text.strip():
        dialogue.agent_error = f"Its reply has no text ({completion.no_text or 'empty'})."
        return
    dialogue.lines.append(Line("responder", completion.text))
    dialogue.completions.append(replace(completion, cut_short=False))  # Nothing was trimmed.


def agent_error(error: CallFailed) -> str:
    """An agent's exception may quote the key that it sent."""
    return redact(clean_text(str(error)), policy_for(None, ["credential"]))[0]


def rejection_advice(cause: str, text: str = "") -> str:
    """`text` is the last reply that was rejected."""
    fix = _FIXES.get(cause, "Change the model or the domain's prompts.")
    flat = " ".join(clean_text(text).split())
    quoted = f' The last was: "{shortened(flat, _QUOTED)}"' if flat else ""
    return f"every try was rejected ({cause}). {fix}{quoted}"
