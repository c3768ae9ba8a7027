"""From the networks' outputs to a grade, and the reasons to doubt it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit, logsumexp, softmax

from yaaggs_omero.grades import BENIGN, GRADE_GROUPS, differ_seriously
from yaaggs_omero.model.card import Calibration
from yaaggs_omero.results import ReviewReason

_CANCER_MARGINS = 2  # looks differ more on whether there is cancer than on its group, and it matters more
_LARGE_CANCER_PATCHES = 30  # one look at so many is about as steady in its group as nine looks at a few


@dataclass(frozen=True)
class Evidence:
    """What the networks say about one slide."""

    log_probabilities: NDArray[np.float64]  # of the six classes, before calibration
    hottest_tile: float | None = None  # None if the method gives no patch probabilities
    distance: float = 0.0  # from the training tissue
    strangest_tile: float = 0.0  # the greatest distance of a patch from the benign training tissue
    cancer_patches: int = 0
    looks: tuple["Evidence", ...] = ()  # what each look said, if there was more than one


@dataclass(frozen=True)
class Decision:
    grade_group: int
    probabilities: tuple[float, ...]
    plausible_groups: tuple[int, ...]
    needs_review: tuple[ReviewReason, ...]

    @property
    def cancer_probability(self) -> float:
        return 1 - self.probabilities[BENIGN]


def decide(evidence: Evidence, calibration: Calibration) -> Decision:
    probabilities = softmax(evidence.log_probabilities / calibration.temperature)
    # Cancer first, then its grade: otherwise benign would win whenever cancer is spread over several groups.
    is_cancer = 1 - probabilities[BENIGN] >= calibration.cancer_threshold
    likeliest_cancer = 1 + int(probabilities[1:].argmax())
    grade_group = likeliest_cancer if is_cancer else BENIGN
    least = min(calibration.plausible_from, probabilities.max())
    given = {grade_group, *(decide(look, calibration).grade_group for look in evidence.looks)}
    if 1 - probabilities[BENIGN] >= calibration.cancer_plausible_from:
        given.add(likeliest_cancer)
    plausible = tuple(group for group in GRADE_GROUPS if probabilities[group] >= least or group in given)
    distance_limit, benign_limit = calibration.distance_limits
    is_strange = not is_cancer and evidence.strangest_tile > benign_limit
    doubts = {
        # Pathologists too differ between two neighbouring groups, so that doubt alone is no reason to review.
        ReviewReason.UNCERTAIN_GRADE: any(differ_seriously(grade_group, group) for group in plausible),
        ReviewReason.STAGES_DISAGREE: _stages_disagree(is_cancer, evidence.hottest_tile, calibration),
        ReviewReason.UNFAMILIAR_TISSUE: is_strange or evidence.distance > distance_limit,
    }
    return Decision(grade_group, tuple(probabilities.tolist()), plausible, tuple(why for why in doubts if doubts[why]))


def steadied(first: Evidence, further: Iterable[Evidence], calibration: Calibration) -> Evidence:
    """Take further looks, one by one, until their mean lies clear of every boundary between grades.

    If all are needed, the first is left out of the mean: only the others are the same for a turned slide.
    """
    looks, more = [first], iter(further)
    while needs_another_look(_mean_of(looks, looks), calibration):
        if (look := next(more, None)) is None:
            return _mean_of(looks[1:] or looks, looks)
        looks.append(look)
    return _mean_of(looks, looks)


def _mean_of(counted: Sequence[Evidence], looks: Sequence[Evidence]) -> Evidence:
    """Average the counted looks. The hottest tile and the distances stay those of the first, as in the heat map."""
    if len(looks) == 1:
        return looks[0]
    mean = np.mean([one.log_probabilities for one in counted], axis=0)
    return replace(looks[0], log_probabilities=mean, looks=tuple(looks))


def needs_another_look(evidence: Evidence, calibration: Calibration) -> bool:
    margin = calibration.look_margin / math.sqrt(len(evidence.looks) or 1)
    return bool((abs(boundaries(evidence, calibration)) < _look_margins(evidence, margin)).any())


def _look_margins(evidence: Evidence, margin: float) -> NDArray[np.float64]:
    """Return how near to each of the `boundaries` a slide must lie to be looked at again."""
    between_groups = margin if evidence.cancer_patches < _LARGE_CANCER_PATCHES else 0
    return np.array([_CANCER_MARGINS * margin, 0, *[between_groups] * (len(GRADE_GROUPS) - 1) ** 2], float)


def boundaries(evidence: Evidence, calibration: Calibration) -> NDArray[np.float64]:
    """Return how far the slide lies from each boundary, in log odds, or no number where that boundary cannot matter.

    The first is the threshold for cancer, the second is that for a hot tile, and the rest lie between two groups.
    """
    logits = evidence.log_probabilities / calibration.temperature
    cancer = logsumexp(logits[1:]) - logits[BENIGN] - logit(calibration.cancer_threshold)
    hot = logit(np.clip(evidence.hottest_tile or 0, 1e-6, 1 - 1e-6)) - logit(calibration.hot_tile)
    between = np.subtract.outer(logits[1:], logits[1:])
    # Only a pair that holds the leader, on a slide that is called cancer, can change the grade.
    matters = np.zeros_like(between, bool)
    matters[logits[1:].argmax()] = cancer >= 0
    matters = (matters | matters.T) & np.tri(len(between), k=-1, dtype=bool)
    return np.concatenate([[cancer, hot if cancer < 0 else np.nan], np.where(matters, between, np.nan).ravel()])


def is_near_a_boundary(evidence: Evidence, calibration: Calibration, margin: float, benign_margin: float) -> bool:
    """Return whether an error within the margins could change the grade or the looks taken, or hide a doubt of cancer.

    An answer that is no number counts as near. The hot tile's boundary does not count, since one patch decides it.
    """
    distances, reach = boundaries(evidence, calibration), _look_margins(evidence, calibration.look_margin)
    doubted_from = min(calibration.cancer_plausible_from, calibration.plausible_from, calibration.cancer_threshold)
    if distances[0] < 0:
        reach[0] = max(reach[0], logit(calibration.cancer_threshold) - logit(doubted_from))
        reach[0] += max(margin, benign_margin)
    else:
        reach += margin
        reach[0] += max(0, benign_margin / 2 - margin)  # the odds of cancer shift more than those between groups
    return bool(np.isnan(distances[0]) or (abs(distances) < reach).any())


def _stages_disagree(is_cancer: bool, hottest_tile: float | None, calibration: Calibration) -> bool:
    if hottest_tile is None:
        return False
    return hottest_tile < calibration.tile_threshold if is_cancer else hottest_tile >= calibration.hot_tile
