"""Learn how far a model can be trusted, from what it says of patients whom it never saw."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_softmax, softmax
from sklearn.metrics import roc_auc_score

from yaaggs_omero.grades import BENIGN, kappa
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import Calibration, Performance, Rates
from yaaggs_omero.model.decision import Evidence, calibrated, decide
from yaaggs_omero.plurals import counted
from yaaggs_omero.rates import Rate
from yaaggs_omero.results import Answer

FEWEST_PATIENTS = 10  # with cancer, and with benign tissue, for each of the two sure answers
_LEAST_GAP = 0.2  # between the thresholds, so that no small change can swap the two sure answers
_TEMPERATURES = (0.5, 5.0)  # the lower limit keeps a few flawless slides from making the model certain
_CHECKING_FOLDS = 20
_RESAMPLES = 200


@dataclass(frozen=True)
class Aims:
    sensitivity: float = 0.95  # the share of cancers that are not called benign
    false_alarms: float = 0.05  # the share of benign slides that may be called cancer
    coverage: float = 0.9  # the share of cancers whose true group is among the plausible ones


@dataclass(frozen=True)
class HeldOut:
    """A label, and what a model that never saw its patient says of each of its slides."""

    label: LabelledSlide
    patient: str
    slides: tuple[Evidence, ...]

    @cached_property
    def highest(self) -> Evidence:
        """The slide that stands for the label, since one slide with cancer is enough for a part or a case."""
        return max(self.slides, key=lambda slide: slide.cancer_log_odds)


def calibrate(held_out: Sequence[HeldOut], aims: Aims) -> Calibration:
    """Return the thresholds that these patients support. Where they support none, that answer is never given."""
    calibration, caveats = _fitted(held_out, aims), []
    withheld: dict[str, None] = {}
    for is_cancer, threshold, kind, answer, share in (
        (True, "benign_threshold", "cancer", "no cancer detected", 1 - aims.sensitivity),
        (False, "cancer_threshold", "benign tissue", "cancer", aims.false_alarms),
    ):
        patients = len({one.patient for one in held_out if one.label.is_cancer == is_cancer})
        found = f"It was checked on {counted(patients, 'patient')} with {kind}"
        if patients < FEWEST_PATIENTS:
            withheld[threshold] = None
            caveats.append(f'{found}, and needs {FEWEST_PATIENTS}. So it never says "{answer}", but "suspicious".')
        elif patients < (needed := math.ceil(1 / share - 1 - 1e-9)):
            caveats.append(
                f'{found}, so it says "{answer}" only beyond the most cautious of their scores. Up to '
                f"{1 / (patients + 1):.1%} of such slides may still be answered wrongly. To keep that to {share:.1%}, "
                f"it needs {needed} patients."
            )
    if len(withheld) < 2 and (auc := _auc_if_by_chance(held_out)) is not None:
        withheld = dict.fromkeys(("benign_threshold", "cancer_threshold"))
        caveats = [
            f"The model has learnt nothing that holds for new patients: its ROC AUC is {auc:.2f}, which chance could "
            "give. So it calls every slide suspicious. Check that the labels belong to these slides."
        ]
    return calibration.model_copy(update={**withheld, "caveats": tuple(caveats)})


def _fitted(held_out: Sequence[HeldOut], aims: Aims) -> Calibration:
    cancers, benign = ([one for one in held_out if one.label.is_cancer == kind] for kind in (True, False))
    graded = [one for one in cancers if one.label.grade_group]
    logits = np.array([one.highest.log_probabilities[1:] for one in graded]).reshape(-1, 5)
    truth = np.arange(len(graded)), np.array([(one.label.grade_group or 0) - 1 for one in graded], int)
    temperature, plausible_from = 1.0, 0.0
    if graded:
        best = minimize_scalar(lambda tried: -log_softmax(logits / tried, axis=1)[truth].mean(), bounds=_TEMPERATURES)
        temperature = float(best.x)
        plausible_from = lower_bound(softmax(logits / temperature, axis=1)[truth], graded, 1 - aims.coverage)

    of_cancers, of_benign = (np.array([one.highest.cancer_log_odds for one in kind]) for kind in (cancers, benign))
    slope, offset = _platt_scaling(of_cancers, of_benign)
    lowest = expit(slope * lower_bound(of_cancers, cancers, 1 - aims.sensitivity) + offset) if cancers else 0
    highest = expit(offset - slope * lower_bound(-of_benign, benign, aims.false_alarms)) if benign else 1
    lowest = min(lowest, 0.5 - _LEAST_GAP / 2)
    return Calibration(
        group_temperature=temperature,
        cancer_slope=slope,
        cancer_offset=offset,
        benign_threshold=lowest,
        cancer_threshold=max(0.5, lowest + _LEAST_GAP, np.nextafter(highest, 1)),
        plausible_from=plausible_from,
        distance_limit=_limit(held_out, lambda slide: slide.distance),
        benign_limit=_limit(benign, lambda slide: slide.strangest_tile),
        **vars(aims),
    )


def lower_bound(values: ArrayLike, of: Sequence[HeldOut], risk: float) -> float:
    """Return a value that a new patient's falls below with a probability of at most `risk`.

    This is conformal prediction in which each patient weighs the same, however many labels he has. With too few
    patients there is no such bound, and the lowest value stands in for it.
    """
    labels = Counter(one.patient for one in of)
    order = np.argsort(values)
    patients_up_to = np.cumsum([1 / labels[of[at].patient] for at in order])
    may_be_below = int((patients_up_to <= risk * (len(labels) + 1) - 1 + 1e-9).sum())
    return float(np.asarray(values)[order[min(may_be_below, len(order) - 1)]])


def _platt_scaling(of_cancers: np.ndarray, of_benign: np.ndarray) -> tuple[float, float]:
    """Return the slope and the offset that turn these scores into true log odds. Few labels give no certainty."""
    scores, counts = np.concatenate([of_cancers, of_benign]), [len(of_cancers), len(of_benign)]
    targets = np.repeat([(counts[0] + 1) / (counts[0] + 2), 1 / (counts[1] + 2)], counts)

    def loss(line: np.ndarray) -> float:
        odds = line[0] * scores + line[1]
        return (np.logaddexp(0, odds) - targets * odds).sum()

    slope, offset = minimize(loss, [1.0, 0.0], bounds=[(0.01, 10), (None, None)]).x
    return float(slope), float(offset)


def _limit(held_out: Sequence[HeldOut], distance_of: Callable[[Evidence], float]) -> float | None:
    """Return a little more than 99% of the slides stay within. Few patients understate the spread, and get more."""
    if not held_out:
        return None
    margin = 1.05 + 5 / len({one.patient for one in held_out})
    return margin * float(np.quantile([distance_of(slide) for one in held_out for slide in one.slides], 0.99))


def roc_auc(is_cancer: Sequence[bool], scores: Sequence[float], weights: ArrayLike | None = None) -> float | None:
    """Return the ROC AUC, or None if only one kind of slide is there."""
    present = np.asarray(is_cancer) if weights is None else np.compress(np.asarray(weights) > 0, is_cancer)
    return float(roc_auc_score(is_cancer, scores, sample_weight=weights)) if len(set(present)) == 2 else None


def _auc_if_by_chance(held_out: Sequence[HeldOut]) -> float | None:
    """Return the ROC AUC if it is not clearly above one half, by a bootstrap over the patients."""
    is_cancer, scores = [one.label.is_cancer for one in held_out], [one.highest.cancer_log_odds for one in held_out]
    patients, patient_of = np.unique([one.patient for one in held_out], return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(patients), [1 / len(patients)] * len(patients), _RESAMPLES)
    aucs = [auc for draw in draws if (auc := roc_auc(is_cancer, scores, draw[patient_of])) is not None]
    return roc_auc(is_cancer, scores) if aucs and np.quantile(aucs, 0.01) <= 0.5 else None


def checked_answers(
    held_out: Sequence[HeldOut], calibration: Calibration, others: Sequence[HeldOut] = ()
) -> list[tuple[HeldOut, Answer]]:
    """Answer for each patient with thresholds that were set without him, since his own would flatter the model.

    `others` are patients who had no part in `calibration` at all.
    """
    aims = Aims(calibration.sensitivity, calibration.false_alarms, calibration.coverage)
    withheld = {name: None for name in ("benign_threshold", "cancer_threshold") if getattr(calibration, name) is None}
    fold_of = {patient: at % _CHECKING_FOLDS for at, patient in enumerate(sorted({one.patient for one in held_out}))}
    without = {
        fold: _fitted([one for one in held_out if fold_of[one.patient] != fold], aims).model_copy(update=withheld)
        for fold in set(fold_of.values())
    }
    judged = [(one, without[fold_of[one.patient]]) for one in held_out] + [(one, calibration) for one in others]
    return [(one, _together([decide(slide, limits).answer for slide in one.slides])) for one, limits in judged]


def performance_of(answers: Sequence[tuple[HeldOut, Answer]], patients: int) -> Performance:
    def rates(unit_of: Callable[[HeldOut], Hashable]) -> Rates:
        units = defaultdict(list)
        for one, answer in answers:
            units[one.patient, unit_of(one)].append((one.label.is_cancer, answer))
        rows = [
            (patient, any(is_cancer for is_cancer, _ in unit), _together([answer for _, answer in unit]))
            for (patient, _), unit in units.items()
        ]

        def share(counted_answers: set[Answer], among: set[bool]) -> Rate:
            chosen = [(patient, answer) for patient, is_cancer, answer in rows if is_cancer in among]
            return Rate.of((answer in counted_answers for _, answer in chosen), (patient for patient, _ in chosen))

        return Rates(
            missed=share({Answer.NO_CANCER_DETECTED}, {True}),
            false_alarms=share({Answer.CANCER}, {False}),
            sure=share({Answer.CANCER, Answer.NO_CANCER_DETECTED}, {True, False}),
        )

    return Performance(
        patients=patients, by_label=rates(lambda one: one.label), by_case=rates(lambda one: one.label.accession)
    )


def _together(answers: Sequence[Answer]) -> Answer:
    return next(
        gravest for gravest in (Answer.CANCER, Answer.SUSPICIOUS, Answer.NO_CANCER_DETECTED) if gravest in answers
    )


def metrics_of(held_out: Sequence[HeldOut], calibration: Calibration) -> dict[str, float | None]:
    """Return the ROC AUC, and the kappas of each label's likeliest group. A figure that is undefined is None."""
    scores = [calibrated(one.highest, calibration) for one in held_out]
    pairs = [
        (one.label.grade_group, 1 + int(groups.argmax()) if cancer >= 0.5 else BENIGN)
        for one, (cancer, groups) in zip(held_out, scores, strict=True)
        if one.label.grade_group is not None
    ]
    truth, given = [group for group, _ in pairs], [group for _, group in pairs]
    return {
        "roc_auc": roc_auc([one.label.is_cancer for one in held_out], [cancer for cancer, _ in scores]),
        "quadratic_kappa": kappa(truth, given, "quadratic") if any(truth) else None,
        "kappa": kappa(truth, given) if any(truth) else None,
    }
