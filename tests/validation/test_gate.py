import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spasm_hub.builder.build import build
from spasm_hub.common.errors import SpasmError
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.dataset_card.card import write_card
from spasm_hub.validation.gate import validate
from tests.support.damage import (
    change_first_row,
    read_rows,
    write_manifest,
    write_rows,
    write_shard,
)
from tests.support.runs import make_dataset, make_dialogue, store_dialogues

KEY = "sk-" + "a1B2" * 8


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    make_dataset(folder, personas=8, domains=["advice"], splits={"validation": 0, "test": 0.4})
    return folder / "dataset"


@pytest.fixture
def dataset(sound, tmp_path):
    return open_dataset(shutil.copytree(sound, tmp_path / "dataset"))


def found(dataset):
    return {error.reason: error.examples for error in validate(dataset.folder).errors}


def say(index, text):
    return lambda row: row["messages"][index].update(content=text)


def put(**columns):
    return lambda row: row.update(columns)


def test_a_fresh_build_is_valid_though_it_has_low_scores(dataset):
    result = validate(dataset.folder)
    assert dataset.scan().collect()["prompt_to_line"].min() <= 0.5
    assert (result.ok, result.errors, result.dialogues) == (True, [], 32)
    assert "is valid: 32 dialogues" in str(result)
    assert json.loads(result.to_json())["ok"] is True


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (say(1, " \n"), "empty_line"),
        (say(0, "As an AI, I have no feelings."), "ai_disclosure"),
        (say(1, "Hmm.</think>Hello."), "reasoning_tags"),
        (say(1, "Hello.<|im_end|>"), "template_tokens"),
        (say(0, f"Use {KEY} for it."), "credentials"),
        (say(0, "Write to kim.berg@gmail.com."), "contact_details"),
        (lambda row: row["messages"][2].update(content=row["client_prompt"]), "prompt_leak"),
        (lambda row: row["messages"][1].update(role="user"), "alternation"),
        (lambda row: row["messages"][1].update(role="system"), "alternation"),
        (lambda row: row["messages"][1].update(content=None), "missing_value"),
        (lambda row: row["messages"].append(None), "missing_value"),
        (put(messages=[], num_turns=0, turn_scores=None), "too_short"),
        (put(messages=None), "missing_value"),
        (put(client_prompt=None), "missing_value"),
        (put(echo_reason="Ask kim.berg@gmail.com"), "contact_details"),
        (put(num_turns=99), "mislabelled"),
        (put(domain="education"), "mislabelled"),
        (put(persona="You are somebody else."), "mislabelled"),
        (put(prompt_to_line=1.5), "score_range"),
        (put(echo=-1.0), "score_range"),
        (put(drift=float("nan")), "score_range"),
        (lambda row: row["turn_scores"][0].update(qa_consistency=7.0), "score_range"),
        (lambda row: row["turn_scores"][0].update(index=1), "score_range"),
    ],
)
def test_a_faulty_dialogue_is_named_with_its_reason(dataset, change, reason):
    row = change_first_row(dataset, dataset.shards("no_ecp")[0], change)
    assert found(dataset) == {reason: [row["id"]]}


@pytest.mark.parametrize(
    "change", [say(1, "As an AI, I can only listen."), put(drift=1.4), put(prompt_to_line=None)]
)
def test_what_is_no_error(dataset, change):
    change_first_row(dataset, dataset.shards("no_ecp")[0], change)
    assert found(dataset) == {}


def test_duplicates_are_found_across_shards_but_not_across_modes(dataset):
    train, test = dataset.shards("no_ecp")
    twin = read_rows(dataset, dataset.shards("ecp")[0])[0]
    for source, expected in ((twin, []), (read_rows(dataset, train)[0], ["duplicate"])):
        same = {name: source[name] for name in ("messages", "num_turns", "turn_scores")}
        change_first_row(dataset, test, put(**same))
        assert list(found(dataset)) == expected


def test_a_near_duplicate_is_counted_and_is_no_error(dataset):
    train, test = dataset.shards("no_ecp")
    source = max(read_rows(dataset, train), key=lambda row: row["num_turns"])
    source["messages"][-1]["content"] += " Goodbye."
    same = {name: source[name] for name in ("messages", "num_turns", "turn_scores")}
    assert validate(dataset).near_duplicates == 0
    change_first_row(dataset, test, put(**same))
    result = validate(dataset)
    assert (result.ok, result.near_duplicates) == (True, 1)


