"""One batch of conversations between a `GRPOTrainer`'s policy and a simulated user, as tokens."""

import json
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from spasm_hub.common.blocking import gather, run_blocking
from spasm_hub.common.errors import SpasmError, suggest
from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.progress import notice
from spasm_hub.corpus.records import Dialogue, Line, Message, Persona, to_messages
from spasm_hub.engines.base import CallFailed, ContextOverflow
from spasm_hub.engines.chat_template import render
from spasm_hub.engines.token_chat import TokenChat
from spasm_hub.generation.persona_file import persona_fields
from spasm_hub.generation.simulation import Scene
from spasm_hub.generation.simulator import Simulator
from spasm_hub.generation.simulator_inputs import SILENCE, read_lines, read_persona

_PROMPT_KEYS = ("persona", "persona_fields", "scenario", "messages")
_MARK = "probe-reply"


@dataclass
class Conversation:
    persona: Persona | None
    scene: Scene
    system: list[Message]
    lines: list[Line]
    user_is_done: bool = False
    stop_reason: str | None = None
    prompt_ids: list[int] = field(default_factory=list)
    completion_ids: list[int] = field(default_factory=list)
    mask: list[int] = field(default_factory=list)  # 1 where the policy sampled the token.
    logprobs: list[float] = field(default_factory=list)

    def extend(self, ids: list[int], sampled: bool, logprobs: list[float] | None = None) -> None:
        self.completion_ids += ids
        self.mask += [int(sampled)] * len(ids)
        self.logprobs += logprobs or [0.0] * len(ids)


