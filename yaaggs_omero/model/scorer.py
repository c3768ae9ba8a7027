"""Everything that follows the backbone, computed in NumPy from a model's weights.

Grading on a CPU thus never waits for PyTorch to load. `grader.py` and `clam.py` define the same networks for training,
and a test holds the two to the same answers.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from yaaggs_omero.model.card import GraderShape, Method
from yaaggs_omero.model.decision import Evidence
from yaaggs_omero.model.feature_map import Cells, FeatureMap, Values, log_odds, map_of_scores, neighbours_in

POINTWISE_LAYERS = 5
RESIDUAL_BLOCKS = 16
LOGIT_SCALE = 4  # brings a logit to the size of the other pooled features
_BATCH_NORM_EPSILON = 1e-5


@dataclass(frozen=True)
class Scorer:
    weights: Mapping[str, Values]  # by their names in the weights file
    method: Method
    shape: GraderShape

    @property
    def feature_count(self) -> int:
        return self.weights["detector.head.weight"].shape[1]

    def map_of(self, cells: Cells, features: Values) -> FeatureMap:
        return FeatureMap(cells, features, self.cancer_probability(features))

    def cancer_probability(self, features: Values) -> Values:
        return 1 - softmax(self._linear("detector.head", features), axis=1)[:, 0]

    def pattern_probabilities(self, features: Values) -> Values | None:
        """Return a column for each of the patterns 3, 4 and 5, or None if the detector has no pattern layer."""
        if "detector.patterns.weight" not in self.weights:
            return None
        return softmax(self._linear("detector.patterns", features), axis=1)

    def distances(self, features: Values) -> Values:
        """Return two columns: each patch's distance from all the training tissue, and from the benign part of it.

        A model of format 1 does not know the second, which is then 0.
        """
        distances = np.zeros((len(features), 2), np.float32)
        for column, name in enumerate(("familiarity", "benign")):
            if (centre := self.weights.get(f"{name}.centre")) is not None:
                distances[:, column] = np.linalg.norm((features - centre) @ self.weights[f"{name}.whitening"], axis=1)
        return distances

    def grader_input(self, feature_map: FeatureMap) -> FeatureMap:
        patterns = self.pattern_probabilities(feature_map.features) if self.shape.reads_scores else None
        return feature_map if patterns is None else map_of_scores(feature_map, patterns)

    def evidence(self, feature_map: FeatureMap, distances: Values | None = None) -> Evidence:
        from_all, from_benign = (self.distances(feature_map.features) if distances is None else distances).T
        return Evidence(
            np.log(softmax(self.logits(feature_map).astype(float), axis=1).mean(axis=0).clip(1e-12)),
            float(feature_map.cancer_probability.max()) if self.method.scores_patches else None,
            float(np.quantile(from_all, 0.5, method="lower")),  # the median, since every slide has a few odd patches
            float(from_benign.max()),
            int((feature_map.cancer_probability >= 0.5).sum()),
        )

    def logits(self, feature_map: FeatureMap) -> Values:
        """Return a row for each grader of the ensemble, with a column for each class."""
        grader = self._clam if self.method == Method.CLAM else self._grader
        read = self.grader_input(feature_map)
        return np.stack([grader(f"graders.{member}", read) for member in range(self.shape.members)])

    def _grader(self, name: str, feature_map: FeatureMap) -> Values:
        neighbours = neighbours_in([feature_map.cells])

        def convolved(layer: str, cells: Values) -> Values:
            windows = np.vstack([cells, np.zeros_like(cells[:1])])[neighbours].reshape(len(cells), -1)
            return self._normalised(f"{layer}.1", self._linear(f"{layer}.0", windows))

        cells = self._normalised(f"{name}.pointwise.0", feature_map.features)
        for at in range(2, 2 + 3 * POINTWISE_LAYERS, 3):
            cells = self._linear(f"{name}.pointwise.{at}", cells)
            cells = _relu(self._normalised(f"{name}.pointwise.{at + 1}", cells))
        for block in range(RESIDUAL_BLOCKS):
            change = _relu(convolved(f"{name}.blocks.{block}.first", cells))
            cells = _relu(cells + convolved(f"{name}.blocks.{block}.second", change))
        weights = feature_map.cancer_probability[:, None]
        mean, largest = (weights * cells).sum(axis=0) / (weights.sum() + 0.1), (weights * cells).max(axis=0)
        strongest = log_odds(weights.max(axis=0), 1e-4) / LOGIT_SCALE
        return self._linear(f"{name}.classify", np.concatenate([mean, largest, strongest]))

    def _clam(self, name: str, feature_map: FeatureMap) -> Values:
        patches = _relu(self._linear(f"{name}.embed.0", feature_map.features))
        gated = np.tanh(self._linear(f"{name}.value.0", patches)) * expit(self._linear(f"{name}.gate.0", patches))
        return self._linear(f"{name}.classify", softmax(self._linear(f"{name}.attend", gated)[:, 0]) @ patches)

    def _linear(self, name: str, values: Values) -> Values:
        return values @ self.weights[f"{name}.weight"].T + self.weights.get(f"{name}.bias", 0)

    def _normalised(self, name: str, values: Values) -> Values:
        spread = np.sqrt(self.weights[f"{name}.running_var"] + _BATCH_NORM_EPSILON)
        scale = self.weights.get(f"{name}.weight", 1) / spread
        return (values - self.weights[f"{name}.running_mean"]) * scale + self.weights.get(f"{name}.bias", 0)


def _relu(values: Values) -> Values:
    return np.maximum(values, 0)
