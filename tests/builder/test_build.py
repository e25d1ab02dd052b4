import gc
import json
import os
import subprocess
import sys
from collections import Counter

import polars as pl
import pyarrow.parquet as pq
import pytest
from datasets import Features, get_dataset_config_names, load_dataset

from spasm_hub.builder.build import build
from spasm_hub.builder.configs import SpasmBuilder
from spasm_hub.builder.summary import summary
from spasm_hub.common.errors import SpasmError
from spasm_hub.corpus.records import Briefing
from spasm_hub.validation.gate import validate
from tests.support.folders import contents
from tests.support.runs import DOMAINS, make_dataset, make_dialogue, make_run, store_dialogues

WIDE = {"validation": 0.25, "test": 0.25}
SMALL = {"personas": 4, "domains": ["advice"], "histories": ["ecp"]}


def features_of(dataset, config):
    return Features.from_arrow_schema(dataset.manifest.schema_of(dataset.shards(config)[0].table))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return make_dataset(tmp_path_factory.mktemp("run"), personas=16, splits=WIDE)


@pytest.fixture(scope="module")
def loaded(built, tmp_path_factory):
    """Config -> its rows as `load_dataset` gives them, each with its split."""
    cache, configs = tmp_path_factory.mktemp("cache"), {}
    for name in get_dataset_config_names(str(built.folder)):
        splits = load_dataset(str(built.folder), name, cache_dir=cache)
        features = features_of(built, name)
        assert all(rows.features == features for rows in splits.values())
        configs[name] = [row | {"split": s} for s, rows in splits.items() for row in rows.to_list()]
    return configs


def test_load_dataset_opens_every_config_with_the_right_dialogues(loaded):
    expected = {
        "default": {(domain, "ecp"): 8 for domain in DOMAINS},
        "ecp": {(domain, "ecp"): 8 for domain in DOMAINS},
        "no_ecp": {(domain, "concat"): 8 for domain in DOMAINS},
        **{domain: {(domain, "ecp"): 8} for domain in DOMAINS},
        **{f"{domain}_no_ecp": {(domain, "concat"): 8} for domain in DOMAINS},
    }
    assert loaded.keys() == {*expected, "personas", "sft", "kto"}
    for name, counts in expected.items():
        assert Counter((row["domain"], row["history"]) for row in loaded[name]) == counts
    assert all(row["judge_model"] == "scripted-judge" for row in loaded["default"])
    assert [len(row["questions"]) for row in loaded["personas"]] == [5] * 16


def test_no_persona_is_in_two_splits_in_any_config(loaded):
    owner = {row["id"]: row["persona_id"] for row in loaded["ecp"]}
    places = {
        (row.get("persona_id") or owner[row["dialogue_id"]], row["split"])
        for rows in loaded.values()
        for row in rows
    }
    assert len(places) == 16
    assert {split for _, split in places} == {"train", "validation", "test"}


def test_each_dialogue_is_stored_once_and_the_layout_suits_the_viewer(built):
    files = list(built.folder.glob("data/*/*/*.parquet"))
    assert sum(pq.read_metadata(file).num_rows for file in files) == 64
    for shard in built.manifest.shards:
        column = pq.read_metadata(built.folder / shard.path).row_group(0).column(0)
        assert column.has_offset_index
    assert contents(built.folder).keys() == set(built.manifest.files)


def test_no_file_holds_a_local_path(built):
    assert not any(str(built.folder.parent).encode() in d for d in contents(built.folder).values())


def test_the_builder_class_gives_the_same_rows(built, loaded, tmp_path):
    builder = SpasmBuilder(built.folder, "no_ecp", cache_dir=str(tmp_path))
    builder.download_and_prepare()
    splits = builder.as_dataset()
    assert [row | {"split": s} for s in splits for row in splits[s].to_list()] == loaded["no_ecp"]


def test_a_grown_run_loads_through_a_warm_cache_and_moves_no_persona(tmp_path):
    def placed(**sizes):
        folder = make_dataset(tmp_path / "run", splits=WIDE, **SMALL | sizes).folder
        splits = load_dataset(str(folder), cache_dir=tmp_path / "cache")
        builder = SpasmBuilder(folder, cache_dir=str(tmp_path / "cache"))
        builder.download_and_prepare()
        assert builder.as_dataset().num_rows == splits.num_rows
        return {(id_, split) for split, rows in splits.items() for id_ in rows["id"]}

    before, after = placed(), placed(personas=9, dialogues_per_persona=3)
    assert (len(before), len(after)) == (8, 27)
    assert before < after


