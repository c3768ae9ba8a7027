"""Labelled slides -> model folder."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from yaaggs_omero.grades import kappa
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.card import Calibration, GraderShape, ModelCard, Training
from yaaggs_omero.model.decision import decide
from yaaggs_omero.model.detector import new_detector
from yaaggs_omero.model.folder import Networks, save_model
from yaaggs_omero.model.runtime import choose_device
from yaaggs_omero.slides.references import Opener
from yaaggs_omero.training.cohort import Example, counts_of, read_cohort
from yaaggs_omero.training.features import FeatureStore
from yaaggs_omero.training.recipes import Recipe, default_recipe
from yaaggs_omero.training.stage1 import train_detector
from yaaggs_omero.training.stage2 import train_grader

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    backbone: str = "densenet121"
    pretrained: bool = True
    stage1_epochs: int | None = None
    stage2_epochs: int | None = None
    seed: int = 0
    device: str = "auto"
    demonstration: bool = False


def train(slides: Sequence[LabelledSlide], opener: Opener, out: Path, options: Options) -> ModelCard:
    recipe = _recipe(options, sum(slide.split == "train" for slide in slides))
    torch.manual_seed(options.seed)
    detector = new_detector(options.backbone, options.pretrained, classes=2)
    detector.to(choose_device(options.device), memory_format=torch.channels_last)  # type: ignore[call-overload]
    cohort = read_cohort(slides, opener, recipe.patching)
    log.info("Training on %d slides, and tuning on %d", len(cohort.train), len(cohort.tune))

    train_detector(detector, cohort, recipe, options.seed)
    store = FeatureStore(detector, cohort.train + cohort.tune, recipe.patching.patch_px)
    graders = [
        train_grader(detector, store, cohort, recipe.grader, options.seed, member)[0]
        for member in range(recipe.grader.members)
    ]
    networks = Networks(detector, graders)

    card = ModelCard(
        id="",
        demonstration=options.demonstration,
        backbone=detector.description,
        patching=recipe.patching,
        grader=GraderShape(width=recipe.grader.width, members=recipe.grader.members),
        training=Training(
            seed=options.seed, train=counts_of(cohort.train), tune=counts_of(cohort.tune), settings=asdict(recipe)
        ),
        tuning_metrics=_tuning_metrics(networks, store, cohort.tune),
    )
    return save_model(out, card, networks)


def _recipe(options: Options, slides: int) -> Recipe:
    recipe = default_recipe(max(1, slides), options.pretrained)
    detector, grader = recipe.detector, recipe.grader
    if options.stage1_epochs:
        detector = replace(detector, schedule=replace(detector.schedule, epochs=options.stage1_epochs))
    if options.stage2_epochs:
        grader = replace(grader, schedule=replace(grader.schedule, epochs=options.stage2_epochs))
    return replace(recipe, detector=detector, grader=grader)


def _tuning_metrics(networks: Networks, store: FeatureStore, tune: Sequence[Example]) -> dict[str, float | None]:
    truth, predicted = [], []
    for example in tune:
        if example.label.grade_group is not None:
            truth.append(example.label.grade_group)
            log_probabilities = networks.log_probabilities(store.feature_map(example)).numpy()
            predicted.append(decide(log_probabilities, 0, Calibration()).grade_group)
    return {"quadratic_kappa": kappa(truth, predicted, "quadratic"), "kappa": kappa(truth, predicted)}
