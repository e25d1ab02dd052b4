"""A user's metrics, agent and filter, from a recipe to the gate, card and report."""

import shutil

import datasets
import orjson
import pytest
from markdown_it import MarkdownIt

import spasm_hub
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.dataset_card.card import parse_card
from spasm_hub.validation.gate import validate
from tests.support.chat_server import ChatServer
from tests.support.damage import change_first_row
from tests.support.pages import Page
from tests.support.recipes import small_recipe

TITLE = "<b>Waffle</b> | *x* $\\frac{ {{ 7 * 7 }}"
MEANING = "How much [it](x.png) <img src=x.png> waffles"


def agent(messages, conversation_id):
    call = {"id": "1", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}
    heard = messages[-1]["content"].split()
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "shipped"},
        {"role": "assistant", "content": f"Noted: {' '.join(heard[::-2])}"},
    ]


def waffle(dialogue):
    return [len(text) % 10 / 12 for speaker, text in dialogue.lines if speaker == "responder"]


def owner(dialogue):
    return len(dialogue.lines[0].text) % 4 / 3


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    metrics = [
        {"name": "waffle", "per": "line", "speaker": "responder", "function": waffle}
        | {"better": "lower", "title": TITLE, "meaning": MEANING},
        {"name": "owner", "function": owner},  # The report has a column of this name too.
    ]
    with ChatServer() as server:
        recipe = small_recipe(server, metrics, personas={"count": 16}, domains=["advice"])
        recipe["models"]["agent"] = {"engine": "python", "function": agent}
        recipe["pairings"] = [{"client": "m", "responder": "agent"}]
        recipe["dataset"] = {"where": "owner > 0"}
        del recipe["judge"]["model"]
        spasm_hub.run(recipe, folder)
    return open_dataset(folder)


@pytest.fixture
def dataset(built, tmp_path):
    return open_dataset(shutil.copytree(built.folder, tmp_path / "dataset"))


def reasons(dataset):
    return [error.reason for error in validate(dataset.folder).errors]


def test_the_report_has_them_with_intervals_and_their_words_stay_text(dataset):
    result, rows = spasm_hub.report(dataset.folder, geometry=False), dataset.scan().collect()
    [group], page = result.data["scores"]["by_history"], Page(result.path)
    for name in ("waffle", "owner"):
        found = group[name]
        assert found["low"] < found["value"] == pytest.approx(rows[name].mean())
        assert f"{found['low']:.3f} to {found['high']:.3f}" in page.text
    assert f"{MEANING}. It runs from 0 to 1, and lower is better." in page.text
    assert TITLE in page.text
    assert all(link.startswith(("#", "data:")) for link in page.links)
    counts = {row["score"]: (row["due"], row["unscored"]) for row in result.data["unscored"]}
    assert counts == {"waffle": (3 * len(rows), 0), "owner": (len(rows), 0)}


def test_the_card_has_them_with_the_filter_and_the_responders_rows(dataset):
    text = parse_card((dataset.folder / "README.md").read_text(encoding="utf-8"))[1]
    html = MarkdownIt("commonmark").enable("table").render(text)
    page, rows = Page(html), dataset.scan().collect()
    shown = page.text.replace("\xa0", " ")
    assert TITLE in shown and MEANING in shown
    assert "b" not in page.tags and "x.png" not in page.links
    assert f"{rows['waffle'].mean():.3f}" in shown
    assert 0 < len(rows) < 32
    assert f"The filter “owner > 0” removed {32 - len(rows)} of 32 dialogues" in shown
    assert "To train an assistant, use responder_sft or responder_kto" in shown
    assert "(after calling look_up)" in shown
    assert "model-labelled" not in shown


def test_the_report_and_the_card_tell_an_inherited_filter_from_the_builds_own(built, tmp_path):
    again = spasm_hub.build(built.folder, out=tmp_path / "again", where="owner > 0.5")
    findings = spasm_hub.report(again.folder, geometry=False).data["findings"]
    inherited, own, _ = findings["Was the data filtered?"]
    assert "“owner > 0” removed" in inherited and "It made an earlier dataset" in inherited
    assert "“owner > 0.5” removed" in own and "earlier" not in own
    assert (again.folder / "README.md").read_text("utf-8").count("made an earlier dataset") == 1


def test_rows_with_tool_calls_load_by_the_cards_header(dataset, tmp_path):
    folder, cache = str(dataset.folder), str(tmp_path / "cache")
    rows = datasets.load_dataset(folder, "responder_sft", split="train", cache_dir=cache)
    assert rows[0]["completion"][0]["tool_calls"][0]["function"]["name"] == "look_up"


def test_the_gate_goes_by_their_declarations(dataset):
    assert reasons(dataset) == []
    shard = dataset.shards()[0]
    change_first_row(dataset, shard, lambda row: row.update(waffle=1.5))
    assert reasons(dataset) == ["score_range"]

    def score_the_client(row):
        row["waffle"], row["turn_scores"][0]["waffle"] = 0.5, 0.5

    change_first_row(dataset, shard, score_the_client)
    assert reasons(dataset) == ["score_range"]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ({"tool_calls": [{"arguments": {"note": "to\nkim.berg@gmail.com"}}]}, "contact_details"),
        ({"role": "tool"}, "alternation"),
        ({"content": 5}, "missing_value"),
        (None, "copied_target"),
    ],
)
def test_the_gate_reads_messages_that_are_json(dataset, message, reason):
    def change(row):
        heard = orjson.loads(row["prompt"][0])["content"]
        new = {"role": "assistant", "content": "" if message else heard} | (message or {})
        row["completion"] = [orjson.dumps(new).decode()]

    change_first_row(dataset, dataset.shards("responder_sft")[0], change)
    assert reasons(dataset) == [reason]