def test_the_same_run_builds_to_the_same_bytes_in_another_process(built, tmp_path):
    command = [sys.executable, "-m", "spasm_hub", "build", built.folder.parent, "--out", tmp_path]
    environment = os.environ | {"PYTHONHASHSEED": "7", "TZ": "Asia/Tokyo"}
    subprocess.run([*command, "--splits", "0.25", "0.25"], check=True, env=environment)
    assert contents(tmp_path) == contents(built.folder)


def test_large_parts_become_several_shards_of_small_row_groups(built, tmp_path, monkeypatch):
    monkeypatch.setattr("spasm_hub.builder.runs.BATCH_BYTES", 5000)
    monkeypatch.setattr("spasm_hub.builder.personas.ROWS_AT_ONCE", 3)
    monkeypatch.setattr("spasm_hub.builder.shards.ROW_GROUP_BYTES", 10_000)
    monkeypatch.setattr("spasm_hub.builder.shards.SHARD_BYTES", 10_000)
    small = build(built.folder.parent, tmp_path, splits=WIDE)
    assert len(small.shards("sft", "train")) > 1
    assert pq.read_metadata(tmp_path / small.shards("sft")[0].path).num_row_groups > 1
    for config in built.manifest.configs:
        assert small.scan(config).collect().equals(built.scan(config).collect())
    assert validate(small).ok


def test_an_unjudged_run_has_null_scores_and_no_empty_config(tmp_path):
    dataset = make_dataset(tmp_path, judged=False, **SMALL)
    assert list(dataset.manifest.configs) == ["default", "advice", "ecp", "personas", "sft"]
    rows = load_dataset(str(dataset.folder), split="train", cache_dir=tmp_path / "cache")
    assert set(rows["prompt_to_line"]) == set(rows["scored_lines"]) == {None}
    assert None not in rows["repetition"]
    assert rows.features == features_of(dataset, "default")


def test_imported_dialogues_with_no_persona(tmp_path):
    dialogue = make_dialogue("Hi.", "Yes?", persona=None, first="responder", history="imported")
    dataset = build(store_dialogues(tmp_path, dialogue))
    assert list(dataset.manifest.configs) == ["default", "advice", "sft"]
    assert validate(dataset).ok


def test_a_persona_in_two_domains_has_one_row(tmp_path):
    dialogues = [make_dialogue(f"Hi, {d}.", "Yes?", domain=d) for d in ("education", "advice")]
    personas = build(store_dialogues(tmp_path, *dialogues)).scan("personas").collect()
    assert personas["domains"].to_list() == [["advice", "education"]]


def test_faulty_dialogues_are_kept_out_and_counted(tmp_path):
    dataset = build(
        store_dialogues(
            tmp_path,
            make_dialogue("Hi.", "Yes?"),
            make_dialogue("Hi.", "Yes?", dialogue_index=1),
            make_dialogue("Hi.", "Yes?", history="concat"),
            make_dialogue("As an AI, no.", "Oh."),
            make_dialogue("Hi.", " ", history="concat"),
            make_dialogue("Hi.", domain="education"),
        )
    )
    assert sorted(dataset.scan().collect()["history"]) == ["concat", "ecp"]
    assert {(t.stage, t.reason, t.history): t.count for t in dataset.manifest.tallies} == {
        ("build", "duplicate", "ecp"): 1,
        ("build", "ai_disclosure", "ecp"): 1,
        ("build", "empty_line", "concat"): 1,
        ("build", "too_short", "ecp"): 1,
    }
    shown = summary(dataset, [tmp_path])
    assert "(ai_disclosure), such as 'As an AI, no.'" in shown
    for text in (shown, summary(dataset)):
        assert text.count("1 × the same as an earlier one (duplicate)") == 1
    assert str(log := tmp_path / "kept_out.jsonl") in shown
    assert sorted(len(json.loads(line)["messages"]) for line in log.read_text().splitlines()) == [
        1,
        2,
        2,
        2,
    ]
    assert not any(b"As an AI" in data for data in contents(dataset.folder).values())
    assert validate(dataset).ok
    build(tmp_path)
    assert len(log.read_text().splitlines()) == 4


