"""Where the CPU time of one request goes, on the instant server of `driving_a_server`.

    python -m benchmarks.request_profile

One run gives the CPU time. A second, under cProfile, gives the shares, which overstate parts that
are made of many small functions. A built-in function's time counts towards its caller.
"""

import cProfile
import pstats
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


def part_of(file: str) -> str:
    return next((name for name, marks in PARTS.items() if any(m in file for m in marks)), "Other")


def shares(profile: cProfile.Profile) -> Counter[str]:
    seconds = Counter()
    for (file, _, _), (_, _, own, _, callers) in pstats.Stats(profile).stats.items():
        if part_of(file) == "Other" and callers:
            for (caller, _, _), (_, _, own_for_caller, _) in callers.items():
                seconds[part_of(caller)] += own_for_caller
        else:
            seconds[part_of(file)] += own
    return Counter({part: own / seconds.total() for part, own in seconds.items()})


def run(recipe: str, folder: str, requests: str, profiled: str) -> None:
    """In a process of its own. Only the stage that makes the requests is measured."""
    work_through = RunSession.work_through

    async def measured(*arguments):
        profile, started = cProfile.Profile(time.thread_time), time.process_time()
        if profiled:
            profile.enable()
        await work_through(*arguments)
        profile.disable()
        if not profiled:
            print(
                f"{(time.process_time() - started) / int(requests) * 1e6:.0f} µs of CPU a request"
            )
        for part, share in shares(profile).most_common() if profiled else ():
            print(f"{share:>5.0%}  {part}")

    with patch.object(RunSession, "work_through", measured):
        spasm_hub.run(recipe, folder)


@click.command(help=__doc__)
@click.option("--dialogues", default=512)
def main(dialogues: int) -> None:
    code = "import sys, benchmarks.request_profile as own; own.run(*sys.argv[1:])"
    for profiled in ("", "yes"):
        with ChatServer(keep=False) as server, tempfile.TemporaryDirectory() as folder:
            arguments = [recipe_file(server, dialogues, folder), folder, str(dialogues * CALLS)]
            subprocess.run([sys.executable, "-c", code, *arguments, profiled], check=True)


if __name__ == "__main__":
    main()
