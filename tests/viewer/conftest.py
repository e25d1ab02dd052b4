from contextlib import closing, contextmanager

import pytest

import spasm_hub
from spasm_hub.corpus.records import Briefing, ToolCall
from spasm_hub.viewer.app import application
from spasm_hub.viewer.catalog import Catalog
from spasm_hub.viewer.labelling import LabelBook
from spasm_hub.viewer.server import Server
from tests.support.browser import browser  # noqa: F401
from tests.support.chat_server import ChatServer
from tests.support.runs import make_dataset, make_dialogue, store_dialogues

REFUND = "I would like my money back for this kettle, please."


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    pairings = (("small", "small"), ("small", "big"))
    return make_dataset(tmp_path_factory.mktemp("viewed"), personas=16, pairings=pairings)


@pytest.fixture(scope="session")
def rows(built):
    return built.scan().collect().to_dicts()


@pytest.fixture(scope="session")
def catalog(built):
    return Catalog(built)


@pytest.fixture
def labels(tmp_path):
    return tmp_path / "labels.jsonl"


@pytest.fixture
def serving(labels):
    """Runs a viewer of a catalog, and gives its address."""

    @contextmanager
    def serve(catalog, rater="tester", blind=False, port=0):
        with closing(Server(application(catalog, LabelBook(labels, rater), blind), port)) as server:
            yield server.url

    return serve


def is_wordy(dialogue):
    """Whether a line has over six words."""
    return [len(line.text.split()) > 6 for line in dialogue.lines if line.speaker == "client"]


def shop_judge(body):
    asked = body["messages"][-1]["content"]
    if "How warm" in asked:
        return "Curt.\nVerdict: 2"
    return "It was refunded.\nVerdict: Yes" if "refunded" in asked else "Not so.\nVerdict: No"


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The catalog and recipe of two dialogues with an agent, judged by a user's own metrics."""
    common = {
        "scenario": {"goal": "get a refund"},
        "briefing": Briefing("You want a refund.", "", ""),
    }
    call = ToolCall(3, "a", "refund", '{"order": "A-1042"}', "refunded 30 euros")
    folder = store_dialogues(
        tmp_path_factory.mktemp("shop"),
        make_dialogue(
            *("My kettle leaks.", "Order number?", "It is A-1042.", "Done."),
            **common,
            tool_calls=[call],
        ),
        make_dialogue(
            *(REFUND, "One moment.", REFUND),
            **common,
            tool_calls=[call._replace(name="look_up", result=None)],
            stop_reason="agent_error",
            agent_error="KeyError (agent.py, line 3)",
        ),
    )
    metrics = [
        {"name": "goal_met", "per": "dialogue", "ask": "Did they manage to {goal}?"},
        {"name": "warmth", "per": "line", "speaker": "responder", "scale": [1, 6]}
        | {"ask": "How warm is it?"},
        {"name": "text", "title": "Wordiness", "per": "line", "better": "lower"}
        | {"function": is_wordy, "selects_rows": False},
    ]
    with ChatServer(shop_judge, logprobs=False) as server:
        recipe = {"models": {"m": server.spec()}, "judge": {"model": "m", "metrics": metrics}}
        spasm_hub.judge(folder, recipe)
        yield Catalog(spasm_hub.build(folder)), recipe
