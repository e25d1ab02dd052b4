"""Two run folders and a dataset of format 2, made with the scripted model.

`format_2` is a finished run, with two imported dialogues, and its dataset. A budget stopped
`format_2_unfinished`; its `requests.json` has a hash of each request that it had `made`, and of
those that were `left`. Every later release must open them whole. Never write them again.
"""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from datasets import load_dataset

import spasm_hub
from spasm_hub.common.hashing import digest
from spasm_hub.corpus.dataset import open_dataset
from tests.support.recipes import ALL_METRICS, small_recipe, stored_dialogues, stored_scores

HERE = Path(__file__).parent
STOPPED = HERE / "format_2_unfinished"
GOAL_MET = {"name": "goal_met", "per": "dialogue", "ask": "Did the client manage to {aim}?"}
KIND = {"name": "kind", "per": "line", "speaker": "responder", "ask": "Is it kind?"}
METRIC_NAMES = {*ALL_METRICS, "goal_met", "kind"}


def its_recipe(server):
    return small_recipe(
        server,
        [*ALL_METRICS, GOAL_MET, KIND],
        {"price": {"input": 1, "output": 4}},
        domains=["advice"],
        scenarios=[{"aim": "choose a flat"}, {"aim": "ask for a raise"}],
        history=["ecp", "concat"],
        personas={"count": 3, "model": "m"},
        dialogues_per_persona=1,
        turns={"lengths": [6]},
        dataset={"license": "cc-by-4.0", "splits": {"validation": 0, "test": 0.4}},
    )


def hashes(server):
    return sorted(digest(body["messages"], body.get("seed"))[:12] for body in server.bodies)


@pytest.fixture
def finished(tmp_path):
    return shutil.copytree(HERE / "format_2", tmp_path / "run")


@pytest.fixture
def stopped(tmp_path):
    return shutil.copytree(STOPPED, tmp_path / "run")


def test_the_dataset_is_valid_and_loads(finished, tmp_path):
    result = spasm_hub.validate(finished)
    assert (result.errors, result.dialogues) == ([], 8)
    rows = load_dataset(str(finished / "dataset"), "no_ecp", cache_dir=tmp_path / "cache")
    assert sum(rows.num_rows.values()) == 3


def test_the_run_holds_its_dialogues_under_the_same_ids_with_their_scores(finished):
    dialogues, scores = stored_dialogues(finished), stored_scores(finished)
    unredacted = open_dataset(finished).scan().filter(pl.col("redacted_lines").list.len() == 0)
    assert len(dialogues) == 8
    assert len({one.id for one in dialogues} & set(unredacted.collect()["id"])) == 7
    generated = [set(scores[one.id]) for one in dialogues if one.history != "imported"]
    assert generated == [METRIC_NAMES] * 6


@pytest.mark.parametrize("source", ["", "dataset"])
def test_a_rebuild_keeps_every_row_in_its_config_and_split(finished, source, tmp_path):
    old, new = open_dataset(finished), spasm_hub.build(finished / source, tmp_path / "new")
    for config in old.manifest.configs:
        for split in {shard.split for shard in old.shards(config)}:
            rows = old.scan(config, split).collect()
            assert new.scan(config, split).select(rows.columns).collect().equals(rows)
    for record in ("recipes", "judge", "usage", "tallies", "sources", "coverage", "licenses"):
        assert getattr(new.manifest, record) == getattr(old.manifest, record)


def test_the_finished_run_needs_no_call(server, finished):
    assert spasm_hub.generate(its_recipe(server), finished).dialogues == 8
    assert server.count == 0


def test_the_stopped_run_resumes_with_exactly_the_calls_that_it_had_left(server, stopped):
    then = json.loads((STOPPED / "requests.json").read_text())
    plan = spasm_hub.plan(its_recipe(server), out=stopped)
    assert plan.dialogues_done == then["dialogues_made"]
    outcome = spasm_hub.run(its_recipe(server), stopped)
    assert not set(hashes(server)) & set(then["made"])
    assert hashes(server) == then["left"]
    assert sorted(dialogue.id for dialogue in stored_dialogues(stopped)) == then["dialogues"]
    assert outcome.complete and outcome.cost == pytest.approx(then["whole_cost"])
    assert [set(scores) for scores in stored_scores(stopped).values()] == [METRIC_NAMES] * 6
