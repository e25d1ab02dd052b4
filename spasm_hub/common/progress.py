"""Progress on stderr: a live bar on a terminal, plain lines anywhere else."""

import sys
import time
from datetime import timedelta
from threading import Event, Thread
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

PLAIN_LINE_SECONDS = 10.0


def notice(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Progress:
    """Work only adds to the counters; a thread does the drawing."""

    def __init__(self, label: str, total: int, done: int = 0) -> None:
        self.label, self.total, self.done = label, total, done
        self.tokens = self.failures = 0
        self.at_once = 1  # Items that are under way together.
        self._done_before = done
        self._started = time.monotonic()
        self._finished = Event()
        self._painter = Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._painter.join()

    def __str__(self) -> str:
        finished = self.done - self._done_before
        rate = finished / max(time.monotonic() - self._started, 1e-3)
        parts = [f"{self.label}: {self.done:,}/{self.total:,}"]
        if rate:
            parts.append(f"{rate:,.1f}/s" if rate >= 1 else f"{60 * rate:.1f}/min")
            # Until a whole round is over, the rate misses the work on those that are under way.
            if finished >= self.at_once and (left := self.total - self.done - self.failures) > 0:
                parts.append(f"{timedelta(seconds=round(left / rate))} left")
        if self.tokens:
            parts.append(f"{self.tokens:,} tokens")
        if self.tokens or self.failures:
            parts.append(f"{self.failures:,} failed")
        return ", ".join(parts)

    def _paint(self) -> None:
        if sys.stderr.isatty():
            with Live(
                console=Console(stderr=True), get_renderable=self._bar, redirect_stdout=False
            ):
                self._finished.wait()
            return
        while not self._finished.wait(PLAIN_LINE_SECONDS):
            notice(str(self))
        notice(str(self))

    def _bar(self) -> Table:
        row = Table.grid(padding=(0, 1))
        row.add_row(ProgressBar(self.total, self.done, width=16), Text(str(self)))
        return row
