"""What a run has spent, against what its recipe allows."""

import asyncio
from typing import NamedTuple

from spasm_hub.common.errors import SpasmError
from spasm_hub.common.progress import Progress
from spasm_hub.recipes.recipe import Budget
from spasm_hub.runs.scheduler import Scheduler
from spasm_hub.runs.store import RunStore

SPEAKERS = ("client", "responder")


class BudgetReached(SpasmError):
    """The run has spent what its recipe allows."""


class Spend(NamedTuple):
    tokens: float
    cost: float


class BudgetMeter:
    """What a run has spent in all its sessions, and whether it may go on.

    A call reserves the most that it should take before it starts, so that the calls in flight
    cannot pass the budget together.
    """

    def __init__(self, store: RunStore, budget: Budget) -> None:
        self.store, self._budget = store, budget
        self.is_limited = bool(budget.tokens or budget.cost)
        self.tokens, self.cost = store.spent()
        # The speakers' replies so far, counted only under a budget.
        spoken = [row for row in store.usage() if row.role in SPEAKERS] if self.is_limited else []
        self.lines = sum(row.requests for row in spoken)
        self.line_tokens = sum(row.output_tokens for row in spoken)
        # Once set, calls in flight finish and are stored, and no other starts.
        self.stop: SpasmError | None = None
        self.progress: Progress | None = None
        self.scheduler = Scheduler(self.share_left, self._run_out)
        self._reserved, self._reservations = Spend(0, 0), 0
        self._turn_to_reserve = asyncio.Lock()
        self._released = asyncio.Event()

    def share(self, spend: Spend) -> float:
        """As a part of the budget: the larger one, if it limits both tokens and cost."""
        limits = self._budget.tokens, self._budget.cost
        return max(amount / most if most else 0 for amount, most in zip(spend, limits, strict=True))

    def share_left(self) -> float:
        return 1 - self.share(Spend(self.tokens, self.cost))

    async def reserve(self, most: Spend) -> None:
        """Waits while other calls hold the room that this one needs."""
        async with self._turn_to_reserve:
            while not self.stop:
                held = Spend(self._reserved.tokens + most.tokens, self._reserved.cost + most.cost)
                after = Spend(self.tokens + held.tokens, self.cost + held.cost)
                if self.share(after) <= 1 or not self.share(most):
                    self._reserved, self._reservations = held, self._reservations + 1
                    return
                if not self._reservations:
                    self._run_out(most)
                    break
                self._released.clear()
                await self._released.wait()
        self.check()

    def release(self, most: Spend) -> None:
        self._reservations -= 1
        self._reserved = Spend(self._reserved.tokens - most.tokens, self._reserved.cost - most.cost)
        self._released.set()

    def add(self, tokens: int, cost: float) -> None:
        self.tokens += tokens
        self.cost += cost
        if self.progress:
            self.progress.tokens = self.tokens

    def halt(self, reason: SpasmError) -> None:
        """The first reason stands."""
        self.stop = self.stop or reason
        self._released.set()
        self.scheduler.release_all()

    def check(self) -> None:
        if self.stop:
            raise self.stop.with_traceback(None)

    def _run_out(self, call: Spend | None = None) -> None:
        """What is left does not cover this call or, with none given, one more dialogue."""
        needed = call or Spend(0, 0)
        limits = [
            ((spent + more) / most, name, spent, most, more)
            for name, spent, most, more in (
                ("tokens", self.tokens, self._budget.tokens, needed.tokens),
                ("cost", self.cost, self._budget.cost, needed.cost),
            )
            if most
        ]
        _, name, spent, most, more = max(limits)
        if name == "tokens":
            more = round(more)
        wanted = f"the next call, which may take {amount(more)}" if call else "another dialogue"
        rest = f", and the rest does not cover {wanted}" if spent < most else ""
        self.halt(
            BudgetReached(
                f"budget.{name} is spent: {amount(spent)} of {amount(most)}{rest}. "
                "Raise it and run the same command to go on."
            )
        )


def amount(value: float) -> str:
    """Tokens in full, and money with enough places that a small sum is not shown as 0."""
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:,.2f}" if value >= 1 or not value else f"{value:.6f}".rstrip("0").ljust(4, "0")
