"""Learning from people's logs, and being measured against them."""

import json
from random import Random

import pytest
from click.testing import CliRunner

from spasm_hub import Simulator, SpasmError, evaluate
from spasm_hub.cli import main
from spasm_hub.generation.leaving import SIGNAL
from spasm_hub.judging.judges.discriminator import Discriminator
from spasm_hub.training import kto, sft
from spasm_hub.training.data import open_data
from spasm_hub.training.evaluation.ending_f1 import ending_f1
from spasm_hub.training.examples import IGNORED, TurnEncoder
from tests.support.people import casual, formal, people_dataset
from tests.support.recipes import saved
from tests.support.runs import make_dialogue
from tests.support.tiny_models import tiny_tokenizer


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    return people_dataset(tmp_path_factory.mktemp("people"))


@pytest.fixture
def simulators(recipe, server):
    def script(body):
        random = Random(str(body))
        if body["model"] == "stiff":
            return formal(random)
        if body["model"] == "alike":
            return SIGNAL if body["messages"][-1]["content"] == "All sorted." else casual(random)
        return "Tell me more."

    server.script = script
    recipe["models"] |= {name: server.spec(model=name) for name in ("stiff", "alike")}
    return recipe | {"judge": {}}


def test_models_take_the_places_of_held_out_people(people, simulators, server, tmp_path):
    found = evaluate(["stiff", "alike"], out=tmp_path, human=people.folder, recipe=simulators)
    stiff, alike = found.human_likeness["models"].values()
    assert stiff["auc"]["value"] > 0.95 and alike["auc"]["low"] < 0.5
    assert (stiff["ending_f1"]["value"], alike["ending_f1"]["value"]) == (0, 1)
    assert 0 < found.human_likeness["people_vs_people"]["ending_f1"]["value"] < 1
    assert "truly appreciate" in str(found) and "Half of the people" in str(found)
    records = map(json.loads, (tmp_path / "dialogues.jsonl").read_text().splitlines())
    held_out = set(people.scan(split="test").collect()["persona_id"])
    assert {record["persona_id"] for record in records} == held_out
    told = {b["messages"][0]["content"] for b in server.bodies if b["model"] == "alike"}
    assert sum("topic" in prompt for prompt in told) > len(held_out) / 2

    calls = len(server.bodies)
    arguments = [
        "evaluate",
        "stiff",
        "alike",
        "--human",
        people.folder,
        "--out",
        tmp_path,
        "--json",
    ]
    arguments += ["--recipe", saved(simulators, tmp_path)]
    again = json.loads(CliRunner().invoke(main, list(map(str, arguments))).stdout)
    assert again["human_likeness"] == found.human_likeness and len(server.bodies) == calls


def test_another_dataset_keeps_its_personas(people, dataset, simulators, tmp_path):
    keys = {"recipe": simulators, "lengths": 4, "personas": 12}
    names = ["expression", "human_likeness"]
    simulators["judge"] = {"embedder": "scripted"}
    found = evaluate("stiff", dataset, out=tmp_path, human=people.folder, metrics=names, **keys)
    assert sum(found.setting["personas"].values()) == found.human_likeness["people"] == 12
    (row,) = found.rows
    assert row["human_likeness"]["value"] < 0.2 and row["expression"]["n"] == 12


def test_too_few_held_out_people_are_refused_before_any_call(simulators, server, tmp_path):
    few = people_dataset(tmp_path / "few", count=12).folder
    with pytest.raises(SpasmError, match="needs 10 held-out dialogues"):
        evaluate("stiff", out=tmp_path / "out", human=few, recipe=simulators)
    assert not server.bodies


def test_the_ending_f1_counts_lines():
    real = [make_dialogue(*["Hm."] * 6, persona=f"No. {n}", history="imported") for n in range(2)]
    assert ending_f1(real, [{3}, {1, 2}])["value"] == pytest.approx(2 * 1 / (2 + 3))


@pytest.mark.parametrize("endings", [True, False])
def test_only_natural_endings_are_targets(dataset, endings):
    data, tokenizer = open_data(dataset, "advice"), tiny_tokenizer()
    row = next(row for row in data.rows("train") if row["prompt_to_line"] == 1)
    rows = [row | {"stop_reason": reason} for reason in ("natural", "max_turns")]
    encoder = TurnEncoder(tokenizer, endings=endings)
    natural, cut = (
        tokenizer.decode([at for at in example["labels"] if at != IGNORED])
        for example in sft.examples(rows, data.metrics, encoder)
    )
    assert (natural.count(SIGNAL), cut.count(SIGNAL)) == (endings, 0)
    examples = kto.examples(rows, data.metrics, encoder)
    leaving = [e["label"] for e in examples if SIGNAL in tokenizer.decode(e["completion_ids"])]
    assert leaving == [True] * endings


def test_every_imported_log_teaches_its_ending(people):
    data, encoder = open_data(people.folder, "default"), TurnEncoder(tiny_tokenizer(), endings=True)
    examples = list(sft.examples(data.rows("train"), data.metrics, encoder))
    assert encoder.counts["endings"] == len(examples) > 0


@pytest.mark.real_model
def test_a_trained_simulator_leaves_when_its_matter_is_settled(people, train, tmp_path):
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    keys = {"max_steps": 14, "batch_size": 1, "learning_rate": 1e-3}
    trained = train("sft", tmp_path, people.folder, model, "default", **keys)
    assert trained.counts["endings"] == len(people.scan(split="train").collect())
    assert SIGNAL in (tmp_path / "README.md").read_text()
    with Simulator("You are Ana.", str(tmp_path), detector="none", temperature=0) as user:
        user.start()
        assert not user.reply("Tell me more.").done
        assert user.reply("All sorted.") == ("", True)


def test_the_discriminator_follows_the_policy_also_after_a_resume(
    people, train, tmp_path, monkeypatch
):
    fitted = []

    def fit(self, simulated, others, real=Discriminator.__init__):
        fitted.append(([one.lines for one in simulated if one.lines], others))
        real(self, simulated, others)

    monkeypatch.setattr(Discriminator, "__init__", fit)
    keys = {"dataset": people.folder, "config": "default", "reward": "human_likeness"}
    keys |= {"batch_size": 8, "utterances": 4}
    whole = train("ppo", tmp_path / "whole", **keys).log
    train("ppo", tmp_path / "resumed", max_steps=1, **keys)
    assert train("ppo", tmp_path / "resumed", **keys).log == whole
    (first, others), (second, _), _, (after_resume, _) = fitted
    assert second == after_resume and len(first) < len(second) and first[0] in second
    assert {one.id for one in others} == set(people.scan(split="train").collect()["id"])
    assert 0 < whole[0]["human_likeness"] < 0.5
