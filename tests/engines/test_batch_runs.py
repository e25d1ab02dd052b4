"""Whole runs through the batch API's stand-in."""

import signal

import pytest

import spasm_hub
from spasm_hub.engines.batches import queue
from tests.support.batch_server import BatchServer
from tests.support.chat_server import error
from tests.support.recipes import saved, small_recipe, start_cli, stored_dialogues
from tests.support.scripted import scripted_reply

PRICE = {"input": 2, "output": 2}


@pytest.fixture
def batches(monkeypatch):
    monkeypatch.setattr(queue, "QUIET_SECONDS", 0.2)
    monkeypatch.setattr(queue, "FIRST_POLL_SECONDS", 0.001)
    with BatchServer() as running:
        yield running


def recipe_on(server, metrics=(), **model):
    turns = {"max": 2, "detector": "none"}
    return small_recipe(server, metrics, {"price": PRICE, "concurrency": 1, **model}, turns=turns)


def test_batches_give_the_same_judged_dialogues_at_half_the_cost(batches, tmp_path):
    metrics = ["prompt_to_line"]
    batched = spasm_hub.run(recipe_on(batches, metrics, batch=True), tmp_path / "batched")
    assert batches.count == 0 and batches.billed.total() >= 8 * 4 + 8
    assert max(batches.sizes) >= 8  # `concurrency` does not limit a batch.
    direct = spasm_hub.run(recipe_on(batches, metrics), tmp_path / "direct")
    ids = [{d.id for d in stored_dialogues(tmp_path / name)} for name in ("batched", "direct")]
    assert batched.complete and not batched.unscored and ids[0] == ids[1]
    assert batched.cost == pytest.approx(direct.cost / 2)
    assert batched.cost == pytest.approx(batches.billed_tokens / 1e6)


def test_a_kill_between_submitting_and_storing_pays_for_nothing_twice(batches, tmp_path):
    recipe = recipe_on(batches, batch=True)
    batches.hook = lambda event, _: process.kill() if event == "created" else None
    process = start_cli("generate", saved(recipe, tmp_path), "--out", tmp_path)
    process.communicate()
    assert process.returncode == -signal.SIGKILL and len(batches.batches) == 1
    batches.hook = None
    assert spasm_hub.generate(recipe, tmp_path).dialogues == 8
    batches.end_all()
    assert list(batches.billed.values()) == [1] * 8 * 4


def test_no_batch_is_submitted_past_the_budget(batches, tmp_path):
    recipe = recipe_on(batches, batch=True) | {"budget": {"tokens": 3000}}
    outcome = spasm_hub.generate(recipe, tmp_path)
    batches.end_all()
    assert not outcome.complete and 0 < batches.billed_tokens <= 3000


def test_a_budget_counts_the_batch_that_was_out_when_the_run_stopped(batches, tmp_path):
    recipe = recipe_on(batches, batch=True) | {"budget": {"cost": 0.004}}
    batches.hook = lambda event, _: (
        error(400, "No.") if event == "polled" and len(batches.batches) == 3 else None
    )
    with pytest.raises(spasm_hub.SpasmError, match="batch API failed"):
        spasm_hub.generate(recipe, tmp_path)
    batches.hook = None
    outcome = spasm_hub.generate(recipe, tmp_path)
    batches.end_all()
    assert 0 < outcome.dialogues < 8 and set(batches.billed.values()) == {1}
    assert outcome.cost == pytest.approx(batches.billed_tokens / 1e6) and outcome.cost <= 0.004


def test_a_budget_a_little_above_the_cost_adds_no_round(batches, tmp_path):
    recipe = recipe_on(batches, batch=True) | {"replies": {"max_tokens": 50}}
    cost = spasm_hub.generate(recipe, tmp_path / "free").cost
    assert spasm_hub.generate(recipe | {"budget": {"cost": 1.25 * cost}}, tmp_path).complete
    assert batches.sizes == [8] * 8


def test_a_budget_a_little_above_a_judges_cost_adds_no_round(batches, tmp_path):
    recipe = recipe_on(batches, ["prompt_to_line"], batch=True)
    made = spasm_hub.generate(recipe_on(batches), tmp_path)
    # Each of the 16 calls must have room for its longest reply.
    outcome = spasm_hub.judge(tmp_path, recipe | {"budget": {"cost": made.cost + 16 * 800 / 1e6}})
    assert outcome.judged == 8 and batches.sizes == [16]


def test_lines_far_longer_than_planned_still_leave_whole_dialogues(batches, tmp_path):
    batches.script = lambda body: " ".join(
        scripted_reply(body["messages"], body["seed"] + n) for n in range(6)
    )
    keys = {"turns": {"max": 3, "detector": "none"}, "personas": {"count": 8}}
    tokens = sum(
        row.input_tokens + row.output_tokens
        for row in spasm_hub.generate(recipe_on(batches) | keys, tmp_path / "free").usage
    )
    recipe = recipe_on(batches, batch=True) | keys | {"budget": {"tokens": int(0.7 * tokens)}}
    assert spasm_hub.plan(recipe).tokens < 0.7 * tokens
    assert 8 <= spasm_hub.generate(recipe, tmp_path).dialogues < 16