class Rollouts:
    """Sampled ids are never decoded and encoded again, so the loss sees what the policy saw."""

    def __init__(
        self, simulator: Simulator, trainer: Any, system: str | None, max_length: int | None
    ) -> None:
        self._simulator, self._trainer, self._system = simulator, trainer, system
        self._tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
        self._chat = TokenChat(self._tokenizer, None, trainer.eos_token_ids)
        self._thinking = bool(trainer.chat_template_kwargs.get("enable_thinking"))
        config = trainer.model.config.get_text_config()
        self._max_length = max_length or getattr(config, "max_position_embeddings", None)
        self._has_logprobs = False

    def play(self, prompts: Sequence[Any]) -> dict[str, Any]:
        """`prompts` arrive repeated, once for each member of a group."""
        keys = [json.dumps(prompt, sort_keys=True, default=str) for prompt in prompts]
        distinct = dict(zip(keys, prompts, strict=True))
        # A group shares its scenario and opening, so that only the policy sets its members apart.
        begun = run_blocking(gather(self._begin(*pair) for pair in distinct.items()))
        openings = dict(zip(distinct, begun, strict=True))
        batch = [deepcopy(openings[key]) for key in keys]
        while self._answer(batch):
            run_blocking(gather(self._go_on(each) for each in batch if not each.stop_reason))
        return {
            "prompt_ids": [each.prompt_ids for each in batch],
            "completion_ids": [each.completion_ids for each in batch],
            "logprobs": [each.logprobs for each in batch] if self._has_logprobs else None,
            "env_mask": [each.mask for each in batch],
            "dialogue": [self._dialogue(each) for each in batch],
        }

    async def _begin(self, key: str, prompt: Any) -> Conversation:
        simulator, trainer, given = self._simulator, self._trainer, _read_prompt(prompt)
        persona = read_persona(given["persona"]) if "persona" in given else simulator.persona
        if persona and "persona_fields" in given:
            persona = Persona(persona.description, persona_fields(given["persona_fields"]))
        messages = given.get("messages", [])
        lines = read_lines(messages)
        system = [message for message in messages if message["role"] == "system"]
        if self._system and not system:
            system = [{"role": "system", "content": self._system}]
        step = trainer.state.global_step if trainer.model.training else "evaluation"
        for attempts_left in range(simulator.replies.replacements, -1, -1):
            seed = derive_seed(key, step, attempts_left)
            scene = simulator.scene(lines, persona, given.get("scenario"), seed)
            begun = Conversation(persona, scene, system, lines)
            try:
                if not lines or lines[-1].speaker == "responder":
                    text, begun.user_is_done = await simulator.play(scene, lines)
                    lines.append(Line("client", text or SILENCE))
                break
            except CallFailed:
                if not attempts_left:
                    raise
        begun.prompt_ids = self._render([*system, *to_messages(lines)])
        return begun

    def _answer(self, batch: list[Conversation]) -> bool:
        """Samples the next reply in each open conversation. False once there is none."""
        from accelerate.utils import gather_object

        active = [each for each in batch if not each.stop_reason]
        if not any(gather_object([bool(active)])):
            return False
        # Generating is collective across processes, so there each asks for a whole batch.
        spare = (len(batch) - len(active)) * (self._trainer.accelerator.num_processes > 1)
        contexts = [each.prompt_ids + each.completion_ids for each in active]
        replies, logprobs, _ = self._trainer._generate_single_turn(
            contexts + [batch[0].prompt_ids] * spare, None, 1
        )
        self._has_logprobs = logprobs is not None
        for at, each in enumerate(active):
            sampled = list(replies[at])
            each.extend(sampled, True, logprobs and logprobs[at])
            text = self._chat.completion(contexts[at], sampled).text.strip()
            each.lines.append(Line("responder", text))
            if each.user_is_done:
                is_full = len(each.lines) >= each.scene.utterances
                each.stop_reason = "max_turns" if is_full else "natural"
        return True

    async def _go_on(self, each: Conversation) -> None:
        """Adds the user's next line. If there is none, the conversation is scored as it stands."""
        seen = [Line(speaker, text or SILENCE) for speaker, text in each.lines]
        try:
            text, each.user_is_done = await self._simulator.play(each.scene, seen)
        except ContextOverflow:
            each.stop_reason = "context_limit"
            return
        except CallFailed as error:
            notice(f"A conversation ends early. {error}")
            each.stop_reason = "failed"
            return
        if not text:
            each.stop_reason = "natural"
            return
        ids = self._user_turn(text, each.completion_ids[-1] in self._chat.end_ids)
        length = len(each.prompt_ids) + len(each.completion_ids) + len(ids)
        if self._max_length and length + self._trainer.max_completion_length > self._max_length:
            each.stop_reason = "context_limit"
            return
        each.lines.append(Line("client", text))
        each.extend(ids, False)

    def _user_turn(self, text: str, reply_is_closed: bool) -> list[int]:
        """What the chat template puts between one reply of the assistant and its next."""
        ids = self._render(
            to_messages([Line("client", "Hello."), Line("responder", _MARK), Line("client", text)])
        )
        decode = self._tokenizer.decode
        ids = ids[bisect_left(range(len(ids)), True, key=lambda n: _MARK in decode(ids[:n])) :]
        closing = next(at for at, token in enumerate(ids) if decode([token]).strip())
        return ids[closing + 1 :] if reply_is_closed and ids[closing] in self._chat.end_ids else ids

    def _render(self, messages: Sequence[Message]) -> list[int]:
        return render(self._tokenizer, messages, thinking=self._thinking)

    def _dialogue(self, each: Conversation) -> Dialogue:
        return Dialogue(
            domain=self._simulator.domain.name,
            history=each.scene.history,
            lines=each.lines,
            briefing=each.scene.briefing,
            persona=each.persona,
            scenario=dict(each.scene.scenario),
            stop_reason=each.stop_reason,
            client_model=self._simulator.model_name,
        )


def _read_prompt(prompt: Any) -> dict[str, Any]:
    if not isinstance(prompt, Mapping):
        return {"messages" if isinstance(prompt, list) else "persona": prompt}
    for key in prompt.keys() - set(_PROMPT_KEYS):
        raise SpasmError(f"A prompt has the unknown key '{key}'. {suggest(key, _PROMPT_KEYS)}")
    return {key: value for key, value in prompt.items() if value is not None}
