"""Ordering calls so that a server's prefix cache can hit.

A provider caches a prefix once a call that holds it has been read, so calls that are sent together
all miss. Here one of them goes first, and other work takes the slots meanwhile.
"""

import asyncio
from collections import OrderedDict, deque
from collections.abc import Sequence

from spasm_hub.corpus.records import Message

LONG_PREFIX_CHARACTERS = 1000
_PREFIXES_REMEMBERED = 20_000


class PrefixSlots:
    """A semaphore that passes over a call while another is reading its prefix.

    No slot stands idle for that: with nothing else waiting, such a call goes at once.
    """

    def __init__(self, size: int) -> None:
        self._free = size
        self._waiting: deque[_Slot] = deque()
        self._reading: set[int] = set()
        self._passed_over: dict[int, deque[_Slot]] = {}  # By the prefix that they wait for.
        self._cached: OrderedDict[int, None] = OrderedDict()

    def hold(self, messages: Sequence[Message] = ()) -> _Slot:
        """For `async with`. A call with no messages just takes its turn."""
        return _Slot(self, _long_prefixes(messages))

    async def _acquire(self, slot: _Slot) -> None:
        if self._free:
            self._take(slot)
            return
        slot.turn = asyncio.get_running_loop().create_future()
        self._waiting.append(slot)
        try:
            await slot.turn
        except asyncio.CancelledError:
            if not slot.turn.cancelled():
                self._release(slot, was_read=False)
            raise

    def _take(self, slot: _Slot) -> None:
        self._free -= 1
        slot.reads = [x for x in slot.prefixes if x not in self._cached and x not in self._reading]
        self._reading.update(slot.reads)

    def _release(self, slot: _Slot, was_read: bool) -> None:
        self._free += 1
        for prefix in slot.reads:
            self._reading.remove(prefix)
            # They go next, while the cache still has it.
            self._waiting.extendleft(reversed(self._passed_over.pop(prefix, ())))
            if was_read:
                self._cached[prefix] = None
                if len(self._cached) > _PREFIXES_REMEMBERED:
                    self._cached.popitem(last=False)
        while self._free and (following := self._next()):
            if following.turn and not following.turn.cancelled():
                self._take(following)
                following.turn.set_result(None)

    def _next(self) -> _Slot | None:
        while self._waiting:
            slot = self._waiting.popleft()
            if (prefix := next((x for x in slot.prefixes if x in self._reading), None)) is None:
                return slot
            self._passed_over.setdefault(prefix, deque()).append(slot)
        for prefix, slots in self._passed_over.items():
            slot = slots.popleft()
            if not slots:
                del self._passed_over[prefix]
            return slot
        return None


class _Slot:
    __slots__ = ("_slots", "prefixes", "reads", "turn")

    def __init__(self, slots: PrefixSlots, prefixes: list[int]) -> None:
        self._slots, self.prefixes = slots, prefixes
        self.reads: list[int] = []
        self.turn: asyncio.Future[None] | None = None

    async def __aenter__(self) -> None:
        await self._slots._acquire(self)

    async def __aexit__(self, error: object, *_: object) -> None:
        self._slots._release(self, was_read=error is None)


def _long_prefixes(messages: Sequence[Message]) -> list[int]:
    """Hashes of the shortest long prefix, and of each longer one that ends with a message."""
    prefixes, so_far, length = [], 0, 0
    for number, message in enumerate(messages, 1):
        text = message["content"]
        if length < LONG_PREFIX_CHARACTERS <= length + len(text):
            prefixes.append(hash((so_far, text[: LONG_PREFIX_CHARACTERS - length])))
        so_far, length = hash((so_far, text)), length + len(text)
        if length > LONG_PREFIX_CHARACTERS and number < len(messages):
            prefixes.append(so_far)
    return prefixes
