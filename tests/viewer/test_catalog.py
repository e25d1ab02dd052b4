import shutil
from pathlib import Path
from unittest.mock import Mock

import pytest

from spasm_hub import SpasmError
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.corpus.repetition import line_repetition
from spasm_hub.viewer.catalog import Catalog
from spasm_hub.viewer.query import Query
from tests.support.runs import make_dataset, make_run

FORMAT_1 = Path(__file__).parents[1] / "formats" / "format_1_copies"


def says(row, *words):
    text = " ".join([row["persona"], *(m["content"] for m in row["messages"])]).lower()
    return all(word in text for word in words)


def is_flagged(row):
    verdicts = [t[name] for t in row["turn_scores"] for name in ("prompt_to_line", "line_to_line")]
    return row["echo"] == 1 or 0 in verdicts


def ids(catalog, done=(), **fields):
    return catalog.find(Query(**fields), done)["id"].to_list()


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        (Query(config="default"), lambda row: row["history"] == "ecp"),
        (Query(pairing="small/big"), lambda row: row["responder_model"] == "scripted-big"),
        (Query(q=" CAFÉ "), lambda row: says(row, "café")),
        (Query(q="days?"), lambda row: says(row, "days?")),
        (Query(q="puppy  sister"), lambda row: says(row, "sister", "puppy")),
        (Query(q='"my sister"'), lambda row: says(row, "my sister")),
        (Query(q="I’ve"), lambda row: says(row, "i've")),
        (Query(q="42"), lambda row: says(row, " 42")),
        (Query(score="echo", at_most=0), lambda row: row["echo"] == 0),
        (Query(score="drift", at_least=0.1, at_most=0.15), lambda row: 0.1 <= row["drift"] <= 0.15),
        (Query(score="drift_emotion", at_least=0.1), lambda row: row["drift_emotion"] >= 0.1),
        (Query(flagged=True), is_flagged),
        (
            Query(config="no_ecp", q="sister", flagged=True),
            lambda row: row["history"] == "concat" and says(row, "sister") and is_flagged(row),
        ),
    ],
)
def test_filters_agree_with_reading_every_row(catalog, rows, query, wanted):
    expected = [row["id"] for row in rows if wanted(row)]
    assert 0 < len(expected) < len(rows)
    assert catalog.find(query)["id"].to_list() == expected


def test_unscored_dialogues_sort_last_and_are_outside_any_bounds(tmp_path):
    size = {"dialogues_per_persona": 1, "histories": ("ecp",)}
    make_run(tmp_path, personas=3, **size)
    built = make_dataset(tmp_path, personas=5, judged=False, **size)
    known = sorted(built.scan().collect()["drift"].drop_nulls())
    catalog = Catalog(built)

    def drifts(**fields):
        return catalog.find(Query(score="drift", **fields))["score"].to_list()

    assert drifts(order="lowest") == [*known, None, None]
    assert drifts(order="highest") == [*reversed(known), None, None]
    assert drifts(order="lowest", at_least=0) == known


def test_a_dialogue_of_either_mode_is_found_by_its_whole_id_and_read_with_its_twin(catalog, rows):
    for row in rows[::9]:
        assert ids(catalog, q=row["id"]) == [row["id"]]
        assert len(ids(catalog, q=row["persona_id"])) == 4
        assert ids(catalog, q=row["id"][:10]) == []
        assert catalog.dialogue(row["id"]) == row
        twin = catalog.twin(row)
        assert {row["history"], twin["history"]} == {"ecp", "concat"}
        assert all(twin[key] == row[key] for key in ("persona", "pairing", "dialogue_index"))


def test_a_sample_follows_its_seed_and_grows_and_shrinks_without_changing(catalog, built):
    five = ids(catalog, sample=5, seed=3)
    assert five == ids(Catalog(built), sample=8, seed=3)[:5]
    assert set(five) != set(ids(catalog, sample=5, seed=4))
    assert ids(catalog, five[:2], sample=5, seed=3, labelled=False) == five[2:]
    assert ids(catalog, five[:2], sample=5, seed=3, labelled=False, id=five[1]) == five[1:]
    assert ids(catalog, five[:2], sample=5, seed=3, labelled=True) == five[:2]
    assert len(ids(catalog, sample=10**30)) == len(catalog)


def test_a_users_own_metrics_filter_and_flag(shop):
    catalog, _ = shop
    assert {"goal_met", "warmth", "text"} < catalog.scores.keys()
    assert "prompt_to_line" not in catalog.scores
    (met,), (wordy,) = (ids(catalog, score=name, at_least=1) for name in ("goal_met", "text"))
    failures = dict(catalog.find(Query())["id", "failures"].rows())
    assert failures == {met: 2, wordy: 4}
    assert ids(catalog, q="euros") == [met] and ids(catalog, q="KeyError refund") == [wordy]


def test_a_dataset_of_format_1_measures_repetition_only_when_it_is_chosen(monkeypatch):
    dataset = open_dataset(FORMAT_1)
    measure = Mock(wraps=line_repetition)
    monkeypatch.setattr("spasm_hub.corpus.migration.line_repetition", measure)
    catalog = Catalog(dataset)
    assert catalog.dialogue(ids(catalog)[20])["repetition"] is not None
    assert measure.call_count == 1
    rows = dataset.scan().collect()
    looping = rows.filter(rows["repetition"] >= 0.5)["id"].to_list()
    assert looping and ids(catalog, score="repetition", at_least=0.5) == looping


def test_a_damaged_shard_is_named(built, tmp_path):
    copy, shard = shutil.copytree(built.folder, tmp_path / "copy"), built.shards()[0].path
    (copy / shard).write_bytes(b"cut short")
    with pytest.raises(SpasmError, match=f"{shard} cannot be read"):
        Catalog(open_dataset(copy))
