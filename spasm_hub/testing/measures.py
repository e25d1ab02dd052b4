"""The figures of a test, as plain data."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from math import comb
from statistics import fmean

from spasm_hub.common.bootstrap import MIN_PERSONAS, Estimate, mean_interval
from spasm_hub.common.tables import Row
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.testing.requirements import Requirement
from spasm_hub.testing.trials import Trial

NO_VALUE = "(none)"
_LARGEST_K = 8


def grouped[Key: Hashable](
    trials: Iterable[Trial], key: Callable[[Trial], Key]
) -> dict[Key, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return dict(groups)


class Measures:
    """`baselines` gives, for an agent, the one that it is compared with."""

    def __init__(
        self,
        trials: Sequence[Trial],
        metrics: Sequence[MetricDeclaration],
        baselines: Mapping[str, str],
    ) -> None:
        self._trials, self._metrics, self._baselines = trials, metrics, baselines
        self._by_agent = grouped(trials, lambda trial: trial.agent)
        # Too few personas cannot be resampled. The interval then holds for these personas only.
        self.unit = "persona" if len({t.persona for t in trials}) >= MIN_PERSONAS else "case"

    def all(self, by: Sequence[str], requirements: Sequence[Requirement]) -> Row:
        return {
            "metrics": {metric.name: metric.model_dump(mode="json") for metric in self._metrics},
            "resampled": self.unit,
            "agents": {agent: self._agent(trials) for agent, trials in self._by_agent.items()},
            "differences": self.differences(self._trials),
            "by": {name: self._by_field(name) for name in by},
            "requirements": [row for each in requirements for row in self._checked(each)],
        }

    def mean(self, trials: Sequence[Trial], metric: MetricDeclaration) -> Estimate:
        return self._estimate([trial.score(metric) for trial in trials], trials, metric.range)

    def differences(self, trials: Sequence[Trial]) -> list[Row]:
        """Each agent less its baseline, on the same cases."""
        cases = {(trial.agent, trial.case): trial for trial in trials}
        found = []
        for agent, baseline in self._baselines.items():
            pairs = [
                (trial, cases[baseline, trial.case])
                for trial in trials
                if trial.agent == agent and (baseline, trial.case) in cases
            ]
            fair = [pair for pair in pairs if not any(trial.is_set_apart for trial in pair)]
            found += [
                {
                    "agent": agent,
                    "baseline": baseline,
                    "metric": metric.name,
                    "all": self._difference(pairs, metric),
                    "without_faults": self._difference(fair, metric),
                }
                for metric in self._metrics
            ]
        return found

    def _difference(self, pairs: list[tuple[Trial, Trial]], metric: MetricDeclaration) -> Estimate:
        span = metric.range[1] - metric.range[0]
        values = [own.score(metric) - other.score(metric) for own, other in pairs]
        return self._estimate(values, [own for own, _ in pairs], (-span, span))

    def _estimate(
        self, values: list[float], trials: Sequence[Trial], bounds: tuple[float, float]
    ) -> Estimate:
        return mean_interval(values, [getattr(trial, self.unit) for trial in trials], bounds)

    def _scores(self, trials: Sequence[Trial], metric: MetricDeclaration) -> Row:
        fair = [trial for trial in trials if not trial.is_set_apart]
        return {"all": self.mean(trials, metric), "without_faults": self.mean(fair, metric)}

    def _agent(self, trials: Sequence[Trial]) -> Row:
        ended = [trial for trial in trials if trial.dialogue and not trial.crashed]
        return {
            "planned": len(trials),
            "missing": sum(not trial.dialogue for trial in trials),
            "crashes": sum(trial.crashed for trial in trials),
            "loops": sum(
                not trial.fault and trial.dialogue.stop_reason == "loop"
                for trial in trials
                if trial.dialogue
            ),
            "simulator_faults": dict(Counter(t.fault.kind for t in trials if t.fault)),
            "scores": {
                metric.name: self._scores(trials, metric)
                | {
                    "no_value": sum(trial.scores.get(metric.name) is None for trial in ended),
                    "pass_k": pass_k(trials, metric),
                }
                for metric in self._metrics
            },
        }

    def _by_field(self, name: str) -> dict[str, Row]:
        groups = grouped(self._trials, lambda trial: trial.fields.get(name, NO_VALUE))
        return {
            value: {
                "agents": {
                    agent: {metric.name: self._scores(own, metric) for metric in self._metrics}
                    for agent, own in grouped(groups[value], lambda trial: trial.agent).items()
                },
                "differences": self.differences(groups[value]),
            }
            for value in sorted(groups, key=lambda value: (value.isdigit() * len(value), value))
        }

    def _checked(self, requirement: Requirement) -> Iterable[Row]:
        for agent, trials in self._by_agent.items():
            if requirement.agent in (None, agent):
                mean = fmean(trial.score(requirement.metric) for trial in trials)
                yield {
                    "agent": agent,
                    "requirement": str(requirement),
                    "metric": requirement.metric.name,
                    "mean": mean,
                    "met": requirement.is_met(mean),
                }


def pass_k(trials: Sequence[Trial], metric: MetricDeclaration) -> Row | None:
    """The chance that k tries at a scenario all pass, over the scenarios with several tries.

    For a scenario with c passes in n tries, C(c, k) / C(n, k) estimates it without bias.
    """
    counts = [
        (sum(bool(metric.passes(trial.score(metric))) for trial in tries), len(tries))
        for tries in grouped(trials, lambda trial: trial.task).values()
        if len(tries) > 1
    ]
    if not counts:
        return None
    most = min(_LARGEST_K, *(tries for _, tries in counts))
    chances = {
        str(k): fmean(comb(passes, k) / comb(tries, k) for passes, tries in counts)
        for k in range(1, most + 1)
    }
    return {"scenarios": len(counts), "k": chances}
