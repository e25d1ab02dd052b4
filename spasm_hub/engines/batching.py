"""Gathering the calls of concurrent callers into batches for a model in a worker thread."""

import asyncio
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

BATCH_CHARACTERS = 6_000
MAX_PADDING = 250  # In characters: about what starting another batch costs.


def batches[Item: Hashable](
    items: Iterable[Item], length: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """Items of about one length together, so that little work goes into padding."""
    batch: list[Item] = []
    filled = 0
    for item in sorted(items, key=length):
        padded = length(item) * (len(batch) + 1)
        if batch and (padded > BATCH_CHARACTERS or padded - filled - length(item) > MAX_PADDING):
            yield batch
            batch, filled = [], 0
        filled += length(item)
        batch.append(item)
    if batch:
        yield batch


class Batcher[Item: Hashable, Result]:
    """`work` maps a batch to its results. Equal items that wait together are worked out once."""

    def __init__(
        self, work: Callable[[list[Item]], Sequence[Result]], length: Callable[[Item], int]
    ) -> None:
        self._work, self._length = work, length
        self._waiting: dict[Item, list[asyncio.Future[Result]]] = {}
        self._thread: ThreadPoolExecutor | None = None
        self._server: asyncio.Task[None] | None = None

    async def submit(self, item: Item) -> Result:
        caller = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(item, []).append(caller)
        if self._server is None or self._server.done():
            self._server = asyncio.create_task(self._serve())
        return await caller

    async def close(self) -> None:
        if self._server:
            self._server.cancel()
        for callers in self._waiting.values():
            for caller in callers:
                caller.cancel()
        self._waiting.clear()
        if thread := self._thread:
            self._thread = None
            await asyncio.to_thread(thread.shutdown)

    async def _serve(self) -> None:
        while self._waiting:
            for batch in batches(self._waiting, self._length):
                await self._answer([item for item in batch if self._is_wanted(item)])

    def _is_wanted(self, item: Item) -> bool:
        if all(caller.done() for caller in self._waiting.get(item, ())):
            self._waiting.pop(item, None)
        return item in self._waiting

    async def _answer(self, batch: list[Item]) -> None:
        if not batch:
            return
        self._thread = self._thread or ThreadPoolExecutor(1, "spasm-hub-encoder")
        try:
            results = await asyncio.wrap_future(self._thread.submit(self._work, batch))
        except Exception as error:
            # Everyone is told, or a model that cannot load would be tried once for each batch.
            for item in list(self._waiting):
                for caller in self._leave(item):
                    caller.set_exception(error)
        else:
            for item, result in zip(batch, results, strict=True):
                for caller in self._leave(item):
                    caller.set_result(result)

    def _leave(self, item: Item) -> list[asyncio.Future[Result]]:
        return [caller for caller in self._waiting.pop(item) if not caller.done()]
