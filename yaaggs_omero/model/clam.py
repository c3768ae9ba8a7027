"""The CLAM baseline (Lu et al. 2021), with one attention branch. It takes the grader's place, and ignores position."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from yaaggs_omero.grades import GRADE_GROUPS
from yaaggs_omero.model.feature_map import FeatureMap

_CLUSTERED_PATCHES = 8  # at each end of a slide's ranking by attention


class Clam(nn.Module):
    def __init__(self, feature_count: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(feature_count, width), nn.ReLU(), nn.Dropout(dropout))
        self.value = nn.Sequential(nn.Linear(width, width // 2), nn.Tanh(), nn.Dropout(dropout))
        self.gate = nn.Sequential(nn.Linear(width, width // 2), nn.Sigmoid(), nn.Dropout(dropout))
        self.attend = nn.Linear(width // 2, 1)
        self.classify = nn.Linear(width, len(GRADE_GROUPS))
        self.cluster = nn.Linear(width, len(GRADE_GROUPS))  # for each class, whether a patch is evidence of it

    def forward(self, maps: Sequence[FeatureMap]) -> Tensor:
        slides = map(self._attended, maps)
        return self.classify(torch.stack([attention.softmax(dim=0) @ patches for patches, attention in slides]))

    def clustering_loss(self, feature_map: FeatureMap, group: int) -> Tensor:
        """Return a loss that makes the most attended patches evidence of the slide's class, and the least not."""
        patches, attention = self._attended(feature_map)
        count = max(1, min(_CLUSTERED_PATCHES, len(patches) // 2))
        ranked = self.cluster(patches[attention.argsort(descending=True)])
        top, bottom = ranked[:count], ranked[-count:, group]
        is_class = torch.zeros_like(top)
        is_class[:, group] = 1
        evidence, targets = (
            torch.cat([top.flatten(), bottom]),
            torch.cat([is_class.flatten(), torch.zeros_like(bottom)]),
        )
        return functional.binary_cross_entropy_with_logits(evidence, targets)

    def _attended(self, feature_map: FeatureMap) -> tuple[Tensor, Tensor]:
        patches = self.embed(torch.from_numpy(feature_map.features).to(self.classify.weight))
        return patches, self.attend(self.value(patches) * self.gate(patches))[:, 0]
