import json
from statistics import fmean

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM

from spasm_hub import SpasmError, train_ppo
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.engines.base import Completion
from spasm_hub.engines.transformers import TransformersEngine
from spasm_hub.runs.store import RunStore
from spasm_hub.training.examples import IGNORED
from spasm_hub.training.ppo import trainer as ppo
from spasm_hub.training.ppo.rollouts import sampled_turn
from tests.support.scripted import ScriptedEngine, job_of
from tests.support.tiny_models import tiny_tokenizer


@pytest.fixture
def train(dataset, model, recipe, tmp_path):
    def run(**options):
        usual = {"recipe": recipe, "max_steps": 1, "batch_size": 4}
        return train_ppo(dataset, "advice", model, tmp_path / "out", **usual | options)

    return run


def rollouts(trained):
    return list(map(json.loads, (trained.folder / "rollouts.jsonl").read_text().splitlines()))


def share_of_a(dialogue):
    return [text.count("a") / len(text) for _, text in dialogue.lines[::2]]


def test_ppo_raises_a_simple_reward(train):
    options = {"max_steps": 14, "batch_size": 8, "learning_rate": 0.008, "update_epochs": 1}
    log = train(reward_function=share_of_a, guards=False, **options).log
    first, last = (fmean(entry["reward"] for entry in part) for part in (log[:2], log[-2:]))
    assert last > first + 0.2
    assert log[0]["kl"] == 0 and log[-1]["kl"] > 0.5
    assert any(entry["clip_fraction"] > 0 for entry in log)
    assert all(entry["reply_tokens"] > 1 for entry in log)


def test_the_critic_learns_and_its_fit_is_logged(train, monkeypatch):
    errors, fits = [], []

    def update(agent, samples, *others, real=ppo.update):
        losses = real(agent, samples, *others)
        before, targets = np.array([(a.value, a.target) for s in samples for a in s.actions]).T
        with torch.no_grad():
            after = torch.cat([out.values for out in agent.read([s.sequence for s in samples])])
        errors.append([np.mean((values - targets) ** 2) for values in (before, after.numpy())])
        fits.append(1 - np.var(targets - before) / np.var(targets))
        return losses

    monkeypatch.setattr(ppo, "update", update)
    options = {"learning_rate": 1e-12, "critic_learning_rate": 1e-3, "minibatches": 1}
    log = train(reward_function=share_of_a, guards=False, max_steps=2, **options).log
    assert all(after < before for before, after in errors)
    assert [entry["explained_variance"] for entry in log] == pytest.approx(fits)
    assert fits[0] == 0 and abs(fits[1]) > 1e-5  # Only a new critic is constant.


def test_it_trains_on_the_sampled_ids_at_their_temperature(train, model, monkeypatch):
    sampled, seen = [], []

    async def complete(engine, request, real=TransformersEngine.complete):
        sampled.append(await real(engine, request))
        return sampled[-1]

    def update(agent, samples, *others, real=ppo.update):
        seen.extend(samples)
        return real(agent, samples, *others)

    monkeypatch.setattr(TransformersEngine, "complete", complete)
    monkeypatch.setattr(ppo, "update", update)
    options = {"update_epochs": 1, "minibatches": 1, "batch_size": 8}
    (entry,) = train(overrides={"replies.temperature": 1.6}, **options).log

    tokenizer = tiny_tokenizer()
    assert any(tokenizer.encode(c.text.strip()) != c.sampled_ids[:-1] for c in sampled)
    trained_on = []
    base = AutoModelForCausalLM.from_pretrained(model)
    for sample in seen:
        ids, labels = torch.tensor(sample.sequence.input_ids), torch.tensor(sample.sequence.labels)
        ends = ((labels != IGNORED) & (labels.roll(-1) == IGNORED)).nonzero()[:, 0] + 1
        trained_on += [ids[:end].tolist() for end in ends]
        log_probs = (base(ids[None]).logits[0, :-1] / 1.6).log_softmax(-1)
        expected = log_probs.gather(1, ids[1:, None])[labels[1:] != IGNORED, 0]
        torch.testing.assert_close(sample.old_log_probs, expected, atol=1e-4, rtol=0)
    assert sorted(trained_on) == sorted([*c.prompt_ids, *c.sampled_ids] for c in sampled)
    assert len(seen) < len(sampled)  # Turns share a sequence wherever the ids allow.
    assert entry["update_kl"] < 1e-9 and entry["clip_fraction"] == 0  # The first ratio is 1.