def test_two_rows_with_one_id(dataset):
    train, test = dataset.shards("no_ecp")
    row = change_first_row(dataset, test, put(id=read_rows(dataset, train)[0]["id"]))
    assert found(dataset) == {"duplicate_id": [row["id"]]}


@pytest.mark.parametrize("config", ["no_ecp", "personas"])
def test_a_persona_in_two_splits(dataset, config):
    train, test = dataset.shards(config)
    source = read_rows(dataset, train)[0]
    change_first_row(dataset, test, put(persona=source["persona"], persona_id=source["persona_id"]))
    assert found(dataset)["persona_leak"] == [source["persona_id"]]


@pytest.mark.parametrize("table", ["sft", "kto"])
@pytest.mark.parametrize(("config", "split"), [("ecp", "test"), ("no_ecp", "train")])
def test_a_training_row_from_a_held_out_or_no_ecp_dialogue(dataset, table, config, split):
    source = read_rows(dataset, dataset.shards(config, split)[0])[0]["id"]
    change_first_row(dataset, dataset.shards(table, "train")[0], put(dialogue_id=source))
    assert found(dataset) == {"training_row": [source]}


@pytest.mark.parametrize(
    ("config", "change", "reason"),
    [
        ("kto", put(label=None), "missing_value"),
        ("kto", put(completion=[]), "alternation"),
        ("sft", lambda row: row["completion"][0].update(content=""), "empty_line"),
        ("sft", lambda row: row["prompt"][0].update(content=KEY), "credentials"),
        ("personas", lambda row: row["questions"][0].update(question=KEY), "credentials"),
    ],
)
def test_the_other_tables_are_checked_too(dataset, config, change, reason):
    change_first_row(dataset, dataset.shards(config)[0], change)
    result = validate(dataset)
    assert [error.reason for error in result.errors] == [reason]
    assert KEY not in str(result) + result.to_json()


def test_a_missing_shard_is_one_error_and_the_rest_is_checked(dataset):
    shard = dataset.shards("ecp")[0]
    (dataset.folder / shard.path).unlink()
    assert found(dataset) == {"missing_file": [shard.path]}
    assert validate(dataset).dialogues == 32 - shard.rows


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:-100],
        lambda data: data[:4] + bytes(2000) + data[2004:],
        lambda data: b"version https://git-lfs.github.com/spec/v1\n",
    ],
)
def test_a_damaged_shard(dataset, spoil):
    path = dataset.folder / (name := dataset.shards("ecp")[0].path)
    path.write_bytes(spoil(path.read_bytes()))
    assert found(dataset) == {"shard_hash": [name], "unreadable": [name]}


def test_a_changed_column_is_named(dataset):
    shard = dataset.shards("ecp")[0]
    table = pq.read_table(dataset.folder / shard.path).drop_columns(["echo", "drift"])
    write_shard(dataset, shard, table.append_column("echo", pa.nulls(len(table), pa.string())))
    assert found(dataset) == {"schema": [f"{shard.path} (echo, drift)"]}


def test_a_lost_row(dataset):
    shard = dataset.shards("no_ecp")[0]
    write_shard(dataset, shard, pq.read_table(dataset.folder / shard.path).slice(1))
    assert found(dataset) == {"row_count": [shard.path]}


def test_no_ecp_dialogues_in_the_default_config(dataset):
    dataset.manifest.configs["default"].append(path := dataset.shards("no_ecp")[0].path)
    write_manifest(dataset)
    assert found(dataset)["config"] == [f"default ({path})"]


@pytest.mark.parametrize(
    ("old", "new", "example"),
    [
        ("num_examples: ", "num_examples: 1", "default (num_examples)"),
        ("/train-00000", "/train-00001", "default (data_files)"),
        ("dtype: int32", "dtype: int64", "default (features)"),
        ("config_name: kto", "config_name: other", "kto (not listed)"),
        ("configs:", "configs: [", "README.md (its YAML header is broken)"),
        ("dtype: int32", "dtype: whole", "README.md (its YAML header is broken)"),
    ],
)
def test_a_card_that_does_not_match(dataset, old, new, example):
    card = dataset.folder / "README.md"
    card.write_text(card.read_text().replace(old, new, 1))
    assert found(dataset) == {"card": [example]}


def test_the_owner_may_add_contact_details_to_the_card_but_no_key(dataset):
    card = dataset.folder / "README.md"
    text = card.read_text() + "\nAsk kim@example.org.\n"
    card.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert found(dataset) == {}
    card.write_text(text + KEY)
    assert found(dataset) == {"credentials": ["README.md"]}


