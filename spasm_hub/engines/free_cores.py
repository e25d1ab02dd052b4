"""Keeping a model's threads to the cores that other programs leave free.

The threads wait for each other hundreds of times a step, and spin while they wait. If one of them
has to share its core, all stall, and the step takes several times as long as with one fewer.
"""

import os
import threading
from functools import cache
from time import monotonic, process_time

import psutil
import torch
from threadpoolctl import ThreadpoolController

SECONDS_BETWEEN_LOOKS = 1.0


class _CoreWatch(threading.local):
    """OpenMP keeps a thread count for each calling thread, so this state is per thread too."""

    def __init__(self) -> None:
        self._most = self._threads = torch.get_num_threads()
        self._last = monotonic(), _seconds_of_others()

    def adjust(self) -> None:
        then, used = self._last
        if self._most == 1 or monotonic() - then < SECONDS_BETWEEN_LOOKS:
            return
        self._last = now, total = monotonic(), _seconds_of_others()
        free = round(len(_own_cores()) - (total - used) / (now - then))
        threads = min(max(free, 1), self._most)
        if threads != self._threads:
            limit_threads(threads)
            self._threads = threads


def use_free_cores() -> None:
    """Sets the calling thread's share of the cores. Call it between a model's steps."""
    _watch().adjust()


def limit_threads(count: int) -> None:
    """For the calling thread alone: `torch.set_num_threads` also binds those that start later."""
    torch.get_num_threads()  # PyTorch sets a thread's count at its first use, which must be over.
    _openmp().limit(limits=count)


_watch = cache(_CoreWatch)


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _own_cores() -> set[int]:
    if hasattr(os, "sched_getaffinity"):
        return os.sched_getaffinity(0)
    return set(range(os.cpu_count() or 1))


def _seconds_of_others() -> float:
    """CPU time spent on this process's cores by others, except those that yield (`nice`)."""
    own, cores = _own_cores(), enumerate(psutil.cpu_times(percpu=True))
    return sum(x.user + x.system for core, x in cores if core in own) - process_time()
