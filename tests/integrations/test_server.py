"""The OpenAI SDK against `spasm-hub serve`, with the scripted model behind it."""

import os
import re
import signal
from contextlib import contextmanager

import httpx2
import openai
import pytest
from click.testing import CliRunner

from spasm_hub.cli import main
from tests.support.chat_server import ChatServer, error
from tests.support.recipes import start_cli

SYSTEM = {"role": "system", "content": "You are Ana. Get a refund, and then write ###STOP###."}
GREETING = {"role": "user", "content": "How can I help?"}


@contextmanager
def serving(model, *options, key="none"):
    arguments = ["serve", "scripted", "--base-url", model.url, "--port", "0", *options]
    process = start_cli(*arguments, env=os.environ | {"SERVE_KEY": key})
    try:
        address = re.search(r"http://127\.0\.0\.1:\d+/v1", process.stderr.readline())[0]
        with openai.OpenAI(base_url=address, api_key=key, max_retries=0) as client:
            yield client
    finally:
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=30)
    assert process.returncode == 130 and "Traceback" not in errors


@pytest.fixture(scope="module")
def running():
    with ChatServer() as model, serving(model) as client:
        yield model, client


@pytest.fixture
def model(running):
    running[0].script, running[0].bodies = None, []
    return running[0]


@pytest.fixture
def client(running):
    return running[1]


def line(client, messages, stream=False, **keys):
    reply = client.chat.completions.create(model="any", messages=messages, stream=stream, **keys)
    if stream:
        return "".join(chunk.choices[0].delta.content or "" for chunk in reply)
    return reply.choices[0].message.content


@pytest.mark.parametrize("stream", [False, True])
def test_the_sdk_holds_a_conversation(model, client, stream):
    replies = iter(["My kettle broke.", "As an AI, I own no kettle.", "It is A-1.", "Thanks, bye!"])
    model.script = lambda _: next(replies)
    messages, said = [SYSTEM], []
    for agent in ("How can I help?", "Which order?", "It is refunded."):
        messages.append({"role": "user", "content": agent})
        said.append(line(client, messages, stream))
        messages.append({"role": "assistant", "content": said[-1]})
    assert said == ["My kettle broke.", "It is A-1.", "Thanks, bye! ###STOP###"]
    system, *view = model.bodies[-1]["messages"]
    assert system["content"].startswith(SYSTEM["content"]) and view == messages[1:-1]


def test_the_sdks_stream_helper_gets_the_whole_reply_with_its_usage(model, client):
    model.script = lambda _: "Meine Kanne ist kaputt.\n\ndata: [DONE]"
    keys = {"model": "any", "messages": [SYSTEM], "stream_options": {"include_usage": True}}
    with client.chat.completions.stream(**keys) as stream:
        reply = stream.get_final_completion()
    assert reply.choices[0].message.content == "Meine Kanne ist kaputt.\n\ndata: [DONE]"
    assert reply.choices[0].finish_reason == "stop" and reply.usage.completion_tokens > 0
    assert [each.id for each in client.models.list()] == ["scripted"]


@pytest.mark.parametrize("text", ["###STOP###", "Thanks, bye! ###STOP###"])
def test_the_models_own_stop_word_is_kept_once(model, client, text):
    model.script = lambda _: text
    said = {"role": "assistant", "content": "A refund, please."}
    assert line(client, [SYSTEM, GREETING, said, {"role": "user", "content": "Done."}]) == text


def test_a_seed_repeats_a_line_and_sampling_is_passed_on_within_the_limit(model, client):
    chat = [SYSTEM, GREETING]
    assert line(client, chat, seed=3) == line(client, chat, seed=3)
    assert line(client, chat, temperature=0.2, max_tokens=10**6) != line(
        client, chat, max_tokens=90
    )
    sent = [(body["temperature"], body["max_tokens"]) for body in model.bodies[2:]]
    assert sent == [(0.2, 200), (0.7, 90)]


