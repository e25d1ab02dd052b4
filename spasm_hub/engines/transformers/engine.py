"""The engine's two sides: callers hand in sequences, and a worker thread steps the model."""

import asyncio
import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import cache, partial
from typing import Any, Self

import torch
from transformers import GenerationConfig

from spasm_hub.engines.base import Choice, Completion, Engine, Request
from spasm_hub.engines.linear import FastLinears
from spasm_hub.engines.loading import (
    disable_cudnn_attention,
    explain_memory,
    load_chat_model,
    load_chat_tokenizer,
    pick_device,
)
from spasm_hub.engines.products import bfloat16_is_faster
from spasm_hub.engines.token_chat import TokenChat
from spasm_hub.engines.transformers.attention import forward
from spasm_hub.engines.transformers.decoder import FusedDecoder
from spasm_hub.engines.transformers.packed_batch import PackedBatch
from spasm_hub.engines.transformers.padded_batch import PaddedBatch
from spasm_hub.engines.transformers.probing import packed_layout, packs_truly, tolerates_padding
from spasm_hub.engines.transformers.sequence import SequenceState
from spasm_hub.recipes.models import ModelSpec

GIB = 2**30
DEFAULT_CACHE_GIB = 4


@cache
def _worker(device: torch.device) -> ThreadPoolExecutor:
    """Engines on one device take turns, step by step, instead of fighting over it."""
    return ThreadPoolExecutor(1, f"spasm-hub-{device}")