def test_a_trimmed_half_sentence_is_no_target():
    tokenizer = tiny_tokenizer()
    ids = tokenizer.encode(" I bake. And th")
    turn = sampled_turn(Completion("", True, 0, 0, [1], ids), tokenizer, "I bake.")
    assert tokenizer.decode(turn.reply_ids) == " I bake."


def test_rollouts_are_whole_dialogues_on_training_personas(train, dataset, server):
    trained = train(
        utterances=6, batch_size=12, reward="prompt_to_line=3,line_to_line", guards=False
    )
    personas = set(open_dataset(dataset).scan("advice", "train").collect()["persona_id"])
    records = rollouts(trained)
    assert len({record["persona_id"] for record in records} & personas) == 12
    whole = [record for record in records if not record["fault"]]
    assert whole and all(len(record["messages"]) == 5 for record in whole)
    for record in whole:
        fits, agrees = record["scores"]["prompt_to_line"], record["scores"]["line_to_line"]
        later = [(3 * a + b) / 4 for a, b in zip(fits[1:], agrees[1:], strict=True)]
        assert record["rewards"] == [fits[0], *later]
    failed = [record for record in records if record["fault"]]
    assert {record["rewards"][-1] for record in failed} == {0}
    assert trained.counts["rejected_replies"] == len(failed)
    asked = [body["messages"] for body in server.bodies if job_of(body["messages"]) == "line"]
    assert not any(record["persona"] in str(asked) for record in records)


