"""Multi-turn PPO. Each step rolls out whole dialogues, estimates advantages, and updates.

The client is the policy, an action is a whole utterance, and every turn has its own reward.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched, islice
from math import sqrt
from random import Random
from statistics import fmean
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from spasm_hub.common.hashing import derive_seed
from spasm_hub.common.tables import Row
from spasm_hub.corpus.dataset import DatasetSource
from spasm_hub.judging.metric import mean
from spasm_hub.recipes.loading import Overrides, RecipeSource
from spasm_hub.training.examples import TokenSequence, join_turns
from spasm_hub.training.folder import LOG_NAME, ROLLOUTS_NAME, Location
from spasm_hub.training.ppo.objectives import explained_variance, gae, policy_loss, value_loss
from spasm_hub.training.ppo.rewards import RewardFunction
from spasm_hub.training.ppo.rollout_sampler import RolloutSampler
from spasm_hub.training.ppo.rollouts import Episode
from spasm_hub.training.settings import Ppo, SettingsSource, load_settings
from spasm_hub.training.training_run import DEFAULT_MODEL, Trained, TrainingRun, diverged

if TYPE_CHECKING:
    from spasm_hub.training.ppo.actor_critic import ActorCritic

_FULL_SAVE_STEPS = 10  # An adapter is saved after every step; a whole model is too large for that.


@dataclass
class Action:
    """One utterance of the policy."""

    kl: float  # To the reference, over its tokens.
    value: float  # What the critic expected before it.
    reward: float | None = None  # Less the price of its KL.
    advantage: float = 0.0
    target: float = 0.0  # What the critic should have expected.


@dataclass
class Sample:
    """One sequence to learn from: a whole dialogue, wherever its token ids allow that."""

    sequence: TokenSequence
    old_log_probs: Tensor  # [reply tokens]
    actions: list[Action]


def train_ppo(
    dataset: DatasetSource,
    config: str = "default",
    model: Location = DEFAULT_MODEL,
    out: Location | None = None,
    *,
    recipe: RecipeSource = "quickstart",
    overrides: Overrides = (),
    reward_function: RewardFunction | None = None,
    human: DatasetSource | None = None,
    settings: SettingsSource = None,
    push: str | None = None,
    **options: Any,
) -> Trained:
    """Trains `model` into `out` on the dataset's personas. The same call again resumes.

    `recipe` gives the responder, the judge, and any metrics of your own that `reward` names. A
    `reward_function` takes the place of `reward`: given a `Dialogue`, it returns a number from 0
    to 1, or None, for each client line. `human` is the dataset of people for a reward that needs
    one, if it is not `dataset`. `settings` is a preset or a YAML file; `options` are
    fields of `Ppo`, and win over it.
    """
    run = TrainingRun(load_settings(Ppo, settings, options), dataset, config, model, out, push)
    sampler = RolloutSampler(run, recipe, overrides, reward_function, human)
    steps = run.settings.steps(len(sampler.openings) / sampler.batch)
    with run.running(sampler.plan()) as start:
        if not run.is_done(steps):
            _train(run, sampler, start, max(steps, start))
        return run.finish()


def _train(run: TrainingRun[Ppo], sampler: RolloutSampler, start: int, steps: int) -> None:
    from spasm_hub.training.ppo.actor_critic import ActorCritic

    settings, folder, is_main = run.settings, run.folder, run.state.is_main_process
    agent = ActorCritic(run, sampler.temperature)
    counts = Counter(agent.load(folder.checkpoint(start)) if start else {})
    save_steps = settings.save_steps or (_FULL_SAVE_STEPS if settings.full else 1)
    with sampler.opened(agent.model) as roll_out, run.progress(steps, start) as progress:
        for step in range(start + 1, steps + 1):
            episodes = roll_out(step)
            records = _from_all([episode.record() for episode in episodes])
            sampler.remember(records)
            counts.update(sampler.count(records))
            sampler.check_signal(counts, records)
            samples = observe(agent, episodes, settings)
            estimates = estimate_advantages(episodes, samples, settings)
            losses = update(agent, samples, settings, step)

            entry = {"step": step, **_describe(records), **estimates, **losses}
            for name in records[0]["scores"]:  # A user's metric may be named like a figure of ours.
                scores = (score for record in records for score in record["scores"][name])
                entry[f"{name}_metric" if name in entry else name] = mean(scores)
            if is_main:
                folder.append(LOG_NAME, [entry])
                folder.append(ROLLOUTS_NAME, ({"step": step, **record} for record in records))
            progress.done = step
            run.say(_summary(entry))
            if step % save_steps == 0 or step == steps:
                if is_main:
                    agent.save(folder.checkpoint(step), dict(counts))
                run.save_checkpoint(step)
    run.export(agent.model, steps, counts)


@torch.no_grad()
def observe(agent: ActorCritic, episodes: Sequence[Episode], settings: Ppo) -> list[Sample]:
    """Reads the rollouts with the policy that played them, and with the reference."""
    samples = []
    sequences = [sequence for episode in episodes for sequence in join_turns(episode.turns)]
    for batch in batched(sequences, settings.micro_batch_size, strict=False):
        passes = zip(batch, agent.read(batch), agent.read(batch, reference=True), strict=True)
        for sequence, policy, reference in passes:
            log_ratios = (policy.log_probs - reference.log_probs).split(sequence.reply_lengths)
            kls = [float(log_ratio.sum()) for log_ratio in log_ratios]
            actions = list(map(Action, kls, policy.values.tolist(), strict=True))
            samples.append(Sample(sequence, policy.log_probs, actions))
    return samples


def estimate_advantages(
    episodes: Sequence[Episode], samples: Sequence[Sample], settings: Ppo
) -> Row:
    actions = [action for sample in samples for action in sample.actions]
    given = [reward for episode in episodes for reward in episode.rewards]
    for action, reward in zip(actions, given, strict=True):
        if reward is not None:
            action.reward = reward - settings.kl_coefficient * action.kl

    # With centred rewards a turn's value does not hang on how many turns are left. So a new critic
    # is right on average, and an episode that the responder cut off is neither praised nor blamed.
    centre = mean(_from_all([action.reward for action in actions])) or 0.0
    remaining = iter(actions)
    for episode in episodes:
        own = list(islice(remaining, len(episode.turns)))
        rewards = [None if action.reward is None else action.reward - centre for action in own]
        values = [action.value for action in own]
        advantages = gae(rewards, values, settings.gamma, settings.gae_lambda)
        for action, advantage in zip(own, advantages, strict=True):
            action.advantage, action.target = advantage, action.value + advantage

    everyones = _from_all(actions)
    scale = sqrt(fmean(action.advantage**2 for action in everyones)) or 1.0
    for action in actions:
        action.advantage /= scale
    fit = explained_variance([a.value for a in everyones], [a.target for a in everyones])
    return {"kl": fmean(action.kl for action in everyones), "explained_variance": fit}


def update(agent: ActorCritic, samples: Sequence[Sample], settings: Ppo, step: int) -> Row:
    totals = Counter[str]()
    for epoch in range(settings.update_epochs):
        shuffled = Random(derive_seed(settings.seed, step, epoch)).sample(samples, len(samples))
        for start in range(settings.minibatches):
            minibatch = shuffled[start :: settings.minibatches]
            tokens = sum(_from_all([len(sample.old_log_probs) for sample in minibatch]))
            turns = sum(_from_all([len(sample.actions) for sample in minibatch]))
            if not turns:
                continue
            for batch in batched(minibatch, settings.micro_batch_size, strict=False):
                outputs = agent.read([sample.sequence for sample in batch])
                sums = [_sums(s, *out, settings) for s, out in zip(batch, outputs, strict=True)]
                loss = sum(own["policy_loss"] / tokens + own["value_loss"] / turns for own in sums)
                agent.accelerator.backward(loss)
                for own in sums:
                    totals.update({name: value.item() for name, value in own.items()})
            if not agent.step():
                raise diverged(step)

    def total(name: str) -> float:
        return sum(_from_all([totals[name]]))

    per_token = ("policy_loss", "clip_fraction", "update_kl")
    losses = {name: total(name) / total("tokens") for name in per_token}
    return losses | {"value_loss": total("value_loss") / total("turns")}


def _sums(sample: Sample, log_probs: Tensor, values: Tensor, settings: Ppo) -> dict[str, Tensor]:
    """One sample's losses and diagnostics. Each token of a turn shares that turn's advantage."""
    tensor = values.new_tensor
    advantages, old_values, targets = tensor(
        [(action.advantage, action.value, action.target) for action in sample.actions]
    ).T
    advantages = advantages.repeat_interleave(tensor(sample.sequence.reply_lengths).long())
    log_ratio = log_probs - sample.old_log_probs
    ratio = log_ratio.exp()
    return {
        "policy_loss": policy_loss(ratio, advantages, settings.clip).sum(),
        "value_loss": value_loss(values, old_values, targets, settings.value_clip).sum(),
        "clip_fraction": ((ratio - 1).abs() > settings.clip).sum(),
        "update_kl": (ratio - 1 - log_ratio).sum(),
        "tokens": tensor(len(ratio)),
        "turns": tensor(len(values)),
    }


def _describe(records: Sequence[Row]) -> Row:
    rewards = [reward for record in records for reward in record["rewards"]]
    return {
        "reward": mean(rewards),
        "substance": mean(share for record in records for share in record["substance"] or ()),
        "reply_tokens": mean(count for record in records for count in record["reply_tokens"]),
        "unscored": rewards.count(None) / len(rewards),
        "rejected": sum(bool(record["fault"]) for record in records) / len(rewards),
    }


def _summary(entry: Row) -> str:
    names = ("reward", "kl", "clip_fraction", "explained_variance", "reply_tokens")
    parts = [f"{name} {entry[name]:.3g}" for name in names if entry[name] is not None]
    return f"Step {entry['step']:,}: {', '.join(parts).replace('_', ' ')}"


def _from_all[T](items: list[T]) -> list[T]:
    """Every process's items, in the same order on each."""
    from accelerate.utils import gather_object

    return gather_object(items)
