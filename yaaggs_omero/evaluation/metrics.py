"""Agreement with the labels, with 95% intervals from a bootstrap over cases."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest
from sklearn.metrics import average_precision_score, roc_auc_score

from yaaggs_omero.evaluation.predictions import Prediction
from yaaggs_omero.grades import BENIGN, GRADE_GROUPS, confusion, kappa

RESAMPLES = 1000
_UNKNOWN_GROUP = -1

NAMES = {
    "quadratic_kappa": "Quadratic-weighted kappa",
    "linear_kappa": "Linear-weighted kappa",
    "kappa": "Kappa",
    "accuracy": "Accuracy",
    "roc_auc": "Detection ROC AUC",
    "pr_auc": "Detection PR AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}


@dataclass(frozen=True)
class Outcomes:
    """The graded slides, as arrays."""

    case: NDArray[np.str_]
    truth: NDArray[np.int_]
    predicted: NDArray[np.int_]
    probabilities: NDArray[np.float64]  # slides x classes
    flagged: NDArray[np.bool_]

    @classmethod
    def of(cls, predictions: Sequence[Prediction]) -> "Outcomes":
        graded = [one for one in predictions if one.result.status == "graded"]
        return cls(
            np.array([one.label.case_id for one in graded], str),
            np.array(
                [_UNKNOWN_GROUP if one.label.grade_group is None else one.label.grade_group for one in graded], int
            ),
            np.array([one.result.grade_group for one in graded], int),
            np.array([one.result.probabilities for one in graded], float).reshape(-1, len(GRADE_GROUPS)),
            np.array([bool(one.result.needs_review) for one in graded], bool),
        )

    def __getitem__(self, rows: NDArray[Any]) -> "Outcomes":
        return Outcomes(*(getattr(self, column.name)[rows] for column in fields(self)))

    @property
    def cancer_probability(self) -> NDArray[np.float64]:
        return 1 - self.probabilities[:, BENIGN]

    @property
    def is_cancer(self) -> NDArray[np.bool_]:
        return self.truth != BENIGN

    @property
    def has_both_kinds(self) -> bool:
        return bool(self.is_cancer.any() and not self.is_cancer.all())

    @property
    def of_known_group(self) -> "Outcomes":
        return self[self.truth != _UNKNOWN_GROUP]


def point_estimates(outcomes: Outcomes, with_auc: bool = True) -> dict[str, float | None]:
    """Return each metric, or None where the slides cannot give it.

    A cancer of unknown group counts for detection alone.
    """
    known, has_both = outcomes.of_known_group, with_auc and outcomes.has_both_kinds
    is_cancer = outcomes.is_cancer
    return {
        **{name: float(hits.mean()) if len(hits) else None for name, (hits, _) in _hits(outcomes).items()},
        "kappa": kappa(known.truth, known.predicted),
        "linear_kappa": kappa(known.truth, known.predicted, "linear"),
        "quadratic_kappa": kappa(known.truth, known.predicted, "quadratic"),
        "roc_auc": float(roc_auc_score(is_cancer, outcomes.cancer_probability)) if has_both else None,
        "pr_auc": float(average_precision_score(is_cancer, outcomes.cancer_probability)) if has_both else None,
    }


def resampled_rows(cases: NDArray[np.str_]) -> Iterator[NDArray[np.int_]]:
    """Yield the row numbers of each bootstrap sample. The samples are the same in every run.

    Whole cases are drawn, since one patient's slides are not independent.
    """
    _, case_of_row, sizes = np.unique(cases, return_inverse=True, return_counts=True)
    rng = np.random.default_rng(0)
    for _ in range(RESAMPLES if len(sizes) > 1 else 0):
        times_drawn = np.bincount(rng.integers(len(sizes), size=len(sizes)), minlength=len(sizes))
        yield np.repeat(np.arange(len(cases)), times_drawn[case_of_row])


def interval(value: float | None, resampled: Sequence[float | None]) -> dict[str, float | None]:
    """Return a value with the 95% percentile interval of its bootstrap samples."""
    defined = [one for one in resampled if one is not None]
    low, high = np.percentile(defined, [2.5, 97.5]).tolist() if defined else (None, None)
    return {"value": value, "low": low, "high": high}


def share_of(hits: Sequence[bool]) -> dict[str, Any]:
    """Return a share with its 95% Wilson interval, which treats the slides as independent."""
    if not hits:
        return interval(None, [])
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return {"value": sum(hits) / len(hits), "low": float(low), "high": float(high)}


def counts_and_metrics(predictions: Sequence[Prediction], with_auc: bool = True) -> dict[str, Any]:
    return {
        "slides": len(predictions),
        "not_graded": Counter(one.result.reason for one in predictions if one.result.reason),
        "flagged": sum(bool(one.result.needs_review) for one in predictions),
        **metrics_of(Outcomes.of(predictions), with_auc),
    }


def metrics_of(outcomes: Outcomes, with_auc: bool = True) -> dict[str, Any]:
    resamples = [point_estimates(outcomes[rows], with_auc) for rows in resampled_rows(outcomes.case)]
    metrics: dict[str, Any] = {
        name: interval(value, [resample[name] for resample in resamples])
        for name, value in point_estimates(outcomes, with_auc).items()
    }
    for name, (hits, cases) in _hits(outcomes).items():
        if resamples and len(set(hits)) == 1:  # 20 cancers found of 20 would otherwise read "1.0 to 1.0"
            metrics[name] = share_of([bool(hits[0])] * len(set(cases)))
    known = outcomes.of_known_group
    return metrics | {
        "confusion": confusion(known.truth, known.predicted).tolist(),
        "graded": len(outcomes.case),
        "cases": len(set(outcomes.case)),
    }


def errors_left(outcomes: Outcomes, wrong: NDArray[np.bool_]) -> NDArray[np.int_]:
    """Return how many of the `wrong` slides nobody has looked at, after 0, 1, 2 ... slides were reviewed.

    Flagged slides are reviewed first and, among equals, those whose answer has the lowest probability.
    """
    confidence = outcomes.probabilities[np.arange(len(wrong)), outcomes.predicted]
    return wrong.sum() - np.append(0, wrong[np.lexsort((confidence, ~outcomes.flagged))].cumsum())


def _hits(outcomes: Outcomes) -> dict[str, tuple[NDArray[np.bool_], NDArray[np.str_]]]:
    """Return, for accuracy, sensitivity and specificity, whether each slide that counts was right, and its case."""
    known, called_cancer = outcomes.of_known_group, outcomes.predicted != BENIGN
    return {
        "accuracy": (known.truth == known.predicted, known.case),
        "sensitivity": (called_cancer[outcomes.is_cancer], outcomes.case[outcomes.is_cancer]),
        "specificity": (~called_cancer[~outcomes.is_cancer], outcomes.case[~outcomes.is_cancer]),
    }
