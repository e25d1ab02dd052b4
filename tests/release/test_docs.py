"""Runs the docs' commands and snippets, with scripted and tiny models in the real ones' place."""

import re
import shlex
import shutil
from pathlib import Path

import huggingface_hub
import polars as pl
import pytest
import yaml
from click.testing import CliRunner
from safetensors.torch import load_file

import spasm_hub
from spasm_hub.cli import main
from spasm_hub.corpus.dataset import open_dataset
from spasm_hub.generation.domain import load_domain
from spasm_hub.recipes.loading import SHIPPED
from tests.support.recipes import small_recipe
from tests.support.scripted import ScriptedEngine
from tests.support.tiny_models import save_babbler

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTOR = ROOT / "docs/guides/train-an-assistant.md"
MODELS = "HuggingFaceTB/SmolLM2-135M-Instruct|meta-llama/Llama-3.1-8B-Instruct"
MESSAGES = '[{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}'


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    return [(language, text) for language, text in found if language in languages]


def commands(script):
    """The arguments of each call of spasm-hub."""
    for line in script.replace("\\\n", " ").splitlines():
        if call := re.search(r"(?:^|\s)spasm[-_]hub (.*)", line):
            yield shlex.split(call[1], comments=True)


def files(page):
    """Those that the page tells its reader to save."""
    saved = r"ave this as `([\w.]+)`.*?^```\w+\n(.*?)^```"
    return dict(re.findall(saved, page.read_text("utf-8"), re.M | re.S))


def steps(page):
    for language, text in blocks(page, "sh", "bash", "python"):
        if text not in files(page).values():
            text = re.sub(MODELS, "./tiny", text).replace("org/", "owner/")
            yield from [text] if language == "python" else commands(text)


