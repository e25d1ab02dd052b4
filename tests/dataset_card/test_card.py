import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import datasets
import matplotlib
import pytest
from markdown_it import MarkdownIt

from spasm_hub.builder.build import build
from spasm_hub.common.errors import SpasmError
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.corpus.manifest import Source
from spasm_hub.corpus.records import to_lines
from spasm_hub.corpus.repetition import copies
from spasm_hub.corpus.usage import Coverage, FailureCluster, Usage
from spasm_hub.dataset_card.card import OUR_PART, card_license, parse_card, render_card
from spasm_hub.runs.store import RunStore
from tests.support.runs import make_dataset, make_dialogue


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return make_dataset(tmp_path_factory.mktemp("run"), domains=("advice", "education"))


@pytest.fixture(scope="module")
def card(dataset):
    return (dataset.folder / "README.md").read_text(encoding="utf-8")


def with_manifest(dataset, **changes):
    return replace(dataset, manifest=dataset.manifest.model_copy(update=changes))


def test_the_card_describes_the_data(dataset, card):
    ecp = dataset.scan("advice").collect()
    mean = f"{ecp['prompt_to_line'].mean():.3f}"
    assert f"| advice | ECP | 12<br><sub>6\xa0personas</sub> | {mean}<br>" in card
    assert "By pairing" not in card, "With one pairing, it only repeats the table above."
    sample = dataset.scan("default").sort("id").collect().row(0, named=True)
    assert sample["persona"] in card
    assert sample["messages"][0]["content"] in card
    for words in ("synthetic", "model-labelled", "clinical advice", "2604.09212", "2511.00222"):
        assert words in card
    assert re.findall(r"!\[.*\]\((.*)\)", card) == dataset.manifest.figures
    assert not re.search(r"\| (string|int32|list of \w+) \| – \|", card), (
        "A column has no meaning in columns.yaml."
    )
    assert str(dataset.folder.parent) not in card
    assert card_license(card) is None


def test_the_load_snippet_runs_and_the_header_matches(dataset, card, tmp_path, monkeypatch):
    monkeypatch.chdir(dataset.folder)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", card, re.S)[1], names)
    loaded, info = names["dialogues"], parse_card(card)[0]["dataset_info"][0]
    assert (info["config_name"], info["splits"][0]["num_examples"]) == ("default", len(loaded))
    assert info["splits"][0]["num_bytes"] == pytest.approx(loaded.data.nbytes, rel=0.05)


def test_snippets_name_the_repo(dataset):
    card = render_card(dataset, "org/talks", "cc-by-4.0")
    assert 'load_dataset("org/talks", "default", split="train")' in card
    assert "spasm-hub train sft org/talks --config default" in card
    assert card_license(card) == "cc-by-4.0"
    assert "has chosen cc-by-4.0" in card