def test_a_run_folder_that_takes_no_log_still_builds(tmp_path, capsys):
    store_dialogues(tmp_path, make_dialogue("Hi.", "Yes?"), make_dialogue("Hi."))
    (tmp_path / "kept_out.jsonl").mkdir()
    assert len(build(tmp_path).scan().collect()) == 1
    assert "Cannot write" in capsys.readouterr().err


def test_an_agents_dialogues_are_results_and_all_stay(tmp_path):
    agent = Briefing("You are a baker.", "", "Begin.")
    same = [make_dialogue("Hi.", "<think>Yes?", briefing=agent, pairing=name) for name in "ab"]
    dataset = build(store_dialogues(tmp_path, *same))
    assert sorted(dataset.scan().collect()["pairing"]) == ["a", "b"]
    assert validate(dataset).ok


def test_copies_are_counted_and_are_no_targets(tmp_path):
    worry, advice = "I keep worrying about the rent on my flat.", "Have you talked to the landlord?"
    dataset = build(
        store_dialogues(tmp_path, make_dialogue(worry, advice, advice, "Yes.", "Yes.", "Ok."))
    )
    targets = dataset.scan("sft").collect()["completion"].to_list()
    assert [target[0]["content"] for target in targets] == [worry, "Yes."]
    assert {who: (c.copied, c.lines) for who, c in dataset.manifest.copies.items()} == {
        "client": (1, 3),
        "responder": (0, 3),
    }
    assert dataset.scan().collect()["repetition"].to_list() == [pytest.approx(1 / 3)]
    assert "33.3% of the client's" in summary(dataset)


def test_contact_details_are_redacted_everywhere_and_never_a_target(tmp_path):
    texts = ("I'm at kim@kimsmail.net.", "Call 415-867-5309.", "Thanks.", "Bye.")
    dialogue = make_dialogue(*texts, persona="You are Kim, of kim@kimsmail.net.")
    dataset = build(store_dialogues(tmp_path, dialogue))
    (row,) = dataset.scan().collect().to_dicts()
    assert [m["content"] for m in row["messages"][:2]] == ["I'm at [email].", "Call [phone]."]
    assert row["redacted_lines"] == [0, 1]
    assert row["id"] != dialogue.id
    targets = dataset.scan("sft").select(pl.col("completion").list.first().struct["content"])
    assert targets.collect()["content"].to_list() == ["Thanks."]
    for config in dataset.manifest.configs:
        assert "kim@" not in str(dataset.scan(config).collect().to_dicts())
    assert "redacted:\n  3 × an e-mail address (email)\n  1 × a phone number (phone)" in summary(
        dataset
    )
    assert validate(dataset).ok


@pytest.mark.parametrize("text", ["My password is hunter22.", 'The password is "secret" & more.'])
def test_the_cards_sample_dialogue_is_not_taken_for_a_credential(tmp_path, text):
    assert validate(build(store_dialogues(tmp_path, make_dialogue(text, "Yes?")))).errors == []


@pytest.mark.parametrize(
    ("dialogues", "message"),
    [
        ([], "no dialogues to build"),
        ([make_dialogue("Hi.")], r"Every dialogue has errors \(too_short 1\)"),
        ([make_dialogue("Hi.", "Yes?", domain="ecp")], "'ecp' cannot name a config"),
        ([make_dialogue("Hi.", "Yes?", domain="../up")], "cannot name a config"),
    ],
)
def test_a_run_that_cannot_be_built_leaves_nothing_behind(tmp_path, dialogues, message):
    with pytest.raises(SpasmError, match=message):
        build(store_dialogues(tmp_path, *dialogues))
    assert {path.name for path in tmp_path.iterdir()} <= {"run.sqlite", "kept_out.jsonl"}
    assert gc.isenabled()


def test_bad_arguments(tmp_path):
    with pytest.raises(SpasmError, match="not a run folder"):
        build(tmp_path)
    with pytest.raises(SpasmError, match="less than 1"):
        build(make_run(tmp_path, **SMALL), splits={"validation": 0.5, "test": 0.5})
    with pytest.raises(SpasmError, match="is a file"):
        build(tmp_path, tmp_path / "run.sqlite")
