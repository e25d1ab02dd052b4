import json

import pytest

from spasm_hub import SpasmError, build, plan, validate
from spasm_hub.builder.filtering import check_where
from spasm_hub.builder.summary import summary
from spasm_hub.corpus.dataset_settings import DatasetSettings
from spasm_hub.corpus.manifest import Filter
from spasm_hub.corpus.metrics import MetricDeclaration
from tests.support.folders import contents
from tests.support.recipes import small_recipe
from tests.support.runs import make_dataset, make_dialogue, make_run, store_dialogues

SMALL = {"personas": 8, "domains": ["advice"], "histories": ["ecp"]}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    run = make_run(tmp_path_factory.mktemp("run"), **SMALL)
    return build(store_dialogues(run, make_dialogue("Nobody judged this.", "No.")))


def test_a_filter_keeps_rows_as_they_are_and_accounts_for_the_others(whole, tmp_path, monkeypatch):
    monkeypatch.setattr("spasm_hub.builder.runs.BATCH_BYTES", 9000)
    run, where = whole.folder.parent, "prompt_to_line = 1 AND (repetition < 0.3 OR id = 'select')"
    rows = whole.scan().collect().to_dicts()
    wanted = [row for row in rows if row["prompt_to_line"] == 1 and row["repetition"] < 0.3]
    assert 0 < len(wanted) < 16
    dataset = build(run, tmp_path / "out", where=where)
    assert dataset.scan().collect().to_dicts() == wanted
    for config, column, key in [("kto", "dialogue_id", "id"), ("personas", *["persona_id"] * 2)]:
        assert set(dataset.scan(config).collect()[column]) == {row[key] for row in wanted}
    removed = 17 - len(wanted)
    assert dataset.manifest.filters == [
        Filter(where=where, tested=17, removed=removed, undecided=1)
    ]
    assert f"removed {removed} of 17 dialogues, 1 of them for a null value" in summary(dataset)
    gone = [json.loads(line) for line in (run / "kept_out.jsonl").read_text().splitlines()]
    assert {entry["id"] for entry in gone} == {r["id"] for r in rows if r not in wanted}
    assert validate(dataset).ok

    again = build(dataset.folder, tmp_path / "again", where="num_turns >= 2")
    assert [one.tested for one in again.manifest.filters] == [17, len(wanted)]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("repetiton < 0.3", "Did you mean 'repetition'.*columns are: id, persona_id"),
        ('stop_reason = "natural"', "'natural' is no column.*single quotes"),
        ("echo = 0 drift", "not valid SQL"),
        ("echo = 0; DROP TABLE dialogues", "not valid SQL"),
        ("echo", "not true or false"),
        ("stop_reason > 3", "cannot compare"),
        ("drift < avg(drift)", "one dialogue at a time"),
        ("id IN (SELECT id FROM read_csv('ids.csv'))", "no SELECT"),
        ("echo = 7", r"None of the 17 dialogues meets 'echo = 7' \(1 lack a value"),
        ("false", "None of the 17"),
        ("(" * 400 + "true" + ")" * 400, "not valid SQL"),
        (" OR ".join(["echo = 7"] * 800), "past the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_or_empty_filter_leaves_the_old_build(whole, where, message):
    before = contents(whole.folder)
    with pytest.raises(SpasmError, match=message):
        build(whole.folder.parent, where=where)
    assert contents(whole.folder) == before


def test_a_recipes_filter_applies_unless_overridden_and_never_to_another_run(whole, tmp_path):
    dataset = make_dataset(
        tmp_path, seed=1, settings=DatasetSettings(where="num_turns = 4"), **SMALL
    )
    assert set(dataset.scan().collect()["num_turns"]) == {4}
    assert len(build(tmp_path, where="").scan().collect()) == 16
    with pytest.raises(SpasmError, match=r"differ in dataset\.where.*Choose with --where"):
        build([tmp_path, whole.folder.parent])


def test_a_recipes_filter_is_checked_against_its_own_metrics():
    own = MetricDeclaration(name="met", column="met", title="Met", meaning="", method="verdict")
    check_where("met = 1 AND repetition < 0.3", [own])
    with pytest.raises(SpasmError, match="'met' is no column"):
        check_where("met = 1", [])


def test_the_card_does_not_claim_an_inputs_filter_for_the_other_inputs(whole, tmp_path):
    filtered = build(whole.folder, tmp_path / "filtered", where="num_turns > 2")
    merged = build([filtered.folder, whole.folder], tmp_path / "merged")
    cards = [(one.folder / "README.md").read_text() for one in (filtered, merged)]
    assert ["holds only for the dialogues" in card for card in cards] == [False, True]


def test_a_filter_on_a_metric_that_the_recipe_does_not_judge_is_refused_before_any_call(server):
    recipe = small_recipe(server, ["line_to_line"], dataset={"where": "prompt_to_line > 0.5"})
    with pytest.raises(SpasmError, match="'prompt_to_line' is no column"):
        plan(recipe)
