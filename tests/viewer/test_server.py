"""The viewer over plain HTTP, as a browser with no script would use it."""

import html
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest
from huggingface_hub import constants

from spasm_hub import SpasmError, build, push
from spasm_hub.corpus.labels import read_labels
from spasm_hub.corpus.records import Briefing
from spasm_hub.viewer.catalog import Catalog
from tests.support.runs import make_dataset, make_dialogue, store_dialogues


def fetch(url, form=None, **headers):
    """The status and the page."""
    request = Request(url, urlencode(form).encode() if form else None, headers)
    try:
        response = urlopen(request)
    except HTTPError as error:
        response = error
    with response:
        return response.status, html.unescape(response.read().decode())


def label_form(row, answer=("echo", None, "no"), rater="tester"):
    return {"rater": rater, "dialogue": row["id"], "answer": json.dumps(answer)}


def test_only_its_own_pages_on_its_own_name_can_read_or_label(serving, catalog, rows, labels):
    with serving(catalog) as url:
        form, port = label_form(rows[0]), url.split(":")[2].strip("/")
        for host in ("elsewhere.invalid", "localhost.elsewhere.invalid", "x@127.0.0.1"):
            assert fetch(url, Host=f"{host}:{port}")[0] == 403
        assert fetch(url, Host="localhost:9")[0] == 200
        foreign = {"Sec-Fetch-Site": "cross-site"}
        assert fetch(url, **foreign, **{"Sec-Fetch-Dest": "script"})[0] == 403
        assert fetch(url, **foreign, **{"Sec-Fetch-Dest": "document"})[0] == 200
        for origin in ("http://elsewhere.invalid", "http://127.0.0.1:9", "null"):
            assert fetch(f"{url}label", form, Origin=origin)[0] == 403
        assert fetch(f"{url}label", form)[0] == 403
        assert not labels.exists()
        with urlopen(url) as page:
            assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]

        status, page = fetch(f"{url}label?id={rows[5]['id']}", form, Origin=url[:-1])
        assert status == 200 and f'data-id="{rows[5]["id"]}"' in page
        assert [label.dialogue_id for label in read_labels(labels)] == [rows[0]["id"]]


def test_a_wrong_address_or_label_gets_a_message_that_names_the_cause(
    serving, catalog, rows, labels
):
    with serving(catalog) as url:
        for query, status, message in [
            ("id=absent", 404, "has no dialogue absent"),
            ("config=defualt", 400, "no config 'defualt'"),
            ("score=drif", 400, "Did you mean 'drift'?"),
            ("ask=drift", 400, "no question on 'drift'"),
            ("at_most=high", 400, "'high' is not a score"),
            ("at_most=nan", 400, "finite"),
            ("sample=0", 400, "sample: .* greater than 0"),
            (f"q={'a' * 501}", 400, "at most 500 characters"),
        ]:
            found, page = fetch(f"{url}?{query}")
            assert found == status and re.search(message, page), query
        for form, message in [
            (label_form(rows[0], ("line_to_line", 1, "no")), "cannot take this label"),
            (label_form(rows[0], ("echo", None, "7")), "no answer to that question"),
            (label_form(rows[0], rater="earlier"), "opened as earlier, .* runs as tester"),
            ({"rater": "tester"}, "dialogue: Field required"),
        ]:
            status, page = fetch(f"{url}label", form, Origin=url[:-1])
            assert status == 400 and re.search(message, page)
    assert not labels.exists()


def test_a_blind_page_is_the_same_whatever_the_scores_and_the_address(serving, tmp_path):
    pages = []
    for judged in (False, True):
        catalog = Catalog(make_dataset(tmp_path, personas=2, judged=judged))
        with serving(catalog, blind=True) as url:
            status, page = fetch(f"{url}?blind=0&flagged=1&score=echo&at_most=0&order=highest")
        assert status == 200 and "8 dialogues" in page and not re.search(r"\d\.\d\d", page)
        pages.append(re.sub(r'data-build="\w+"|<dt>judge.*?</dd>', "", page).split())
    assert pages[0] == pages[1]


def test_an_unjudged_import_shows_no_verdict_or_prompt_and_a_rebuild_is_picked_up(
    serving, tmp_path
):
    first, second = (make_dialogue(text, "Good.", history="imported") for text in ("Hi.", "Ho."))
    built = build(store_dialogues(tmp_path, first))
    with serving(Catalog(built)) as url:
        _, page = fetch(url)
        assert "1 dialogue<" in page and "Not judged." in page and "Client prompt" not in page
        assert "<b title" not in page and "counted from the text, with no judge" in page
        assert "Choose a score" in fetch(f"{url}?at_most=1")[1]
        shutil.rmtree(built.folder)
        assert "reload in a moment" in fetch(url)[1]
        build(store_dialogues(tmp_path, second))
        status, page = fetch(f"{url}?id={second.id}")
        assert status == 200 and "2 dialogues" in page


def test_an_agent_that_failed_before_any_line_is_listed_and_shown(serving, tmp_path):
    failed = {"stop_reason": "agent_error", "agent_error": "TimeoutError"}
    dialogue = make_dialogue(briefing=Briefing("You want a refund.", "", ""), **failed)
    with serving(Catalog(build(store_dialogues(tmp_path, dialogue)))) as url:
        _, page = fetch(f"{url}?flagged=1")
    assert "(no text)" in page and "TimeoutError" in page and "0 of 0 answered" in page


def test_a_port_in_use_is_named(serving, catalog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SpasmError, match=f"port {port}"), serving(catalog, port=port):
            pass


def test_the_command_serves_a_hub_dataset_and_stops_on_ctrl_c(hub, built, rows, tmp_path):
    push(built.folder, "owner/spasm")
    (folder := tmp_path / "empty").mkdir()
    command = [sys.executable, "-m", "spasm_hub", "view", "owner/spasm", "--no-browser", "--blind"]
    environment = os.environ | {
        "HF_ENDPOINT": constants.ENDPOINT,
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_CACHE": str(tmp_path / "home" / "hub"),
        "HF_HUB_DISABLE_XET": "1",
    }
    options = {"cwd": folder, "env": environment, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as viewer:
        try:
            _, page = fetch(f"{viewer.stdout.readline().strip()}?id={rows[-1]['id']}")
            viewer.send_signal(signal.SIGINT)
            assert viewer.wait(30) == 130
        finally:
            viewer.kill()
    assert "owner/spasm" in page and rows[-1]["messages"][-1]["content"] in page
    assert 'class="scores"' not in page
    assert len(hub.seen("GET", ".parquet")) == len(built.shards())
    assert not list(folder.iterdir())
