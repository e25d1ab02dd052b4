"""A run folder whose recipe loses a metric, or names one model on two servers."""

import pytest

import spasm_hub
from spasm_hub.corpus.dataset import open_dataset
from tests.support.chat_server import ChatServer
from tests.support.recipes import saved, small_recipe, stored_dialogues
from tests.support.scripted import job_of

HARSH = {"name": "harsh", "per": "line", "ask": "Is it perfect?"}
KIND = {"name": "kind", "per": "line", "ask": "Is it kind?"}


def recipe_of(server, *metrics):
    def script(body):
        verdict = "Verdict: No" if "perfect?" in str(body) else "Verdict: Yes"
        return verdict if job_of(body["messages"]) == "question" else None

    server.script = script
    return small_recipe(server, metrics, personas={"count": 2}, dialogues_per_persona=1)


def targets(folder):
    return sum(
        shard.rows for shard in spasm_hub.build(folder).manifest.shards if shard.table == "sft"
    )


def test_a_removed_metric_keeps_its_scores_and_selects_no_rows(server, tmp_path):
    spasm_hub.run(recipe_of(server, HARSH, KIND), tmp_path)
    assert targets(tmp_path) == 0
    calls = server.count
    spasm_hub.run(recipe_of(server, KIND), tmp_path)
    assert targets(tmp_path) == 6
    assert open_dataset(tmp_path).scan().collect()["harsh"].to_list() == [0, 0]
    spasm_hub.run(recipe_of(server, HARSH, KIND), tmp_path)
    assert targets(tmp_path) == 0 and server.count == calls


def test_judging_with_the_edited_file_removes_a_metric_and_another_file_only_adds(server, tmp_path):
    run, other = tmp_path / "run", tmp_path / "other"
    other.mkdir()
    spasm_hub.run(saved(recipe_of(server, HARSH), tmp_path), run)
    spasm_hub.judge(run, saved(recipe_of(server, KIND), other))
    assert targets(run) == 0
    spasm_hub.judge(run, saved(recipe_of(server, KIND), tmp_path))
    assert targets(run) == 6


@pytest.fixture
def second():
    with ChatServer(lambda body: f"The second server has seen {len(body['messages'])}.") as running:
        yield running


def two_servers(server, second, **keys):
    return small_recipe(
        server,
        models={"m": server.spec(), "twin": second.spec()},
        personas={"count": 2, "shared": True},
        dialogues_per_persona=1,
        turns={"max": 1, "detector": "none"},
        judge={"metrics": []},
        **keys,
    )


def test_two_servers_with_one_model_name_each_answer_for_themselves(server, second, tmp_path):
    pairings = [{"client": "m", "responder": name} for name in ("m", "twin")]
    recipe = two_servers(server, second, pairings=pairings)
    spasm_hub.generate(recipe, tmp_path)
    said = {(d.pairing, "second" in d.lines[1].text) for d in stored_dialogues(tmp_path)}
    assert said == {("m/m", False), ("m/twin", True)}

    # They keep their identities when they move and change places.
    calls = server.count, second.count
    swapped = {"twin": server.spec(), "m": second.spec()}
    assert spasm_hub.generate(recipe | {"models": swapped}, tmp_path).dialogues == 4
    assert (server.count, second.count) == calls


def test_a_server_that_is_added_later_gets_none_of_the_firsts_calls(server, second, tmp_path):
    recipe = two_servers(server, second)
    spasm_hub.generate(recipe | {"models": {"m": server.spec()}}, tmp_path)
    later = {"models": dict(reversed(recipe["models"].items()))}
    spasm_hub.generate(
        recipe | later | {"pairings": {"client": "m", "responder": "twin"}}, tmp_path
    )
    assert second.count == 2


def test_a_judge_on_the_other_server_is_another_judge_and_probes_reach_the_client(
    server, second, tmp_path
):
    second.script = None
    recipe = two_servers(server, second, pairings={"client": "twin", "responder": "twin"})
    spasm_hub.generate(recipe, tmp_path)
    judges = []
    for name in ("m", "twin"):
        before = second.count
        judge = {"model": name, "metrics": ["qa"]}
        judges.append(spasm_hub.judge(tmp_path, recipe | {"judge": judge}).judge)
        assert second.count > before
    assert judges == ["scripted:reasoned", "scripted@server-2:reasoned"]
    assert not any(job_of(body["messages"]) in ("qa", "quiz") for body in server.bodies)
