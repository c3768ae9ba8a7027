"""Stage 2: from the detector's features, laid out by position, to six classes.

A biopsy fills a few percent of its map, so the convolutions here are sparse: they visit only the cells that hold
tissue, and read zeros from the rest. Maps therefore have no size limit, glass never enters the batch statistics, and
moving the tissue cannot change the answer.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from yaaggs_omero.grades import BENIGN, GRADE_GROUPS
from yaaggs_omero.model.card import GraderShape, Method
from yaaggs_omero.model.clam import Clam
from yaaggs_omero.model.feature_map import WINDOW, FeatureMap, Values, Weights, neighbours_in
from yaaggs_omero.model.torch_weights import load_weights, weights_of

_POINTWISE_LAYERS = 5
_RESIDUAL_BLOCKS = 16
_LOGIT_SCALE = 4  # brings a logit to the size of the other pooled features
_WEIGHTS_PREFIX = "graders."


class Ensemble(nn.Module):
    """The networks of stage 2: one or more graders, or CLAM in their place."""

    def __init__(self, method: Method, shape: GraderShape, inputs: int, dropout: float = 0.0) -> None:
        super().__init__()
        kind = Clam if method == Method.CLAM else Grader
        self.members = nn.ModuleList(kind(inputs, shape.width, dropout) for _ in range(shape.members))
        self.eval()

    @torch.no_grad()
    def probabilities(self, feature_map: FeatureMap) -> Values:
        """Return the members' mean probabilities of the six classes."""
        logits = torch.cat([member([feature_map]) for member in self.members])
        return logits.double().softmax(dim=1).mean(dim=0).cpu().numpy()

    def weights(self) -> Weights:
        return weights_of(self.members.state_dict(), _WEIGHTS_PREFIX)

    def load(self, weights: Weights) -> "Ensemble":
        load_weights(self.members, weights, _WEIGHTS_PREFIX)
        return self


class Grader(nn.Module):
    """Five 1x1 convolutions, 16 residual blocks, pooling over the slide, and one linear layer."""

    def __init__(self, feature_count: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        layers: list[nn.Module] = [nn.BatchNorm1d(feature_count, affine=False), nn.Dropout(dropout)]
        for inputs in [feature_count] + [width] * (_POINTWISE_LAYERS - 1):
            layers += [nn.Linear(inputs, width, bias=False), nn.BatchNorm1d(width), nn.ReLU()]
        self.pointwise = nn.Sequential(*layers)
        self.blocks = nn.ModuleList(_ResidualBlock(width) for _ in range(_RESIDUAL_BLOCKS))
        self.classify = nn.Linear(2 * width + 1, len(GRADE_GROUPS))
        with torch.no_grad():  # starts by agreeing with stage 1: as likely cancer as its hottest patch is
            self.classify.weight.zero_()[BENIGN, -1] = -_LOGIT_SCALE
            self.classify.bias.zero_()[BENIGN] = math.log(len(GRADE_GROUPS) - 1)

    def forward(self, maps: Sequence[FeatureMap]) -> Tensor:
        device = self.classify.weight.device
        neighbours = torch.from_numpy(neighbours_in([one.cells for one in maps])).to(device)
        cells = self.pointwise(torch.cat([torch.from_numpy(one.features) for one in maps]).to(device))
        for block in self.blocks:
            cells = block(cells, neighbours)
        weights = [torch.from_numpy(one.cancer_probability).to(device) for one in maps]
        return self.classify(torch.stack(list(map(_pooled, cells.split([len(one) for one in weights]), weights))))


class _ResidualBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = (
            nn.Sequential(nn.Linear(len(WINDOW) * width, width, bias=False), nn.BatchNorm1d(width)) for _ in range(2)
        )
        # Starts as the identity, so depth is used only as far as the data call for it.
        nn.init.zeros_(self.second.get_parameter("1.weight"))

    def forward(self, cells: Tensor, neighbours: Tensor) -> Tensor:
        change = self.first(_windows(cells, neighbours)).relu()
        return (cells + self.second(_windows(change, neighbours))).relu()


def _windows(cells: Tensor, neighbours: Tensor) -> Tensor:
    return functional.pad(cells, (0, 0, 0, 1)).index_select(0, neighbours.flatten()).view(len(cells), -1)


def _pooled(cells: Tensor, cancer_probability: Tensor) -> Tensor:
    """Pool a slide's cells into one row. Each weighs by its probability of cancer, since the grade is the cancer's."""
    weights = cancer_probability[:, None]
    mean = (weights * cells).sum(dim=0) / (weights.sum() + 0.1)
    strongest = torch.logit(weights.amax(dim=0), eps=1e-4) / _LOGIT_SCALE
    return torch.cat([mean, (weights * cells).amax(dim=0), strongest])