@pytest.mark.parametrize("is_faulty", [False, True])
def test_every_shipped_metric_pays_for_the_better_line(train, recipe, server, is_faulty):
    def script(body):
        job = job_of(body["messages"])
        if job == "echo":
            return f"So.\nVERDICT: {1 if is_faulty else 'NONE'}"
        return f"So.\nVERDICT: {'NO' if is_faulty else 'YES'}" if job == "question" else None

    async def answer(dialogue, index, probe, context):
        return "garden " * 9 if index is None or not is_faulty else "river " * 9

    recipe["judge"]["embedder"], server.script = "scripted", script
    names = ["echo", "drift", "informativeness", "adaptivity"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("spasm_hub.judging.metrics.drift._answer", answer)
        (entry,) = train(reward=",".join([*names, "qa=1e-9"]), guards=False).log
    assert [entry[name] for name in names] == pytest.approx([1 - is_faulty] * 4, abs=0.02)
    assert entry["reward"] < 0.02 if is_faulty else entry["reward"] > 0.5
    assert entry["qa"] is not None


def length_of_reply(dialogue):
    return [len(text) / 1000 for speaker, text in dialogue.lines if speaker == "responder"]


def test_a_users_own_metrics_are_rewards(train, recipe, server):
    recipe["judge"]["metrics"] = [
        {"name": "kl", "per": "line", "function": share_of_a, "better": "lower"},
        {"name": "reply", "per": "line", "speaker": "responder", "function": length_of_reply},
        {"name": "warm", "ask": "How warm is this {occupation}?", "scale": [1, 5]},
    ]
    server.script = lambda b: "So.\nVERDICT: 4" if job_of(b["messages"]) == "question" else None
    trained = train(reward="kl=2,reply,warm", guards=False, batch_size=8)
    whole = [record for record in rollouts(trained) if not record["fault"]]
    assert whole
    for record in whole:
        texts = [message["content"] for message in record["messages"]]
        expected = [
            (2 * (1 - said.count("a") / len(said)) + len(reply) / 1000 + 0.75) / 4
            for said, reply in zip(texts[::2], texts[1::2], strict=True)
        ]
        assert record["rewards"] == pytest.approx(expected)
    assert trained.log[0]["kl"] == 0 and trained.log[0]["kl_metric"] > 0.5

    recipe["judge"]["metrics"][2]["ask"] = "How cold is it?"
    with pytest.raises(SpasmError, match=r"own_metrics\.warm was"):
        train(reward="kl=2,reply,warm", guards=False, batch_size=8, max_steps=2)


def test_a_function_needs_no_judge_and_an_agent_can_be_the_responder(train, recipe):
    recipe["models"]["agent"] = {"engine": "python", "function": lambda chat: f"{len(chat)} so far"}
    recipe["pairings"] = [{"client": "scripted", "responder": "agent"}]
    recipe["judge"] = {"metrics": [{"name": "share", "per": "line", "function": share_of_a}]}
    trained = train(reward="share")
    assert "1 so far" in str(rollouts(trained)) and trained.counts["scored_lines"]


@pytest.mark.parametrize(
    ("keys", "device"),
    [
        ({"engine": "vllm"}, None),
        ({"engine": "transformers", "replicas": 2}, None),
        ({"engine": "transformers"}, "cpu"),
    ],
)
def test_only_an_engine_that_takes_a_device_is_given_one(
    train, recipe, model, keys, device, monkeypatch
):
    opened = []

    def open_engine(spec, *_):
        opened.append(spec)
        return ScriptedEngine()

    monkeypatch.setattr("spasm_hub.runs.session.open_engine", open_engine)
    recipe["models"]["scripted"] = {"model": str(model), **keys}
    del recipe["judge"]["embedder"]
    assert train(reward="prompt_to_line").counts["scored_lines"]
    assert {spec.device for spec in opened} == {device}


def test_by_default_a_perfect_verdict_does_not_pay_for_a_line_that_says_little(train):
    records = rollouts(train(reward_function=lambda d: [1] * len(d.client_indices)))
    lines = [
        (message["content"], reward)
        for record in records
        for message, reward in zip(record["messages"][::2], record["rewards"], strict=False)
    ]
    short = [reward for text, reward in lines if len(text.split()) == 1]
    assert short and max(short) <= 0.5


def test_an_unscored_turn_has_no_reward_and_no_advantage(train, monkeypatch):
    advantages = []

    def update(agent, samples, *others, real=ppo.update):
        advantages.extend(action.advantage for sample in samples for action in sample.actions)
        return real(agent, samples, *others)

    def first_only(dialogue):
        return [len(dialogue.lines[0].text) / 100, *[None] * (len(dialogue.client_indices) - 1)]

    monkeypatch.setattr(ppo, "update", update)
    trained = train(reward_function=first_only, guards=False, batch_size=8)
    rewards = [reward for record in rollouts(trained) for reward in record["rewards"]]
    assert None in rewards and trained.counts["unscored_lines"] == rewards.count(None)
    assert [advantage == 0 for advantage in advantages] == [reward is None for reward in rewards]
    assert trained.log[0]["reward"] == pytest.approx(fmean(r for r in rewards if r is not None))


def test_a_run_with_nothing_to_learn_from_stops_and_says_why(train, server):
    server.script = lambda body: None if job_of(body["messages"]) == "line" else "No idea"
    with pytest.raises(SpasmError, match="No line of the first rollouts got a score"):
        train()
    with pytest.raises(SpasmError, match=r"no usable line .*\(cut_short\)"):
        train(overrides=["replies.max_tokens=1"])
    server.script = lambda _: "500"
    with pytest.raises(SpasmError, match="Try again later"):
        train(batch_size=8, seed=1)


def test_a_resumed_run_keeps_the_judges_prompts_that_it_began_with(train, server):
    folder = train(batch_size=2).folder
    with RunStore(folder / "calls/0", "create") as store:
        texts = store.prompts()["prompt_to_line"]
        store.put_prompts("prompt_to_line", texts | {"material": f"OLDER {texts['material']}"})
    train(batch_size=2, max_steps=2)
    assert "OLDER" in str(server.bodies)


def test_a_failed_call_costs_one_dialogue(train, server):
    server.script = lambda _: "500" if server.count == 1 else None
    counts = train().counts
    assert (counts["dialogues"], counts["failed_dialogues"]) == (3, 1)


def test_a_spent_budget_stops_the_run_and_no_call_is_paid_twice(train, server):
    with pytest.raises(SpasmError, match=r"budget\.tokens is spent"):
        train(overrides=["budget.tokens=2000"])
    assert server.count and train().steps == 1
    assert len({str(body) for body in server.bodies}) == server.count


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overrides": ["replies.temperature=0"]}, "PPO learns by sampling"),
        ({"overrides": ["pairings=[]"]}, "names no responder"),
        ({"overrides": ["judge={metrics: []}"]}, "needs a judge"),
        ({"reward": "prompt-to-line"}, "Did you mean 'prompt_to_line'"),
        ({"overrides": ["judge.metrics=[{name: a, ask: '{hat}?'}]"], "reward": "a"}, "no field"),
        (
            {
                "overrides": ["models.n={engine: nli, model: x}", "judge.model=n"],
                "reward": "adaptivity",
            },
            "cannot judge adaptivity",
        ),
    ],
)
def test_a_recipe_that_cannot_serve_is_refused_at_once(train, options, message, no_weights):
    with pytest.raises(SpasmError, match=message):
        train(**options)
