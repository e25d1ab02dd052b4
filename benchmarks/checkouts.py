"""Time and memory of the commands that call no model, in this checkout and in another.

    python -m benchmarks.checkouts OTHER_CHECKOUT [--dialogues 20000]

Each checkout writes its own scripted run, as `building` does. They then take turns at each command.
"""

import tempfile
from pathlib import Path

import click

from benchmarks.importing import write
from benchmarks.scripted_runs import timed

PREPARE = """
import sys, benchmarks.building as own
own.SCORED_PERSONAS = min(own.SCORED_PERSONAS, int(sys.argv[2]) // 10)
own.prepare(*sys.argv[1:])
"""
COMMANDS = {
    "build": ["build", "{own}/run"],
    "validate": ["validate", "{own}/run"],
    "report --no-geometry": ["report", "{own}/run", "--no-geometry"],
    "import": ["import", "{chats}", "--domain", "advice", "--out", "{own}/imported"],
}


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--dialogues", default=20_000)
def main(other: Path, dialogues: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write(chats := Path(scratch, "sharegpt.jsonl"), dialogues)
        checkouts = {f"{scratch}/other": other, f"{scratch}/this": Path(__file__).parents[1]}
        for own, checkout in checkouts.items():
            timed("-c", PREPARE, f"{own}/run", dialogues, checkout=checkout)
        click.echo(f"| Command | Other | This | Time | Peak memory |\n{'| --- ' * 5}|")
        for name, arguments in COMMANDS.items():
            theirs, ours = (
                timed(
                    *("-m", "spasm_hub", *(a.format(own=own, chats=chats) for a in arguments)),
                    checkout=checkout,
                )
                for own, checkout in checkouts.items()
            )
            click.echo(
                f"| `{name}` | {theirs.seconds:.1f} s | {ours.seconds:.1f} s "
                f"| {ours.seconds / theirs.seconds:.2f} | {ours.peak_gib / theirs.peak_gib:.2f} |"
            )


if __name__ == "__main__":
    main()
