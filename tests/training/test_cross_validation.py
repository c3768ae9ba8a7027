"""The layers after a frozen backbone, on made-up features."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.decision import decide
from yaaggs_omero.model.feature_map import FeatureMap, log_odds
from yaaggs_omero.references import Scan
from yaaggs_omero.training.calibration import Aims, calibrate, metrics_of
from yaaggs_omero.training.cohort import Example
from yaaggs_omero.training.cross_validation import cross_validate, held_out_by, learning_curve
from yaaggs_omero.training.last_layers import sample_of

CANCER = list(range(5, 11))


@dataclass
class Slide:
    """A row of 20 patches. Those of a cancer stand out in eight features, which differ by pattern."""

    label: LabelledSlide
    features: np.ndarray
    fingerprint: str
    patches = 20

    def feature_map(self, head=None):
        cancer = head.cancer_probability(self.features) if head else np.zeros(20)
        return FeatureMap(np.column_stack([range(20), [0] * 20]), self.features, cancer, np.ones(20, np.float32))


def example(rng, group, shown=None, look=0):
    """`shown` has the true group of each slide of a part, and `look` is added to all of its patient's features."""
    patient, slides = str(rng.random()), []
    for own in shown or [group]:
        features = (rng.normal(size=(20, 64)) + look).astype(np.float32)
        features[np.ix_(CANCER, np.arange(8) + 4 * (own == 4))] += 3 * bool(own)
        slides.append(Slide(LabelledSlide(Scan(Path(patient), ""), patient, group), features, patient))
    return Example(tuple(slides), patient)


def fitted(examples):
    fit = cross_validate(examples, True, seed=0)
    held_out = [fit.held_out(one) for one in examples]
    return fit.scorer, calibrate(held_out, Aims()), held_out


@pytest.mark.parametrize("beside", [[], [0, 0]], ids=["slides", "parts of three slides"])
def test_labels_alone_teach_where_the_cancer_is_and_its_group(beside):
    rng = np.random.default_rng(0)
    scorer, calibration, _ = fitted([example(rng, group, [*beside, group]) for group in (0, 0, 1, 4) * 12])
    for group in (0, 1, 4):
        new = example(rng, group)
        decision = decide(held_out_by(scorer, new).highest, calibration)
        assert (decision.answer, decision.grade_group) == ("cancer" if group else "no_cancer_detected", group)
        hottest = new.feature_map(scorer.layers.head).cancer_probability.argsort()[-4:]
        assert not group or set(hottest) < set(CANCER)


def test_an_archive_beyond_the_memory_is_learnt_from_every_slide_and_from_foci_outside_the_sample(monkeypatch):
    monkeypatch.setattr("yaaggs_omero.training.last_layers._SAMPLE_BYTES", 2 * 60 * 3 * 64 * 4)
    rng = np.random.default_rng(0)
    examples = [example(rng, group) for group in (0, 0, 1, 4) * 30]
    assert [len(one.cells) for one in sample_of(examples).values()] == [3] * 120
    scorer, calibration, _ = fitted(examples)
    for group in (0, 1, 4):
        assert decide(held_out_by(scorer, example(rng, group)).highest, calibration).grade_group == group


def test_a_model_that_can_only_recognise_its_patients_is_found_out():
    rng = np.random.default_rng(0)
    examples = [example(rng, group, [0], look=2 * rng.normal(size=64)) for group in (0, 1) * 15]
    scorer, calibration, held_out = fitted(examples)
    assert metrics_of([held_out_by(scorer, one) for one in examples], calibration)["roc_auc"] > 0.99
    assert metrics_of(held_out, calibration)["roc_auc"] < 0.7
    assert "learnt nothing" in calibration.caveats[0]


def test_another_labs_tissue_is_unfamiliar():
    rng = np.random.default_rng(0)
    scorer, calibration, _ = fitted([example(rng, group) for group in (0, 1) * 12])
    for group in (0, 1):
        theirs = held_out_by(scorer, example(rng, group, look=rng.normal(size=64) * 1.5))
        assert decide(theirs.highest, calibration).needs_review == ("possible_cancer", "unfamiliar_tissue")


def test_the_curve_shows_when_there_are_enough_patients_for_sure_answers():
    rng = np.random.default_rng(0)
    curve = learning_curve([example(rng, group) for group in (0, 1) * 16], Aims(), 0, None)
    assert [(point.patients, point.by_label.sure.value > 0.8) for point in curve] == [
        (8, False),
        (16, False),
        (24, True),
    ]


def test_a_slide_that_is_all_cancer_keeps_the_whole_score_of_its_hottest_patch():
    rng = np.random.default_rng(0)
    scorer, _, _ = fitted([example(rng, group) for group in (0, 1) * 6])
    solid = example(rng, 1).feature_map(scorer.layers.head).rows(CANCER)
    assert scorer.evidence(solid).cancer_log_odds == pytest.approx(
        log_odds(solid.cancer_probability).max() - scorer.shape.neutral_patch
    )
