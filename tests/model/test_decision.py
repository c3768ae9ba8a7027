from dataclasses import replace

import numpy as np
import pytest

from yaaggs_omero.model.card import Calibration
from yaaggs_omero.model.decision import Evidence, decide, is_near_a_boundary, steadied

CALIBRATION = Calibration(plausible_from=0.2, cancer_plausible_from=0.1, look_margin=1.0)


def saying(*weights):
    probabilities = np.array([*weights, *[0] * (6 - len(weights))]) + 1e-3
    return Evidence(np.log(probabilities / probabilities.sum()))


@pytest.mark.parametrize(
    ("weights", "plausible", "flagged"),
    [
        ((0, 0, 5, 4), (2, 3), False),
        ((0, 3, 4, 3), (1, 2, 3), False),
        ((0, 5, 0, 4), (1, 3), True),
        ((6, 4), (0, 1), True),
        ((85, 3, 6, 3, 3), (0, 2), True),
        ((95, 5), (0,), False),
    ],
)
def test_only_doubt_about_cancer_or_across_two_groups_asks_for_review(weights, plausible, flagged):
    decision = decide(saying(*weights), CALIBRATION)
    assert (decision.plausible_groups, decision.needs_review) == (plausible, ("uncertain_grade",) * flagged)


def test_looks_are_taken_only_while_the_answer_is_near_a_boundary():
    further = iter([saying(0, 0, 9, 1)] * 8)
    clear, torn = saying(0, 0, 9, 1), saying(0, 0, 4, 5)
    assert steadied(clear, further, CALIBRATION) is clear
    assert steadied(torn, further, Calibration()) is torn  # as for a model of the first release
    decision = decide(steadied(torn, further, CALIBRATION), CALIBRATION)
    assert (decision.grade_group, decision.plausible_groups, len(list(further))) == (2, (2, 3), 7)


def test_a_large_cancer_is_looked_at_again_only_for_doubt_about_cancer_itself():
    torn, doubtful = (replace(one, cancer_patches=40) for one in (saying(0, 0, 4, 5), saying(4, 5)))
    assert steadied(torn, [saying(0, 0, 9, 1)] * 8, CALIBRATION) is torn
    assert steadied(doubtful, [saying(0, 1)] * 8, CALIBRATION).looks


@pytest.mark.parametrize(("weights", "is_near"), [((92, 8), True), ((99, 1), False), ((0, 0, 3, 1), True)])
def test_a_fast_answer_is_checked_if_its_error_could_hide_a_doubt_or_spare_a_look(weights, is_near):
    assert is_near_a_boundary(saying(*weights), CALIBRATION, margin=0.2, benign_margin=0.5) == is_near


def test_a_cancer_that_one_look_saw_is_never_passed_as_benign_in_silence():
    decision = decide(steadied(saying(4, 5), [saying(99, 1)] * 8, CALIBRATION), CALIBRATION)
    assert (decision.grade_group, decision.needs_review) == (0, ("uncertain_grade",))


def test_one_patch_unlike_any_benign_tissue_flags_a_benign_slide_but_not_a_cancer():
    calibration = Calibration(benign_limit=1.0)
    benign, cancer = (replace(one, strangest_tile=1.2) for one in (saying(9, 1), saying(1, 9)))
    assert decide(benign, calibration).needs_review == ("unfamiliar_tissue",)
    assert decide(cancer, calibration).needs_review == decide(saying(9, 1), calibration).needs_review == ()
