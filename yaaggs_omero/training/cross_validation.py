"""Fit all that follows a frozen backbone, so that every patient is scored by layers that never saw him.

The patients are dealt into five folds, three times over. The model's layers are the mean of the fifteen that are
fitted, and a patient's own score comes from the mean of the three that left that patient out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from yaaggs_omero.grades import GRADE_GROUPS
from yaaggs_omero.model.card import GraderShape, Method, Performance
from yaaggs_omero.model.feature_map import FeatureMap, Values
from yaaggs_omero.model.scorer import Familiarity, LastLayers, Linear, Scorer, pattern_scores
from yaaggs_omero.progress import track
from yaaggs_omero.training.calibration import Aims, HeldOut, calibrate, checked_answers, performance_of
from yaaggs_omero.training.cohort import Example, folds_of, share_of_patients
from yaaggs_omero.training.last_layers import (
    Sample,
    cooled,
    fit_last_layers,
    fit_linear,
    sample_of,
    warmth_of,
    whole_map,
)
from yaaggs_omero.training.recipes import group_target

_FOLDS, _REPEATS = 5, 3
_GROUP_PENALTY = 0.01
_CURVE_SHARES = (0.25, 0.5, 0.75)
_FEWEST_FOR_A_CURVE = 20  # patients


@dataclass(frozen=True)
class Inheritance:
    """What a fit takes over from an earlier model with the same backbone."""

    scorer: Scorer
    is_prior: bool  # its layer for cancer is a starting point, which is safe only if it saw none of these patients
    keeps_grading: bool  # its layer for patterns and its stage 2 stay as they are


@dataclass(frozen=True)
class CrossValidation:
    scorer: Scorer
    unseen_by: dict[str, Scorer]  # for each patient, a scorer that never saw him

    def scorer_for(self, example: Example) -> Scorer:
        return self.unseen_by.get(example.patient, self.scorer)

    def held_out(self, example: Example) -> HeldOut:
        return held_out_by(self.scorer_for(example), example)


def held_out_by(scorer: Scorer, example: Example) -> HeldOut:
    evidence = (scorer.evidence(slide.feature_map(scorer.layers.head)) for slide in example.slides)
    return HeldOut(example.label, example.patient, tuple(evidence))


def cross_validate(
    examples: Sequence[Example],
    weighs_tissue: bool,
    seed: int,
    earlier: Inheritance | None = None,
    is_rough: bool = False,
) -> CrossValidation:
    """Fit a scorer to examples of both kinds. A rough one has one round of folds, and finds no tissue unfamiliar."""
    sample, kept = sample_of(examples), earlier.scorer if earlier and earlier.keeps_grading else None
    prior = earlier.scorer.layers.head if earlier and earlier.is_prior else None

    def without(deal: dict[Example, int], fold: int) -> Sample:
        """Return the sample less one fold. If that leaves one kind, it is too small for any sure answer anyway."""
        rest = {example: one for example, one in sample.items() if deal[example] != fold}
        return rest if len({example.label.is_cancer for example in rest}) == 2 else sample

    repeats = range(1 if is_rough else _REPEATS)
    deals = [dict(zip(examples, folds_of(examples, _FOLDS, (seed, repeat)), strict=True)) for repeat in repeats]
    fits = [(repeat, fold) for repeat, deal in enumerate(deals) for fold in sorted(set(deal.values()))]
    fitted = {
        (repeat, fold): fit_last_layers(without(deals[repeat], fold), 2, prior)
        for repeat, fold in track(fits, "Fitting the last layers", len(fits))
    }
    folds = {example: tuple(deal[example] for deal in deals) for example in examples}
    of_folds = {one: _mean_of([fitted[place] for place in enumerate(one)], kept) for one in set(folds.values())}
    warmth = warmth_of([(sample[one], of_folds[folds[one]].head) for one in sample if not one.label.is_cancer])
    of_folds = {one: cooled(layers, warmth) for one, layers in of_folds.items()}
    own = {example: of_folds[folds[example]] for example in examples}
    graded = [] if kept else [example for example in sample if example.label.grade_group]
    scores = {example: _pattern_scores(whole_map(example, sample), own[example]) for example in graded}

    def scorer_of(part: Sample) -> Scorer:
        of_part = {example: one for example, one in scores.items() if example in part}
        stage_2 = kept or Scorer(Method.FROZEN, GraderShape(), weighs_tissue, whole, _fit_groups(of_part))
        benign = (one for example, one in part.items() if not example.label.is_cancer)
        return replace(
            stage_2,
            shape=stage_2.shape.model_copy(update={"neutral_patch": -warmth}),
            layers=whole,
            familiarity=None if is_rough else Familiarity.fitted(part.values()),
            benign=None if is_rough else Familiarity.fitted(benign),
        )

    whole = cooled(_mean_of(list(fitted.values()), kept), warmth)
    of_fold = {fold: scorer_of(without(deals[0], fold)) for fold in set(deals[0].values())}
    return CrossValidation(
        scorer_of(sample), {one.patient: replace(of_fold[deals[0][one]], layers=own[one]) for one in examples}
    )


def _mean_of(layers: Sequence[LastLayers], kept: Scorer | None) -> LastLayers:
    patterns = kept.layers.patterns if kept else Linear.mean_of([one.patterns for one in layers if one.patterns])
    return LastLayers(Linear.mean_of([one.head for one in layers]), patterns)


def _pattern_scores(feature_map: FeatureMap, layers: LastLayers) -> Values:
    scored = replace(feature_map, cancer_probability=layers.head.cancer_probability(feature_map.features))
    return pattern_scores(scored, layers)


def _fit_groups(of_cancers: dict[Example, Values]) -> Linear:
    """Fit the linear stage 2. It learns from the scores of layers that never saw the patient, as it will meet them."""
    scores = list(of_cancers.values())
    targets = [group_target(example.label.grade_group or 0)[1:] for example in of_cancers]
    scores.append(np.mean(scores, axis=0) if scores else np.zeros(2, np.float32))
    targets.append(np.full(len(GRADE_GROUPS) - 1, 0.1))  # half a slide of every group, so that none is impossible
    return fit_linear(np.array(scores, np.float32), np.array(targets), _GROUP_PENALTY)


def learning_curve(
    examples: Sequence[Example], aims: Aims, seed: int, earlier: Inheritance | None
) -> list[Performance]:
    """Return how models of a quarter, a half and three quarters of the patients do on all of them."""
    curve = []
    for share in _CURVE_SHARES if len({one.patient for one in examples}) >= _FEWEST_FOR_A_CURVE else ():
        patients = share_of_patients(((one.patient, one.label) for one in examples), share, seed)
        fit = cross_validate([one for one in examples if one.patient in patients], False, seed, earlier, is_rough=True)
        inside, outside = (
            [fit.held_out(one) for one in examples if (one.patient in patients) == kind] for kind in (True, False)
        )
        curve.append(performance_of(checked_answers(inside, calibrate(inside, aims), outside), len(patients)))
    return curve
