"""How far a slide's tissue is from the tissue that the model was trained on."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

_SHRINKAGE = 0.1  # of the mean variance, so that directions in which training hardly varied do not dominate


class Familiarity(nn.Module):
    """The Mahalanobis distance of the detector's features, scaled so that training patches lie at about 1 or less."""

    centre: Tensor
    whitening: Tensor

    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(feature_count))
        self.register_buffer("whitening", torch.eye(feature_count))

    def fit(self, slides: Iterable[Tensor]) -> None:
        """Learn the centre and the whitening from each training slide's features, of which only sums are kept."""
        size = len(self.centre)
        count, total, products = 0, torch.zeros(size).double(), torch.zeros(size, size).double()
        for features in map(Tensor.double, slides):
            count, total, products = (
                count + len(features),
                total + features.sum(dim=0),
                products + features.T @ features,
            )
        centre = total / count
        variances, axes = torch.linalg.eigh(products / count - centre.outer(centre))
        variances = variances.clamp_min(0) + _SHRINKAGE * variances.mean().abs() + 1e-12
        self.centre.copy_(centre)
        self.whitening.copy_(axes / (variances * size).sqrt())
