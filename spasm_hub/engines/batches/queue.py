"""Gathering calls into batches, each of which is in the journal before the provider has it."""

import asyncio
import math
import re
import time
from collections.abc import Coroutine
from dataclasses import dataclass, field
from io import BytesIO
from typing import Any, NamedTuple

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.progress import notice
from spasm_hub.engines.base import CallFailed, Journal
from spasm_hub.engines.batches import api
from spasm_hub.engines.batches.api import BatchApi, BatchStatus, request_line
from spasm_hub.engines.provider_errors import BadRequest, ProviderError
from spasm_hub.recipes.models import ModelSpec

QUIET_SECONDS = 1.0  # With no new call for this long, the calls that wait are submitted.
FIRST_POLL_SECONDS = 0.5
_LONGEST_POLL_SECONDS = 60.0
# While a batch is out, calls that trickle in get longer to gather.
_QUIET_PERIODS_WHILE_AWAITING = 15
_SECONDS_BETWEEN_NOTICES = 60.0


class _Waiting(NamedTuple):
    body: object
    tokens: int
    batch: asyncio.Future[Batch]


@dataclass(eq=False)
class Batch:
    file_id: str
    # As in the journal: `lines` (custom ids, in order), `tokens`, `uploaded_at`, and `batch_id`.
    entry: dict[str, Any]
    recovered: bool = False  # An earlier command submitted it.
    ended: BatchStatus | None = None  # Stays None if the provider does not have it.
    results: dict[str, bytes] = field(default_factory=dict)
    collecting: asyncio.Task[None] | None = None
    taken: int = 0

    @property
    def queue_full(self) -> ProviderError | None:
        errors = self.ended.errors if self.ended else []
        return next((error for _, error in errors if "token_limit_exceeded" in error.codes), None)


