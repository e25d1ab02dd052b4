"""Personas that are written from real dialogues, by a recipe and by `import`."""

import json
import re
from random import Random

import pytest
from click.testing import CliRunner

import spasm_hub
from spasm_hub import SpasmError
from spasm_hub.cli import main
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.corpus.identity import split_key
from spasm_hub.corpus.records import Line, to_messages
from spasm_hub.runs.store import RunStore
from tests.support.recipes import saved, small_recipe, stored_dialogues
from tests.support.scripted import job_of, sentence

PEOPLE = 12
SHARES = {"validation": 0.25, "test": 0.3}
TERMS = {"source": "helpdesk", "license": "cc-by-4.0", "credit": "The Helpdesk Team"}


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    """Person 0 gives an e-mail address, and so changes split key when it is redacted."""
    random, rows = Random(0), []
    for n in range(PEOPLE):
        opening = f"topic{n} {sentence(random)}" + " Mail kim.b@fastmail.com" * (n == 0)
        said = [
            Line("client", opening),
            Line("responder", "Go on."),
            Line("client", sentence(random)),
        ]
        rows.append(
            {"messages": to_messages(said), "system": "You staff the desk.", "tier": "gold"}
        )
    path = tmp_path_factory.mktemp("logs") / "logs.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture(scope="module")
def people(logs):
    spasm_hub.import_dialogues(logs, "desk", logs.parent / "people", **TERMS)
    return spasm_hub.build(logs.parent / "people", splits=SHARES)


def recipe_from(server, people, personas=None, **keys):
    personas = {"from": str(people.folder), "model": "m"} | (personas or {})
    usual = {"domains": ["advice"], "turns": {"max": 1, "detector": "none"}}
    return small_recipe(server, personas=personas, dialogues_per_persona=1) | usual | keys


def writer(server, **keys):
    model = server.spec(price={"input": 1, "output": 4}, concurrency=1)
    return {"models": {"m": model}, "personas": {"model": "m"}} | keys


def briefs(server):
    return [body for body in server.bodies if job_of(body["messages"]) == "persona_writer"]


def splits(dataset):
    """Each person's topic, which the scripted writer repeats, with the split that it is in."""
    return {
        (re.search(r"topic\d+", f"{row['scenario']} {row['messages']}")[0], split)
        for split in {shard.split for shard in dataset.shards()}
        for row in dataset.scan(None, split).collect().to_dicts()
    }


def test_each_real_dialogue_gives_one_persona_and_stays_in_its_split(server, people, tmp_path):
    recipe = recipe_from(server, people, domains=["advice", "support"], history=["ecp", "concat"])
    plan = spasm_hub.plan(recipe)
    outcome = spasm_hub.run(recipe, tmp_path / "run")
    assert (plan.personas, plan.dialogues, outcome.dialogues) == (PEOPLE, 4 * PEOPLE, 4 * PEOPLE)
    assert len(briefs(server)) == PEOPLE and "Go on." not in str(briefs(server))
    [stage] = [stage for stage in plan.stages if stage.stage == "personas"]
    [usage] = [usage for usage in outcome.usage if usage.role == "persona_writer"]
    assert (stage.requests, stage.input_tokens) == (usage.requests, usage.input_tokens)
    for dialogue in stored_dialogues(tmp_path / "run"):
        goal, told = dialogue.scenario["goal"], dialogue.briefing
        assert goal in told.client_prompt and dialogue.persona.description in told.client_prompt
        assert goal not in told.responder_prompt and dialogue.source == "helpdesk"

    made = open_dataset(tmp_path / "run")
    assert splits(made) == splits(people) and len({split for _, split in splits(made)}) == 3
    card = (made.folder / "README.md").read_text()
    assert "The Helpdesk Team" in card and "cc-by-4.0" in card
    assert "scripted wrote personas and goals from the dialogues of helpdesk." in card
    assert str(people.folder.parent) not in card + made.manifest.model_dump_json()
    assert made.manifest.recipes[0]["personas"] == {"from": "people", "model": "m"}

    both = spasm_hub.build([made.folder, people.folder], tmp_path / "both")
    assert spasm_hub.validate(both).ok and splits(both) == splits(people)
    assert [(s.name, s.personas_by) for s in both.manifest.sources] == [("helpdesk", ["scripted"])]
    for source in (tmp_path / "run", both.folder):
        with pytest.raises(SpasmError, match=r"held-out dialogues of helpdesk: test is 0.1 and"):
            spasm_hub.build(source, tmp_path / "less", splits=SHARES | {"test": 0.1})


