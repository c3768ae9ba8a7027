from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import log_softmax, logit
from scipy.stats import norm

from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.decision import Evidence, decide
from yaaggs_omero.references import Scan
from yaaggs_omero.training.calibration import Aims, HeldOut, calibrate, checked_answers, metrics_of, performance_of

GROUPS = log_softmax(3.0 * np.eye(6)[:, 1:], axis=1)


def scoring(score, group=1):
    return Evidence(np.append(0, score + GROUPS[group]))


def held_out(patient, group, *scores):
    label = LabelledSlide(Scan(Path(), f"{patient} {scores}"), str(patient), group)
    return HeldOut(label, str(patient), tuple(scoring(score, group) for score in scores))


def patients(count, rng, skill=2.0, most_slides=6):
    """Half have cancer, and all of a patient's slides lean one way, as with a real model."""
    return [
        held_out(patient, group, lean + skill * bool(group) + rng.normal(0, 0.7))
        for patient, lean in enumerate(rng.normal(0, 0.7, count))
        for group in rng.choice([0, 1, 2, 3][: 1 + 3 * (patient % 2)], rng.integers(most_slides) + 1).tolist()
    ]


@pytest.mark.parametrize("skill", [0.8, 2.5])
def test_with_500_patients_neither_sure_answer_is_wrong_for_over_5_percent_of_new_ones(skill, monkeypatch):
    def shares_wrong(found):
        """A new slide's score is normal, so the shares beyond the thresholds are known exactly."""
        low, high = (logit([found.benign_threshold, found.cancer_threshold]) - found.cancer_offset) / found.cancer_slope
        return norm(skill, 0.7 * 2**0.5).cdf(low), norm(0, 0.7 * 2**0.5).sf(high)

    monkeypatch.setattr("yaaggs_omero.training.calibration._RESAMPLES", 2)
    rng = np.random.default_rng(0)
    missed, false_alarms = np.mean(
        [shares_wrong(calibrate(patients(500, rng, skill), Aims())) for _ in range(40)], axis=0
    )
    assert 0.03 < missed <= 0.05
    assert 0.005 < false_alarms <= 0.05


def test_a_weak_model_is_sure_less_often():
    def sure(skill):
        labels = patients(100, np.random.default_rng(0), skill)
        return performance_of(checked_answers(labels, calibrate(labels, Aims())), 100).by_label.sure.value

    assert sure(1) < 0.5 < 0.9 < sure(4)


@pytest.mark.parametrize(
    ("cancers", "benign", "answers"),
    [
        (9, 30, {"cancer", "suspicious"}),
        (30, 9, {"no_cancer_detected", "suspicious"}),
        (10, 10, {"cancer", "no_cancer_detected"}),
    ],
)
def test_each_sure_answer_needs_ten_patients_however_many_slides_they_have(cancers, benign, answers):
    labels = [held_out(at, 1, 5 + slide / 100) for at in range(cancers) for slide in range(12)]
    labels += [held_out(at, 0, -5 - slide / 100) for at in range(benign) for slide in range(12)]
    calibration = calibrate(labels, Aims())
    assert {decide(scoring(score), calibration).answer for score in (-30, 30)} == answers
    assert any("never says" in caveat for caveat in calibration.caveats) == ("suspicious" in answers)


@pytest.mark.parametrize(("count", "called_benign"), [(10, 0), (38, 0), (39, 1), (59, 2)])
def test_the_most_cautious_score_is_the_threshold_until_there_are_enough_patients(count, called_benign):
    cancers = [held_out(at, 1, -3 + at / 10 if at < 4 else 4) for at in range(count)]
    calibration = calibrate(cancers + [held_out(at, 0, -2.6 - at / 30) for at in range(60)], Aims())
    assert sum(decide(one.highest, calibration).answer == "no_cancer_detected" for one in cancers) == called_benign
    assert any("Up to 9.1%" in caveat for caveat in calibration.caveats) == (count == 10)


def test_the_thresholds_never_cross_even_for_a_flawless_model():
    calibration = calibrate([held_out(at, at % 2, 20 * (at % 2) - 10) for at in range(100)], Aims())
    assert calibration.benign_threshold < 0.5 < calibration.cancer_threshold


def test_a_part_is_scored_by_its_highest_slide():
    alone = patients(60, np.random.default_rng(0), most_slides=1)
    parts = [replace(one, slides=(scoring(-9), *one.slides, scoring(-8))) for one in alone]
    assert calibrate(parts, Aims()) == calibrate(alone, Aims())


def test_a_model_that_has_learnt_nothing_says_so_and_is_never_sure():
    calibration = calibrate(patients(100, np.random.default_rng(0), skill=0), Aims())
    assert (calibration.benign_threshold, calibration.cancer_threshold) == (None, None)
    assert "learnt nothing" in calibration.caveats[0]


def test_the_figures_count_the_cancer_that_set_the_threshold_as_missed():
    labels = [held_out(at, 1, 5 if at else -6) for at in range(12)] + [held_out(at, 0, -5) for at in range(12)]
    performance = performance_of(checked_answers(labels, calibrate(labels, Aims())), 12)
    assert (performance.by_label.missed.k, performance.by_label.missed.n) == (1, 12)
    assert (performance.by_case.missed.n, performance.by_case.false_alarms.n) == (12, 0)


def test_a_figure_that_is_undefined_is_none():
    benign = [held_out(at, 0, -at) for at in range(5)]
    assert set(metrics_of(benign, calibrate(benign, Aims())).values()) == {None}
