"""Every command and its Python function, on a small and a large input.

    python -m benchmarks.commands [--dialogues 30 --dialogues 3000] [--only NAME ...]

The server is scripted and instant, the Hub is its loopback stand-in, and the trained model is tiny,
so the times are the toolkit's own. A command is a new process. The functions share one process,
which has already called each of them once.
"""

import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from threading import Thread

import click

from benchmarks.command_steps import Step, prepare, steps, write_inputs
from tests.support.batch_server import BatchServer
from tests.support.hub_server import hub_server

WARM_UP = 30  # Dialogues.


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def wait_for(port, is_running):
    while is_running():
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise click.ClickException("The server ended.")


def as_command(step: Step, port: int) -> None:
    command = [sys.executable, "-m", "spasm_hub", *shlex.split(step.command)]
    if not step.use:
        subprocess.run(command, check=True)
        return
    with subprocess.Popen(command) as server:
        try:
            wait_for(port, lambda: server.poll() is None)
            step.use()
        finally:
            server.kill()


def as_function(step: Step, port: int) -> None:
    if not step.use:
        step.call()
        return
    (server := Thread(target=step.call, daemon=True)).start()
    wait_for(port, server.is_alive)
    step.use()


INTERFACES = {"command": as_command, "function": as_function}
CLOCKS = {"wall": time.perf_counter, "cpu": lambda: sum(os.times()[:4])}


def time_steps(interface, clock, only, *folders):
    """Runs in a process of its own, so that the servers do not share its interpreter."""
    for folder in map(Path, folders):
        os.chdir(folder)
        seconds, size = {}, int(folder.name.rpartition("-")[2])
        for name in steps(size, 0):
            step = steps(size, port := free_port())[name]
            is_wanted = name == "run" or not only or name in only.split(";")
            if is_wanted and (step.command or interface == "function"):
                started = CLOCKS[clock]()
                INTERFACES[interface](step, port)
                seconds[name] = CLOCKS[clock]() - started
                print(f"{folder.name}, {name}: {seconds[name]:.2f} s", flush=True)
            if name == "run":
                write_inputs()
        Path("seconds.json").write_text(json.dumps(seconds))
    os._exit(0)  # Python would wait for the thread of `serve`, which never ends.


@click.command(help=__doc__)
@click.option("--dialogues", "sizes", type=int, multiple=True, default=[30, 3000])
@click.option("--only", multiple=True, help="Time this step, and `run`. `judge` needs `generate`.")
@click.option("--interface", "interfaces", multiple=True, default=list(INTERFACES))
@click.option("--clock", type=click.Choice(CLOCKS), default="wall", help="cpu omits the server's.")
def main(sizes: tuple[int, ...], only: tuple[str, ...], interfaces: tuple[str, ...], clock: str):
    from tests.support.runs import make_dataset
    from tests.support.tiny_models import save_babbler

    columns = {}
    with tempfile.TemporaryDirectory() as scratch, BatchServer(keep=False, polls=1) as server:
        save_babbler((root := Path(scratch)) / "tiny")
        make_dataset(root / "people", personas=100, judged=False, seed=1)
        with hub_server(root) as hub:
            for interface in interfaces:
                folders = [prepare(root / f"{interface}-{n}", server, n) for n in sizes]
                warm_up = []
                if interface == "function":
                    warm_up = [prepare(root / f"warm-{WARM_UP}", server, WARM_UP)]
                code = "import sys, benchmarks.commands as own; own.time_steps(*sys.argv[1:])"
                arguments = [interface, clock, ";".join(only), *warm_up, *folders]
                subprocess.run(
                    [sys.executable, "-c", code, *arguments],
                    env=os.environ
                    | {
                        "HF_ENDPOINT": hub.url,
                        "HF_HOME": str(root / "home"),
                        "HF_HUB_DISABLE_XET": "1",
                        "PYTHONPATH": str(Path.cwd()),
                        "XDG_CACHE_HOME": str(root / interface),
                    },
                    stdout=sys.stderr,
                    check=True,
                )
                for size, folder in zip(sizes, folders, strict=True):
                    timings = (folder / "seconds.json").read_bytes()
                    columns[f"{interface}, {size:,}"] = json.loads(timings)
    click.echo(f"| Seconds | {' | '.join(columns)} |\n{'| --- ' * (len(columns) + 1)}|")
    for name in max(columns.values(), key=len):
        cells = (f"{own[name]:.2f}" if name in own else "" for own in columns.values())
        click.echo(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