def test_another_process_builds_the_same_bytes_without_torch(dataset, tmp_path):
    script = f"""
import sys, matplotlib, spasm_hub
matplotlib.rcParams.update({{"font.size": 20, "savefig.transparent": True}})
spasm_hub.build({str(dataset.folder.parent)!r}, {str(tmp_path)!r})
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    for name in dataset.manifest.files:
        assert (tmp_path / name).read_bytes() == (dataset.folder / name).read_bytes(), name
    assert matplotlib.rcParams["text.parse_math"], "Drawing changed the caller's settings."


def test_the_owners_prose_and_metadata_survive(dataset, card):
    edited = card.replace("\n---\n", "\nlicense: mit\nlanguage: [nl]\n---\n", 1)
    edited = edited.replace("<!-- spasm-hub:begin", "Above.\n\n<!-- spasm-hub:begin") + "Below.\n"
    saved = "\ufeff" + edited.replace("num_examples: ", "num_examples: 9").replace("\n", "\r\n")
    header, text = parse_card(render_card(dataset, existing=saved))
    assert (header["license"], header["language"]) == ("mit", ["nl"])
    assert header["dataset_info"] == parse_card(card)[0]["dataset_info"]
    assert OUR_PART.sub("", text).split() == ["Above.", "Below."]

    chosen = with_manifest(dataset, licenses=["apache-2.0"])
    assert card_license(render_card(chosen, existing=saved)) == "apache-2.0"


def test_a_broken_header_is_refused(dataset):
    with pytest.raises(SpasmError, match="is not `key: value` YAML"):
        render_card(dataset, existing="---\nlicense: [mit\n---\nMine.")


def test_imported_text_stays_text_and_keeps_its_credit(tmp_path):
    text = "Look:\n\n<!-- spasm-hub:end -->\n# Big ![x](x.png) <img src=x.png> | `a` {{ 7 * 7 }}"
    with RunStore(tmp_path, "create") as store:
        dialogue = make_dialogue(text, "I see it.", persona=text, history="imported", source=text)
        store.put_dialogue(dialogue, "0")
    sources = [Source(name="talks.csv", license="cc-by-4.0", credit=f"Its makers. {text}")]
    dataset = with_manifest(build(tmp_path, name=text), sources=sources)
    card = render_card(dataset)
    html = MarkdownIt("commonmark").enable("table").render(parse_card(card)[1])
    assert "<img" not in html
    assert html.count("<h1>") == 1
    assert "{{ 7 * 7 }}" in html
    assert "| talks.csv | cc-by-4.0 | Its makers." in card
    assert "synthetic" not in card
    assert render_card(dataset, existing=card) == card


def test_every_recipe_and_licence_behind_the_rows_is_named(dataset):
    recipes = [
        {"seed": seed, "dataset": {"license": license}}
        for seed, license in ((11, "mit"), (22, "cc-by-4.0"))
    ]
    merged = with_manifest(dataset, recipes=recipes, licenses=["cc-by-4.0", "mit"])
    card = render_card(merged)
    assert card_license(card) == ["cc-by-4.0", "mit"]
    for words in ("seed: 11", "seed: 22", "Recipe 1, under mit", "Recipe 2, under cc-by-4.0"):
        assert words in card
    assert "behind the rows name cc-by-4.0 and mit" in render_card(merged, license="odc-by")


def test_the_domain_files_are_linked(dataset, card):
    links = re.findall(r"\]\(([\w/]+\.yaml)\)", card)
    assert len(links) == 2
    assert all((dataset.folder / link).is_file() for link in links)


def test_missing_dialogues_and_where_they_gather(dataset):
    cluster = FailureCluster(field="home_city", value="*Oslo*", failed=90, tried=100)
    coverage = Coverage(planned=400, made=290, failed={"refusal": 102}, clusters=[cluster])
    card = render_card(with_manifest(dataset, coverage=coverage))
    assert (
        "Of 400 planned dialogues, 290 were made and 110 (27.5%) are missing: 102 failed (a "
        "speaker refuses to play its role) and the run stopped before 8."
    ) in card
    assert "where the home city is “&#42;Oslo&#42;”: 90 of those 100 dialogues failed" in card


def test_what_was_served(dataset):
    def usage(model, **served):
        counts = {"requests": sum(served.values()), "input_tokens": 1, "output_tokens": 1}
        return Usage(role="client", model=model, served=served, **counts)

    records = [usage("big", big=30, tiny=10), usage("alias", dated=5), usage("same", same=5)]
    card = render_card(with_manifest(dataset, usage=records))
    assert "under the name big: big (30 requests) and tiny (10 requests)." in card
    assert "The server answered for alias as dated." in card
    assert "answered for same" not in card


def test_the_languages_are_in_the_metadata(dataset):
    records = dataset.manifest.domains.items()
    domains = {
        name: record.model_copy(update={"language": language})
        for (name, record), language in zip(records, ("zh-Hans", "de"), strict=True)
    }
    header, _ = parse_card(render_card(with_manifest(dataset, domains=domains)))
    assert header["language"] == ["de", "zh"]


def test_the_card_of_an_older_dataset_gives_its_share_of_copies():
    dataset = open_dataset(Path(__file__).parents[1] / "formats" / "format_1_copies")
    flags = [f for chat in dataset.scan().collect()["messages"] for f in copies(to_lines(chat))]
    assert f"({sum(flags):,} of {len(flags):,}) copy or nearly copy" in render_card(dataset)
    assert sum(flags) > len(flags) / 3


def test_a_small_datasets_card_is_short(card, tmp_path):
    small = make_dataset(tmp_path, personas=2, domains=["advice"], histories=["ecp"])
    text = parse_card((small.folder / "README.md").read_text(encoding="utf-8"))[1]
    assert small.manifest.figures == []
    assert len(text) < 0.5 * len(parse_card(card)[1])
    shown = re.sub(r"<details>.*?</details>", "", text, flags=re.S)
    assert len(re.findall(r"[A-Za-z]{2,}", shown)) < 900
    for words in ("load_dataset", "Prompt-to-line", "model-labelled", "2604.09212", "2511.00222"):
        assert words in text
