"""From tuning slides, learn how far the networks' answers can be trusted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from yaaggs_omero.grades import BENIGN
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import Calibration
from yaaggs_omero.model.decision import Evidence

_TEMPERATURES = (0.5, 5.0)  # the lower limit keeps a flawless little tuning set from making the model certain
_BENIGN_WITHOUT_HOT_TILE = 0.85  # share of benign slides whose hottest tile raises no flag
_CANCER_PLAUSIBLE_FROM = 0.1  # even when that is spread over groups of which none is plausible
_HOT_TILE_LIMITS = (0.25, 0.9)
_DISTANCE_MARGIN = 1.25  # times the distance that 99% of tuning slides stay within
_BENIGN_FAMILIAR = 0.95  # share of benign slides whose strangest tile raises no flag
_FEWEST_FOR_DISTANCE = 10
_LOOK_MARGIN = 1.0  # in log odds. Looks differ by about 0.5 on the group, and a wider margin costs many more


@dataclass(frozen=True)
class Aims:
    sensitivity: float = 0.95  # share of cancers that are called cancer
    coverage: float = 0.9  # share of slides whose true group is among the plausible ones


def calibrate(
    labels: Sequence[LabelledSlide], evidence: Sequence[Evidence], aims: Aims, kept_apart: bool
) -> Calibration:
    """Return the thresholds that these slides give. `kept_apart` says that they had no part in choosing the epochs."""
    graded = [index for index, label in enumerate(labels) if label.grade_group is not None]
    truth = np.array([labels[index].grade_group for index in graded], int)
    logits = np.array([one.log_probabilities for one in evidence])
    temperature = _temperature(logits[graded], truth)
    probabilities = softmax(logits / temperature, axis=1)
    is_cancer = np.array([label.is_cancer for label in labels])
    benign = [one for one, cancer in zip(evidence, is_cancer, strict=True) if not cancer]
    benign_tiles, strangest = [one.hottest_tile or 0 for one in benign], [one.strangest_tile for one in benign]
    distances = [one.distance for one in evidence]
    # Never above one half: a slide that is likelier cancer than not is not called benign.
    threshold = min(0.5, lower_bound(1 - probabilities[is_cancer, BENIGN], aims.sensitivity))
    return Calibration(
        temperature=temperature,
        cancer_threshold=threshold,
        plausible_from=lower_bound(probabilities[graded, truth], aims.coverage),
        cancer_plausible_from=_CANCER_PLAUSIBLE_FROM,
        hot_tile=float(np.quantile(benign_tiles or [0.5], _BENIGN_WITHOUT_HOT_TILE).clip(*_HOT_TILE_LIMITS)),
        distance_limit=limit_of_familiar(distances) if len(distances) >= _FEWEST_FOR_DISTANCE else None,
        benign_limit=float(np.quantile(strangest, _BENIGN_FAMILIAR)) if len(benign) >= _FEWEST_FOR_DISTANCE else None,
        look_margin=_LOOK_MARGIN,
        sensitivity=aims.sensitivity,
        coverage=aims.coverage,
        caveats=_caveats(labels, aims, kept_apart, threshold),
    )


def limit_of_familiar(distances: Sequence[float] | np.ndarray) -> float:
    return _DISTANCE_MARGIN * float(np.quantile(distances, 0.99))


def lower_bound(values: Sequence[float] | np.ndarray, share: float) -> float:
    """Return a value that a new one, drawn like these, reaches with a probability of at least `share`.

    This is split conformal prediction. With too few values there is no such bound, and the lowest stands in for it.
    """
    rank = math.floor((len(values) + 1) * (1 - share) + 1e-9)
    return float(np.sort(values)[max(rank, 1) - 1]) if len(values) else 1.0


def _temperature(logits: np.ndarray, truth: np.ndarray) -> float:
    def loss(temperature: float) -> float:
        return -log_softmax(logits / temperature, axis=1)[np.arange(len(truth)), truth].mean()

    return float(minimize_scalar(loss, bounds=_TEMPERATURES).x)


def _caveats(labels: Sequence[LabelledSlide], aims: Aims, kept_apart: bool, threshold: float) -> tuple[str, ...]:
    caveats = []
    if threshold < _CANCER_PLAUSIBLE_FROM:
        caveats.append(
            f"To find {aims.sensitivity:.0%} of the tuning cancers, a slide is called cancer from a probability of "
            f"only {threshold:.2g}. Expect many false alarms. Check the tuning slides' labels, and add more cases."
        )
    cancers = len({label.case_id for label in labels if label.is_cancer})
    graded = len({label.case_id for label in labels if label.grade_group is not None})
    for cases, kind, aim, share in (
        (cancers, "cancer", "sensitivity", aims.sensitivity),
        (graded, "graded", "coverage", aims.coverage),
    ):
        if cases < (needed := math.ceil(share / (1 - share) - 1e-9)):
            caveats.append(
                f"The tuning set is too small to guarantee {share:.1%} {aim}: it has {cases} {kind} cases, "
                f"and needs {needed}."
            )
    if not kept_apart:
        caveats.append(
            "The tuning set is too small to divide, so the same cases chose the epochs and set the thresholds. "
            "Sensitivity and coverage are therefore aims, not guarantees."
        )
    if len(labels) < _FEWEST_FOR_DISTANCE:
        caveats.append("The tuning set is too small to tell unfamiliar tissue, which is therefore never flagged.")
    return tuple(caveats)
