import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from click.testing import CliRunner

import spasm_hub
from spasm_hub.cli import main
from spasm_hub.generation import domain
from spasm_hub.recipes import loading
from tests.support.recipes import small_recipe, stored_dialogues

ROOT = Path(__file__).parents[2]


def test_what_init_writes_runs_as_it_is_and_with_its_commented_lines(server, tmp_path):
    assert CliRunner().invoke(main, ["init", str(tmp_path)]).exit_code == 0
    path = tmp_path / "recipe.yaml"
    served = {"models.speaker": server.spec(), "models.judge": server.spec()}
    assert spasm_hub.plan(path).dialogues == spasm_hub.run(path, tmp_path / "a", served).judged == 8

    keys = r"# (metrics:|  - \{name|budget:|dataset:)"
    path.write_text(re.sub(keys, r"\1", path.read_text()))
    outcome = spasm_hub.run(path, tmp_path / "b", served)
    assert "Found trip" in (outcome.dataset / "README.md").read_text()

    with pytest.raises(spasm_hub.SpasmError, match="exists already"):
        spasm_hub.init(tmp_path)
    assert "\nbudget:" in path.read_text()


def test_a_preview_shows_a_runs_first_dialogues_and_keeps_nothing(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    price = {"price": {"input": 1000, "output": 1000}}
    recipe = small_recipe(server, ["prompt_to_line"], price, personas={"count": 50})
    preview = spasm_hub.preview(recipe, count=2)
    assert (server.count, list(tmp_path.iterdir())) == (2 * (6 + 3), [])

    shown = " ".join(str(preview).split())
    assert all(message["content"] in shown for row in preview.rows for message in row["messages"])
    assert shown.count("): it reached the limit of turns") == 2
    assert shown.count("Scores: Prompt-to-line") == 2
    assert re.search(r"100 dialogues would take about [\d,]+ tokens, and cost about", shown)

    spasm_hub.generate(recipe, "run", {"personas.count": 2})
    assert {row["id"] for row in preview.rows} < {one.id for one in stored_dialogues("run")}


def errors(kind, data):
    printed = json.loads(CliRunner().invoke(main, ["schema", kind]).stdout)
    return [error.message for error in jsonschema.Draft202012Validator(printed).iter_errors(data)]


def test_the_schemas_accept_every_shipped_file():
    templates = ROOT / "spasm_hub/starting/templates"
    files = {
        "recipe": [
            *loading.SHIPPED.values(),
            templates / "recipe.yaml",
            ROOT / "examples/support/recipe.yaml",
        ],
        "domain": [
            *domain.SHIPPED.values(),
            templates / "domain.yaml",
            ROOT / "docs/examples/shopping.yaml",
        ],
    }
    for kind, paths in files.items():
        for path in paths:
            assert errors(kind, yaml.safe_load(path.read_text("utf-8"))) == [], path.name


@pytest.mark.parametrize(
    "recipe",
    [{"turns": {"maks": 3}}, {"turns": {"max": 0}}, {"judge": {"metrics": [{"ask": "So?"}]}}],
)
def test_the_schema_finds_a_mistake(recipe):
    assert errors("recipe", recipe)


def test_every_public_name_loads():
    assert {"run", "preview", "Simulator"} < set(spasm_hub.__all__)
    assert all(callable(getattr(spasm_hub, name)) for name in ("run", "init", "test", "schema"))
