"""Train the graders on the detector's feature maps."""

import logging
import zlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from yaaggs_omero.grades import BENIGN, GRADE_GROUPS, kappa
from yaaggs_omero.model.card import Calibration, id_of
from yaaggs_omero.model.decision import decide
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.model.folder import serialised
from yaaggs_omero.model.grader import FeatureMap, Grader
from yaaggs_omero.progress import track
from yaaggs_omero.training.cache import cache_folder, digest
from yaaggs_omero.training.cohort import Cohort, Example
from yaaggs_omero.training.epochs import Epochs
from yaaggs_omero.training.features import FeatureStore
from yaaggs_omero.training.recipes import GraderRecipe

log = logging.getLogger(__name__)


def train_grader(
    detector: Detector, store: FeatureStore, cohort: Cohort, recipe: GraderRecipe, seed: int, member: int
) -> tuple[nn.Module, list[tuple[float, float]]]:
    """One member of the ensemble at its best tuning QWK, and each epoch's training loss and tuning QWK."""
    train, tune = ([one for one in split if one.label.grade_group is not None] for split in (cohort.train, cohort.tune))
    if recipe.members > 1:
        train = [one for one in train if zlib.crc32(one.label.case_id.encode()) % recipe.members != member] or train
    torch.manual_seed(int(np.random.default_rng([seed, 2, member]).integers(2**62)))
    grader = Grader(detector.head.in_features, recipe.width, recipe.dropout).to(detector.mean.device)

    labels = [(one.patches.key, one.label.split, one.label.grade_group) for one in train + tune]
    checkpoint = cache_folder("checkpoints") / digest(id_of(serialised(detector)), labels, recipe, seed, member)
    epochs = Epochs(grader, recipe.schedule, checkpoint, tolerance=0)
    title = f"Stage 2, network {member + 1} of {recipe.members}"
    for epoch in track(epochs, title, recipe.schedule.epochs - len(epochs.history)):
        rng = np.random.default_rng([seed, 2, member, epoch])
        torch.manual_seed(int(rng.integers(2**62)))
        grader.train()
        batches = np.array_split(rng.permutation(len(train)), -(-len(train) // recipe.schedule.batch))
        for step, batch in enumerate(batches):
            chosen = [train[index] for index in batch]
            logits = grader([_varied(store.feature_map(example), recipe, rng) for example in chosen])
            targets = torch.stack([_target(example.label.grade_group or BENIGN, recipe) for example in chosen])
            loss = functional.cross_entropy(logits, targets.to(logits), torch.tensor(recipe.class_weights).to(logits))
            epochs.step(loss, step / len(batches))
        epochs.finish(_tuning_qwk(grader, store, tune, recipe.schedule.batch))
    log.info("%s: best tuning QWK %.3f", title, max(qwk for _, qwk in epochs.history))
    return grader, epochs.history


def _varied(feature_map: FeatureMap, recipe: GraderRecipe, rng: np.random.Generator) -> FeatureMap:
    kept = torch.from_numpy(rng.random(len(feature_map.cells)) >= recipe.dropped_patches)
    kept[feature_map.cancer_probability.argmax()] = True  # without it a small focus could vanish, and the label not
    cells = feature_map.cells[kept]
    if recipe.flips:
        cells = cells[:, rng.permutation(2)] * torch.from_numpy(rng.choice([1, -1], 2))
    return FeatureMap(cells, feature_map.features[kept], feature_map.cancer_probability[kept])


def _target(group: int, recipe: GraderRecipe) -> Tensor:
    """Grades are ordered, and pathologists often differ by one. Benign is not the grade below 1, and gets no share."""
    target = torch.zeros(len(GRADE_GROUPS))
    if group != BENIGN:
        target[max(1, group - 1) : group + 2] = recipe.neighbour_share / 2
    target[group] += 1 - target.sum()
    return target


@torch.no_grad()
def _tuning_qwk(grader: nn.Module, store: FeatureStore, tune: Sequence[Example], batch: int) -> float:
    grader.eval()
    predicted = [
        decide(logits.double().cpu().numpy(), 0, Calibration()).grade_group
        for start in range(0, len(tune), batch)
        for logits in grader([store.feature_map(example) for example in tune[start : start + batch]])
    ]
    return kappa([example.label.grade_group or BENIGN for example in tune], predicted, "quadratic") or 0.0
