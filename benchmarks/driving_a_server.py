"""How full each client keeps a 64-slot server, and its request rate against an instant one.

    python -m benchmarks.driving_a_server [--peer sdialog=PYTHON ...]

The model is scripted. A dialogue is nine calls, each needing the one before; spasm-hub's are eight
lines and an echo verdict, all stored. Time runs from the first request to the last reply.
"""

import asyncio
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

import click
from aiohttp import web

from tests.support.chat_server import ChatServer
from tests.support.recipes import saved, small_recipe

CALLS, SLOTS = 9, 64
MEDIAN_SECONDS, SIGMA = 0.2, 0.6


class TimedServer(ChatServer):
    def __init__(self, slow: bool, seed: int) -> None:
        super().__init__(keep=False)
        self._slow, self._random, self._slots = slow, Random(seed), asyncio.Semaphore(SLOTS)
        self.first, self.last, self.busy_seconds = math.inf, 0.0, 0.0

    async def handle(self, request: web.Request) -> web.StreamResponse:
        if b'"messages": []' in await request.read():  # Curator asks for rate limits this way.
            return web.json_response({})
        self.first = min(self.first, time.perf_counter())
        if self._slow:
            async with self._slots:
                started = time.perf_counter()
                await asyncio.sleep(MEDIAN_SECONDS * self._random.lognormvariate(0, SIGMA))
                self.busy_seconds += time.perf_counter() - started
        reply = await super().handle(request)
        self.last = time.perf_counter()
        return reply


def recipe_file(server: ChatServer, dialogues: int, folder: str) -> str:
    size = {"personas": {"count": dialogues // 2}, "turns": {"max": 4, "detector": "none"}}
    return saved(small_recipe(server, ["echo"], {"concurrency": SLOTS}, **size), Path(folder))


def measure(name: str, python: str, dialogues: int, slow: bool, seed: int) -> float:
    """The share of slots busy on the slow server, or requests a second on the instant one."""
    with TimedServer(slow, seed) as server, tempfile.TemporaryDirectory() as folder:
        if name == "spasm-hub":
            recipe = recipe_file(server, dialogues, folder)
            arguments = ["-m", "spasm_hub", "run", recipe, "--out", folder]
        else:
            script = Path(__file__).with_name("server_clients.py")
            arguments = [script, name, server.url, dialogues, CALLS, SLOTS]
        ended = subprocess.run([python, *map(str, arguments)], capture_output=True, text=True)
    if ended.returncode or server.count != dialogues * CALLS:
        raise click.ClickException(f"{name} made {server.count} calls.\n{ended.stderr[-2000:]}")
    seconds = server.last - server.first
    return server.busy_seconds / SLOTS / seconds if slow else server.count / seconds


@click.command()
@click.option("--peer", "peers", multiple=True, metavar="NAME=PYTHON")
@click.option("--dialogues", default=256)
@click.option("--repeats", default=3, help="The median is shown. A peer runs once.")
def main(peers: tuple[str, ...], dialogues: int, repeats: int) -> None:
    own = dict.fromkeys(["spasm-hub", "sdk", "aiohttp"], sys.executable)
    click.echo(f"{'Client':<12}{'Slots busy':>12}{'Requests/s':>12}")
    for name, python in (own | dict(peer.split("=") for peer in peers)).items():
        seeds = range(repeats if name in own else 1)
        busy, rate = (
            median(measure(name, python, dialogues, slow, seed) for seed in seeds)
            for slow in (True, False)
        )
        click.echo(f"{name:<12}{busy:>12.1%}{rate:>12,.0f}")


if __name__ == "__main__":
    main()
