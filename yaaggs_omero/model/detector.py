"""Stage 1: from a patch to its features and its probability of cancer."""

import torch
from timm.models import FeatureListNet
from torch import Tensor, nn
from torch.nn import functional

from yaaggs_omero.model.backbones import blank_backbone, published_backbone
from yaaggs_omero.model.card import Backbone

PATTERNS = (3, 4, 5)


class Detector(nn.Module):
    """A timm backbone and one linear layer, whose class 0 is benign and whose others are cancer.

    A second linear layer, if there is one, says which Gleason pattern a patch has, given that it is cancer.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, description: Backbone, backbone: nn.Module, classes: int) -> None:
        super().__init__()
        self.description = description
        self.backbone = backbone
        self.register_buffer("mean", 255 * torch.tensor(description.mean).view(3, 1, 1), persistent=False)
        self.register_buffer("std", 255 * torch.tensor(description.std).view(3, 1, 1), persistent=False)
        with torch.no_grad():  # timm's own attributes differ between families
            feature_count = self.eval()(torch.zeros(1, 224, 224, 3)).shape[1]
        self.head = nn.Linear(feature_count, classes)
        self.patterns: nn.Linear | None = None

    @property
    def uses_middle_stages(self) -> bool:
        return isinstance(self.backbone, FeatureListNet)

    def add_pattern_layer(self) -> None:
        self.patterns = self.patterns or nn.Linear(self.head.in_features, len(PATTERNS)).to(self.mean.device)

    def forward(self, pixels: Tensor) -> Tensor:
        """Return the features of a batch of patches, given as batch x rows x columns x RGB in 0 to 255."""
        images = (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.std
        if self.description.input_px:
            images = functional.interpolate(images, self.description.input_px, mode="bilinear", antialias=True)
        if self.uses_middle_stages:
            return torch.cat([stage.mean(dim=(2, 3)) for stage in self.backbone(images)], dim=1)
        features: Tensor = self.backbone(images)
        if features.ndim == 3:  # tokens, as from Virchow: the class token, and the mean of those for the picture
            of_picture = features[:, getattr(self.backbone, "num_prefix_tokens", 1) :]
            return torch.cat([features[:, 0], of_picture.mean(dim=1)], dim=1)
        return features

    def cancer_probability(self, features: Tensor) -> Tensor:
        with torch.no_grad():
            return 1 - self.head(features.to(self.head.weight)).softmax(dim=1)[:, 0].cpu()


def new_detector(name: str, pretrained: bool, classes: int, middle_stages: bool = False) -> Detector:
    backbone, description = published_backbone(name, pretrained, middle_stages)
    return Detector(description, backbone, classes)


def blank_detector(description: Backbone, classes: int) -> Detector:
    """Return a detector to load stored weights into."""
    return Detector(description, blank_backbone(description), classes)
