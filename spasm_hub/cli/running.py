"""`run`, `plan`, `generate` and `judge`."""

from typing import TYPE_CHECKING

import click

import spasm_hub
from spasm_hub.cli.app import json_option, main, set_option

if TYPE_CHECKING:
    from spasm_hub.runs.outcome import Outcome

INCOMPLETE = 3

recipe_argument = click.argument("recipe", default="quickstart")
out_option = click.option(
    "--out", metavar="DIR", help="The run folder.  [default: runs/<the recipe's name>]"
)


def _show(outcome: Outcome) -> None:
    click.echo(outcome)
    if not outcome.complete:
        raise SystemExit(INCOMPLETE)


@main.command()
@recipe_argument
@out_option
@set_option
def run(recipe: str, out: str | None, overrides: tuple[str, ...]) -> None:
    """Generate, judge, build and validate a dataset.

    RECIPE is a YAML file or a shipped name: quickstart (the default), local, paper, ablation or
    consistency. The dataset lands in DIR/dataset. The same command again resumes. The exit status
    is 3 if dialogues failed or the budget ran out; the rest is still built.
    """
    _show(spasm_hub.run(recipe, out, overrides))


@main.command()
@recipe_argument
@click.option("--out", metavar="DIR", help="A run folder. Only what it still lacks is counted.")
@set_option
@json_option
def plan(recipe: str, out: str | None, overrides: tuple[str, ...], as_json: bool) -> None:
    """Estimate a recipe's requests, tokens and cost, with no key or network."""
    estimate = spasm_hub.plan(recipe, overrides, out)
    click.echo(estimate.model_dump_json(indent=2) if as_json else estimate)


@main.command()
@recipe_argument
@out_option
@set_option
def generate(recipe: str, out: str | None, overrides: tuple[str, ...]) -> None:
    """Make a recipe's personas and dialogues, and judge nothing."""
    _show(spasm_hub.generate(recipe, out, overrides))


@main.command()
@click.argument("folder", metavar="DIR")
@click.option("--recipe", help="A recipe with another judge.  [default: the run's own]")
@set_option
def judge(folder: str, recipe: str | None, overrides: tuple[str, ...]) -> None:
    """Score what the judge has not yet, null verdicts included."""
    _show(spasm_hub.judge(folder, recipe, overrides))
