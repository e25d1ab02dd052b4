"""How well a logistic regression tells two samples apart, on dialogues that it has not seen."""

import numpy as np
from scipy.sparse import csr_matrix, hstack
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from spasm_hub.common.bootstrap import Estimate, mean_interval
from spasm_hub.reporting.human_likeness.phrases import PhraseCounts

FOLDS = 5
COMMON_WORDS = 50
_TOPICAL_RATIO = 4  # A word that one side uses so much more often may be its topic.
# A row of tf-idf has length 1, and at this scale the style features together weigh about a third.
_STYLE_SCALE = 0.1


def all_features(phrases: PhraseCounts, style: np.ndarray) -> csr_matrix:
    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(phrases.counts)
    return hstack([weighted, _STYLE_SCALE * _standardised(style)], "csr")


def topic_free_features(phrases: PhraseCounts, style: np.ndarray, side: np.ndarray) -> csr_matrix:
    """The style features, and the rates of the words and marks that are common on both sides."""
    singles = phrases.counts[:, phrases.is_single]
    users = np.array([singles[rows].getnnz(axis=0) for rows in (side, ~side)])
    # Ranking by the lesser side would pick the words that are level by chance, and bias the AUC.
    shared = np.flatnonzero(_TOPICAL_RATIO * users.min(axis=0) >= users.max(axis=0))
    commonest = shared[np.argsort(-users.sum(axis=0)[shared], kind="stable")[:COMMON_WORDS]]
    common = singles[:, commonest].toarray()
    rates = np.sqrt(common / np.maximum(np.asarray(singles.sum(axis=1)), 1))
    return csr_matrix(_STYLE_SCALE * _standardised(np.hstack([rates, style])))


def cross_validated_auc(features: csr_matrix, side: np.ndarray, owners: np.ndarray) -> Estimate:
    """The two sides are equally large, and each has at least FOLDS owners."""
    folds, scores = _folds(side, owners), np.empty(len(side))
    for fold in range(FOLDS):
        held = folds == fold
        model = LogisticRegression(alpha=0.1, class_weight="balanced", solver="newton-cg")
        model.fit(features[~held], side[~held])
        scores[held] = model.decision_function(features[held])
    return auc_interval(scores.round(6), side, owners)


def auc_interval(scores: np.ndarray, side: np.ndarray, owners: np.ndarray) -> Estimate:
    """By DeLong's placements: the share of the other side that an excerpt is ranked rightly to."""
    placements = np.empty(len(scores))
    for rows, signed in ((side, scores), (~side, -scores)):
        placements[rows] = (rankdata(signed)[rows] - rankdata(signed[rows])) / (~rows).sum()
    auc = placements.mean()
    # Each side's mean placement is the whole AUC, so a deviation counts twice. Each excerpt also
    # trains the other folds' models, which doubles the variance where the sides are alike.
    found = mean_interval(auc + 2 * np.sqrt(2) * (placements - auc), owners, (0, 1))
    if found["low"] is not None and found["high"] is not None:
        found["low"], found["high"] = max(found["low"], 0.0), min(found["high"], 1.0)
    found["value"] = float(auc)
    return found


def _folds(side: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Owners are dealt out in turn, one side's after the other's, so that each fold has both."""
    names, numbers = np.unique(owners, return_inverse=True)
    kinds = np.sign(np.bincount(numbers, side)) - np.sign(np.bincount(numbers, ~side))
    turns = np.empty(len(names), int)
    turns[np.argsort(kinds, kind="stable")] = np.arange(len(names))
    return turns[numbers] % FOLDS


def _standardised(columns: np.ndarray) -> np.ndarray:
    return StandardScaler().fit_transform(np.nan_to_num(columns))
