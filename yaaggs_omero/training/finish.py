"""Finish a model whose layers are fitted: set its thresholds, describe it, save it, and try faster precisions."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from yaaggs_omero.model.card import INT8_FILES, WEIGHTS_FILE, Int8, ModelCard, Training, with_id, write_folder
from yaaggs_omero.model.folder import write_weights
from yaaggs_omero.model.scorer import Scorer
from yaaggs_omero.model.seen import SEEN_FILE, Seen
from yaaggs_omero.results import Answer
from yaaggs_omero.training import trials
from yaaggs_omero.training.calibration import (
    HeldOut,
    calibrate,
    checked_answers,
    metrics_of,
    performance_of,
)
from yaaggs_omero.training.cohort import (
    Cohort,
    barely_seen_groups,
    counts_of,
)
from yaaggs_omero.training.features import FeatureCache
from yaaggs_omero.training.model_card import Curves, records_of
from yaaggs_omero.training.start import EarlierModel, Options

_COST_OF_A_WRONG_ANSWER = 5  # in right ones

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MadeModel:
    """A calibrated model, with all that its folder needs."""

    card: ModelCard
    scorer: Scorer
    features: FeatureCache
    cohort: Cohort
    held_out: Sequence[HeldOut]
    seen: Seen
    curves: Curves = field(default_factory=dict)


def calibrated_model(
    scorer: Scorer,
    features: FeatureCache,
    cohort: Cohort,
    held_out: Sequence[HeldOut],
    options: Options,
    earlier: EarlierModel | None,
    settings: dict[str, Any] | None = None,
) -> MadeModel:
    """Set the thresholds on the patients whom no backbone has learnt from, and describe the model."""
    seen = earlier.seen if earlier else Seen()
    if taught := {one.patient for one in held_out if seen.taught_backbone(one.label.case_id)}:
        log.warning(
            "The earlier backbone may have learnt from %d of the patients, so they set no threshold.", len(taught)
        )
        held_out = [one for one in held_out if one.patient not in taught]
    calibration = calibrate(held_out, options.aims)
    card = ModelCard(
        method=scorer.method,
        demonstration=options.demonstration or bool(earlier and earlier.card.demonstration),
        backbone=features.detector.description,
        detector_key=features.detector_key,
        patching=features.patching,
        grader=scorer.shape,
        calibration=calibration,
        barely_seen_groups=barely_seen_groups(cohort.examples),
        training=Training(
            recipe=options.recipe,
            seed=options.seed,
            continues=earlier.card.id if earlier else None,
            train=counts_of(cohort.of_split("train")),
            tune=counts_of(cohort.of_split("tune")),
            unreadable=len(cohort.refused),
            left_out=cohort.left_out,
            partly_assessed=sum(slide.is_partial for slide in cohort.slides),
            confounds=options.confounds,
            settings=(settings or {}) | {"train_fraction": options.train_fraction},
        ),
        tuning_metrics=metrics_of(held_out, calibration),
        performance=(
            performance_of(checked_answers(held_out, calibration), len({one.patient for one in cohort.examples})),
        ),
    )
    marks = [(slide.label.scan.reference, slide.fingerprint) for slide in cohort.slides]
    return MadeModel(
        card, scorer, features, cohort, held_out, seen.with_more(marks, (one.label.case_id for one in cohort.slides))
    )


def is_better(trained: MadeModel, frozen: MadeModel) -> bool:
    """Compare the two on the patients whom the trained backbone never saw: by their sure answers, plus kappa.

    A right answer counts for a model, and a wrong one counts several times as much against it.
    """
    patients = {one.label.case_id for one in trained.held_out}

    def merit(made: MadeModel) -> float:
        answers = [
            pair for pair in checked_answers(made.held_out, made.card.calibration) if pair[0].label.case_id in patients
        ]
        sure = [(one, answer) for one, answer in answers if answer != Answer.SUSPICIOUS]
        right = sum((answer == Answer.CANCER) == one.label.is_cancer for one, answer in sure)
        wrong = len(sure) - right
        kappa = metrics_of([one for one, _ in answers], made.card.calibration)["quadratic_kappa"] or 0
        log.info(
            "The method %s is sure and right on %d of %d tuning labels, and wrong on %d. Its QWK is %.2f.",
            made.card.method,
            right,
            len(answers),
            wrong,
            kappa,
        )
        return (right - _COST_OF_A_WRONG_ANSWER * wrong) / max(1, len(answers)) + kappa

    return merit(trained) > merit(frozen)


def saved(made: MadeModel, out: Path, int8: Int8 | None = None) -> MadeModel:
    out.mkdir(parents=True, exist_ok=True)
    write_weights(draft := out / f".{WEIGHTS_FILE}", {**made.features.detector.weights(), **made.scorer.weights()})
    card = with_id(made.card, draft)
    files = records_of(card, made.curves) | {SEEN_FILE: made.seen.model_dump_json().encode()}
    write_folder(out, card, draft, files | (dict(zip(INT8_FILES, int8[:2], strict=True)) if int8 else {}))
    draft.unlink()
    return replace(made, card=card)


def with_fast_precisions(made: MadeModel, out: Path, options: Options) -> MadeModel:
    """Try the faster precisions, and save the model again with their trials."""
    can_be_tried = len(made.cohort.slides) >= trials.FEWEST_SLIDES and made.card.method.scores_patches
    if not (can_be_tried and options.tries_precisions):
        return made
    log.info("The model is saved. What follows only makes it faster, and may be interrupted.")
    unseen = [slide for one in made.held_out for slide in one.slides]
    tried, int8 = trials.try_precisions(made.scorer, made.card.calibration, made.cohort.slides, made.features, unseen)
    changes = {"precisions": tried, **({"int8_id": int8.id, "int8_needs": int8.needs} if int8 else {})}
    return saved(replace(made, card=made.card.model_copy(update=changes)), out, int8)
