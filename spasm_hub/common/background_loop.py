"""An event loop on a thread of its own, for objects that must stay on one loop."""

import asyncio
from collections.abc import Coroutine, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractAsyncContextManager, contextmanager
from threading import Thread
from typing import Any, Self


class BackgroundLoop:
    """Its thread is a daemon, so work that hangs never keeps the program from ending."""

    def __init__(self, name: str) -> None:
        self._loop = asyncio.new_event_loop()
        Thread(target=self._drive, name=name, daemon=True).start()

    def submit[T](self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Cancelling the future cancels the work."""
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def run[T](self, work: Coroutine[Any, Any, T]) -> T:
        """Awaits `work` from any other loop."""
        return await asyncio.wrap_future(self.submit(work))

    def wait_for[T](self, work: Coroutine[Any, Any, T]) -> T:
        """Blocks until `work` is done. Ctrl-C cancels it."""
        running = self.submit(work)
        try:
            return running.result()
        finally:
            running.cancel()

    @contextmanager
    def entered[T](self, manager: AbstractAsyncContextManager[T]) -> Iterator[T]:
        """`async with` for plain code. One task enters and leaves, as context variables need."""
        value: Future[T] = Future()
        leave = asyncio.Event()

        async def hold() -> None:
            async with manager as entered:
                value.set_result(entered)
                await leave.wait()

        holding = self.submit(hold())
        wait(list[Future[Any]]([value, holding]), return_when=FIRST_COMPLETED)
        try:
            if value.done():
                yield value.result()
        finally:
            self._loop.call_soon_threadsafe(leave.set)
            holding.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _drive(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.get_loop().run_forever()
