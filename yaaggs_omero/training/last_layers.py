"""Fit the detector's last layers to fixed features, for all slides at once. This takes seconds."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from yaaggs_omero.grades import BENIGN
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.training.cohort import Example
from yaaggs_omero.training.features import FeatureStore
from yaaggs_omero.training.multiple_instance import (
    draw_patches,
    instance_losses,
    pattern_losses,
    pattern_shares,
    possible_classes,
)

_ROUNDS = 3
_MOST_SLIDES = 2000  # plenty for a linear layer, and it keeps memory flat
_CANCER_PATCHES, _BENIGN_PATCHES = 16, 32
# These penalties on the weights keep a layer from learning the look of single patients. Patterns come from fewer.
_CANCER_PENALTY = 0.02
_PATTERN_PENALTY = 0.5
_BENIGN_WEIGHT = 0.25
_COLD_SHARE = 0.95  # of new patients' benign patches
_MOST_COOLING = 3.0  # in log odds, so that a cancer wrongly labelled as benign cannot turn every slide cold


def fit_last_layers(detector: Detector, store: FeatureStore, examples: Sequence[Example]) -> None:
    rng = np.random.default_rng(0)
    examples = [examples[index] for index in rng.permutation(len(examples))[:_MOST_SLIDES]]
    for round_ in range(_ROUNDS):
        rows, labels = [], []
        for example in examples:
            features = store.features(example)
            if round_ == 0:  # nothing is known yet, so any patch stands for its slide
                drawn = rng.permutation(len(features))[:_BENIGN_PATCHES].tolist()
            else:
                scores = detector.cancer_probability(features)
                drawn = draw_patches(example, scores, _CANCER_PATCHES, _BENIGN_PATCHES, rng)
            rows.append(features[drawn])
            labels += [example.label] * len(drawn)
        features = torch.cat(rows).to(detector.head.weight)
        _fit_cancer(detector.head, features, labels)
    if detector.patterns:
        _fit_patterns(detector.patterns, features, labels)


@torch.no_grad()
def cool_for_new_patients(detector: Detector, store: FeatureStore, tune: Sequence[Example]) -> None:
    """Lower all probabilities of cancer until nearly every benign tuning patch is under one half.

    Benign tissue scores higher in a new patient than in those that the layer was fitted to, and would look hot.
    """
    if benign := [detector.cancer_probability(store.features(one)) for one in tune if not one.label.is_cancer]:
        warmth = torch.cat(benign).logit(1e-6).quantile(_COLD_SHARE)
        detector.head.bias[BENIGN] += float(warmth.clamp(0, _MOST_COOLING))


def _fit_cancer(layer: nn.Linear, features: Tensor, labels: Sequence[LabelledSlide]) -> None:
    """Fit the layer for cancer. Benign and cancer weigh the same, however many patches each has."""
    possible = torch.tensor([possible_classes(label, layer.out_features) for label in labels], device=features.device)
    is_benign = possible[:, 0]
    weights = 0.5 / torch.where(is_benign, is_benign.sum(), (~is_benign).sum())
    _fit(layer, features, lambda logits: instance_losses(logits, possible) @ weights, _CANCER_PENALTY)


def _fit_patterns(layer: nn.Linear, features: Tensor, labels: Sequence[LabelledSlide]) -> None:
    """Fit the layer for patterns. Benign patches count a little as pattern 3, or false alarms would look high-grade."""
    rows = [pattern_shares(label) if label.is_cancer else [_BENIGN_WEIGHT, 0, 0] for label in labels]
    shares = torch.tensor(rows).to(features)
    count = shares.sum().clamp_min(1)
    _fit(layer, features, lambda logits: pattern_losses(logits, shares).sum() / count, _PATTERN_PENALTY)


def _fit(layer: nn.Linear, features: Tensor, loss_of: Callable[[Tensor], Tensor], penalty: float) -> None:
    mean, spread = features.mean(dim=0), features.std(dim=0)
    spread += 0.1 * spread.mean() + 1e-12
    standard = (features - mean) / spread
    weight, bias = (torch.zeros_like(parameter, requires_grad=True) for parameter in (layer.weight, layer.bias))
    optimiser = torch.optim.LBFGS([weight, bias], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = loss_of(standard @ weight.T + bias) + penalty * weight.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    with torch.no_grad():
        layer.weight.copy_(weight / spread)
        layer.bias.copy_(bias - layer.weight @ mean)
