"""Stage 2: from the detector's features, laid out by position, to six classes.

A biopsy fills a few percent of its map, so the convolutions here are sparse: they visit only the cells that hold
tissue, and read zeros from the rest. Maps therefore have no size limit, glass never enters the batch statistics, and
moving the tissue cannot change the answer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import torch
from torch import Tensor, nn
from torch.nn import functional

from yaaggs_omero.grades import BENIGN, GRADE_GROUPS

POINTWISE_LAYERS = 5
RESIDUAL_BLOCKS = 16
SCORE_COUNT = 3
_NEIGHBOURS_SHARE = 2 / 3
_LOGIT_SCALE = 4  # brings a logit to the size of the other pooled features
_OFFSETS = list(product((-1, 0, 1), repeat=2))


@dataclass(frozen=True)
class FeatureMap:
    """One slide as stage 1 saw it, with one row per patch."""

    cells: Tensor  # column and row
    features: Tensor
    cancer_probability: Tensor


def smoothed(cells: Tensor, values: Tensor) -> Tensor:
    """Move each cell's value towards the mean of the tissue in its 3 x 3 window, since cancer grows in one piece."""
    neighbours = _neighbours([cells])
    means = _windows(values[:, None], neighbours).sum(dim=1) / (neighbours < len(cells)).sum(dim=1)
    return values.lerp(means, _NEIGHBOURS_SHARE)


def map_of_scores(feature_map: FeatureMap, patterns: Tensor) -> FeatureMap:
    """Return the map with three log odds in place of the features: of cancer, of pattern 4 or 5, and of pattern 5.

    A grader that reads all features learns to know its few patients again. From these scores it can only learn to
    weigh and count. `patterns` holds each patch's probabilities of patterns 3, 4 and 5.
    """
    cancer = smoothed(feature_map.cells, feature_map.cancer_probability.logit(1e-6))
    scores = [cancer.clamp(-8, 8), (1 - patterns[:, 0]).logit(1e-3), patterns[:, 2].logit(1e-3)]
    # Doubled, so that many faintly warm patches do not outweigh a small focus.
    return FeatureMap(feature_map.cells, torch.stack(scores, dim=1), (2 * cancer).sigmoid())


class Grader(nn.Module):
    """Five 1x1 convolutions, 16 residual blocks, pooling over the slide, and one linear layer."""

    def __init__(self, feature_count: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.BatchNorm1d(feature_count, affine=False), nn.Dropout(dropout)]
        for inputs in [feature_count] + [width] * (POINTWISE_LAYERS - 1):
            layers += [nn.Linear(inputs, width, bias=False), nn.BatchNorm1d(width), nn.ReLU()]
        self.pointwise = nn.Sequential(*layers)
        self.blocks = nn.ModuleList(_ResidualBlock(width) for _ in range(RESIDUAL_BLOCKS))
        self.classify = nn.Linear(2 * width + 1, len(GRADE_GROUPS))
        with torch.no_grad():  # starts by agreeing with stage 1: as likely cancer as its hottest patch is
            self.classify.weight.zero_()[BENIGN, -1] = -_LOGIT_SCALE
            self.classify.bias.zero_()[BENIGN] = math.log(len(GRADE_GROUPS) - 1)

    def forward(self, maps: Sequence[FeatureMap]) -> Tensor:
        device = self.classify.weight.device
        neighbours = _neighbours([one.cells for one in maps]).to(device)
        cells = self.pointwise(torch.cat([one.features for one in maps]).to(device))
        for block in self.blocks:
            cells = block(cells, neighbours)
        slides = zip(cells.split([len(one.cells) for one in maps]), maps, strict=True)
        return self.classify(torch.stack([_pooled(cells, one.cancer_probability.to(device)) for cells, one in slides]))


class _ResidualBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (
            nn.Sequential(nn.Linear(len(_OFFSETS) * width, width, bias=False), nn.BatchNorm1d(width)) for _ in range(2)
        )
        # Starts as the identity, so depth is used only as far as the data call for it.
        nn.init.zeros_(self.second.get_parameter("1.weight"))

    def forward(self, cells: Tensor, neighbours: Tensor) -> Tensor:
        change = self.first(_windows(cells, neighbours)).relu()
        return (cells + self.second(_windows(change, neighbours))).relu()


def _neighbours(maps: Sequence[Tensor]) -> Tensor:
    """For each cell of all the maps, the rows of its 3 x 3 window. An empty cell is the row after the last."""
    places = [(slide, column, row) for slide, cells in enumerate(maps) for column, row in cells.tolist()]
    rows = {place: index for index, place in enumerate(places)}
    return torch.tensor([[rows.get((s, x + dx, y + dy), len(rows)) for dx, dy in _OFFSETS] for s, x, y in places])


def _windows(cells: Tensor, neighbours: Tensor) -> Tensor:
    return functional.pad(cells, (0, 0, 0, 1)).index_select(0, neighbours.flatten()).view(len(cells), -1)


def _pooled(cells: Tensor, cancer_probability: Tensor) -> Tensor:
    """A grade describes the cancer, however little there is: so weigh each cell by its probability of cancer."""
    weights = cancer_probability[:, None]
    mean = (weights * cells).sum(dim=0) / (weights.sum() + 0.1)
    strongest = torch.logit(weights.amax(dim=0), eps=1e-4) / _LOGIT_SCALE
    return torch.cat([mean, (weights * cells).amax(dim=0), strongest])
