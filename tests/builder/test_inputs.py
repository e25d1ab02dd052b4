"""Building from datasets that were built before, and importing them."""

import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import spasm_hub
from spasm_hub import SpasmError, build, import_dialogues
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.corpus.dataset_settings import DatasetSettings
from tests.support.folders import contents
from tests.support.recipes import small_recipe, stored_scores
from tests.support.runs import make_dataset, make_dialogue, make_run, store_dialogues

SMALL = {"personas": 4, "domains": ["advice"]}
SETTINGS = DatasetSettings(license="mit", splits={"validation": 0.3, "test": 0.3})
FORMAT_1 = Path(__file__).parents[1] / "formats" / "format_1" / "dataset"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return make_dataset(tmp_path_factory.mktemp("run"), settings=SETTINGS, **SMALL)


def assert_same_rows(first, second):
    assert first.manifest.configs.keys() == second.manifest.configs.keys()
    for config in first.manifest.configs:
        for split in {shard.split for shard in first.shards(config)}:
            assert second.scan(config, split).collect().equals(first.scan(config, split).collect())


def test_a_dataset_builds_to_the_same_bytes_and_so_does_its_import(built, tmp_path):
    assert contents(build(built.folder, tmp_path / "again").folder) == contents(built.folder)
    result = import_dialogues(built.folder, out=tmp_path / "run")
    assert (result.added, result.files[0].judge) == (16, "scripted-judge")
    assert import_dialogues(built.folder, out=tmp_path / "run").added == 0
    assert contents(build(tmp_path / "run").folder) == contents(built.folder)
    imported = stored_scores(tmp_path / "run")
    for id_, results in stored_scores(built.folder.parent).items():
        for metric, result in results.items():
            for part in ("columns", "unscored"):
                assert imported[id_][metric][part] == result[part]


def test_a_dataset_of_format_1_keeps_its_ids_scores_and_splits(tmp_path):
    rebuilt = build(FORMAT_1, tmp_path)
    assert rebuilt.manifest.format == 2
    assert_same_rows(open_dataset(FORMAT_1), rebuilt)
    assert rebuilt.manifest.recipes == open_dataset(FORMAT_1).manifest.recipes


def test_a_hub_dataset_is_filtered_and_merged_with_a_run(hub, built, tmp_path):
    files = {name: (built.folder / name).read_bytes() for name in built.manifest.files}
    hub.create("owner/talks", files=files)
    run = make_run(tmp_path / "run", seed=1, settings=SETTINGS, **SMALL)
    merged = build(["owner/talks", run], tmp_path / "merged", where="num_turns > 4")
    parts = [dataset.scan().collect().to_dicts() for dataset in (built, build(run))]
    wanted = {row["id"]: row for rows in parts for row in rows if row["num_turns"] > 4}
    assert {row["id"]: row for row in merged.scan().collect().to_dicts()} == wanted
    manifest = merged.manifest
    assert (len(manifest.recipes), manifest.licenses, manifest.coverage.made) == (2, ["mit"], 32)
    assert [(source.name, source.license) for source in manifest.sources] == [
        ("owner/talks", "mit")
    ]
    assert [usage.requests for usage in manifest.usage] == [8, 8]
    assert import_dialogues("owner/talks", out=tmp_path / "part", config="no_ecp").added == 8


def test_a_dataset_and_the_run_that_it_came_from_count_once(built, tmp_path):
    grown = shutil.copytree(built.folder.parent, tmp_path / "grown")
    make_run(grown, settings=SETTINGS, **SMALL | {"personas": 6})
    alone, both = build(grown, tmp_path / "a"), build([built.folder, grown], tmp_path / "b")
    assert_same_rows(alone, both)
    for record in ("usage", "tallies", "coverage"):
        assert getattr(both.manifest, record) == getattr(alone.manifest, record)


def test_redacted_lines_stay_out_of_the_targets_of_a_later_build(tmp_path):
    run = store_dialogues(
        tmp_path / "run", make_dialogue("I'm kim@kimsmail.net.", "Ok.", "Bye.", "Bye.")
    )
    first = build(run)
    assert first.scan().collect()["redacted_lines"].to_list() == [[0]]
    assert_same_rows(first, build(first.folder, tmp_path / "second"))
    assert_same_rows(first, build([first.folder, run], tmp_path / "both"))


def test_an_imported_dataset_is_judged_further_and_nothing_twice(server, tmp_path):
    first = small_recipe(server, ["prompt_to_line"], personas={"count": 1}, domains=["advice"])
    dataset = spasm_hub.run(first, tmp_path / "first").dataset
    import_dialogues(dataset, out=(run := tmp_path / "second"))
    rubric = {"name": "polite", "per": "dialogue", "ask": "Is the client polite?"}
    outcome = spasm_hub.judge(run, small_recipe(server, ["prompt_to_line", rubric]))
    assert sum(usage.requests for usage in outcome.usage) == 2
    function = {"name": "size", "per": "dialogue", "function": lambda d: len(d.lines) / 10}
    spasm_hub.judge(run, small_recipe(server) | {"judge": {"metrics": [function]}})
    before, after = open_dataset(dataset).scan().collect(), build(run).scan().collect()
    assert after.select(before.columns).equals(before)
    assert (after["polite"].null_count(), after["size"].to_list()) == (0, [0.6, 0.6])


def test_mistakes_with_a_dataset_are_named(built, tmp_path):
    with pytest.raises(SpasmError, match="with --out"):
        build(built.folder, where="num_turns > 4")
    with pytest.raises(SpasmError, match="no dialogues in that --config"):
        import_dialogues(built.folder, out=tmp_path / "run", config="sft")
    with pytest.raises(SpasmError, match="one of its Parquet files"):
        import_dialogues(built.folder, out=tmp_path / "run", client="assistant")
    damaged = shutil.copytree(built.folder, tmp_path / "damaged")
    (damaged / built.shards()[0].path).write_bytes(b"broken")
    with pytest.raises(SpasmError, match="has changed since it was built"):
        build(damaged, tmp_path / "out")


def test_columns_of_a_later_release_are_named_as_they_are_left_out(built, tmp_path, capsys):
    later = shutil.copytree(built.folder, tmp_path / "later")
    manifest = json.loads((later / "spasm_hub.json").read_text())
    manifest["columns"]["dialogues"]["audio"] = "string"
    (later / "spasm_hub.json").write_text(json.dumps(manifest))
    build(later, tmp_path / "out")
    assert "leaves out: audio" in capsys.readouterr().err


def test_more_runs_than_open_files(tmp_path):
    runs = [
        store_dialogues(tmp_path / str(n), make_dialogue(f"Hi, {n}.", "Yes?")) for n in range(90)
    ]
    runs.append(make_run(tmp_path / "judged", **SMALL))
    subprocess.run(
        [sys.executable, "-m", "spasm_hub", "build", *runs, "--out", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
        check=True,
    )
    dataset = open_dataset(tmp_path / "out")
    rows = dataset.scan().collect()
    assert (len(rows), rows["drift"].count()) == (106, 16)
    assert dataset.scan("personas").collect()["questions"].count() == 4
