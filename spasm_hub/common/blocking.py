"""Running a coroutine from plain code, also inside a notebook's running event loop."""

import asyncio
from collections.abc import Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any


def run_blocking[T](work: Coroutine[Any, Any, T]) -> T:
    """Runs `work` on a loop of its own. Ctrl-C cancels it, and waits for it to clean up."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def drive() -> T:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(task)

    with ThreadPoolExecutor(1, "spasm-hub") as pool:
        outcome = pool.submit(drive)
        try:
            while not wait([outcome], timeout=0.2).done:  # An endless wait ignores Ctrl-C.
                pass
        except BaseException:
            with suppress(RuntimeError):  # The loop may have just closed.
                loop.call_soon_threadsafe(task.cancel)
            raise
        return outcome.result()


async def gather[T](work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """All results in order. A failure is raised once the rest are done, so no paid call is lost."""
    outcomes = await asyncio.gather(*work, return_exceptions=True)
    results = []
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results