class BatchQueue:
    def __init__(self, spec: ModelSpec, batch_api: BatchApi, journal: Journal) -> None:
        self._spec, self._api, self._journal = spec, batch_api, journal
        self._name = spec.public_name
        self._waiting: dict[str, _Waiting] = {}
        self._submitter: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._awaited: set[Batch] = set()
        self._most_queued_tokens = math.inf  # The account's limit, once it has been met.
        entries = sorted(journal.entries().items(), key=lambda item: item[1]["uploaded_at"])
        earlier = [Batch(file_id, entry, recovered=True) for file_id, entry in entries]
        self._earlier = {line: batch for batch in earlier for line in batch.entry["lines"]}

    async def ask(self, custom_id: str, body: object, tokens: int) -> tuple[Batch, bytes | None]:
        """The ended batch that held this call, and the call's line of its results."""
        if not (batch := self._earlier.pop(custom_id, None)):
            waiting = _Waiting(body, tokens, asyncio.get_running_loop().create_future())
            self._waiting[custom_id] = waiting
            if not self._submitter or self._submitter.done():
                self._submitter = self._start(self._submit_while_waiting())
            batch = await waiting.batch
        await asyncio.shield(self._collecting(batch))
        batch.taken += 1
        if batch.taken == len(batch.entry["lines"]):
            # As a task, it comes after this caller has handed its result to the run's store.
            self._start(self._journal.delete(batch.file_id))
        return batch, batch.results.pop(custom_id, None)

    async def close(self) -> None:
        await asyncio.sleep(0)  # The last entry's removal may not have begun.
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task

    async def _submit_while_waiting(self) -> None:
        while self._waiting:
            await self._until_quiet()
            self._waiting = {key: x for key, x in self._waiting.items() if not x.batch.done()}
            due = len(self._waiting)  # Calls that come during an upload gather for the next.
            while due > 0 and (file := self._next_file()):
                due -= len(file[0])
                await self._submit(*file)

    async def _until_quiet(self) -> None:
        quiet = 0
        while quiet < (_QUIET_PERIODS_WHILE_AWAITING if self._awaited else 1):
            before = len(self._waiting)
            await asyncio.sleep(QUIET_SECONDS)
            quiet = quiet + 1 if len(self._waiting) == before else 0

    def _next_file(self) -> tuple[dict[str, _Waiting], bytes] | None:
        """Takes the calls that fit one file; None while the account's queue has too little room."""
        queued = sum(batch.entry["tokens"] for batch in self._awaited)
        if queued > self._most_queued_tokens / 2:
            return None
        calls: dict[str, _Waiting] = {}
        content = BytesIO()
        for custom_id, call in self._waiting.items():
            line = request_line(custom_id, call.body)
            queued += call.tokens
            if calls and (
                len(calls) == api.MAX_FILE_LINES
                or content.tell() + len(line) > api.MAX_FILE_BYTES
                or queued > self._most_queued_tokens
            ):
                break
            calls[custom_id] = call
            content.write(line)
        for custom_id in calls:
            del self._waiting[custom_id]
        return calls, content.getvalue()

    async def _submit(self, calls: dict[str, _Waiting], content: bytes) -> None:
        futures = [call.batch for call in calls.values()]
        try:
            file_id, uploaded_at = await self._api.upload(content)
            tokens = sum(call.tokens for call in calls.values())
            entry = {"lines": list(calls), "tokens": tokens, "uploaded_at": uploaded_at}
            # An upload is free. After a kill from here on, the batch is found by its file.
            await self._journal.put(file_id, entry)
            entry["batch_id"] = await self._api.create(file_id, uploaded_at)
            await self._journal.put(file_id, entry)
        except Exception as error:
            for future in (future for future in futures if not future.done()):
                future.set_exception(self._stop(error))
            return
        self._collecting(batch := Batch(file_id, entry))
        for future in (future for future in futures if not future.done()):
            future.set_result(batch)

    def _collecting(self, batch: Batch) -> asyncio.Task[None]:
        if not batch.collecting:
            self._awaited.add(batch)
            batch.collecting = self._start(self._collect(batch))
        return batch.collecting

    async def _collect(self, batch: Batch) -> None:
        entry = batch.entry
        queued = sum(other.entry["tokens"] for other in self._awaited)
        try:
            find = self._api.find
            if batch_id := entry.get("batch_id") or await find(batch.file_id, entry["uploaded_at"]):
                ended = await self._until_ended(batch_id, len(entry["lines"]))
                for file_id in ended.result_files:
                    batch.results |= await self._api.results(file_id, len(entry["lines"]))
                batch.ended = ended
        except CallFailed as error:
            if not (
                batch.recovered and isinstance(error, BadRequest) and error.error.status == 404
            ):
                raise self._stop(error) from None
            notice(f"An earlier batch of {self._name} is gone, so its requests are sent again.")
        finally:
            self._awaited.discard(batch)
        if error_of_queue := batch.queue_full:
            stated = re.search(r"Limit: (\d[\d,]*)", error_of_queue.message)
            limit = int(stated[1].replace(",", "")) if stated else math.inf
            # Our counts are estimates, and other work of the account may hold part of the queue.
            room = 0.8 * limit if limit < queued else queued / 2
            self._most_queued_tokens = min(self._most_queued_tokens, room)

    async def _until_ended(self, batch_id: str, lines: int) -> BatchStatus:
        delay, next_notice, failing_since = FIRST_POLL_SECONDS, 0.0, math.inf
        while True:
            try:
                status = await self._api.status(batch_id)
            except CallFailed as error:
                failing_since = min(failing_since, time.monotonic())
                waited = time.monotonic() - failing_since
                if isinstance(error, BadRequest) or waited >= self._spec.outage_timeout:
                    raise
            else:
                failing_since = math.inf
                if status.has_ended or time.monotonic() >= next_notice:
                    next_notice = time.monotonic() + _SECONDS_BETWEEN_NOTICES
                    notice(self._progress(status, lines))
                if status.has_ended:
                    return status
            await asyncio.sleep(delay)
            delay = min(1.5 * delay, _LONGEST_POLL_SECONDS)

    def _progress(self, status: BatchStatus, lines: int) -> str:
        state = f"{status.status.replace('_', ' ')}, {status.answered:,} of {lines:,} answered"
        if status.has_ended:
            return f"Batch {status.id} of {self._name}: {state}."
        return f"Waiting for batch {status.id} of {self._name}: {state}. It may take 24 hours."

    def _stop(self, error: Exception) -> Exception:
        """A failure with a whole batch is no fault of its dialogues."""
        if isinstance(error, CallFailed):
            return SpasmError(f"The batch API failed. {error}")
        return error
