"""The fast path: sequences join and leave between steps, and no prefix is read twice."""

from itertools import accumulate, groupby
from math import prod

import numpy as np
import torch

from spasm_hub.engines.transformers.attention import Chunk, Forward, PackedPass
from spasm_hub.engines.transformers.prefix_tree import KVCache, PrefixTree
from spasm_hub.engines.transformers.sequence import SequenceState, advance

TOKENS_PER_STEP = 1024  # Bounds the activations; a longer prompt is read over several steps.
WORTH_WAITING = 8  # A sequence waits a step for another that is reading this many of its tokens.
# Tensors of the cache are stacked, so that one call copies many. Growing needs one stack twice.
STACK_SIZE = 8
RUNNING_SHARE = 0.75  # Of the cache's memory. Stored prefixes get what running sequences leave.


class PackedBatch:
    def __init__(
        self, forward: Forward, layout: KVCache, max_sequences: int, cache_bytes: float
    ) -> None:
        self.running: list[SequenceState] = []  # Sequence i owns row i of the cache.
        self._forward, self._max_sequences = forward, max_sequences
        self._cache = [  # [stack, rows, heads, tokens, width]
            stack
            for _, alike in groupby(layout, torch.Tensor.size)
            for stack in torch.stack(list(alike)).split(STACK_SIZE)
        ]
        self._tree = PrefixTree()
        bytes_per_token = sum(x.shape[1] * x.shape[3] * x.element_size() for x in layout)
        self._token_budget = int(cache_bytes // bytes_per_token)
        # glibc hands freed memory back to the system, and faults it in again for the next layer,
        # once there is twice as much as the largest block freed so far. This raises that limit.
        torch.empty(31 * 2**20, dtype=torch.uint8)

    def step(self, waiting: list[SequenceState]) -> None:
        """Takes in the waiting sequences that fit, and runs the model once."""
        try:
            self._step(waiting)
        except torch.OutOfMemoryError:
            if not self._token_budget:
                raise
            # Something else has taken the GPU's memory. The sequences go on with a smaller cache.
            waiting[:0] = self.running
            self._token_budget //= 2
            self.forget()

    def _step(self, waiting: list[SequenceState]) -> None:
        self._admit(waiting)
        chunks, left = [], TOKENS_PER_STEP
        for seq in self.running:
            count = min(seq.unread, max(left, 1))
            chunks.append(Chunk(seq.tokens[seq.cached : seq.cached + count], seq.cached))
            seq.cached += count
            left -= count
        ends = accumulate(len(chunk.tokens) for chunk in chunks)
        ready = {
            seq: end - 1 for seq, end in zip(self.running, ends, strict=True) if not seq.unread
        }
        layers = [tensor for stack in self._cache for tensor in stack.unbind()]
        packed_pass = PackedPass(chunks, layers, layers[0].device)
        logits = self._forward(packed_pass, list(ready.values()))
        if ready:
            advance(list(ready), logits)
        self._retire()

    def release(self, session: str) -> None:
        self._tree.release(session)

    def forget(self) -> None:
        self.running = []
        self._tree = PrefixTree()
        self._cache = [x.new_empty(len(x), 0, x.shape[2], 0, x.shape[4]) for x in self._cache]

    def _admit(self, waiting: list[SequenceState]) -> None:
        admitted: list[SequenceState] = []
        unread = sum(seq.unread for seq in self.running)
        longest = max((seq.longest for seq in self.running), default=0)
        for seq in waiting:
            sequences = self.running + admitted
            if unread >= TOKENS_PER_STEP or len(sequences) >= self._most_rows(
                max(longest, seq.longest)
            ):
                break
            known = self._tree.known(seq.prompt[:-1])  # The last token is read for its logits.
            if not _is_being_read(seq.prompt, known + WORTH_WAITING, sequences):
                admitted.append(seq)
                unread += len(seq.prompt) - known
                longest = max(longest, seq.longest)
        self._make_room(len(self.running) + len(admitted), longest)
        for seq in admitted:
            seq.cached = self._tree.read(seq.prompt[:-1], self._row(len(self.running)))
            self.running.append(seq)
            waiting.remove(seq)

    def _most_rows(self, length: int) -> int:
        fitting = int(self._token_budget * RUNNING_SHARE) // _room_for(length)
        # One sequence runs even if it alone is too long.
        return min(max(fitting, 1), self._max_sequences)

    def _make_room(self, rows: int, length: int) -> None:
        _, old_rows, _, old_length, _ = self._cache[0].shape
        if rows <= old_rows and length <= old_length:
            return
        if length < old_length and rows <= self._most_rows(old_length):
            length = old_length
        rows, length = min(max(2 * rows, old_rows), self._most_rows(length)), _room_for(length)
        kept = max((seq.cached for seq in self.running), default=0)
        used = slice(None), slice(len(self.running)), slice(None), slice(kept)
        for index, old in enumerate(self._cache):
            self._cache[index] = _zeros(old, len(old), rows, old.shape[2], length, old.shape[4])
            self._cache[index][used] = old[used]

    def _retire(self) -> None:
        for row in reversed(range(len(self.running))):
            seq = self.running[row]
            if seq.done or seq.cached == len(seq.prompt):
                self._tree.write(seq.tokens[: seq.cached], self._row(row), seq.request.session)
            if seq.done:
                self._close_gap(row)
        _, rows, _, length, _ = self._cache[0].shape
        self._tree.trim(self._token_budget - rows * length)

    def _close_gap(self, row: int) -> None:
        last = self.running.pop()
        if row < len(self.running):
            self.running[row] = last
            for source, target in zip(self._row(len(self.running)), self._row(row), strict=True):
                target[:, :, : last.cached] = source[:, :, : last.cached]

    def _row(self, row: int) -> KVCache:
        return [stack[:, row] for stack in self._cache]


def _is_being_read(prompt: list[int], length: int, sequences: list[SequenceState]) -> bool:
    readers = (seq for seq in sequences if seq.cached < len(seq.prompt))
    return length < len(prompt) and any(seq.prompt[:length] == prompt[:length] for seq in readers)


def _zeros(like: torch.Tensor, *shape: int) -> torch.Tensor:
    """Zeros, because a mask does not hide a NaN."""
    if not like.is_cpu:
        return like.new_zeros(shape)
    # NumPy asks for huge pages and leaves them untouched, which saves most page faults.
    memory = np.zeros(prod(shape) * like.element_size(), np.uint8)
    return torch.from_numpy(memory).view(like.dtype).view(shape)


def _room_for(length: int) -> int:
    """Rounded up, so that growing dialogues seldom need a new cache."""
    return -(-length // 128) * 128
