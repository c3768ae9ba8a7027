"""Train the detector from slide labels alone: score the patches, learn from each slide's top ones, and repeat."""

import logging
from collections.abc import Sequence

import numpy as np
import timm
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn

from yaaggs_omero.model.card import id_of
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.model.folder import serialised
from yaaggs_omero.model.runtime import encoder_for, has_fast_bf16
from yaaggs_omero.progress import track
from yaaggs_omero.training.augmentation import augmented
from yaaggs_omero.training.cache import cache_folder, digest
from yaaggs_omero.training.cohort import Cohort, Example
from yaaggs_omero.training.epochs import Epochs
from yaaggs_omero.training.features import FeatureStore, is_long_job
from yaaggs_omero.training.instances import draw_patches, fit_head, instance_loss, possible_classes
from yaaggs_omero.training.recipes import DetectorRecipe, Recipe

Scores = dict[str, Tensor]  # for each slide's key, its patches' latest probabilities of cancer

_AUC_TOLERANCE = 0.01

log = logging.getLogger(__name__)


def train_detector(detector: Detector, cohort: Cohort, recipe: Recipe, seed: int) -> list[tuple[float, float]]:
    """Leave the best weights in `detector`, and return each epoch's training loss and tuning ROC AUC."""
    settings, patch_px = recipe.detector, recipe.patching.patch_px
    examples = cohort.train + cohort.tune
    labels = [(one.patches.key, one.label.split, one.label.grade_group, one.label.gleason_score) for one in examples]
    checkpoint = cache_folder("checkpoints") / digest(id_of(serialised(detector)), labels, settings, seed)
    first_scores = {} if checkpoint.exists() else _first_scores(detector, cohort, recipe)
    _freeze_early_stages(detector, settings.frozen_share)

    epochs = Epochs(detector, settings.schedule, checkpoint, _AUC_TOLERANCE)
    scores = epochs.carried
    scores.update(first_scores)
    for epoch in epochs:
        rng = np.random.default_rng([seed, 1, epoch])
        torch.manual_seed(int(rng.integers(2**62)))
        title = f"Stage 1, epoch {epoch + 1} of at most {settings.schedule.epochs}"
        _learn(detector, cohort.train, scores, settings, epochs, rng, title)

        is_last = epoch + 1 == settings.schedule.epochs
        scored = cohort.tune if is_last else examples
        encode = encoder_for(detector, patch_px, is_long_job(examples))
        hottest = {}
        for example in track(scored, f"{title}, scoring", len(scored)):
            key = example.patches.key
            indices = _shortlist(scores[key], settings.shortlist, rng)
            scores[key][indices] = detector.cancer_probability(encode(example.patches.pixels(indices)))
            hottest[key] = float(scores[key][indices].max())
        epochs.finish(_detection_auc(cohort.tune, hottest))
        log.info("%s: loss %.3f, tuning ROC AUC %.3f", title, *epochs.history[-1])
    return epochs.history


def _first_scores(detector: Detector, cohort: Cohort, recipe: Recipe) -> Scores:
    examples = cohort.train + cohort.tune
    store = FeatureStore(detector, examples, recipe.patching.patch_px)
    if recipe.detector.fit_head_first:
        fit_head(detector.head, store, cohort.train, recipe.detector)
    scores = {example.patches.key: detector.cancer_probability(store.features(example)) for example in examples}
    if recipe.detector.fit_head_first and not recipe.detector.frozen_statistics:
        detector.head.reset_parameters()  # it was fitted to features that batch norm is about to rescale
    return scores


def _freeze_early_stages(detector: Detector, share: float) -> None:
    """Early stages find edges and textures in any picture. Leaving them alone also saves a third of the time."""
    matcher = detector.backbone.group_matcher(coarse=True)  # type: ignore[operator]
    stages = timm.models.group_parameters(detector.backbone, matcher, return_values=True)
    for index, parameters in stages.items():
        for parameter in parameters:
            parameter.requires_grad = index >= share * len(stages)


def _learn(
    detector: Detector,
    examples: Sequence[Example],
    scores: Scores,
    recipe: DetectorRecipe,
    epochs: Epochs,
    rng: np.random.Generator,
    title: str,
) -> None:
    drawn = [
        (example, index)
        for example in list(examples) * recipe.passes
        for index in draw_patches(example.label, scores[example.patches.key], recipe, rng)
    ]
    batches = np.array_split(rng.permutation(len(drawn)), -(-len(drawn) // recipe.schedule.batch))
    device = detector.mean.device
    detector.train()
    for module in detector.modules():
        if recipe.frozen_statistics and isinstance(module, nn.BatchNorm2d):
            module.eval()
    for step, batch in enumerate(track(batches, title, len(batches))):
        chosen = [drawn[position] for position in batch]
        pixels = [
            augmented(patch, rng, recipe.augmentation, recipe.crop_share)
            for example, index in chosen
            for patch in example.patches.pixels([index])
        ]
        possible = [possible_classes(example.label, detector.head.out_features) for example, _ in chosen]
        with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device)):
            features = detector(torch.from_numpy(np.stack(pixels)).to(device))
        logits = detector.head(features.float())
        epochs.step(instance_loss(logits, torch.tensor(possible, device=device)), step / len(batches))


def _shortlist(scores: Tensor, length: int | None, rng: np.random.Generator) -> list[int]:
    """The top patches, and a third as many others, so that an overlooked focus can still rise."""
    ranked = scores.argsort(descending=True, stable=True).tolist()
    if length is None:
        return ranked
    return ranked[:length] + rng.permutation(np.array(ranked[length:], int))[: length // 3].tolist()


def _detection_auc(examples: Sequence[Example], hottest: dict[str, float]) -> float:
    is_cancer = [example.label.is_cancer for example in examples]
    if len(set(is_cancer)) < 2:
        return 0.5  # every epoch ties, so the last is kept
    return float(roc_auc_score(is_cancer, [hottest[example.patches.key] for example in examples]))