def test_a_folder_that_is_no_dataset(tmp_path):
    with pytest.raises(SpasmError, match="not a spasm-hub dataset"):
        validate(tmp_path)


def copy_the_last_heard(edit=str):
    return lambda row: row["completion"][0].update(content=edit(row["prompt"][-1]["content"]))


@pytest.mark.parametrize("edit", [str, lambda text: f"Well, {text.upper()} Right?"])
@pytest.mark.parametrize("table", ["sft", "kto"])
def test_a_target_that_copies_an_earlier_line_is_an_error(dataset, table, edit):
    shard = dataset.shards(table)[0]
    rows = read_rows(dataset, shard)
    row = next(row for row in rows if len(row["prompt"]) > 2 and row.get("label", True))
    copy_the_last_heard(edit)(row)
    write_rows(dataset, shard, rows)
    assert found(dataset) == {"copied_target": [row["dialogue_id"]]}
    if table == "kto":
        row["label"] = False
        write_rows(dataset, shard, rows)
        assert found(dataset) == {}


def test_what_a_build_rightly_keeps_is_valid(tmp_path):
    again = "I have not slept well since the move."
    crisis = "Please call 1-800-273-8255, or read https://docs.python.org/3/ first."
    dialogues = [
        make_dialogue(again, crisis, again, "Yes.", "Yes.", "Go on."),
        make_dialogue("Hello.", "Go on.", "Mine is kim.berg@gmail.com", "Thanks."),
        make_dialogue("As an AI, do you have feelings?", crisis, history="imported"),
    ]
    for redact in (None, [], ["phone"]):
        built = build(store_dialogues(tmp_path, *dialogues), redact=redact)
        result = validate(built.folder)
        assert (result.errors, result.dialogues) == ([], 3)
        assert "8.3% of the lines (1 of 12) copy" in str(result)
        assert json.loads(result.to_json())["copies"]["share"] == pytest.approx(1 / 12)


def test_imported_rows_are_held_to_their_stricter_redaction(tmp_path):
    dataset = build(store_dialogues(tmp_path, make_dialogue("Hi.", "Hello.", history="imported")))
    row = change_first_row(dataset, dataset.shards()[0], say(1, "See https://kim.blog/diary"))
    assert found(dataset) == {"contact_details": [row["id"]]}


def test_columns_and_metrics_of_a_later_release_go_by_the_manifest(dataset):
    manifest = dataset.manifest
    manifest.columns["dialogues"] |= {"tone": "double", "notes": ["string"]}
    tone = {"name": "tone", "column": "tone", "per": "dialogue", "range": (-3, 3), "details": ()}
    manifest.metrics.append(manifest.metrics[0].model_copy(update=tone))
    for shard in dataset.shards():
        rows = [row | {"tone": -2.5, "notes": ["calm"]} for row in read_rows(dataset, shard)]
        write_rows(dataset, shard, rows)
    write_card(dataset)
    assert found(dataset) == {}
    row = change_first_row(dataset, dataset.shards()[0], put(tone=4.0, notes=[KEY]))
    assert found(dataset) == {"score_range": [row["id"]], "credentials": [row["id"]]}


def test_a_manifest_cannot_declare_away_a_column_that_is_needed(dataset):
    del dataset.manifest.columns["personas"]["persona"]
    for shard in dataset.shards("personas"):
        table = pq.read_table(dataset.folder / shard.path).drop_columns(["persona"])
        write_shard(dataset, shard, table)
    assert found(dataset)["schema"][0].endswith("(persona)")


def test_a_changed_domain_file(dataset):
    [file] = dataset.manifest.domain_files
    with (dataset.folder / file.path).open("a") as out:
        out.write(f"# {KEY}\n")
    assert found(dataset) == {"shard_hash": [file.path], "credentials": [file.path]}


def test_an_older_dataset_is_valid_and_its_copies_are_counted(monkeypatch):
    example = Path(__file__).parents[1] / "formats" / "format_1_copies"
    result = validate(example)
    assert (result.ok, result.copies.lines, result.copies.sampled) == (True, 384, False)
    assert result.copies.share > 1 / 3
    monkeypatch.setattr("spasm_hub.validation.copies.MAX_COUNTED_DIALOGUES", 16)
    sample = validate(example).copies
    assert sample.lines < 384 * 0.75
    assert "in a sample" in str(sample)
    assert sample.share == pytest.approx(result.copies.share, abs=0.1)
