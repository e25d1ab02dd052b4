"""Where the CPU time of one request goes, on the instant server of `driving_a_server`.

    python -m benchmarks.request_profile

A timer samples the main thread after each millisecond of CPU time. A sample counts towards the
innermost function that belongs to a part.
"""

import asyncio
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from unittest.mock import patch

import click

import spasm_hub
from benchmarks.driving_a_server import CALLS, recipe_file
from spasm_hub.runs.session import RunSession
from tests.support.chat_server import ChatServer

PARTS = {
    "HTTP, in aiohttp": ("/aiohttp/", "/yarl/", "/multidict/", "/aiohappyeyeballs/"),
    "The event loop and sockets": ("/asyncio/", "/selectors.py", "/socket.py"),
    "Writing requests and reading replies": ("/spasm_hub/engines/",),
    "Storing, replay and the budget": ("/spasm_hub/runs/", "/common/hashing.py"),
    "Personas, prompts, checks and verdicts": ("/spasm_hub/",),
}


def part_of(frame) -> str:
    while frame:
        for name, marks in PARTS.items():
            if any(mark in frame.f_code.co_filename for mark in marks):
                return name
        frame = frame.f_back
    return "Other"


def run(recipe: str, folder: str, requests: str) -> None:
    """In a process of its own. Only the stage that makes the requests is measured."""
    work_through, samples = RunSession.work_through, Counter()
    signal.signal(signal.SIGPROF, lambda _, frame: samples.update([part_of(frame)]))

    async def measured(*arguments):
        started = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, 0.001, 0.001)
        await work_through(*arguments)
        signal.setitimer(signal.ITIMER_PROF, 0)
        print(f"{(time.process_time() - started) / int(requests) * 1e6:.0f} µs of CPU a request")
        for part, count in samples.most_common():
            print(f"{count / samples.total():>5.0%}  {part}")

    on_main_thread = patch("spasm_hub.pipeline.run_blocking", asyncio.run)
    with patch.object(RunSession, "work_through", measured), on_main_thread:
        spasm_hub.run(recipe, folder)


@click.command(help=__doc__)
@click.option("--dialogues", default=512)
def main(dialogues: int) -> None:
    code = "import sys, benchmarks.request_profile as own; own.run(*sys.argv[1:])"
    with ChatServer(keep=False) as server, tempfile.TemporaryDirectory() as folder:
        arguments = [recipe_file(server, dialogues, folder), folder, str(dialogues * CALLS)]
        subprocess.run([sys.executable, "-c", code, *arguments], check=True)


if __name__ == "__main__":
    main()
