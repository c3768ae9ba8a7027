"""Agreement with the labels, with 95% intervals from a bootstrap over cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, roc_auc_score

from yaaggs_omero.evaluation.predictions import Prediction
from yaaggs_omero.grades import BENIGN, confusion, kappa

RESAMPLES = 1000
_UNKNOWN_GROUP = -1


@dataclass(frozen=True)
class Outcomes:
    """The graded slides, as arrays."""

    case: NDArray[np.str_]
    truth: NDArray[np.int_]
    predicted: NDArray[np.int_]
    cancer_probability: NDArray[np.float64]

    @classmethod
    def of(cls, predictions: Sequence[Prediction]) -> "Outcomes":
        graded = [one for one in predictions if one.result.status == "graded"]
        return cls(
            np.array([one.label.case_id for one in graded], str),
            np.array(
                [_UNKNOWN_GROUP if one.label.grade_group is None else one.label.grade_group for one in graded], int
            ),
            np.array([one.result.grade_group for one in graded], int),
            np.array([one.result.cancer_probability for one in graded], float),
        )

    def __getitem__(self, rows: NDArray[Any]) -> "Outcomes":
        return Outcomes(self.case[rows], self.truth[rows], self.predicted[rows], self.cancer_probability[rows])


def point_estimates(outcomes: Outcomes) -> dict[str, float | None]:
    """None where the slides cannot tell. A cancer of unknown group counts for detection alone."""
    known = outcomes[outcomes.truth != _UNKNOWN_GROUP]
    is_cancer, called_cancer = outcomes.truth != BENIGN, outcomes.predicted != BENIGN
    has_both = is_cancer.any() and not is_cancer.all()
    return {
        "accuracy": _share(known.truth == known.predicted),
        "kappa": kappa(known.truth, known.predicted),
        "linear_kappa": kappa(known.truth, known.predicted, "linear"),
        "quadratic_kappa": kappa(known.truth, known.predicted, "quadratic"),
        "roc_auc": float(roc_auc_score(is_cancer, outcomes.cancer_probability)) if has_both else None,
        "pr_auc": float(average_precision_score(is_cancer, outcomes.cancer_probability)) if has_both else None,
        "sensitivity": _share(called_cancer[is_cancer]),
        "specificity": _share(~called_cancer[~is_cancer]),
    }


def resampled_rows(cases: NDArray[np.str_]) -> Iterator[NDArray[np.int_]]:
    """Whole cases are drawn, since one patient's slides are not independent. The draws are the same every time."""
    _, case_of_row, sizes = np.unique(cases, return_inverse=True, return_counts=True)
    rng = np.random.default_rng(0)
    for _ in range(RESAMPLES if len(sizes) > 1 else 0):
        times_drawn = np.bincount(rng.integers(len(sizes), size=len(sizes)), minlength=len(sizes))
        yield np.repeat(np.arange(len(cases)), times_drawn[case_of_row])


def interval(value: float | None, resampled: Sequence[float | None]) -> dict[str, float | None]:
    defined = [one for one in resampled if one is not None]
    low, high = np.percentile(defined, [2.5, 97.5]).tolist() if defined else (None, None)
    return {"value": value, "low": low, "high": high}


def metrics_of(outcomes: Outcomes) -> dict[str, Any]:
    resamples = [point_estimates(outcomes[rows]) for rows in resampled_rows(outcomes.case)]
    metrics = {
        name: interval(value, [resample[name] for resample in resamples])
        for name, value in point_estimates(outcomes).items()
    }
    known = outcomes[outcomes.truth != _UNKNOWN_GROUP]
    return metrics | {"confusion": confusion(known.truth, known.predicted).tolist()}


def _share(hits: NDArray[np.bool_]) -> float | None:
    return float(hits.mean()) if len(hits) else None
