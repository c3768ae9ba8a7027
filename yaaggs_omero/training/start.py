"""What a training starts from: the options, an earlier model, the backbone and the recipe."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import torch

from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.machine import usable_cores
from yaaggs_omero.model.card import Backbone, Method, ModelCard
from yaaggs_omero.model.detector import Detector, new_detector, stored_detector
from yaaggs_omero.model.feature_map import Weights
from yaaggs_omero.model.folder import read_folder
from yaaggs_omero.model.scorer import Scorer
from yaaggs_omero.model.seen import SEEN_FILE, Seen, read_seen
from yaaggs_omero.references import Opener
from yaaggs_omero.tissue.colours import TYPICAL_STAIN
from yaaggs_omero.tissue.patching import Patching
from yaaggs_omero.training import recipes
from yaaggs_omero.training.calibration import (
    Aims,
)
from yaaggs_omero.training.features import FeatureCache, Workers
from yaaggs_omero.training.recipes import Recipe

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    backbone: str = "densenet121"
    pretrained: bool = True
    method: Method | None = None  # None is `auto`
    recipe: Literal["default", "paper"] = "default"
    init: Path | None = None  # an earlier model, which then decides the backbone, the method and the patches
    stage1_epochs: int | None = None
    stage2_epochs: int | None = None
    stain_normalisation: bool | None = None
    train_fraction: float = 1.0
    aims: Aims = field(default_factory=Aims)
    seed: int = 0
    device: str = "auto"
    demonstration: bool = False
    tries_precisions: bool = True
    workers: Workers | None = None  # which encode the slides
    confounds: tuple[str, ...] = ()  # warnings about the slides, for the model's card


@dataclass(frozen=True)
class EarlierModel:
    """The model that a training starts from."""

    card: ModelCard
    weights: Weights
    scorer: Scorer
    seen: Seen

    @classmethod
    def read(cls, folder: Path) -> "EarlierModel":
        card, weights = read_folder(folder)
        if (seen := read_seen(folder)) is None:
            log.warning("%s has no %s, so nothing can tell whether it learnt from these patients.", folder, SEEN_FILE)
        seen = seen or Seen()
        if seen.backbone_cases is None and card.method in (Method.FROZEN, Method.CLAM):
            seen = seen.model_copy(update={"backbone_cases": frozenset()})
        return cls(card, weights, Scorer.stored(card, weights), seen)


def frozen_features(
    opener: Opener, options: Options, device: torch.device, earlier: EarlierModel | None = None
) -> FeatureCache:
    """Return the features that the frozen model is fitted to. `audit` uses the same ones."""
    detector = _detector(options, device, earlier, middle_stages=True)
    patching = _patching(recipes.DEFAULT_PATCHING, detector.description, options, earlier)
    return FeatureCache(detector, patching, opener, options.workers)


def _detector(options: Options, device: torch.device, earlier: EarlierModel | None, middle_stages: bool) -> Detector:
    torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))  # PyTorch overlooks a container's limit
    torch.manual_seed(options.seed)
    if earlier:
        detector = stored_detector(earlier.card.backbone, earlier.weights)
    else:
        detector = new_detector(options.backbone, options.pretrained, middle_stages, options.recipe == "default")
    return detector.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def _patching(usual: Patching, backbone: Backbone, options: Options, earlier: EarlierModel | None) -> Patching:
    if earlier:
        return earlier.card.patching
    if backbone.mpp != usual.mpp and backbone.picture_px:  # the nearest scale at which whole pictures fill the patch
        patch_um = usual.patch_px * usual.mpp
        patch_px = backbone.picture_px * round(patch_um / backbone.mpp / backbone.picture_px)
        usual = replace(usual, patch_px=patch_px, mpp=patch_um / patch_px)
    if options.stain_normalisation is None:
        return usual
    return replace(usual, stain_target=TYPICAL_STAIN if options.stain_normalisation else None)


def recipe_and_features(
    slides: Sequence[LabelledSlide],
    opener: Opener,
    method: Method,
    options: Options,
    device: torch.device,
    earlier: EarlierModel | None,
) -> tuple[Recipe, FeatureCache]:
    train = [slide for slide in slides if slide.split == "train"]
    labels = len({slide.bag or slide.scan for slide in train})
    default = recipes.default_recipe(len(train), max(1, labels), options.pretrained or earlier is not None)
    recipe = recipes.for_method(recipes.PAPER if options.recipe == "paper" else default, method)
    stage1, stage2 = recipe.detector, recipe.grader
    if options.stage1_epochs:
        stage1 = replace(stage1, schedule=replace(stage1.schedule, epochs=options.stage1_epochs))
    if options.stage2_epochs:
        stage2 = replace(stage2, schedule=replace(stage2.schedule, epochs=options.stage2_epochs))
    if earlier:
        stage1 = replace(stage1, frozen_statistics=True, fit_head_last=False)
        stage2 = replace(stage2, width=earlier.card.grader.width or stage2.width)
    detector = _detector(options, device, earlier, stage1.middle_stages)
    patching = _patching(recipe.patching, detector.description, options, earlier)
    recipe = recipes.for_detector(Recipe(patching, stage1, stage2), detector)
    return recipe, FeatureCache(detector, patching, opener, options.workers)
