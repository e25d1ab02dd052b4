"""Running the command line against the scripted server, and what it cost."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import click

from spasm_hub import load_recipe
from tests.support.chat_server import ChatServer


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gib: float

    def __str__(self) -> str:
        return f"{self.seconds:,.1f} s ({self.cpu_seconds:,.1f} s of CPU), {self.peak_gib:.2f} GiB"


def timed(*arguments: object, checkout: Path | None = None) -> Cost:
    """Runs Python with these arguments. Its results and progress go to stderr."""
    started = time.perf_counter()
    place = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout)}} if checkout else {}
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=sys.stderr, **place)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"Failed: {arguments}")
    seconds = time.perf_counter() - started
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20)


def paper_recipe(server: ChatServer, personas: int, **model_keys: Any) -> dict[str, Any]:
    """The `paper` recipe with its models served here, and this many personas a pairing."""
    recipe = load_recipe("paper", {"personas.count": personas}).model_dump(exclude_unset=True)
    for spec in recipe["models"].values():
        spec.pop("api_key_env", None)
        spec |= {"base_url": server.url, **model_keys}
    return recipe
