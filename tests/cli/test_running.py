import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from spasm_hub.cli import main
from spasm_hub.recipes.loading import SHIPPED
from tests.support.recipes import ALL_METRICS, saved, small_recipe

HEAVY = {"torch", "transformers", "datasets", "polars", "pydantic", "aiohttp", "numpy"}


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def modules_loaded_by(*arguments):
    code = (
        "import sys; from spasm_hub.cli import main;"
        "main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    command = [sys.executable, "-c", code, *map(str, arguments)]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return set(output.splitlines()[-1].split())


def test_help_loads_no_heavy_library():
    assert not HEAVY & modules_loaded_by("--help")


def test_a_run_on_a_server_never_loads_torch(server, tmp_path):
    recipe = saved(small_recipe(server, ALL_METRICS), tmp_path)
    loaded = modules_loaded_by("run", recipe, "--out", tmp_path / "run")
    assert (tmp_path / "run" / "dataset" / "README.md").is_file()
    assert "aiohttp" in loaded and "torch" not in loaded


def test_results_go_to_stdout_and_plain_progress_to_stderr(server, tmp_path):
    recipe = saved(small_recipe(server, ["echo"]), tmp_path)
    result = invoke("generate", recipe, "--out", tmp_path, "--set", "personas.count=2")
    assert result.exit_code == 0 and "holds 4 dialogues." in result.stdout
    assert "Dialogues: 4/4" in result.stderr and "tokens, 0 failed" in result.stderr
    assert "\x1b" not in result.stderr
    assert "scripted scored all" in invoke("judge", tmp_path).stdout


def test_an_incomplete_run_exits_with_3(server, tmp_path):
    recipe = saved(small_recipe(server, budget={"tokens": 1}), tmp_path)
    result = invoke("run", recipe, "--out", tmp_path)
    assert result.exit_code == 3 and "budget.tokens is spent" in result.stderr


@pytest.mark.parametrize("name", SHIPPED)
def test_every_shipped_recipe_can_be_planned_with_no_key(name):
    plan = json.loads(invoke("plan", name, "--json").stdout)
    assert plan["tokens"] > plan["requests"] > plan["dialogues"] >= plan["personas"] > 0
    if name == "paper":
        assert (plan["personas"], plan["dialogues"]) == (4_500, 45_000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "quickstrat"], "Did you mean 'quickstart'?"),
        (["run", "--set", "personas.cuont=2"], "Did you mean 'count'?"),
        (["run", "--set", "domains=[mental-health]"], "Did you mean 'mental_health'?"),
        (["run", "--set", "seed"], "--set takes key=value"),
        (["run", "--set", "judge.metrics=[adaptivity]"], "`nli` cannot judge adaptivity"),
        (["run", "paper"], "export OPENAI_API_KEY="),
    ],
)
def test_a_mistake_gives_one_message(arguments, message, tmp_path):
    result = invoke(*arguments, "--out", tmp_path / "run")
    assert result.exit_code == 1 and message in result.stderr
    assert result.stderr.count("\n") == 1
