"""`import`."""

from typing import Any

import click

from spasm_hub.cli.app import json_option, main, set_option
from spasm_hub.cli.running import INCOMPLETE


@main.command("import")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option(
    "--domain",
    metavar="NAME",
    help="A shipped domain, a domain file or a new name. A built dataset needs none.",
)
@click.option("--out", metavar="DIR", help="The run folder, new or existing.")
@click.option(
    "--dry-run", is_flag=True, help="Show the first dialogues as understood, and write nothing."
)
@click.option("--source", help="The source's name on the card.  [default: the file's name]")
@click.option("--license", help="The source's licence, such as cc-by-4.0.")
@click.option("--credit", help="Whom the card credits for these dialogues.")
@click.option("--config", help="The config of a dataset.")
@click.option("--split", help="The split of a dataset.  [default: all]")
@click.option("--client", multiple=True, metavar="NAME", help="The client's name; repeatable.")
@click.option("--responder", multiple=True, metavar="NAME", help="The responder's; repeatable.")
@click.option(
    "--dialogue-column", metavar="PATH", help="It holds a whole dialogue: log, or data.chat.log."
)
@click.option("--persona-column", metavar="NAME", help="It describes the client.")
@click.option(
    "--scenario-column",
    "scenario_columns",
    multiple=True,
    metavar="NAME",
    help="Keep it as a field of the scenario; repeatable.",
)
@click.option("--speaker-column", metavar="NAME", help="The column or key with a turn's speaker.")
@click.option("--text-column", metavar="NAME", help="The column or key with a turn's text.")
@click.option("--id-column", metavar="NAME", help="With one utterance a row: the dialogue's id.")
@click.option(
    "--order-column", metavar="NAME", help="With one utterance a row: its number or time."
)
@click.option("--keep-order", is_flag=True, help="Keep the rows' order, whatever the columns say.")
@click.option("--one-dialogue", is_flag=True, help="All the file's rows are one dialogue.")
@click.option(
    "--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read a date like 03/02/2026."
)
@click.option("--separator", help="What stands between a transcript's turns.  [default: new line]")
@click.option("--language", metavar="TAG", help="The dialogues' language, such as en or zh-Hans.")
@click.option(
    "--write-personas",
    metavar="RECIPE",
    help="Its personas.model writes a persona and a goal for each dialogue that has no persona.",
)
@set_option
@json_option
def import_(files: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Import dialogues made elsewhere into a run folder.

    FILE is CSV, TSV, JSON, JSON Lines, Parquet or .xlsx, or a Hub id such as org/name. A dataset
    that `build` made, as a folder or on the Hub, keeps its ids and scores. The exit status is 3 if
    dialogues still wait for a persona; the same command again goes on with them.
    """
    import orjson

    from spasm_hub.builder.importers import import_dialogues

    result = import_dialogues(files, **options)
    click.echo(
        orjson.dumps(result, default=lambda v: list(v) if isinstance(v, tuple) else str(v))
        if as_json
        else str(result)
    )
    if not result.complete:
        raise SystemExit(INCOMPLETE)
