import json
import re
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from click.testing import CliRunner
from scipy.stats import pearsonr

import spasm_hub
from spasm_hub.cli import main
from spasm_hub.common.errors import SpasmError
from spasm_hub.corpus.dataset_settings import DatasetSettings
from spasm_hub.runs.store import RunStore
from tests.support.browser import at_both_widths, browser  # noqa: F401
from tests.support.pages import Page
from tests.support.runs import make_dataset, make_dialogue, store_dialogues

MARKUP = "<script>alert(1)</script> $\\frac{ 模型"


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return make_dataset(
        tmp_path_factory.mktemp("run"),
        personas=12,
        domains=("advice", "education"),
        pairings=(("a", "a"), ("a", MARKUP)),
        settings=DatasetSettings(name=MARKUP),
    )


def test_the_whole_report(dataset, server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    recipe = {"models": {"e": server.spec()}, "judge": {"metrics": [], "embedder": "e"}}
    result = spasm_hub.report(dataset.folder, recipe=recipe)
    data, page = result.data, Page(result.path)
    assert result.path == dataset.folder / "report.html"
    assert json.loads(result.to_json()) == data
    assert server.url not in result.to_json()

    rows = dataset.scan().collect()
    for group in data["scores"]["by_domain"]:
        own = rows.filter(domain=group["domain"], history=group["history"])
        for score in data["measured"]:
            assert group[score]["value"] == pytest.approx(own[score].mean())
        assert f"{own['drift'].mean():.3f}" in page.text
    drift = data["ablation"]["overall"]["drift"]
    assert drift["difference"]["low"] < drift["difference"]["high"] < 0 > drift["cohens_d"]
    first = data["correlations"][0]
    both = rows.filter(history="ecp").select(first["scores"]).drop_nulls()
    assert first["pearson"]["value"] == pytest.approx(pearsonr(*both).statistic)
    [ages] = (f for f in data["pool_coverage"] if (f["domain"], f["field"]) == ("advice", "age"))
    fields = rows.filter(domain="advice")["persona_fields"].explode().struct.unnest()
    assert ages["used"] == fields.filter(pl.col("name") == "age")["value"].n_unique()
    assert (ages["personas"], ages["pool"]) == (6, 48)
    assert [group["dialogues"] for group in data["geometry"]["groups"]] == [12] * 4

    assert "ECP helped: it did better than CONCAT on" in page.text.partition("Scores")[0]
    assert MARKUP in page.text
    assert not page.tags & {"script", "link", "iframe"}
    images = [link for link in page.links if not link.startswith("#")]
    assert len(images) == 3 * 7 + 4 + 4 + 1  # By group, by line, the maps, and the lengths.
    for image in images:
        svg = ElementTree.fromstring(b64decode(image.removeprefix("data:image/svg+xml;base64,")))
        assert not [node for node in svg.iter() if node.tag.endswith("script")]


def test_one_unjudged_dialogue_says_what_is_missing_and_loads_no_model(tmp_path):
    with RunStore(tmp_path, "create") as store:
        lines = "Hello, what brings you here?", "My rent went up."
        dialogue = make_dialogue(*lines, persona=None, first="responder", history="imported")
        store.put_dialogue(dialogue, "0")
    spasm_hub.build(tmp_path)
    text = Page(spasm_hub.report(tmp_path, embedder="no-such-model").path).text
    for reason in ("No judge has scored", "has a twin", "two personas with two"):
        assert reason in text
    assert not re.search(r"\b(nan|None)\b", text)


def test_the_command_prints_json_alone(dataset, tmp_path):
    out = tmp_path / "new" / "scores.json"
    arguments = ["report", str(dataset.folder), "--no-geometry", "--json", "--out", str(out)]
    result = CliRunner().invoke(main, arguments)
    data = json.loads(result.stdout)
    assert data == json.loads(out.read_text(encoding="utf-8"))
    assert (data["dialogues"], data["geometry"]) == (48, None)
    assert str(out) in result.stderr


@pytest.mark.parametrize(
    ("name", "message"), [("spasm_hub.json", "part of the dataset"), ("README.md", "ends in .html")]
)
def test_the_datasets_own_files_are_not_overwritten(dataset, name, message):
    with pytest.raises(SpasmError, match=message):
        spasm_hub.report(dataset.folder, dataset.folder / name)


def test_a_hub_dataset_is_reported_into_the_current_folder(dataset, hub, tmp_path, monkeypatch):
    spasm_hub.push(dataset.folder, "owner/talks")
    monkeypatch.chdir(tmp_path)
    result = spasm_hub.report("owner/talks", geometry=False)
    assert result.path.resolve() == tmp_path / "owner--talks-report.html"
    assert result.data["dialogues"] == 48


@pytest.fixture(scope="module")
def with_people(dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("people")
    chats = (
        make_dialogue(
            *(f"lol my {n} cats", "Really?", f"yeah all {n}", "Well."),
            persona=None,
            history="imported",
        )
        for n in range(40)
    )
    spasm_hub.build(store_dialogues(folder, *chats))
    arguments = ["report", str(dataset.folder), "--no-geometry", "--human", str(folder)]
    result = CliRunner().invoke(main, [*arguments, "--out", str(folder / "out.html"), "--json"])
    return json.loads(result.stdout), folder / "out.html"


def test_the_clients_are_compared_with_people(with_people):
    data, path = with_people
    found, text = data["human_likeness"], Page(path).text
    assert found["auc"].keys() == data["scores"]["by_history"][0]["echo"].keys()
    assert (found["auc"]["value"], found["history"], found["pairs"]) == (1, "ecp", 24)
    assert [group["pairs"] for group in found["by_pairing"]] == [12] * 4
    assert found["style"]["lower_case_starts"]["people"]["value"] == 1
    assert "easily tells the clients from people" in text
    assert "lines that start in lower case, 0.0% against 100.0%" in text
    assert "People say “lol my”" in text


def test_too_few_people_are_refused_before_anything_is_embedded(dataset, tmp_path):
    spasm_hub.build(store_dialogues(tmp_path, make_dialogue("Hi.", "Hello.", history="imported")))
    with pytest.raises(SpasmError, match="needs 10 dialogues on each side"):
        spasm_hub.report(dataset.folder, embedder="no-such-model", human=tmp_path)


def test_the_page_shows_no_raw_code_and_repeats_no_rows(tmp_path):
    example = Path(__file__).parents[2] / "examples" / "ablation"
    result = spasm_hub.report(example, tmp_path, geometry=False)
    html = result.path.read_text(encoding="utf-8").partition("<body>")[2]
    assert not re.findall(r"\b[a-z]+_[a-z_]+\b", Page(html).text)
    rows = re.findall(r"<tr><td.*</tr>", html)
    figures = [found for row in rows if len(found := re.findall(r"\d\.\d{3}", row)) > 2]
    assert len(figures) == len(set(map(tuple, figures))) > 10
    assert str(result).startswith("Did ECP help?")


@at_both_widths
def test_the_page_opens_with_its_answer_and_needs_no_scrolling_sideways(
    browser,  # noqa: F811
    with_people,
    size,
):
    with browser.new_context(viewport=size) as context:
        page = context.new_page()
        page.goto(with_people[1].as_uri())
        assert page.locator("#findings h3").first.inner_text() == "Did ECP help?"
        assert page.locator("#findings li").first.bounding_box()["y"] < 700
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        beyond = """[...document.querySelectorAll('td, small, img, .legend')]
            .filter(part => part.getBoundingClientRect().right > innerWidth).length"""
        assert page.evaluate(beyond) == 0
