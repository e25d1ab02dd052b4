"""What the `paper` recipe costs in this checkout and in another, as a scripted server counts it.

    python -m benchmarks.bill OTHER_CHECKOUT [--personas 4] [--line-words 40 ...]

Every dialogue gets every metric. Both checkouts are given dialogues of the same lengths, and their
prompts and replies are counted by one real tokenizer at one price list, with no cache discount.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import click

HERE = Path(__file__).resolve().parent
# Dollars for a million tokens, read and written: gpt-4o-mini's and text-embedding-3-small's.
CHAT_PRICES, EMBEDDING_PRICES = (0.15, 0.60), (0.02, 0)
BATCH_DISCOUNT = 0.5


def count(checkout: Path, personas: int, line_words: int, batch: bool) -> dict:
    arguments = [HERE / "billing_server.py", personas, line_words, int(batch)]
    ended = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdout=subprocess.PIPE,
        check=True,
    )
    return json.loads(ended.stdout)


def totals(jobs: dict[str, list[int]], batch: bool) -> tuple[int, int, float]:
    """Requests, tokens and dollars."""
    dollars = 0.0
    for job, (_, read, written) in jobs.items():
        is_chat = job != "embedding"
        prices = CHAT_PRICES if is_chat else EMBEDDING_PRICES
        share = BATCH_DISCOUNT if batch and is_chat else 1
        dollars += share * (read * prices[0] + written * prices[1]) / 1e6
    requests, read, written = map(sum, zip(*jobs.values(), strict=True))
    return requests, read + written, dollars


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--personas", default=4, help="For each of the nine pairings.")
@click.option("--line-words", "lengths", type=int, multiple=True, default=[40], help="The mean.")
def main(other: Path, personas: int, lengths: tuple[int, ...]) -> None:
    runs = {
        "other": (other, False),
        "this": (HERE.parent, False),
        "this, batches": (HERE.parent, True),
    }
    for line_words in lengths:
        counted = {
            name: count(checkout, personas, line_words, batch)
            for name, (checkout, batch) in runs.items()
        }
        sizes = {(one["dialogues"], one["lines"]) for one in counted.values()}
        if len(sizes) > 1:
            raise click.ClickException(f"The runs made different dialogues and lines: {sizes}.")
        [(dialogues, lines)] = sizes
        click.echo(f"\n{dialogues:,} dialogues, {lines:,} lines of about {line_words} words")
        _, base_tokens, base_dollars = totals(counted["other"]["jobs"], False)
        for name, (_, batch) in runs.items():
            requests, tokens, dollars = totals(jobs := counted[name]["jobs"], batch)
            click.echo(
                f"{name:<14}{requests:>9,} requests"
                f"{tokens:>13,} tokens ({tokens / base_tokens:.1%})"
                f"{dollars:>9.3f} dollars ({dollars / base_dollars:.1%})"
            )
            if not batch:
                parts = (f"{job} {sum(used[1:]):,}" for job, used in sorted(jobs.items()))
                click.echo(f"  {', '.join(parts)}")


if __name__ == "__main__":
    main()
