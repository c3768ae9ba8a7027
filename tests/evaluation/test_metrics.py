import numpy as np
import pytest

from tests.evaluation.labelled import one_case_each, prediction
from yaaggs_omero.evaluation.comparison import compare
from yaaggs_omero.evaluation.metrics import Outcomes, errors_left, metrics_of, point_estimates


def test_the_metrics_match_an_example_worked_on_paper():
    slides = [(0, 0, 0.1), (0, 0, 0.3), (0, 1, 0.6), (1, 0, 0.2), (1, 1, 0.7), (2, 4, 0.9)]
    outcomes = Outcomes.of([prediction(truth, predicted, cancer=cancer) for truth, predicted, cancer in slides])
    # Labels are 3, 2 and 1 of classes 0, 1 and 2; predictions 3, 2 and 1 of classes 0, 1 and 4. Of their 36 pairings,
    # 23 differ, by 6 x 1 + 3 x 4 + 6 x 1 + 2 x 3 + 3 x 2 + 2 x 1 + 1 x 2 = 40 groups, or 96 squared.
    assert point_estimates(outcomes) == pytest.approx(
        {
            "accuracy": 3 / 6,
            "kappa": 1 - (3 / 6) / (23 / 36),
            "linear_kappa": 1 - (4 / 6) / (40 / 36),
            "quadratic_kappa": 1 - (6 / 6) / (96 / 36),
            "roc_auc": 7 / 9,
            "pr_auc": (1 + 1 + 3 / 5) / 3,
            "sensitivity": 2 / 3,
            "specificity": 2 / 3,
        }
    )


def test_a_cancer_of_unknown_group_counts_for_detection_alone():
    metrics = metrics_of(Outcomes.of(one_case_each([0, 2, None], [0, 2, 0])))
    assert (metrics["accuracy"]["value"], metrics["sensitivity"]["value"]) == (1, 0.5)
    assert np.sum(metrics["confusion"]) == 2


def test_what_the_slides_cannot_tell_has_no_value():
    metrics = metrics_of(Outcomes.of(one_case_each([0, 0], [0, None])))
    assert metrics["sensitivity"] == metrics["roc_auc"] == {"value": None, "low": None, "high": None}
    assert metrics_of(Outcomes.of([]))["accuracy"]["value"] is None


def test_more_slides_of_the_same_cases_do_not_narrow_the_interval():
    slides = one_case_each([1] * 100, [1] * 70 + [2] * 30)
    once, fivefold = (metrics_of(Outcomes.of(slides * times))["accuracy"] for times in (1, 5))
    assert once == pytest.approx(fivefold)
    margin = 1.96 * (0.7 * 0.3 / 100) ** 0.5
    assert (once["low"], once["high"]) == pytest.approx((0.7 - margin, 0.7 + margin), abs=0.015)


def test_review_takes_flagged_slides_first_and_then_the_least_certain():
    slides = [
        prediction(1, 0, cancer=0.01),
        prediction(0, 0, cancer=0.4),
        prediction(1, 0, cancer=0.02, needs_review=["stages_disagree"]),
        prediction(1, 0, cancer=0.3),
    ]
    outcomes = Outcomes.of(slides)
    assert errors_left(outcomes, outcomes.truth != outcomes.predicted).tolist() == [3, 2, 2, 1, 0]


TRUTH = [0, 1, 2, 3, 4] * 8
ROUGH = [0, 3, 4, 1, 2] * 8


@pytest.mark.parametrize(
    ("new", "old", "verdict"),
    [
        (TRUTH, ROUGH, "better"),
        (ROUGH, TRUTH, "worse"),
        (TRUTH, [*TRUTH[:-1], 3], "undecided"),
        ([0, 0, 2, 3, 4] * 8, ROUGH, "better_but_misses_more"),
    ],
)
def test_a_model_is_better_only_beyond_chance_and_missed_cancers_are_named(new, old, verdict):
    assert compare(one_case_each(TRUTH, new), one_case_each(TRUTH, old))["verdict"] == verdict


def test_a_comparison_leaves_out_what_either_model_saw_or_did_not_grade():
    comparison = compare(one_case_each(TRUTH, TRUTH), one_case_each(TRUTH, [*ROUGH[:-1], None]), seen=range(35))
    counts = [comparison[key] for key in ("slides", "left_out_as_seen", "left_out_as_not_graded", "verdict")]
    assert counts == [4, 35, 1, "too_few_cases"]
