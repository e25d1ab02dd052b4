"""PPO's experience: whole dialogues of the policy with the fixed responder, and their rewards."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spasm_hub.common.blocking import gather
from spasm_hub.common.tables import Row
from spasm_hub.corpus.records import Dialogue, to_messages
from spasm_hub.engines.base import CallFailed, Completion, Engine, Request
from spasm_hub.training.examples import EncodedTurn
from spasm_hub.training.fixed_models import FixedModels
from spasm_hub.training.ppo.rewards import (
    LineScores,
    RewardFunction,
    by_client_line,
    call_reward,
    guarded,
    mix,
)
from spasm_hub.training.ppo.substance import client_phrases, substance


@dataclass
class Episode:
    dialogue: Dialogue
    turns: list[EncodedTurn]  # One for each client line, then the rejected reply if there is one.
    scores: LineScores
    rewards: list[float | None]  # One for each turn.
    fault: str | None = None  # Why the policy's last reply could not be a line.
    rejected: str | None = None
    substance: list[float] | None = None  # For each client line, with the guards on.

    def record(self) -> Row:
        dialogue = self.dialogue
        return {
            "persona_id": dialogue.persona_id,
            "domain": dialogue.domain,
            "language": dialogue.language,
            "persona": dialogue.persona.description if dialogue.persona else None,
            "messages": to_messages(dialogue.lines),
            "rewards": self.rewards,
            "scores": self.scores,
            "substance": self.substance,
            "reply_tokens": [len(turn.reply_ids) for turn in self.turns],
            "fault": self.fault,
            "rejected": self.rejected,
        }


@dataclass(frozen=True)
class Environment:
    policy: Engine
    tokenizer: Any
    client_lines: int
    reward: Mapping[str, float] | RewardFunction
    guards: bool

    async def roll_out(
        self,
        others: FixedModels,
        openings: Sequence[tuple[Dialogue, int]],
        peers: Sequence[Dialogue] = (),
    ) -> tuple[list[Episode], Counter[str]]:
        """An episode for each (opening, seed), and the failed calls that cost the others.

        Contrasts are fitted on these episodes and on `peers`.
        """
        failures = Counter[str]()

        async def attempt(work: Any) -> Any:
            try:
                return await work
            except CallFailed as error:
                failures[str(error)] += 1

        # Judging waits for all dialogues, as a judge on the same device would only slow them.
        played = await gather(attempt(self._play(others, *opening)) for opening in openings)
        await others.fit([*(episode.dialogue for episode in filter(None, played)), *peers])
        judged = await gather(attempt(self._judge(others, e)) for e in filter(None, played))
        episodes = list(filter(None, judged))
        for episode in episodes:
            if self.guards:
                _guard(episode, episodes)
            if episode.fault:
                episode.rewards.append(0.0)
        return episodes, failures

    async def _play(self, others: FixedModels, opening: Dialogue, seed: int) -> Episode:
        client = _OneTry(self.policy)
        dialogue, made = await others.converse(client, opening, seed, self.client_lines)
        turns = [
            sampled_turn(made.completions[index], self.tokenizer, dialogue.lines[index].text)
            for index in dialogue.client_indices
        ]
        episode = Episode(dialogue, turns, scores={}, rewards=[])
        if made.rejected and made.rejections[-1].speaker == "client":
            episode.fault, episode.rejected = made.failure, made.rejected.text
            turns.append(sampled_turn(made.rejected, self.tokenizer))
        return episode

    async def _judge(self, others: FixedModels, episode: Episode) -> Episode:
        if callable(self.reward):
            episode.rewards = call_reward(self.reward, episode.dialogue)
            episode.scores = {"reward_function": list(episode.rewards)}
        else:
            dialogue, metrics = episode.dialogue, others.metrics
            results = await gather(others.score(m, dialogue, self.policy) for m in metrics)
            episode.scores = {
                metric.declaration.name: by_client_line(metric.declaration, result, dialogue)
                for metric, result in zip(metrics, results, strict=True)
            }
            episode.rewards = mix(episode.scores, self.reward)
        return episode


def sampled_turn(completion: Completion, tokenizer: Any, line: str | None = None) -> EncodedTurn:
    """The ids as they were sampled, less the half sentence that was trimmed from `line`."""
    assert completion.prompt_ids is not None and completion.sampled_ids is not None
    ids = list(completion.sampled_ids)
    if line and completion.cut_short:
        while line in tokenizer.decode(ids[:-1], clean_up_tokenization_spaces=False):
            ids.pop()
    return EncodedTurn(completion.prompt_ids, ids)


def _guard(episode: Episode, batch: Sequence[Episode]) -> None:
    """What other personas say too counts as repeated, so one script for all does not pay."""
    dialogue = episode.dialogue
    others = (e.dialogue for e in batch if e.dialogue.persona != dialogue.persona)
    shares = substance(dialogue, client_phrases(others))
    episode.substance = shares
    episode.rewards = list(map(guarded, episode.rewards, shares, strict=True))


class _OneTry(Engine):
    """Answers a regeneration with the first reply, so that the policy's fault ends its episode."""

    def __init__(self, policy: Engine) -> None:
        self._policy = policy

    async def complete(self, request: Request) -> Completion:
        if not request.attempt:
            self._reply = await self._policy.complete(request)
        return self._reply

    def release(self, session: str) -> None:
        self._policy.release(session)
