"""From the networks' outputs to a grade, and the reasons to doubt it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from yaaggs_omero.grades import BENIGN
from yaaggs_omero.model.card import Calibration
from yaaggs_omero.results import ReviewReason


@dataclass(frozen=True)
class Decision:
    grade_group: int
    probabilities: tuple[float, ...]
    needs_review: tuple[ReviewReason, ...]

    @property
    def cancer_probability(self) -> float:
        return 1 - self.probabilities[BENIGN]


def decide(log_probabilities: NDArray[np.float64], hottest_tile: float, calibration: Calibration) -> Decision:
    probabilities = softmax(log_probabilities / calibration.temperature)
    # Cancer first, then its grade: otherwise benign would win whenever cancer is spread over several groups.
    is_cancer = 1 - probabilities[BENIGN] >= calibration.cancer_threshold
    grade_group = 1 + int(probabilities[1:].argmax()) if is_cancer else BENIGN
    stages_disagree = is_cancer != (hottest_tile >= calibration.tile_threshold)
    return Decision(
        grade_group, tuple(probabilities.tolist()), (ReviewReason.STAGES_DISAGREE,) if stages_disagree else ()
    )
