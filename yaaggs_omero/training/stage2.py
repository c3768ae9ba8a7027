"""Train the graders on the detector's feature maps."""

import functools
import logging
import zlib
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from yaaggs_omero.grades import BENIGN, GRADE_GROUPS, kappa
from yaaggs_omero.model.card import Calibration, id_of
from yaaggs_omero.model.clam import Clam
from yaaggs_omero.model.decision import Evidence, decide
from yaaggs_omero.model.feature_map import FeatureMap
from yaaggs_omero.model.networks import Networks, serialised
from yaaggs_omero.progress import track
from yaaggs_omero.training.cohort import Cohort, Example
from yaaggs_omero.training.epochs import Epochs, History, checkpoint_for
from yaaggs_omero.training.features import FeatureStore
from yaaggs_omero.training.recipes import GraderRecipe

_CLUSTERING_SHARE = 0.3  # of CLAM's loss
_PATIENT_SHIFT = 0.35  # in log odds. All scores of a new patient's slide may be off by about this much

log = logging.getLogger(__name__)


def train_grader(
    networks: Networks,
    start: nn.Module | None,
    store: FeatureStore,
    cohort: Cohort,
    recipe: GraderRecipe,
    seed: int,
    member: int,
) -> tuple[nn.Module, History]:
    """Train one member of the ensemble. Return it at its best tuning QWK, with each epoch's loss and tuning QWK."""
    train, tune = (
        [one for one in part if one.label.grade_group is not None] for part in (cohort.train, cohort.choosing)
    )
    if recipe.members > 1:
        train = [one for one in train if zlib.crc32(one.label.case_id.encode()) % recipe.members != member] or train
    torch.manual_seed(int(np.random.default_rng([seed, 2, member]).integers(2**62)))
    grader = networks.new_grader(0 if recipe.reads_scores else recipe.dropout).to(networks.detector.mean.device)
    if start is not None:
        grader.load_state_dict(start.state_dict())

    scorer = networks.scorer()

    def map_of(example: Example) -> FeatureMap:
        return scorer.grader_input(store.feature_map(example))

    if recipe.reads_scores:  # three numbers for each patch fit in memory, and all the features may not
        map_of = functools.cache(map_of)

    labels = [(one.patches.key, one.label.split, one.label.grade_group) for one in train + tune]
    weights = [id_of(serialised(network)) for network in (networks.detector, grader)]
    checkpoint = checkpoint_for(weights, labels, recipe, seed, member)
    epochs = Epochs(grader, recipe.schedule, checkpoint, tolerance=0)
    title = f"Stage 2, network {member + 1} of {recipe.members}"
    for epoch in track(epochs, title, recipe.schedule.epochs - len(epochs.history)):
        rng = np.random.default_rng([seed, 2, member, epoch])
        torch.manual_seed(int(rng.integers(2**62)))
        grader.train()
        batches = np.array_split(rng.permutation(len(train)), -(-len(train) // recipe.schedule.batch))
        for step, batch in enumerate(batches):
            maps = [_varied(map_of(train[index]), recipe, rng) for index in batch]
            groups = [train[index].label.grade_group or BENIGN for index in batch]
            epochs.step(_loss(grader, maps, groups, recipe), step / len(batches))
        epochs.finish(_tuning_qwk(grader, map_of, tune, recipe.schedule.batch))
    log.info("%s: best tuning QWK %.3f", title, max(qwk for _, qwk in epochs.history))
    return grader, epochs.history


def _loss(grader: nn.Module, maps: Sequence[FeatureMap], groups: Sequence[int], recipe: GraderRecipe) -> Tensor:
    logits = grader(maps)
    targets = torch.stack([_target(group, recipe) for group in groups]).to(logits)
    loss = functional.cross_entropy(logits, targets, torch.tensor(recipe.class_weights).to(logits))
    if isinstance(grader, Clam):
        clustering = torch.stack([grader.clustering_loss(*slide) for slide in zip(maps, groups, strict=True)]).mean()
        return torch.lerp(loss, clustering, _CLUSTERING_SHARE)
    return loss


def _varied(feature_map: FeatureMap, recipe: GraderRecipe, rng: np.random.Generator) -> FeatureMap:
    kept = rng.random(len(feature_map.cells)) >= recipe.dropped_patches
    kept[feature_map.cancer_probability.argmax()] = True  # without it a small focus could vanish, and the label not
    cells = feature_map.cells[kept]
    if recipe.flips:
        cells = cells[:, rng.permutation(2)] * rng.choice([1, -1], 2)
    features = feature_map.features[kept]
    if recipe.reads_scores:
        features = features + _PATIENT_SHIFT * torch.randn(features.shape[1]).numpy()
    return FeatureMap(cells, features, feature_map.cancer_probability[kept])


def _target(group: int, recipe: GraderRecipe) -> Tensor:
    """Grades are ordered, and pathologists often differ by one. Benign is not the grade below 1, and gets no share."""
    target = torch.zeros(len(GRADE_GROUPS))
    if group != BENIGN:
        target[max(1, group - 1) : group + 2] = recipe.neighbour_share / 2
    target[group] += 1 - target.sum()
    return target


@torch.no_grad()
def _tuning_qwk(
    grader: nn.Module, map_of: Callable[[Example], FeatureMap], tune: Sequence[Example], batch: int
) -> float:
    grader.eval()
    predicted = [
        decide(Evidence(logits.double().cpu().numpy()), Calibration()).grade_group
        for start in range(0, len(tune), batch)
        for logits in grader([map_of(example) for example in tune[start : start + batch]])
    ]
    return kappa([example.label.grade_group or BENIGN for example in tune], predicted, "quadratic") or 0.0