@pytest.fixture
def workspace(server, hub, tmp_path, monkeypatch):
    """What the docs suppose that the reader has."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("spasm_hub.engines.embedder.EmbedderEngine", lambda _: ScriptedEngine())
    download = huggingface_hub.hf_hub_download  # The stand-in serves datasets, and no models.
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download",
        lambda *names, **keys: download(*names, **keys) if "repo_type" in keys else "main/x",
    )
    monkeypatch.setattr(spasm_hub, "view", lambda dataset, **_: print(spasm_hub.validate(dataset)))
    replies = {"max_tokens": 60, "temperature": 1}
    for seed, name in enumerate(["recipe", *SHIPPED]):
        recipe = small_recipe(server, ["prompt_to_line"], seed=seed, replies=replies)
        if name == "recipe":
            recipe["personas"]["model"] = "m"
        (path := tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(recipe))
        monkeypatch.setitem(SHIPPED, name, path)
    save_babbler(tmp_path / "tiny")
    for folder in ("examples", "docs/examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    Path("chats.jsonl").write_text(f'{{"messages": {MESSAGES}]}}\n')
    last = '{"role": "user", "content": "Bye."}'
    label = f'{{"metric": "line_to_line", "consistent": true, "messages": {MESSAGES}, {last}]}}\n'
    Path("labels.jsonl").write_text(label)


def prepare(page, server):
    for name, text in files(page).items():
        text = re.sub(MODELS, "./tiny", text).replace("http://127.0.0.1:8000/v1", server.url)
        Path(name).write_text(text)
    text = page.read_text("utf-8")
    for name in ("quickstart", "paper", "ablation"):
        if f"runs/{name}" in text:
            spasm_hub.run(name)
    if "org/spasm" in text and "spasm-hub push" not in text:
        spasm_hub.push("runs/quickstart", "owner/spasm", tag="v1.0")


def run_step(step, capsys):
    """What it printed."""
    if isinstance(step, str):
        capsys.readouterr()
        exec(step, {})
        return capsys.readouterr().out
    if step[0] == "train" and step[1] != "judge":  # Later options win, so the page's model stays.
        step[2:] = ["--model", "tiny", *step[2:], "--max-steps", "1", "--batch-size", "2"]
    if step[0] == "evaluate" and "--human" not in step:
        step += ["--personas", "2"]
    if step[:2] == ["run", "examples/ablation.yaml"]:
        step[1] = "ablation"
    result = CliRunner().invoke(main, step, catch_exceptions=False)
    assert result.exit_code == 0, f"{step}: {result.output}"
    return result.output


# What each command must say, and for each page with snippets that print, what those must.
SAYS = {
    "agreement": r"Agreement \d|\"agreement\": \d",
    "build": r"Built [1-9]\d* dialogues",
    "evaluate": r"Prompt-to-line",
    "import": r"\b1 (new )?dialogue",
    "init": r"Wrote .*recipe\.yaml",
    "judge": r"scored all of them",
    "plan": r"Total +[1-9]",
    "preview": r"Scores: Prompt-to-line [01]\.\d\d",
    "push": r"owner/spasm",
    "report": r"Wrote .*\.html|\"by_domain\"",
    "run": r"holds [1-9]\d* dialogues(?s:.*)load_dataset",
    "schema": r'"additionalProperties": false',
    "test": r"(new . old|after . before) +[+−]?0\.\d{3}",
    "train": r"runs/\w+",
    "validate": r'"ok": true',
    "view": r"is valid",
}
PRINTS = {
    "README.md": r"features: \['id', 'persona_id'",
    "checking-a-judge.md": r"Verdict\(score=[01]",
    "importing.md": r"^0 ",  # The command has imported the file already.
    "in-process-engines.md": r"\w",
    "make-a-corpus.md": r"'role': 'user'.*'role': 'assistant'",
    "publishing.md": r"^[0-9a-f]{40} \d+ .*load_dataset",
    "report.md": r"report\.html \{'value': [01]",
    "running.md": r"^100 [1-9]\d* [1-9]",
    "simulator.md": r"'role': 'user'.*'role': 'assistant'",
    "train-a-simulator.md": r"\w",
}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(steps(page)) and page != TUTOR], ids=lambda p: p.name
)
def test_commands_and_snippets_do_what_the_page_says(page, workspace, server, capsys):
    prepare(page, server)
    for step in steps(page):
        printed = run_step(step, capsys)
        if not isinstance(step, str):
            assert re.search(SAYS[step[0]], printed), f"{step}: {printed}"
        elif "print(" in step:
            assert re.search(PRINTS[page.name], printed), printed


def test_from_a_rubric_to_a_filtered_dataset_and_a_trained_tutor(workspace, server, capsys):
    prepare(TUTOR, server)
    *_, compared = [run_step(step, capsys) for step in steps(TUTOR)]
    assert re.search(SAYS["test"], compared)

    whole, kept = (open_dataset(Path(folder)) for folder in ("runs/tutor", "good-tutor"))
    rows = whole.scan().collect()
    passing = rows.filter(pl.col("learned") == 1, pl.col("withholds_answer") >= 0.5)
    assert 0 < len(passing) < len(rows) == 20
    assert kept.scan().collect().sort("id").equals(passing.sort("id"))
    good_lines = {
        row["messages"][turn["index"]]["content"]
        for row in passing.to_dicts()
        for turn in row["turn_scores"]
        if turn["withholds_answer"] == turn["brevity"] == 1
    }
    targets = kept.scan("responder_sft").collect()["completion"].to_list()
    assert {completion[0]["content"] for completion in targets} == good_lines
    before = load_file("tiny/model.safetensors")
    for folder in ("tutor", "runs/small-tutor"):
        after = load_file(f"{folder}/model.safetensors")
        assert any(not before[name].equal(after[name]) for name in before)


@pytest.mark.parametrize("name", ["showcase", "ablation"])
def test_an_example_is_valid_and_is_what_its_recipe_asks_for(name):
    dataset = open_dataset(ROOT / "examples" / name)
    recipe = spasm_hub.load_recipe(ROOT / "examples" / f"{name}.yaml")
    assert spasm_hub.validate(dataset.folder).ok and dataset.manifest.format == 2
    assert set(dataset.manifest.judge.versions) == set(recipe.judge.metrics)
    assert len(dataset.scan().collect()) == spasm_hub.plan(recipe).dialogues


def test_the_readmes_dialogue_is_quoted_from_the_example():
    quote = " ".join(re.findall(r"^> (.*)", PAGES[0].read_text("utf-8"), re.M))
    parts = [part.strip() for part in re.split(r"\*\*\w+:\*\*|[*…]", quote) if part.strip()]
    rows = open_dataset(ROOT / "examples/showcase").scan().collect().to_dicts()
    texts = [" ".join([row["persona"], *(m["content"] for m in row["messages"])]) for row in rows]
    assert len(parts) > 3
    assert any(re.search(".*".join(map(re.escape, parts)), text, re.S) for text in texts)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "yaml")], ids=lambda p: p.name)
def test_recipes_and_domains_load(page, tmp_path):
    shopping = yaml.safe_load((ROOT / "docs/examples/shopping.yaml").read_text("utf-8"))
    for _, text in blocks(page, "yaml"):
        data = yaml.safe_load(text)
        if "roles" in data or "rules" in data:
            domain = data if "roles" in data else shopping | data
            (tmp_path / "mine.yaml").write_text(yaml.safe_dump(domain, sort_keys=False))
            assert load_domain(tmp_path / "mine.yaml").rules
        else:
            assert spasm_hub.load_recipe(
                *([data] if "models" in data else ["quickstart", data])
            ).models


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
