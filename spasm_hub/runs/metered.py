"""A model as a run uses it: each call is within the budget, and stored before it is used."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.progress import notice
from spasm_hub.corpus.records import Message
from spasm_hub.engines.base import (
    CallFailed,
    Choice,
    Classification,
    Completion,
    ContextOverflow,
    Embeddings,
    Engine,
)
from spasm_hub.engines.prefix_slots import PrefixSlots
from spasm_hub.recipes.models import ModelSpec, without_folders
from spasm_hub.runs.budget import SPEAKERS, BudgetMeter, Spend
from spasm_hub.runs.records import StoredCall

_FAILURES_TO_STOP = 8
_MARGIN = 1.25  # On what is measured of a model's calls, for the ones that take more.
_public_name = lru_cache(64)(without_folders)

type Result = Completion | Choice | Embeddings | Classification


@dataclass
class SharedEngine:
    """One copy of the weights and one set of limits, for all the specs that can share them."""

    engine: Engine
    concurrency: int
    failures_in_a_row: int = 0
    slots: PrefixSlots = field(init=False)

    def __post_init__(self) -> None:
        self.slots = PrefixSlots(self.concurrency)


@dataclass(slots=True)
class Call:
    scope: str
    key: str  # Empty for a call that is never replayed.
    role: str
    # Only under a budget: the prompt's tokens by its length, and the most that are asked for.
    input_tokens: int = 0
    output_tokens: int = 0
    messages: Sequence[Message] = ()  # Where their order decides what a prefix cache saves.
    under_test: bool = False  # A user's agent, whose failure is a result.


class Model:
    def __init__(
        self, spec: ModelSpec, identity: str, shared: SharedEngine, meter: BudgetMeter
    ) -> None:
        self.spec, self.name, self.identity = spec, spec.public_name, identity
        self.engine, self._shared, self.meter = shared.engine, shared, meter
        self._served = meter.store.served_names(identity)
        # Servers count otherwise than the estimate, and some bill thinking past `max_tokens`.
        self._estimated_input = self._counted_input = 1
        self._extra_output = 0

    def name_as_served(self, served: str | None) -> str:
        """The recipe's name, unless the server has since begun to answer as another model."""
        return served if served and served not in self._served[:1] else self.name

    def most(self, call: Call) -> Spend:
        read = call.input_tokens * self._counted_input / self._estimated_input * _MARGIN
        written = call.output_tokens + self._extra_output * _MARGIN
        batched = self.spec.batch and call.output_tokens > 0  # Embeddings never are.
        return Spend(read + written, self._cost(read, written, 0, batched))

    async def admit(self, call: Call) -> None:
        """Waits while the budget is kept for dialogues that are further along."""
        if self.meter.is_limited:
            await self.meter.scheduler.admit(self.meter.share(self.most(call)))

    async def call[R: Result](
        self, call: Call, work: Callable[[], Awaitable[R]], keep: Callable[[R], object]
    ) -> tuple[R, StoredCall]:
        meter = self.meter
        # The slot is held until the call is on disk, so a kill repeats `concurrency` calls at most.
        if not meter.is_limited:
            async with self._shared.slots.hold(call.messages):
                return await self._make(call, work, keep)
        with meter.scheduler.call():
            async with self._shared.slots.hold(call.messages):
                await meter.reserve(most := self.most(call))
                try:
                    return await self._make(call, work, keep)
                finally:
                    meter.release(most)

    async def _make[R: Result](
        self, call: Call, work: Callable[[], Awaitable[R]], keep: Callable[[R], object]
    ) -> tuple[R, StoredCall]:
        meter, shared = self.meter, self._shared
        meter.check()
        try:
            result = await work()
            stored = self._record(call, result, keep(result))
            if not call.under_test:  # An agent's call is never replayed, so it need not wait.
                await meter.store.durable()
        except ContextOverflow:
            raise
        except CallFailed as error:
            shared.failures_in_a_row += not call.under_test
            if shared.failures_in_a_row >= max(shared.concurrency, _FAILURES_TO_STOP):
                meter.halt(SpasmError(f"Every call is failing. {error}"))
            raise
        except SpasmError as error:
            meter.halt(error)
            raise
        shared.failures_in_a_row = 0
        return result, stored

    def _record(self, call: Call, result: Result, body: object) -> StoredCall:
        meter, tokens = self.meter, (result.input_tokens, result.output_tokens)
        cost = self._cost(*tokens, result.cached_tokens, result.batched)
        served = result.served_model and _public_name(result.served_model)
        if served and served not in self._served:
            self._note_served(served)
        meter.add(sum(tokens), cost)
        meter.store.put_call(
            call.scope,
            call.key,
            call.role,
            self.name,
            tokens,
            body,
            result.cached_tokens,
            cost,
            served,
        )
        if meter.is_limited:
            meter.scheduler.credit(meter.share(Spend(sum(tokens), cost)), paid=True)
            if call.role in SPEAKERS:
                meter.lines += 1
                meter.line_tokens += result.output_tokens
            self._estimated_input += call.input_tokens
            self._counted_input += result.input_tokens
            self._extra_output = max(self._extra_output, result.output_tokens - call.output_tokens)
        return StoredCall(body, sum(tokens), cost, served)

    def _cost(self, read: float, written: float, cached: int, batched: bool) -> float:
        return self.spec.price.of(read, written, cached, batched) if self.spec.price else 0.0

    def _note_served(self, served: str) -> None:
        if self._served:
            notice(
                f"The server of {self.name} now answers as {served!r}; it began as "
                f"{self._served[0]!r}. Dialogues with its lines carry the new name."
            )
        self._served.append(served)
        self.meter.store.put_served_names(self.identity, self._served)