def test_smaller_shares_need_the_train_split_and_a_later_recipe_lowers_none(
    server, people, tmp_path
):
    dataset = {"splits": {"test": 0, "validation": 0}}
    with pytest.raises(SpasmError, match=r"validation is 0 and must be at least 0\.25"):
        spasm_hub.run(recipe_from(server, people, dataset=dataset), tmp_path / "all")
    assert server.count == 0
    spasm_hub.run(recipe_from(server, people, {"split": "train"}, dataset=dataset), tmp_path / "a")
    assert splits(open_dataset(tmp_path / "a")) == {p for p in splits(people) if p[1] == "train"}

    spasm_hub.generate(recipe_from(server, people, {"split": "test"}), tmp_path / "b")
    spasm_hub.run(
        recipe_from(server, people) | {"personas": {"count": 1, "model": "m"}}, tmp_path / "b"
    )
    assert (
        not open_dataset(tmp_path / "b")
        .scan(None, "test")
        .collect()["source"]
        .drop_nulls()
        .is_empty()
    )
    assert open_dataset(tmp_path / "b").manifest.settings.splits.test == SHARES["test"]


def test_a_budget_stops_the_writing_and_no_call_is_made_twice(server, people, tmp_path):
    recipe = recipe_from(server, people, {"count": 6})
    stopped = spasm_hub.generate(recipe, tmp_path, {"budget.tokens": 3500})
    assert stopped.stopped and 0 < stopped.dialogues < 6
    assert sum(usage.input_tokens + usage.output_tokens for usage in stopped.usage) <= 3500
    assert spasm_hub.plan(recipe, out=tmp_path).stages[0].requests == 6 - stopped.dialogues
    spasm_hub.generate(recipe, tmp_path)
    grown = spasm_hub.generate(recipe, tmp_path, ["personas.count=8", "dialogues_per_persona=2"])
    assert grown.dialogues == 16 and len(briefs(server)) == 8
    assert len({(d.persona.id, d.scenario["goal"]) for d in stored_dialogues(tmp_path)}) == 8


def test_an_unusable_brief_is_counted_and_the_next_session_tries_anew(server, people, tmp_path):
    server.script = lambda body: "I cannot say." if "> topic3 " in str(body) else None
    outcome = spasm_hub.generate(recipe_from(server, people), tmp_path)
    assert outcome.dialogues == PEOPLE - 1 and outcome.coverage.failed == {"no_persona": 1}
    assert "3 × the writer's reply lacks a persona" in str(outcome)
    server.script, calls = None, len(briefs(server))
    assert spasm_hub.generate(recipe_from(server, people), tmp_path).complete
    assert len(briefs(server)) == calls + 1


def test_the_goal_reaches_the_client_of_any_domain_unless_the_recipe_has_scenarios(
    server, people, tmp_path
):
    domain = {
        "roles": {"client": "guest", "responder": "host"},
        "scenarios": [{"room": "12"}],
        "client_prompt": "{persona} You are in room {room}.",
        **dict.fromkeys(["client_reminder", "responder_reminder", "opening_cues"], "Speak."),
        "responder_prompt": "You run a hotel.",
    }
    (path := tmp_path / "hotel.yaml").write_text(json.dumps(domain))
    recipe = recipe_from(server, people, {"count": 1}, domains=[str(path)])
    spasm_hub.generate(recipe, tmp_path / "a")
    [written] = stored_dialogues(tmp_path / "a")
    assert written.scenario["goal"] in written.briefing.client_prompt
    spasm_hub.generate(recipe | {"scenarios": [{"room": "7"}]}, tmp_path / "b")
    [given] = stored_dialogues(tmp_path / "b")
    assert given.scenario == {"room": "7"} and given.persona == written.persona


def test_an_agent_is_tested_on_real_people(server, people, tmp_path):
    metric = {"name": "met", "ask": "Was this met: {goal}"}
    recipe = recipe_from(server, people, {"count": 2}, judge={"model": "m", "metrics": [metric]})
    results = spasm_hub.test(recipe, tmp_path, by="goal")
    assert [t.fields["goal"] == t.dialogue.scenario["goal"] for t in results.trials] == [True] * 2


@pytest.mark.parametrize(
    ("personas", "message"),
    [
        ({"from": "runs/x"}, "needs a `model`"),
        ({"split": "test"}, "`from`, which is not set"),
        ({"form": "runs/x"}, "unknown key 'form'.*from"),
        ({"from": "./nowhere/at/all", "model": "m"}, "does not exist"),
    ],
)
def test_a_wrong_recipe_is_refused_with_the_cause(server, personas, message):
    with pytest.raises(SpasmError, match=message):
        spasm_hub.plan(small_recipe(server, personas=personas))