class TransformersEngine(Engine):
    """Its state changes only in the worker thread, so it serves any number of event loops."""

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._worker = _worker(pick_device(spec))
        self._around_step: Callable[[], AbstractContextManager[Any]] = nullcontext
        self._owns_model = True
        self._model: Any = None
        self._tokenizer: Any = None
        self._modules: list[Any] = []
        self._linears: Any = None
        self._decoder: FusedDecoder | None = None
        self._batch: PackedBatch | PaddedBatch | None = None
        self._arrivals: deque[SequenceState] = deque()
        self._waiting: list[SequenceState] = []
        self._step_is_queued = False
        self._closed = False

    @classmethod
    def from_model(
        cls,
        model: Any,
        tokenizer: Any,
        *,
        context: Callable[[], AbstractContextManager[Any]] | None = None,
        **settings: Any,
    ) -> Self:
        """An engine on a live model, with or without PEFT's LoRA, that is left as it was found.

        Each step runs inside `context`, such as `model.disable_adapter`. `settings` are keys of
        `ModelSpec`. Change the weights only between requests, and then call `forget`.
        With `dtype="auto"`, a CPU may multiply in bfloat16, as it does for a loaded model.
        """
        name = model.name_or_path or type(model).__name__
        device = str(model.device)
        settings.setdefault("dtype", str(model.dtype).removeprefix("torch."))
        engine = cls(ModelSpec(engine="transformers", model=name, device=device, **settings))
        engine._model = model.get_base_model() if hasattr(model, "get_base_model") else model
        engine._tokenizer, engine._owns_model = tokenizer, False
        engine._around_step = context or nullcontext
        return engine

    async def complete(self, request: Request) -> Completion:
        return await self._run(SequenceState(request))

    async def choose(self, request: Request, choices: Sequence[str]) -> Choice:
        return await self._run(
            SequenceState(replace(request, max_tokens=1, temperature=0), choices)
        )

    def release(self, session: str) -> None:
        self._worker.submit(lambda: self._batch and self._batch.release(session))

    def forget(self) -> None:
        """Frees all that is cached, which new weights make wrong."""
        self._worker.submit(self._forget).result()

    async def close(self) -> None:
        self._closed = True
        self._cancel_sequences()  # Here already, as that ends a long step early.
        await asyncio.wrap_future(self._worker.submit(self._unload))

    async def _run(self, seq: SequenceState) -> Any:
        if self._closed:
            raise RuntimeError("The engine is closed.")
        self._arrivals.append(seq)
        # After this turn of the loop, so that simultaneous requests start together.
        asyncio.get_running_loop().call_soon(self._worker.submit, self._queue_step)
        return await asyncio.wrap_future(seq.future)

    def _queue_step(self) -> None:
        if not self._step_is_queued and any(not seq.done for seq in self._sequences()):
            self._step_is_queued = True
            self._worker.submit(self._step)

    def _step(self) -> None:
        self._step_is_queued = False
        stepped: list[SequenceState] = []
        try:
            with explain_memory(self._spec.model):
                batch = self._batch or self._load()
                self._encode_arrivals()
                if stepped := self._waiting + batch.running:
                    with self._inference():
                        batch.step(self._waiting)
        except Exception as error:
            for seq in stepped + self._sequences():
                seq.fail(error)
            self._batch = self._decoder = None  # The cache may be half written.
            if self._owns_model:
                self._model = self._linears = None  # Some of its weights may be replaced.
                self._modules = []
        for seq in stepped:
            seq.deliver()  # Only now, when a live model is as its owner left it.
        self._queue_step()

    def _load(self) -> PackedBatch | PaddedBatch:
        if self._model is None:
            self._tokenizer = load_chat_tokenizer(self._spec)
            self._model = load_chat_model(self._spec)
        model, most = self._model, self._spec.concurrency
        config = model.config.get_text_config(decoder=True)
        context = getattr(config, "max_position_embeddings", None)
        ends = model.generation_config.eos_token_id
        self._chat = TokenChat(self._tokenizer, context, ends, self._spec.reasoning_tokens)
        disable_cudnn_attention()
        self._modules, self._linears = list(model.modules()), FastLinears(model, copy=False)
        stock = partial(forward, model)
        with self._inference():
            layout = packed_layout(model) or []
            fuses = bool(layout) and FusedDecoder.suits(model)
            fuses = fuses and packs_truly(model, layout, FusedDecoder(model, self._linears))
            packs = fuses or (bool(layout) and packs_truly(model, layout, stock))
            pads = not packs and tolerates_padding(model)
        self._linears.forget()  # It would keep the weights that are now replaced.
        self._linears = FastLinears(
            model,
            # Recurrent models, which are never packed, also read some weights without their layers.
            in_place=self._owns_model and packs,
            bfloat16=self._spec.dtype == "auto" and bfloat16_is_faster(),
        )
        self._decoder = FusedDecoder(model, self._linears) if fuses else None
        if packs:
            self._batch = PackedBatch(self._decoder or stock, layout, most, self._cache_bytes())
        else:
            self._batch = PaddedBatch(model, most if pads else 1, context)
        return self._batch

    def _cache_bytes(self) -> float:
        if not self._spec.cache_gib and self._model.device.type == "cuda":
            free, _ = torch.cuda.mem_get_info(self._model.device)
            return free / 2
        return (self._spec.cache_gib or DEFAULT_CACHE_GIB) * GIB

    def _encode_arrivals(self) -> None:
        self._waiting = [seq for seq in self._waiting if not seq.done]
        while self._arrivals and len(self._waiting) < 2 * self._spec.concurrency:
            seq = self._arrivals[0]
            try:
                if not seq.done:
                    seq.encode(self._chat)
                    self._waiting.append(seq)
            except Exception as error:  # It concerns this request alone.
                seq.fail(error)
            self._arrivals.popleft()

    @contextmanager
    def _inference(self) -> Iterator[None]:
        """No dropout, no gradients, and none of the model's own sampling settings."""
        model = self._model
        training = [module for module in self._modules if module.training]
        usual, model.generation_config = model.generation_config, GenerationConfig(pad_token_id=0)
        for module in training:
            module.training = False
        try:
            with self._around_step(), self._linears.installed(), torch.no_grad():
                yield
        finally:
            model.generation_config = usual
            for module in training:
                module.training = True

    def _sequences(self) -> list[SequenceState]:
        batch = self._batch
        return [*self._arrivals, *self._waiting, *(batch.running if batch else [])]

    def _cancel_sequences(self) -> None:
        for seq in self._sequences():
            seq.future.cancel()

    def _forget(self) -> None:
        if any(not seq.done for seq in self._sequences()):
            raise RuntimeError("The cache cannot be dropped while requests are in flight.")
        if self._batch:
            self._batch.forget()
            self._linears.forget()
        if self._decoder:
            self._decoder.forget()

    def _unload(self) -> None:
        self._cancel_sequences()
        self._batch = self._model = self._linears = self._decoder = None
        self._modules = []
        gc.collect()  # The next model may need the room at once.
        if torch.cuda.is_initialized():
            torch.cuda.empty_cache()
