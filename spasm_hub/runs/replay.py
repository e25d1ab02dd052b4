"""Resuming as replay: a request that the run has made before is answered from its store."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import cached_property

from spasm_hub.common.hashing import digest
from spasm_hub.engines.base import (
    Choice,
    Classification,
    Completion,
    Embeddings,
    Engine,
    NliPair,
    NliProbabilities,
    Request,
)
from spasm_hub.engines.text import estimate_tokens
from spasm_hub.runs.budget import Spend
from spasm_hub.runs.metered import Call, Model, Result
from spasm_hub.runs.records import StoredCall
from spasm_hub.runs.store import RunStore

CALLS_IN_MEMORY = 4096  # For each log. Past that, a miss is looked up in the store.


class CallLog:
    """The calls about one persona. Equal requests, stored or in flight, are made once."""

    def __init__(self, store: RunStore, scope: str) -> None:
        self._store, self.scope = store, scope
        self.in_flight: dict[str, asyncio.Event] = {}

    @cached_property
    def _recent(self) -> OrderedDict[str, StoredCall]:
        return OrderedDict(self._store.calls(self.scope, CALLS_IN_MEMORY))

    def find(self, key: str) -> StoredCall | None:
        if (call := self._recent.get(key)) or len(self._recent) < CALLS_IN_MEMORY:
            return call
        return self._store.call(self.scope, key)

    def add(self, key: str, call: StoredCall) -> None:
        self._recent[key] = call
        if len(self._recent) > CALLS_IN_MEMORY:
            self._recent.popitem(last=False)

    def engine(self, model: Model) -> Engine:
        return _Recorded(model, self)


class _Recorded(Engine):
    def __init__(self, model: Model, log: CallLog) -> None:
        self._model, self._log = model, log

    async def complete(self, request: Request) -> Completion:
        if request.verbatim:  # An agent may keep state, and its code may have changed.
            call = self._chat_call(request, "")
            return await self._unrecorded(call, lambda: self._model.engine.complete(request))
        stored = await self._once(
            self._chat_call(request, self._key(request, None)),
            lambda: self._model.engine.complete(request),
            lambda reply: (reply.text, reply.cut_short, *filter(None, [reply.no_text])),
        )
        text, cut_short, *cause = stored.body
        no_text = cause[0] if cause else None
        return Completion(text, cut_short, no_text=no_text, served_model=stored.served)

    async def choose(self, request: Request, choices: Sequence[str]) -> Choice:
        stored = await self._once(
            self._chat_call(request, self._key(request, choices)),
            lambda: self._model.engine.choose(request, choices),
            lambda choice: choice.probabilities,
        )
        return Choice(stored.body)

    async def classify(self, pairs: Sequence[NliPair]) -> Classification:
        texts = [text for pair in pairs for text in pair]
        stored = await self._once(
            self._text_call(texts, digest(self._model.identity, texts), "judge"),
            lambda: self._model.engine.classify(pairs),
            lambda result: [chances and tuple(chances) for chances in result.probabilities],
        )
        return Classification([chances and NliProbabilities(*chances) for chances in stored.body])

    async def embed(self, texts: Sequence[str]) -> Embeddings:
        """Only the usage is kept: vectors would outweigh the whole run, and their score is kept."""
        call = self._text_call(texts, "", "embedder")
        return await self._unrecorded(call, lambda: self._model.engine.embed(texts))

    def release(self, session: str) -> None:
        self._model.engine.release(session)

    def _key(self, request: Request, choices: Sequence[str] | None) -> str:
        sampling = request.max_tokens, request.temperature, request.seed, request.attempt
        return digest(self._model.identity, request.messages, sampling, choices)

    def _chat_call(self, request: Request, key: str) -> Call:
        call = Call(self._log.scope, key, request.role, under_test=request.verbatim)
        spec = self._model.spec
        if not request.session and spec.traits.remote and not spec.batch:  # Turns are in order.
            call.messages = request.messages
        if self._model.meter.is_limited:
            # As one text, which is faster. `Model` measures how far the server's count is off.
            call.input_tokens = estimate_tokens(
                "    ".join([m["content"] for m in request.messages])
            )
            call.output_tokens = request.max_tokens + spec.reasoning_tokens
        return call

    def _text_call(self, texts: Iterable[str], key: str, role: str) -> Call:
        return Call(self._log.scope, key, role, sum(map(estimate_tokens, texts)))

    async def _unrecorded[R: Result](self, call: Call, work: Callable[[], Awaitable[R]]) -> R:
        await self._model.admit(call)
        result, _ = await self._model.call(call, work, lambda _: None)
        return result

    async def _once[R: Result](
        self, call: Call, work: Callable[[], Awaitable[R]], keep: Callable[[R], object]
    ) -> StoredCall:
        log, key, meter = self._log, call.key, self._model.meter
        stored = log.find(key)
        if not stored and meter.is_limited:
            await self._model.admit(call)  # Before it is in flight, so that no twin waits for it.
            stored = log.find(key)
        while not stored and (twin := log.in_flight.get(key)):
            await twin.wait()
            stored = log.find(key)
        if stored:
            if meter.is_limited:
                meter.scheduler.credit(meter.share(Spend(stored.tokens, stored.cost)), paid=False)
            return stored
        log.in_flight[key] = asyncio.Event()
        try:
            _, stored = await self._model.call(call, work, keep)
            log.add(key, stored)
            return stored
        finally:
            log.in_flight.pop(key).set()
