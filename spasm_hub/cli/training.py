"""`train sft`, `train kto`, `train ppo` and `evaluate`."""

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, Any

import click

import spasm_hub
from spasm_hub.cli.app import json_option, main, set_option

if TYPE_CHECKING:
    from spasm_hub.training.training_run import Trained

Decorator = Callable[[Any], Any]


def _all_of(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda done, add: add(done), reversed(decorators), command)


def _option(name: str, kind: Any, text: str) -> Decorator:
    return click.option(name, type=kind, help=text)


_config = click.option(
    "--config", metavar="NAME", default="default", show_default=True, help="A dialogue config."
)
_recipe = _all_of(
    click.option(
        "--recipe",
        metavar="RECIPE",
        default="quickstart",
        show_default=True,
        help="Gives the responder, the judge, your own metrics and the limits on replies.",
    ),
    set_option,
)
_supervised = _all_of(
    _option(
        "--speaker",
        click.Choice(["client", "responder"], case_sensitive=False),
        "Whose lines to learn.  [default: client]",
    ),
    click.option(
        "--endings/--no-endings",
        default=None,
        help="Teach the client to leave where a dialogue ended naturally.  [default: endings]",
    ),
    _option("--max-length", int, "Tokens; the oldest turns go first.  [default: 4096]"),
)
_training = _all_of(
    click.argument("dataset"),
    _config,
    click.option(
        "--model",
        metavar="MODEL",
        help="A chat model's Hub id or folder.  [default: HuggingFaceTB/SmolLM2-135M-Instruct]",
    ),
    click.option("--out", metavar="DIR", help="[default: runs/<config>-<method>]"),
    click.option(
        "--settings", metavar="FILE", help="A YAML file of settings, paper_8b or lora_8b."
    ),
    click.option("--full/--lora", default=None, help="Train every weight.  [default: LoRA]"),
    _option("--lora-rank", int, "[default: 16]"),
    _option("--learning-rate", float, "[default: by method, and higher for LoRA]"),
    _option("--epochs", float, "Passes over the data.  [default: by its size]"),
    _option("--max-steps", int, "How many steps to take; with --epochs, the most."),
    _option("--batch-size", int, "Per step, over all processes.  [default: by the data's size]"),
    _option("--micro-batch-size", int, "Per forward pass.  [default: 2]"),
    _option(
        "--dtype",
        click.Choice(["auto", "float32", "bfloat16", "float16"]),
        "[default: what suits the device]",
    ),
    _option("--save-steps", int, "Steps between checkpoints."),
    _option("--seed", int, "[default: 0]"),
    click.option("--push", metavar="REPO", help="Upload the model to this private Hub repository."),
)


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


def _show(trained: Trained) -> None:
    if trained.is_main_process:
        click.echo(trained)


@main.group()
def train() -> None:
    """Fine-tune a user simulator or an assistant on DATASET, a folder or a Hub id.

    The same command again resumes. For several GPUs or machines, start it with
    `accelerate launch -m spasm_hub train ...`.
    """


@train.command()
@_training
@_supervised
def sft(**arguments: Any) -> None:
    """Imitate a speaker's lines, but for copies and those that failed a metric."""
    _show(spasm_hub.train_sft(**_given(arguments)))


@train.command()
@_training
@_supervised
@_option("--beta", float, "How closely to keep to the starting model.  [default: 0.1]")
def kto(**arguments: Any) -> None:
    """Learn from a speaker's lines that passed their metrics, and from those that failed."""
    _show(spasm_hub.train_kto(**_given(arguments)))


@train.command()
@_training
@_recipe
@click.option(
    "--reward",
    metavar="METRIC[=WEIGHT],...",
    help="Shipped metrics, or the recipe's own.  [default: fit with the persona, and expression]",
)
@click.option(
    "--human",
    metavar="DATASET",
    help="The people whom a reward compares with.  [default: DATASET's imported dialogues]",
)
@click.option(
    "--guards/--no-guards",
    default=None,
    help="Pay less for repeated and evasive lines.  [default: guards]",
)
@_option("--utterances", int, "In a rollout.  [default: the dataset's median, at most 20]")
@_option("--kl-coefficient", float, "The price of leaving the starting model.  [default: 0.02]")
def ppo(**arguments: Any) -> None:
    """Hold whole dialogues with a fixed responder, and learn from a judge's score of each turn."""
    _show(spasm_hub.train_ppo(**_given(arguments)))


@main.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@click.option("--dataset", metavar="DATASET", help="A folder or a Hub id.  [default: --human]")
@click.option(
    "--human",
    metavar="DATASET",
    help="Real dialogues. Each model takes the place of their held-out people.",
)
@_config
@click.option("--out", metavar="DIR", help="[default: runs/<config>-evaluation]")
@_recipe
@click.option(
    "--lengths",
    metavar="N,...",
    default="10,20,40,60",
    show_default=True,
    callback=lambda _context, _option, text: text.split(","),
    help="Even numbers of utterances to score at.",
)
@click.option(
    "--metrics",
    metavar="METRIC,...",
    callback=lambda _context, _option, text: text and [name.strip() for name in text.split(",")],
    help="What to score.  [default: consistency, quality, and the recipe's metrics]",
)
@_option("--personas", int, "From the test split, then freshly sampled.  [default: 32]")
@_option("--dialogues-per-persona", int, "[default: 1]")
@_option("--seed", int, "[default: 0]")
@json_option
def evaluate(as_json: bool, **arguments: Any) -> None:
    """Compare simulators on the same held-out personas and seeds.

    A MODEL is a folder, a Hub id, or the name of one of the recipe's models. The others are also
    compared with the first. The same command again resumes.
    """
    comparison = spasm_hub.evaluate(**_given(arguments))
    click.echo(comparison.to_json() if as_json else comparison)
