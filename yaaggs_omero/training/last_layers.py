"""Fit stage 1's last layers to fixed features, by multiple-instance learning. This takes seconds."""

import math
from bisect import bisect
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from threadpoolctl import ThreadpoolController

from yaaggs_omero.cache import digest
from yaaggs_omero.grades import BENIGN
from yaaggs_omero.labels.slide import LabelledSlide
from yaaggs_omero.model.feature_map import FeatureMap, Values, log_odds
from yaaggs_omero.model.scorer import PATTERNS, LastLayers, Linear
from yaaggs_omero.training.cohort import Example

Sample = dict[Example, FeatureMap]  # features that are held in memory

_SAMPLE_BYTES = 400e6  # plenty for a linear layer, and it keeps memory flat
_BENIGN_PATCHES = 64  # of a slide
_LIBRARIES = ThreadpoolController()
_ROUNDS = 3
_LIKELY_SHARE = 0.2  # at most this much of a cancer slide's tissue is taken to be its cancer
# These penalties on the weights keep a layer from learning the look of single patients. Patterns come from fewer.
_CANCER_PENALTY = 0.001
_PATTERN_PENALTY = 0.5
_PRIOR_SCALE = 10  # an earlier layer's output is one more feature, which is this much larger than the others
_BENIGN_AS_PATTERN_3 = 0.25  # or false alarms would look high-grade
_USUAL_SCORES = {1: "3+3", 2: "3+4", 3: "4+3", 4: "4+4", 5: "4+5"}
_PRIMARY_SHARE = 0.75  # of a cancer with two patterns
_COLD_SHARE = 0.95  # of new patients' benign tissue
_MOST_COOLING = 3.0  # in log odds, so that a cancer wrongly labelled as benign cannot turn every slide cold


def sample_of(examples: Sequence[Example]) -> Sample:
    """Return patches of every example, drawn by chance if the memory does not allow all. Each kind has half of it."""
    if not examples:
        return {}
    wanted = {
        one: one.patches if one.label.is_cancer else min(one.patches, _BENIGN_PATCHES * len(one.slides))
        for one in sorted(examples, key=lambda one: digest([slide.fingerprint for slide in one.slides]))
    }
    room = _SAMPLE_BYTES / 2 / examples[0].feature_map().features[0].nbytes
    most = {
        kind: _fair_share([count for one, count in wanted.items() if one.label.is_cancer == kind], room)
        for kind in (True, False)
    }
    sample = {}
    for example, count in wanted.items():
        drawn = np.random.default_rng(0).permutation(example.patches)[: min(count, most[example.label.is_cancer])]
        sample[example] = example.feature_map().rows(np.sort(drawn))
    return sample


def _fair_share(counts: Sequence[int], room: float) -> int:
    """Return the most that each may have of its count, so that all fit into the room. It is at least one."""
    shares = range(1, max(counts, default=1) + 1)
    return max(1, bisect(shares, room, key=lambda share: np.minimum(counts, share).sum()))


def whole_map(example: Example, sample: Sample) -> FeatureMap:
    """Return all of an example's patches, from the disk if the sample lacks some."""
    return sample[example] if len(sample[example].cells) == example.patches else example.feature_map()


def fit_last_layers(sample: Sample, classes: int = 2, prior: Linear | None = None) -> LastLayers:
    """Fit the layers. At first a cancer's label stands for all its patches, and then only for the suspicious ones.

    Benign and cancer weigh the same, and each patch weighs by its tissue. `prior` is an earlier model's layer for
    cancer, which is trusted as far as these slides bear it out.
    """
    head = None
    for _ in range(_ROUNDS):
        chosen = [
            _likely_cancer(example, sample, head) if example.label.is_cancer and head else one
            for example, one in sample.items()
        ]
        features = np.concatenate([one.features for one in chosen])
        counts, tissue = [len(one.cells) for one in chosen], np.concatenate([one.tissue_share for one in chosen])
        is_cancer = np.repeat([example.label.is_cancer for example in sample], counts)
        patterns = np.repeat([pattern_shares(example.label) for example in sample], counts, axis=0)
        weights = tissue / np.where(is_cancer, tissue[is_cancer].sum(), tissue[~is_cancer].sum())
        targets = np.column_stack([~is_cancer, is_cancer if classes == 2 else patterns])
        head = fit_linear(features, targets * weights[:, None], _CANCER_PENALTY, prior)
    assert head
    patterns[~is_cancer, 0] = _BENIGN_AS_PATTERN_3
    return LastLayers(head, fit_linear(features, patterns * weights[:, None], _PATTERN_PENALTY))


