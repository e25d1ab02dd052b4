"""How many batches a run takes under a budget, against the batch API's stand-in.

    python -m benchmarks.batch_rounds

There are 60 scripted dialogues. A budget is a multiple of what the job costs without one.
"""

import tempfile

import spasm_hub
from spasm_hub.engines.batches import queue
from tests.support.batch_server import BatchServer
from tests.support.recipes import small_recipe

TEN_LINES = {"max": 5, "detector": "none"}
WORKLOADS = {
    "Ten lines each": (TEN_LINES, []),
    "Ten lines each, two metrics": (TEN_LINES, ["line_to_line", "qa"]),
    "Natural endings": ({"max": 25, "detector": "m"}, []),
}
MODEL = {"batch": True, "price": {"input": 1, "output": 4}}


def run(turns: dict, metrics: list[str], budget: float | None = None) -> tuple[int, int, float]:
    """Batches, dialogues and cost."""
    with BatchServer(polls=1, keep=False) as server, tempfile.TemporaryDirectory() as folder:
        keys = {"turns": turns, "personas": {"count": 30}, "budget": {"cost": budget}}
        outcome = spasm_hub.run(small_recipe(server, metrics, MODEL, **keys), folder)
    return len(server.batches), outcome.dialogues, outcome.cost


def main() -> None:
    queue.QUIET_SECONDS, queue.FIRST_POLL_SECONDS = 0.15, 0.001
    for name, workload in WORKLOADS.items():
        batches, _, cost = run(*workload)
        print(f"{name}: {batches} batches with no budget")
        for multiple in (1.5, 1.2, 0.5):
            batches, dialogues, _ = run(*workload, multiple * cost)
            print(f"  {multiple} times its cost: {batches} batches, {dialogues} dialogues")


if __name__ == "__main__":
    main()