@pytest.mark.parametrize(
    ("keys", "status", "named"),
    [
        ({"messages": [GREETING]}, 400, "as the system message"),
        ({"messages": [SYSTEM, {"role": "assistant", "content": "Hi."}]}, 400, "user's own"),
        ({"messages": [SYSTEM, {"role": "user", "content": 7}]}, 400, "Message 2"),
        ({"messages": [{"role": "system", "content": 7}]}, 400, "type int"),
        ({"messages": [SYSTEM], "n": 2}, 400, "`n` above 1"),
        ({"messages": [SYSTEM], "tools": [{"type": "function"}]}, 400, "`tools`"),
        ({"messages": [SYSTEM], "temperature": 9}, 400, "temperature"),
        ({"messages": [SYSTEM, *[GREETING] * 2000]}, 400, "at most 2000"),
        ({"messages": [SYSTEM, {"role": "user", "content": "x" * 10**6}]}, 413, "past the limit"),
    ],
)
def test_a_bad_request_is_refused_before_any_call(model, client, keys, status, named):
    with pytest.raises(openai.APIStatusError, match=named) as refused:
        client.chat.completions.create(model="any", **keys)
    assert refused.value.status_code == status and not model.bodies


def test_what_a_web_page_could_send_is_refused(model, client):
    address = f"{client.base_url}chat/completions"
    with httpx2.Client(trust_env=False) as http:
        renamed = http.post(address, json={"messages": [SYSTEM]}, headers={"Host": "other.test"})
        plain = http.post(address, content="{}", headers={"Content-Type": "text/plain"})
        broken = http.post(address, content="{", headers={"Content-Type": "application/json"})
    assert [each.status_code for each in (renamed, plain, broken)] == [403, 415, 400]
    assert not model.bodies


def test_the_models_failures_reach_the_caller(model, client):
    model.script = lambda _: "cut"
    with pytest.raises(openai.InternalServerError, match="cut_short"):
        line(client, [SYSTEM])
    model.script = lambda _: error(400, "Too long.", code="context_length_exceeded")
    with pytest.raises(openai.BadRequestError) as refused:
        line(client, [SYSTEM])
    assert refused.value.code == "context_length_exceeded"


def test_a_key_is_required_once_set_and_a_stop_word_can_be_given(model):
    model.script = lambda _: "Hello."
    options = "--key-env", "SERVE_KEY", "--stop-word", "[END]", "--max-turns", "1"
    with serving(model, *options, "--domain", "support", key="right") as client:
        with pytest.raises(openai.AuthenticationError):
            line(client.with_options(api_key="wrong"), [SYSTEM])
        assert line(client, [SYSTEM]) == "Hello. [END]"
    (body,) = model.bodies
    assert "You are a customer" in str(body) and "- goal:" not in str(body)


@pytest.mark.parametrize(
    ("options", "named"),
    [(["--host", "0.0.0.0"], "needs a key"), (["--key-env", "NOT_SET"], "is not set")],
)
def test_it_does_not_listen_unprotected(model, monkeypatch, options, named):
    monkeypatch.setattr(
        "aiohttp.web.TCPSite", lambda *_, **__: pytest.fail("It went on to listen.")
    )
    result = CliRunner().invoke(main, ["serve", "scripted", "--base-url", model.url, *options])
    assert result.exit_code == 1 and named in result.output


def test_a_trained_signal_becomes_the_callers_stop_word(model, client):
    talk = [GREETING, *[{"role": "assistant", "content": "Hm."}, GREETING] * 2]
    done = {"role": "system", "content": "You are Ana. End with ###DONE###."}
    replies = iter(["Fine. ###STOP###", "###STOP###", "###STOP###", "One more thing. ###STOP###"])
    model.script = lambda _: next(replies)
    assert [line(client, [done, *talk]) for _ in range(2)] == ["Fine. ###DONE###", "###DONE###"]
    plain = {"role": "system", "content": "You are Ana."}
    assert line(client, [plain, *talk]) == "One more thing."  # It could not be told of an end.