def test_import_writes_personas_that_the_training_rows_follow(server, logs, people, tmp_path):
    run, options = tmp_path / "run", {"scenario_columns": ["tier"], **TERMS}
    look = spasm_hub.import_dialogues(logs, "desk", dry_run=True, write_personas=writer(server))
    assert (look.personas.personas, server.count) == (PEOPLE, 0)
    result = spasm_hub.import_dialogues(logs, "desk", run, write_personas=writer(server), **options)
    assert result.complete and (result.added, result.files[0].with_persona) == (PEOPLE, PEOPLE)
    assert look.personas.tokens == pytest.approx(result.personas.tokens, rel=0.3)
    assert "fastmail" not in str(server.bodies)

    dataset = spasm_hub.build(run, splits=SHARES)
    assert spasm_hub.validate(dataset).ok and splits(dataset) == splits(people)
    assert dataset.manifest.sources[0].personas_by == ["scripted"]
    rows = {row["id"]: row for row in dataset.scan().collect().to_dicts()}
    for target in dataset.scan("sft").collect().to_dicts():
        row, prompt = rows[target["dialogue_id"]], target["prompt"][0]["content"]
        assert [field["name"] for field in row["scenario"]] == ["goal", "tier"]
        assert row["persona"] in prompt and row["scenario"][0]["value"] in prompt
        assert row["responder_prompt"] == "You staff the desk."

    # Taken out of the dataset, by either door, a written persona keeps its split.
    keys = {split_key(row["persona_id"]) for row in rows.values()}
    dataset.scan().collect().write_parquet(table := tmp_path / "rows.parquet")
    spasm_hub.import_dialogues(table, "desk", tmp_path / "again")
    recipe = recipe_from(server, people) | {"personas": {"file": str(table)}}
    spasm_hub.generate(recipe, tmp_path / "given")
    for folder in ("again", "given"):
        assert {split_key(d.persona_id) for d in stored_dialogues(tmp_path / folder)} == keys


def test_an_import_that_a_budget_stops_goes_on_with_the_same_command(server, logs, tmp_path):
    command = ["import", str(logs), "--domain", "desk", "--out", str(tmp_path / "run")]
    command += ["--write-personas", saved(writer(server), tmp_path)]
    stopped = CliRunner().invoke(main, [*command, "--set", "budget.cost=0.004"])
    assert stopped.exit_code == 3 and "have no persona yet" in stopped.output
    with RunStore(tmp_path / "run") as store:
        assert 0 < store.count_dialogues() < PEOPLE and store.spent()[1] <= 0.004
    for _ in range(2):
        done = CliRunner().invoke(main, [*command, "--json"])
        assert done.exit_code == 0 and server.count == PEOPLE
    assert json.loads(done.stdout)["files"][0]["already_there"] == PEOPLE
    assert [bool(d.persona) for d in stored_dialogues(tmp_path / "run")] == [True] * PEOPLE


def test_a_built_dataset_gets_personas_and_keeps_its_splits(server, people, tmp_path):
    options = {"out": tmp_path, "write_personas": writer(server)}
    look = spasm_hub.import_dialogues(people.folder, dry_run=True, **options)
    assert look.waiting == spasm_hub.import_dialogues(people.folder, **options).added == PEOPLE
    assert spasm_hub.import_dialogues(people.folder, **options).files[0].already_there == PEOPLE
    dataset = spasm_hub.build(tmp_path)
    assert spasm_hub.validate(dataset).ok and splits(dataset) == splits(people)
    rows = dataset.scan().collect()
    assert rows["persona"].null_count() == 0 and rows["redacted_lines"].list.len().sum() == 1


def test_nothing_is_paid_for_an_import_that_cannot_work(server, logs, tmp_path):
    with pytest.raises(SpasmError, match="names the writer"):
        spasm_hub.import_dialogues(logs, "desk", tmp_path, write_personas=small_recipe(server))
    spasm_hub.import_dialogues(logs, "desk", tmp_path)
    with pytest.raises(SpasmError, match="give a new --out"):
        spasm_hub.import_dialogues(logs, "desk", tmp_path, write_personas=writer(server))
    (own := tmp_path / "own.csv").write_text("persona,prompt,response\nYou ski.,Hi,Hello\n")
    assert spasm_hub.import_dialogues(own, "desk", tmp_path, write_personas=writer(server)).added
    assert server.count == 0


def test_redacting_a_written_persona_moves_it_to_no_other_split(
    server, logs, tmp_path, monkeypatch
):
    """As when a later release finds a kind of detail that the writer's check did not know."""
    monkeypatch.setattr("spasm_hub.generation.persona_briefs.redact", lambda text: (text, []))
    brief = "Persona: You are ann.c@fastmail.com.\nManner: You are curt.\nGoal: You want {}."
    server.script = lambda body: brief.format(body["messages"][-1]["content"].split("> ")[1][:30])
    spasm_hub.import_dialogues(logs, "desk", tmp_path, write_personas=writer(server))
    rows = spasm_hub.build(tmp_path).scan().collect()
    assert rows["persona"].str.starts_with("You are [email]. You are curt.").all()
    before = {split_key(dialogue.persona_id) for dialogue in stored_dialogues(tmp_path)}
    assert set(map(split_key, rows["persona_id"])) == before and len(before) == PEOPLE
    assert spasm_hub.validate(tmp_path).ok
