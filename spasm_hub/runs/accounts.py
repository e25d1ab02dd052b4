"""How runs were made, small enough to keep after their files are closed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import exp, lgamma
from typing import Any

from spasm_hub.corpus.usage import Coverage, FailureCluster, Tally, Usage
from spasm_hub.runs.records import FailedDialogue

_FALSE_CLUSTER_RATE = 0.01  # Over all the values that are tested.
_CLUSTERS_KEPT = 5


@dataclass(frozen=True)
class RunAccount:
    """Combine these with `total_usage`, `total_tallies` and `total_coverage`."""

    run_id: int  # A copy of a folder has the same.
    # (session, role, model, served model) -> requests, input, output and cached tokens.
    usage: Mapping[tuple[int, str, str, str | None], tuple[int, ...]]
    # (session, stage, reason, history) -> count.
    tallies: Mapping[tuple[int | str, str, str, str | None], int]
    planned: int
    made: int
    failures: Sequence[FailedDialogue]
    # (field, value) -> dialogues made and their personas. Counted only if some dialogue failed.
    made_by_field: Mapping[tuple[str, str], tuple[int, int]]
    personas: int


def _once[Key](parts: Iterable[Mapping[Key, Any]]) -> dict[Key, Any]:
    """Folders that share a session are copies, of which the later one holds more of it."""
    largest: dict[Key, Any] = {}
    for part in parts:
        for key, value in part.items():
            largest[key] = max(largest.get(key, value), value)
    return largest


def total_usage(accounts: Iterable[RunAccount]) -> list[Usage]:
    totals: dict[tuple[str, str], Usage] = {}
    parts = sorted(
        _once(account.usage for account in accounts).items(), key=lambda p: p[0][3] or ""
    )
    for (_, role, model, served), (requests, read, written, cached) in parts:
        empty = Usage(role=role, model=model, requests=0, input_tokens=0, output_tokens=0)
        usage = totals.setdefault((role, model), empty)
        usage.requests += requests
        usage.input_tokens += read
        usage.output_tokens += written
        usage.cached_tokens += cached
        if served:
            usage.served[served] = usage.served.get(served, 0) + requests
    return [totals[key] for key in sorted(totals)]


def total_tallies(accounts: Iterable[RunAccount]) -> list[Tally]:
    totals = Counter[tuple[Any, ...]]()
    for key, count in _once(account.tallies for account in accounts).items():
        totals[key[1:]] += count
    return [
        Tally(stage=stage, reason=reason, history=history, count=totals[stage, reason, history])
        for stage, reason, history in sorted(totals, key=lambda key: [part or "" for part in key])
    ]


def total_coverage(accounts: Iterable[RunAccount]) -> Coverage | None:
    """None if nothing was generated. Of a run and its copies, the furthest along counts."""
    ordered = sorted(accounts, key=lambda run: (run.made, run.planned, len(run.failures)))
    runs = list({run.run_id: run for run in ordered}.values())
    if not (planned := sum(run.planned for run in runs)):
        return None
    reasons = Counter(failure.reason for run in runs for failure in run.failures)
    return Coverage(
        planned=planned,
        made=sum(run.made for run in runs),
        failed=dict(sorted(reasons.items())),
        clusters=_clusters([run for run in runs if run.failures]),
    )


def _clusters(runs: Sequence[RunAccount]) -> list[FailureCluster]:
    """Fisher's exact test on personas, since the dialogues of one persona fail together."""
    failed: dict[tuple[str, str], list[tuple[Any, ...]]] = defaultdict(list)
    for run in runs:
        for failure in run.failures:
            persona = run.run_id, *failure.fields.items()
            for entry in failure.fields.items():
                failed[entry].append(persona)
    all_failed = len({persona for personas in failed.values() for persona in personas})
    all_made = sum(run.personas for run in runs)
    found = []
    for (name, value), personas in failed.items():
        counts = [run.made_by_field.get((name, value), (0, 0)) for run in runs]
        dialogues_made, personas_made = map(sum, zip(*counts, strict=True))
        chance = _upper_tail(len(set(personas)), personas_made, all_failed, all_made)
        if chance * len(failed) < _FALSE_CLUSTER_RATE:
            tried = len(personas) + dialogues_made
            cluster = FailureCluster(field=name, value=value, failed=len(personas), tried=tried)
            found.append((chance, name, value, cluster))
    return [entry[-1] for entry in sorted(found)[:_CLUSTERS_KEPT]]


def _upper_tail(failed: int, made: int, all_failed: int, all_made: int) -> float:
    """Hypergeometric. SciPy has it, but takes longer to import than a small run takes."""

    def log_choose(n: int, k: int) -> float:
        return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)

    drawn = failed + made
    ways = log_choose(all_failed + all_made, drawn)
    return sum(
        exp(log_choose(all_failed, k) + log_choose(all_made, drawn - k) - ways)
        for k in range(failed, min(drawn, all_failed) + 1)
    )
