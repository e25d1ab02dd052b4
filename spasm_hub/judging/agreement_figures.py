"""How well verdicts and labels agree, and raters with each other."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import eq

from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from spasm_hub.common.bootstrap import mean_interval
from spasm_hub.corpus.labels import Label
from spasm_hub.corpus.metrics import MetricDeclaration
from spasm_hub.judging.judges.verdict import Verdict

Figures = dict[str, float | None]


@dataclass(frozen=True, repr=False)
class Agreement:
    judge: str
    labels: Sequence[Label]
    verdicts: Mapping[str, Verdict]  # By `Label.item`; an item whose call failed has none.
    declarations: Mapping[str, MetricDeclaration]

    def verdict(self, label: Label) -> Verdict:
        return self.verdicts.get(label.item, Verdict(None, "Unscored: it was not judged."))

    @cached_property
    def metrics(self) -> dict[str, Figures]:
        """The figures of each labelled metric. One that the labels cannot give is None."""
        groups = defaultdict(list)
        for label in self.labels:
            groups[label.metric].append(label)
        figures = {}
        for name, labels in groups.items():
            metric, scores = self.declarations[name], [self.verdict(x).score for x in labels]
            figures[name] = judge_figures(labels, scores, metric) | rater_figures(labels, metric)
        return figures

    def to_json(self) -> str:
        return json.dumps(self.metrics, indent=2)

    def __repr__(self) -> str:
        described = (_describe(*entry) for entry in self.metrics.items())
        return "\n".join([f"Judge: {self.judge}", *described])


def judge_figures(
    labels: Sequence[Label], scores: Sequence[float | None], metric: MetricDeclaration
) -> Figures:
    """The judge against each label in turn, so that it compares with one rater against another."""
    scored = [(one, score) for one, score in zip(labels, scores, strict=True) if score is not None]
    truth = [metric.passes(label.score(metric)) for label, _ in scored]
    said = [metric.passes(score) for _, score in scored]
    merits = [metric.merit(score) for _, score in scored]
    # Labels of one dialogue are not independent, so the interval resamples them together.
    share = mean_interval(
        [one == other for one, other in zip(truth, said, strict=True)],
        [label.dialogue_id or label.item for label, _ in scored],
        bounds=(0, 1),
    )
    has_both = len(set(truth)) == 2
    return {
        "n": len(scored),
        "agreement": share["value"],
        "kappa": float(cohen_kappa_score(truth, said)) if len({*truth, *said}) == 2 else None,
        "auc": float(roc_auc_score(truth, merits)) if has_both else None,
        "agreement_low": share["low"],
        "agreement_high": share["high"],
        "majority": max(Counter(truth).values()) / len(truth) if truth else None,
        "unscored": len(labels) - len(scored),
    } | _scale_figures(scored, metric)


def _scale_figures(scored: Sequence[tuple[Label, float]], metric: MetricDeclaration) -> Figures:
    """In the scale's own ratings. Kappa is weighted by the square of each difference."""
    if not metric.scale:
        return {}
    low, high = metric.scale
    rated = [(x.rating, low + s * (high - low)) for x, s in scored if x.rating is not None]
    if not rated:
        return {}
    truth, said = zip(*rated, strict=True)
    rounded, steps = [round(rating) for rating in said], list(range(low, high + 1))
    kappa = None
    if len({*truth, *rounded}) > 1:
        kappa = float(cohen_kappa_score(truth, rounded, labels=steps, weights="quadratic"))
    both_vary = len(set(truth)) > 1 and len(set(said)) > 1
    return {
        "same_rating": sum(map(eq, truth, rounded, strict=True)) / len(rated),
        "mean_difference": sum(abs(one - other) for one, other in rated) / len(rated),
        "weighted_kappa": kappa,
        "spearman": float(spearmanr(truth, said).statistic) if both_vary else None,
    }


def rater_figures(labels: Sequence[Label], metric: MetricDeclaration) -> Figures:
    """Pairwise agreement and Fleiss' kappa, over the items that two or more named raters share."""
    raters = {label.rater for label in labels if label.rater}
    if len(raters) < 2:
        return {}
    by_item: dict[str, dict[str, bool]] = defaultdict(dict)
    for label in labels:
        if label.rater:
            by_item[label.item][label.rater] = bool(metric.passes(label.score(metric)))
    votes = [(sum(said.values()), len(said)) for said in by_item.values() if len(said) > 1]
    observed = kappa = None
    if votes:
        observed = 1 - sum(2 * yes * (n - yes) / (n * (n - 1)) for yes, n in votes) / len(votes)
        yes_share = sum(yes / n for yes, n in votes) / len(votes)
        by_chance = yes_share**2 + (1 - yes_share) ** 2
        kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
    return {
        "raters": len(raters),
        "rater_items": len(votes),
        "rater_agreement": observed,
        "rater_kappa": kappa,
    }


def _describe(metric: str, figures: Figures) -> str:
    def show(name: str, form: str = ".1%") -> str:
        return "n/a" if figures[name] is None else format(figures[name], form)

    rows = [f"\n{metric}: {show('n', ',')} scored, {show('unscored', ',')} unscored"]
    if figures["n"]:
        interval = f"95% interval {show('agreement_low')} to {show('agreement_high')}"
        if figures["agreement_low"] is None:
            interval = "too few labels for an interval"
        rows += [
            f"  Agreement {show('agreement')} ({interval})",
            f"  Always giving the commoner label would reach {show('majority')}",
            f"  Cohen's kappa {show('kappa', '.2f')}, AUC {show('auc', '.2f')}",
        ]
    if "same_rating" in figures:
        rows.append(
            f"  On the scale: the same rating {show('same_rating')}, on average "
            f"{show('mean_difference', '.2f')} apart, weighted kappa "
            f"{show('weighted_kappa', '.2f')}, Spearman's rho {show('spearman', '.2f')}"
        )
    if "raters" in figures:
        rows.append(
            f"  The {figures['raters']} raters with each other: {show('rater_agreement')}, Fleiss' "
            f"kappa {show('rater_kappa', '.2f')}, shared items {show('rater_items', ',')}"
        )
    return "\n".join(rows)