def _likely_cancer(example: Example, sample: Sample, head: Linear) -> FeatureMap:
    """Return the most suspicious patch's worth of tissue, and more where it too looks like cancer.

    A part gives no more than one of its slides would, since the others may be benign. All its patches are
    searched, since a small focus may not be in the sample, but no more are returned than the sample has of it.
    """
    feature_map, slides = whole_map(example, sample), len(example.slides)
    scores = log_odds(head.cancer_probability(feature_map.features)) * np.sqrt(feature_map.tissue_share)
    order = np.argsort(-scores, kind="stable")
    tissue = feature_map.tissue_share[order]
    before = tissue.cumsum() - tissue
    likely = order[(before < 1) | ((scores[order] > 0) & (before < _LIKELY_SHARE * tissue.sum() / slides))]
    return feature_map.rows(likely[:: math.ceil(len(likely) / len(sample[example].cells))])


def pattern_shares(label: LabelledSlide) -> list[float]:
    """Return how much of the slide's cancer is likely to be of each pattern. All are 0 if the label does not say."""
    score = label.gleason_score if label.grade_group in (4, 5) else None
    first, _, second = (score or _USUAL_SCORES.get(label.grade_group or 0, "")).partition("+")
    return [_PRIMARY_SHARE * (first == str(one)) + (1 - _PRIMARY_SHARE) * (second == str(one)) for one in PATTERNS]


def fit_linear(features: Values, targets: np.ndarray, penalty: float, prior: Linear | None = None) -> Linear:
    """Return a penalised logistic regression. `targets` has a column for each class, and a row's sum is its weight."""
    targets = (targets / max(targets.sum(), 1e-12)).astype(np.float32)
    row_weights = targets.sum(axis=1)
    mean, spread = features.mean(axis=0), features.std(axis=0)
    spread += 0.1 * spread.mean() + 1e-12
    standard, to_weights = features - mean, np.zeros((0, len(mean)), np.float32)
    standard /= spread
    if prior:
        direction = prior.weight[1:].mean(axis=0) - prior.weight[BENIGN]
        to_weights = _PRIOR_SCALE * direction[None] / ((features @ direction).std() + 1e-12)
        standard = np.hstack([standard, (features - mean) @ to_weights.T])

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        layer = flat.reshape(targets.shape[1], -1)
        weight, bias = layer[:, 1:], layer[:, 0]
        log_probabilities = log_softmax(_products(weight, standard.T) + bias[:, None], axis=0)
        errors = np.exp(log_probabilities) * row_weights - targets.T
        gradient = np.column_stack([errors.sum(axis=1), _products(errors, standard) + 2 * penalty * weight])
        return penalty * np.square(weight).sum() - (targets.T * log_probabilities).sum(), gradient.ravel()

    start = np.zeros(targets.shape[1] * (1 + standard.shape[1]))
    with _LIBRARIES.limit(limits=1, user_api="blas"):  # on busy cores, more threads are twenty times slower
        found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 60})
    bias, own, of_prior = np.split(found.x.reshape(targets.shape[1], -1), [1, 1 + len(mean)], axis=1)
    weight = own / spread + of_prior @ to_weights
    return Linear(weight.astype(np.float32), (bias[:, 0] - weight @ mean).astype(np.float32))


def _products(of_classes: np.ndarray, matrix: Values) -> np.ndarray:
    """Return `of_classes @ matrix`, several times sooner. The classes' rows add up to 0, so the last comes free."""
    others = np.array([row @ matrix for row in of_classes[:-1].astype(np.float32)])
    return np.vstack([others, -others.sum(axis=0)])


def warmth_of(benign: Sequence[tuple[FeatureMap, Linear]]) -> float:
    """Return by how much to lower all log odds, so that nearly all of this benign tissue is under one half.

    Benign tissue scores higher in a new patient than in those that a layer was fitted to, and would look hot. Each
    map therefore comes with a layer that never saw it.
    """
    if not benign:
        return 0.0
    scores = np.concatenate([log_odds(head.cancer_probability(one.features)) for one, head in benign])
    tissue = np.concatenate([one.tissue_share for one, _ in benign])
    return float(np.quantile(scores, _COLD_SHARE, weights=tissue, method="inverted_cdf").clip(0, _MOST_COOLING))


def cooled(layers: LastLayers, warmth: float) -> LastLayers:
    bias = layers.head.bias.copy()
    bias[BENIGN] += warmth
    return layers._replace(head=Linear(layers.head.weight, bias))
