import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spasm_hub import SpasmError, build, run, validate
from spasm_hub.builder.redacting import hide_error_details, redact_column
from spasm_hub.corpus.dataset_settings import DatasetSettings
from spasm_hub.corpus.manifest import Source
from spasm_hub.corpus.records import ToolCall
from spasm_hub.corpus.redaction import GENERATED
from spasm_hub.generation.domain import load_domain
from spasm_hub.runs.records import RecipeRecord
from spasm_hub.runs.store import RunStore
from tests.support.chat_server import ChatServer
from tests.support.folders import contents
from tests.support.recipes import small_recipe
from tests.support.runs import make_dialogue, make_run, store_dialogues

MAIL = "kim@kimsmail.net"
ADVICE = "Call the crisis line at 1-800-273-8255, or read https://docs.python.org/3/ first."


def published(dataset):
    rows = [dataset.scan(config).collect().to_dicts() for config in dataset.manifest.configs]
    files = contents(dataset.folder)
    return str(rows) + "".join(
        files[n].decode() for n in files if not n.endswith(("parquet", "png"))
    )


def test_a_detail_is_published_in_no_column_and_no_file(tmp_path):
    arguments = json.dumps({"to": f"Kim\n{MAIL}", "password": "hunter22x", "count": 3})
    dialogue = make_dialogue(
        *("Please send it.", "Sent.", "And my details?", "Here they are."),
        domain="shop",
        scenario={"contact": MAIL, "password": "hunter22x"},
        tool_calls=[ToolCall(1, "a", "send", arguments, "ok"), ToolCall(3, "b", "get", "{}", MAIL)],
        agent_error=f"KeyError: {MAIL}",
        source=f"from {MAIL}",
    )
    domain = load_domain("advice").model_copy(update={"name": "shop", "description": f"By {MAIL}"})
    with RunStore(store_dialogues(tmp_path, dialogue), "write") as store:
        store.put_domain("shop", domain.model_dump(), domain.record())
        store.put_source(Source(name="logs", credit=f"Ask {MAIL}"))
        store.put_recipe(RecipeRecord(recipe={"judge": {"metrics": [{"ask": f"Is it {MAIL}?"}]}}))
    dataset = build(tmp_path, where=f"persona <> '{MAIL}'")
    assert "kimsmail" not in published(dataset) and "hunter22x" not in published(dataset)
    (row,) = dataset.scan().collect().to_dicts()
    redacted = {"to": "Kim\n[email]", "password": "[credential]", "count": 3}
    assert json.loads(row["tool_calls"][0]["arguments"]) == redacted
    assert row["redacted_lines"] == [1]  # Only the result of the second call had a detail.
    assert row["id"] != dialogue.id
    assert load_domain(dataset.folder / "domains/shop.yaml").description == "By [email]"
    assert validate(dataset).ok


def test_a_functions_error_is_in_the_summary_and_only_its_type_is_published(tmp_path):
    def fails(dialogue):
        raise RuntimeError("401 from http://billing.corp/v1 for opensesame in /home/kim/rules.txt")

    metrics = [{"name": f"by_{per}", "per": per, "function": fails} for per in ("line", "dialogue")]
    with ChatServer() as server:
        outcome = run(small_recipe(server, metrics, personas={"count": 2}), tmp_path)
    assert "opensesame" in str(outcome)
    dataset = build(tmp_path)
    assert not [word for word in ("billing.corp", "opensesame") if word in published(dataset)]
    row = dataset.scan().collect().to_dicts()[0]
    reasons = {row["by_dialogue_reason"], row["turn_scores"][0]["by_line_reason"]}
    assert reasons == {"Unscored: RuntimeError"}


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        ("ValueError: bad key opensesame (agent.py, line 3)", "ValueError (agent.py, line 3)"),
        ("OSError: No such file: '/home/kim/my shop/orders.db'", "OSError"),
        ("ConnectError: billing is down\nuse opensesame", "ConnectError"),
        ("shop/v2: HTTP 500: opensesame is no tenant", "shop/v2: HTTP 500"),
        ("It returned {'token': 'opensesame'}.", "Error"),
        ("Timeout: no reply within 0.5 seconds. opensesame", "Timeout"),
        ("Timeout: no reply within 0.5 seconds.", None),
        ("Its reply has no text (empty).", None),
        ("KeyError (agent.py, line 3)", None),
    ],
)
def test_of_an_agents_error_only_the_type_and_the_place_are_published(error, shown):
    row = {"agent_error": error}
    for _ in range(2):  # A dataset may be built again.
        hide_error_details(row, [])
        assert row["agent_error"] == (shown or error)


