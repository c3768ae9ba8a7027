"""Make a model from labelled slides: a new one with `train`, or one for another lab with `adapt`."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from yaaggs_omero.cache import held_for_training
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import Method, ModelCard
from yaaggs_omero.references import Opener
from yaaggs_omero.training import distributed, recipes
from yaaggs_omero.training.calibration import (
    FEWEST_PATIENTS,
)
from yaaggs_omero.training.cohort import (
    Cohort,
    barely_seen_groups,
    read_cohort,
    require_both_kinds,
    share_of_patients,
)
from yaaggs_omero.training.cross_validation import Inheritance, cross_validate, held_out_by, learning_curve
from yaaggs_omero.training.features import FeatureCache
from yaaggs_omero.training.finish import MadeModel, calibrated_model, is_better, saved, with_fast_precisions
from yaaggs_omero.training.recipes import Recipe
from yaaggs_omero.training.start import EarlierModel, Options, frozen_features, recipe_and_features
from yaaggs_omero.training.two_stages import FirstStage, train_first_stage, train_second_stage

log = logging.getLogger(__name__)


@held_for_training()
def train(slides: Sequence[LabelledSlide], opener: Opener, out: Path, options: Options) -> ModelCard | None:
    """Train a model, write it to `out` and return its card. Under `torchrun`, all but the first process return None."""
    learning = share_of_patients(
        ((one.case_id, one) for one in slides if one.split == "train"), options.train_fraction, options.seed
    )
    slides = [one for one in slides if one.split == "tune" or (one.split == "train" and one.case_id in learning)]
    require_both_kinds(slides)  # before hours of reading, as well as after
    earlier = EarlierModel.read(options.init) if options.init else None
    fits_frozen, method = _plan(options, earlier, slides)
    best = None
    with distributed.joined(options.device) as device:
        if fits_frozen:
            features = frozen_features(opener, options, device, earlier)
            if features.detector.is_large and options.pretrained:  # training it would take weeks, and many GPUs
                method = None
            cohort = read_cohort(slides, features)
            require_both_kinds(example.label for example in cohort.examples)
            if distributed.is_leader():
                best = saved(_fit_frozen(features, cohort, options, earlier), out)
        if method:
            if best:
                log.info("A first model is in %s. The paper's method is trained next, and the better one is kept.", out)
            recipe, features = recipe_and_features(slides, opener, method, options, device, earlier)
            first = train_first_stage(
                features,
                read_cohort(slides, features),
                method,
                recipe,
                options.seed,
                earlier.scorer if earlier else None,
            )
        if not distributed.is_leader():
            return None  # the rest is a small share of the work
    if method:
        made = _finish_two_stages(first, method, recipe, options, earlier)
        best = saved(made, out) if best is None or is_better(made, best) else best
    assert best
    return with_fast_precisions(best, out, options).card


@held_for_training()
def adapt(slides: Sequence[LabelledSlide], opener: Opener, out: Path, options: Options) -> ModelCard:
    """Fit the last layers and thresholds of the model in `options.init` to these slides, and write it to `out`."""
    assert options.init
    slides, earlier = [one for one in slides if one.split != "test"], EarlierModel.read(options.init)
    if not earlier.card.method.scores_patches:
        raise YaaggsError(f"A model of the method {earlier.card.method} cannot grade, so it cannot be adapted.")
    require_both_kinds(slides, needs_grades=False)
    with distributed.joined(options.device) as device:
        features = frozen_features(opener, options, device, earlier)
        cohort = read_cohort(slides, features)
    require_both_kinds((example.label for example in cohort.examples), needs_grades=False)
    graded = {example.patient for example in cohort.examples if example.label.grade_group}
    inheritance = Inheritance(
        earlier.scorer,
        is_prior=not any(
            earlier.seen.has_case(one.label.case_id)
            or earlier.seen.has_slide(one.label.scan.reference, one.fingerprint)
            for one in cohort.slides
        ),
        keeps_grading=earlier.scorer.ensemble is not None or len(graded) < FEWEST_PATIENTS,
    )
    made = _fit_frozen(features, cohort, options, earlier, inheritance)
    if len(graded) < FEWEST_PATIENTS:
        made = replace(made, card=_with_unchecked_grades(made.card, earlier.card))
    return with_fast_precisions(saved(made, out), out, options).card


def _plan(
    options: Options, earlier: EarlierModel | None, slides: Sequence[LabelledSlide]
) -> tuple[bool, Method | None]:
    """Return whether to fit the frozen model by cross-validation, and by which method to train the two stages."""
    method = earlier.card.method if earlier else options.method
    if method == Method.FROZEN and not (options.pretrained or earlier):
        log.warning("The method frozen never trains its backbone, so with --no-pretrained its features are random.")
    if options.recipe == "paper" or method not in (None, Method.FROZEN):
        return False, method or Method.YAAGGS
    can_gain = len(slides) >= recipes.LARGE_COHORT or not options.pretrained
    return True, Method.YAAGGS if method is None and can_gain and any(one.split == "tune" for one in slides) else None


def _fit_frozen(
    features: FeatureCache,
    cohort: Cohort,
    options: Options,
    earlier: EarlierModel | None,
    inheritance: Inheritance | None = None,
) -> MadeModel:
    fit = cross_validate(cohort.examples, features.detector.description.pools_tissue, options.seed, inheritance)
    made = calibrated_model(
        fit.scorer, features, cohort, [fit.held_out(one) for one in cohort.examples], options, earlier
    )
    curve = learning_curve(cohort.examples, options.aims, options.seed, inheritance)
    changes: dict[str, Any] = {"performance": (*curve, *made.card.performance)}
    if earlier and inheritance:
        changes["training"] = made.card.training.model_copy(update={"is_adapted": True})
        changes["barely_seen_groups"] = (
            earlier.card.barely_seen_groups if inheritance.keeps_grading else made.card.barely_seen_groups
        )
    return replace(made, card=made.card.model_copy(update=changes))


def _finish_two_stages(
    first: FirstStage, method: Method, recipe: Recipe, options: Options, earlier: EarlierModel | None
) -> MadeModel:
    scorer, untouched, history = train_second_stage(
        first, method, recipe, options.seed, earlier.scorer if earlier else None
    )
    held_out, train = [held_out_by(scorer, example) for example in untouched], first.cohort.of_split("train")
    made = calibrated_model(scorer, first.features, first.cohort, held_out, options, earlier, asdict(recipe))
    rare = barely_seen_groups(train, earlier.card.barely_seen_groups) if earlier else barely_seen_groups(train)
    taught = [slide.label.case_id for example in train for slide in example.slides] if first.history else []
    return replace(
        made,
        card=made.card.model_copy(update={"barely_seen_groups": rare}),
        seen=made.seen.with_more((), (), taught),
        curves={1: first.history, 2: history},
    )


def _with_unchecked_grades(card: ModelCard, earlier: ModelCard) -> ModelCard:
    caveat = (
        f"Its grades were not checked here, since fewer than {FEWEST_PATIENTS} of this lab's patients had a cancer "
        f"with a grade. They are those of model {earlier.id}, and may be wrong for this lab's slides."
    )
    kept = {
        "group_temperature": earlier.calibration.temperature * earlier.calibration.group_temperature,
        "plausible_from": earlier.calibration.plausible_from,
        "caveats": (*card.calibration.caveats, caveat),
    }
    metrics = card.tuning_metrics | {"quadratic_kappa": None, "kappa": None}
    return card.model_copy(update={"calibration": card.calibration.model_copy(update=kept), "tuning_metrics": metrics})
