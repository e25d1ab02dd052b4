"""Spending a budget on whole dialogues.

A job is the work on one dialogue. Jobs are ranked by how far along they are, and go on only while
the rest of the budget should finish them and all that rank higher. The others wait before their
next call. All amounts are shares of the budget.
"""

import asyncio
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

# Until one job has finished, a job is taken to cost this many times what the furthest has so far.
# Jobs that the budget then turns out not to cover hold about a tenth of it at most.
_UNKNOWN_COST_FACTOR = 40
_GROWTH = 4  # A dialogue that is half done has taken about a quarter of its tokens.
_RANKINGS_PER_ROUND = 16  # For each call of every job, so ranking takes constant time a call.
_AMPLE = 0.75  # With this much of the rest to spare, one ranking a round is enough.
_STALL_SECONDS = 0.05
# On a forecast that the budget does not cover. If it were too low, all jobs would end half done.
_FORECAST_MARGIN = 1.5


@dataclass(eq=False)
class _Job:
    size: float = 1  # Against other jobs, as far as that is known beforehand.
    worth: float = 0  # Of its calls so far, replayed ones included, for each unit of its size.
    paid: float = 0
    admitted: asyncio.Event = field(default_factory=asyncio.Event)
    waiting_calls: int = 0


_current_job = ContextVar[_Job | None]("current_job", default=None)


class Scheduler:
    def __init__(self, share_left: Callable[[], float], run_out: Callable[[], None]) -> None:
        self._share_left, self._run_out = share_left, run_out
        self._jobs: dict[_Job, None] = {}  # In the order in which they began.
        self._calls = 0
        self._released = False
        self._stall: asyncio.TimerHandle | None = None
        self.forecast: Callable[[], float] | None = None  # Of a job's mean worth.
        self.begin_stage(None)

    def begin_stage(self, cheapest: float | None) -> None:
        """Jobs of another kind follow. `cheapest` is the least that one took before, if known."""
        self.cheapest = cheapest
        self._finished = self._events_until_ranking = 0
        self._is_ample = False
        self._begun, self._sizes = 0, 0.0
        self._finished_worth = self._dearest = self._first_call = 0.0

    @contextmanager
    def job(self) -> Iterator[None]:
        job = _Job()
        self._jobs[job] = None
        self._begun, self._sizes = self._begun + 1, self._sizes + job.size
        if self._is_ample:
            job.admitted.set()
            self._changed()
        token = _current_job.set(job)
        try:
            yield
            if job.paid:
                self._finished += 1
                self._finished_worth += job.worth
                self._dearest = max(self._dearest, job.worth)
                self.cheapest = min(self.cheapest or job.paid, job.paid)
        finally:
            _current_job.reset(token)
            del self._jobs[job]
            self._changed()

    def set_size(self, size: float) -> None:
        """Of the current job, before its first call."""
        if job := _current_job.get():
            self._sizes += size - job.size
            job.size = size

    async def admit(self, most: float) -> None:
        """Waits until the current job may make a call that takes at most this."""
        if not (job := _current_job.get()) or not most:
            return
        self._first_call = self._first_call or most / job.size
        if not (job.admitted.is_set() or self._released):
            job.waiting_calls += 1
            try:
                self._changed()
                await job.admitted.wait()
            finally:
                job.waiting_calls -= 1

    @contextmanager
    def call(self) -> Iterator[None]:
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            self._changed()

    def credit(self, share: float, paid: bool) -> None:
        if job := _current_job.get():
            job.worth += share / job.size
            job.paid += share / job.size * paid

    def release_all(self) -> None:
        """The run is stopping, and waiting calls must learn of it."""
        self._released = True
        for job in self._jobs:
            job.admitted.set()

    def _changed(self) -> None:
        if self._released or not self._jobs:
            return
        self._events_until_ranking -= 1
        if self._events_until_ranking <= 0:
            self._rank()
        self._watch_for_stall()

    def _watch_for_stall(self) -> None:
        if not self._calls and not self._stall:
            self._stall = asyncio.get_running_loop().call_later(_STALL_SECONDS, self._unstall)

    def _rank(self) -> list[_Job]:
        """Admits the jobs that fit. Returns, in order, those that the budget might finish."""
        room = left = self._share_left()
        ranked = sorted(self._jobs, key=lambda job: -job.worth)
        most = min(self._most_worth(ranked), self._forecast_worth(left))
        hopeful: list[_Job] = []
        for job in ranked:
            if ((self.cheapest or 0) - job.worth) * job.size <= left:
                hopeful.append(job)
                room -= max(most - job.worth, 0) * job.size
                if len(hopeful) == 1 or (most and room >= 0):
                    job.admitted.set()
                    continue
            job.admitted.clear()
        self._is_ample = bool(most) and len(hopeful) == len(ranked) and room > _AMPLE * left
        self._events_until_ranking = len(ranked) // (1 if self._is_ample else _RANKINGS_PER_ROUND)
        return hopeful

    def _most_worth(self, ranked: list[_Job]) -> float:
        """What a whole job may be worth. Guessing high only slows the end of the budget."""
        furthest = ranked[0].worth
        if not self._finished:
            return _UNKNOWN_COST_FACTOR * (furthest or self._first_call)
        # Short dialogues finish first, so what the others have taken counts towards the mean.
        mean = (self._finished_worth + sum(job.worth for job in ranked)) / self._finished
        return max(mean, _GROWTH * furthest if furthest > self._dearest else self._dearest)

    def _forecast_worth(self, left: float) -> float:
        if not (self.forecast and (share := self.forecast())):
            return math.inf
        usual = max(share * self._begun / self._sizes, self._finished_worth / (self._finished or 1))
        needed = sum(max(usual - job.worth, 0) * job.size for job in self._jobs)
        return usual if needed <= left else _FORECAST_MARGIN * usual

    def _unstall(self) -> None:
        """No call is under way. An admitted job may be waiting for a result of a held one."""
        self._stall = None
        if self._calls or self._released or not self._jobs:
            return
        hopeful = self._rank()
        waiting = [job for job in (*hopeful, *self._jobs) if job.waiting_calls]
        if not waiting:
            return
        self._watch_for_stall()
        if not hopeful:
            self._run_out()
        elif not any(job.admitted.is_set() for job in waiting):
            waiting[0].admitted.set()
