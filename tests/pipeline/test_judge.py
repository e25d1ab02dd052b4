import pytest

import spasm_hub
from spasm_hub import SpasmError
from spasm_hub.runs.store import RunStore
from tests.support.chat_server import error
from tests.support.recipes import ALL_METRICS, small_recipe, stored_scores
from tests.support.scripted import job_of


def jobs(server, since=0):
    return [job_of(body["messages"]) for body in server.bodies[since:]]


def test_judge_scores_only_what_is_missing(server, tmp_path):
    spasm_hub.generate(small_recipe(server, ["echo"]), tmp_path)
    assert set(jobs(server)) == {"line"}
    spasm_hub.judge(tmp_path)
    calls = server.count
    spasm_hub.judge(tmp_path, small_recipe(server, ["echo", "line_to_line"]))
    assert jobs(server, calls) == ["line_to_line"] * 16
    assert all(
        set(scores) == {"echo", "line_to_line"} for scores in stored_scores(tmp_path).values()
    )


def test_null_verdicts_are_counted_and_asked_again_alone(server, tmp_path):
    def mumbles_on_last_lines(body):
        return "Hmm." if "Does line 5 " in body["messages"][-1]["content"] else None

    server.script = mumbles_on_last_lines
    spasm_hub.generate(small_recipe(server, ["line_to_line"]), tmp_path)
    assert spasm_hub.judge(tmp_path).unscored == 8
    calls, server.script = server.count, None
    assert spasm_hub.judge(tmp_path).unscored == 0
    assert server.count - calls == 8


def test_questions_and_first_answers_are_paid_for_once_a_persona(server, tmp_path):
    pairings = [{"client": "m", "responder": "m"}]
    recipe = small_recipe(server, ALL_METRICS, pairings=pairings)
    spasm_hub.run(recipe, tmp_path)
    spasm_hub.run(recipe, tmp_path, ["dialogues_per_persona=3"])
    assert jobs(server).count("questions") == 4
    assert jobs(server).count("probe") == 4 * 3 + 12 * 3 * 3
    assert jobs(server).count("quiz") == 12 * 3


def test_each_judge_keeps_its_own_scores_and_a_failed_one_hides_none(server, tmp_path):
    recipe = small_recipe(server, ["prompt_to_line"])
    spasm_hub.generate(recipe, tmp_path)
    spasm_hub.judge(tmp_path)
    spasm_hub.judge(tmp_path, recipe, ["judge.verdict=fast"])
    server.script = lambda _: error(404, "No such model.")
    with pytest.raises(SpasmError, match="No such model"):
        spasm_hub.judge(tmp_path, recipe, ["models.m.model=typo"])
    with RunStore(tmp_path) as store:
        assert [judge.name for _, judge in store.judges()] == ["scripted:reasoned", "scripted:fast"]
    results = [scores["prompt_to_line"] for scores in stored_scores(tmp_path).values()]
    values = {round(turn["prompt_to_line"], 2) for result in results for turn in result["turns"]}
    assert len(values) == 2 and 0 < min(values) < 0.5 < max(values) < 1  # Fast verdicts' chances.


def test_a_folder_with_nothing_to_judge_says_so(tmp_path):
    with pytest.raises(SpasmError, match="not a run folder"):
        spasm_hub.judge(tmp_path)


def test_a_given_persona_gets_one_set_of_questions_in_all_its_domains(server, tmp_path):
    (people := tmp_path / "people.csv").write_text("persona\nYou are Ana.\n")
    server.latency = 0.01
    spasm_hub.run(small_recipe(server, ["qa"], personas={"file": people}), tmp_path)
    assert jobs(server).count("questions") == 1


def test_another_model_does_not_inherit_the_revision_that_the_run_looked_up(
    server, tmp_path, monkeypatch
):
    def pin(spec, known):
        revision = spec.revision or known.setdefault(spec.model, f"{spec.model}-1")
        return spec.model_copy(update={"revision": revision})

    monkeypatch.setattr("spasm_hub.runs.session.pin_revision", pin)
    spasm_hub.generate(small_recipe(server, ["echo"], {"model": "a"}), tmp_path)
    outcome = spasm_hub.judge(tmp_path)
    assert outcome.judge == "a@a-1:reasoned" and "The judge a scored all" in str(outcome)
    assert spasm_hub.judge(tmp_path, None, ["models.m.model=b"]).judge == "b@b-1:reasoned"


def test_drift_is_probed_with_the_runs_replies_under_another_recipe(server, tmp_path):
    spasm_hub.generate(small_recipe(server, replies={"max_tokens": 77}), tmp_path)
    spasm_hub.judge(tmp_path, small_recipe(server, ["drift"], replies={"max_tokens": 500}))
    probes = [body for body in server.bodies if job_of(body["messages"]) == "probe"]
    assert {body["max_tokens"] for body in probes} == {77}