def test_an_agents_secret_is_not_published_and_one_of_the_environment_is_not_stored(
    server, tmp_path, monkeypatch
):
    monkeypatch.setenv("BILLING_TOKEN", "swordfish")

    def agent(messages):
        raise PermissionError("neither swordfish nor opensesame opens billing")

    recipe = small_recipe(server, pairings=[{"client": "m", "responder": "agent"}])
    recipe["models"]["agent"] = {"engine": "python", "function": agent}
    assert "nor opensesame" in str(run(recipe, tmp_path))
    assert b"swordfish" not in (tmp_path / "run.sqlite").read_bytes()
    assert "opensesame" not in (text := published(build(tmp_path)))
    assert "PermissionError (test_redacting.py, line" in text


def test_generated_text_keeps_its_links_and_hotlines_and_imported_text_does_not(tmp_path):
    made = make_dialogue(f"I'm {MAIL}.", ADVICE)
    dataset = build(store_dialogues(tmp_path, made, replace(made, history="imported")))
    texts = {
        history: [message["content"] for message in messages]
        for history, messages in dataset.scan().select("history", "messages").collect().rows()
    }
    assert texts == {
        "ecp": ["I'm [email].", ADVICE],
        "imported": ["I'm [email].", "Call the crisis line at [phone], or read [url] first."],
    }
    assert "url" in {*dataset.manifest.redacted["imported"]} - {
        *dataset.manifest.redacted["generated"]
    }
    assert validate(dataset).ok


@pytest.mark.parametrize(
    ("kinds", "text"), [([], f"{MAIL} or www.kimsmail.net"), (["URL"], f"{MAIL} or [url]")]
)
def test_the_owner_chooses_the_kinds(tmp_path, kinds, text):
    run = store_dialogues(tmp_path, make_dialogue(f"{MAIL} or www.kimsmail.net", "Yes?"))
    dataset = build(run, redact=kinds)
    assert dataset.scan().collect()["messages"][0][0]["content"] == text
    assert dataset.manifest.redacted["generated"] == [kind.lower() for kind in kinds]
    assert validate(dataset).ok
    with pytest.raises(SpasmError, match=r"redact.*'email'"):
        build(run, redact=["mail"])


def test_one_runs_choice_never_leaves_anothers_logs_unredacted(tmp_path):
    lax = make_run(tmp_path / "lax", personas=1, settings=DatasetSettings(redact=[]))
    logs = store_dialogues(tmp_path / "logs", make_dialogue(MAIL, "Yes?", history="imported"))
    with pytest.raises(SpasmError, match="Choose with --redact"):
        build([lax, logs])


@settings(derandomize=True)
@given(
    st.recursive(
        st.sampled_from([f"a\n{MAIL}", 4012888888881881, "4012 8888 8888 1881", 'a"b', 1.5, None]),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["card", MAIL]), inner),
        max_leaves=8,
    )
)
def test_json_arguments_stay_json(value):
    call = ToolCall(1, "a", "pay", json.dumps({"value": value}), None)._asdict()
    [redacted] = redact_column("tool_calls", [call], [], GENERATED._replace(strict=True))
    assert list(json.loads(redacted["arguments"])) == ["value"]
    assert "kimsmail" not in redacted["arguments"] and "8888" not in redacted["arguments"]
