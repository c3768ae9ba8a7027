"""Stage 1's backbone: from a patch to its features."""

import math

import torch
from timm.models import DenseNet, FeatureListNet, ResNet
from torch import Tensor, nn
from torch.nn import functional

from yaaggs_omero.model.backbones import backbone_weights, published_backbone, stored_backbone
from yaaggs_omero.model.card import Backbone
from yaaggs_omero.model.feature_map import LARGE_WEIGHTS_BYTES, Weights

CELLS = 12  # along each side of a patch, in the fine heat map
_GLASS_COLOURFULNESS, _TISSUE_COLOURFULNESS = 6, 16  # the largest of red, green and blue, less the smallest


class Detector(nn.Module):
    """A backbone that takes patches as batch x rows x columns x RGB, in 0 to 255."""

    mean: Tensor
    std: Tensor

    def __init__(self, description: Backbone, backbone: nn.Module) -> None:
        super().__init__()
        self.description = description
        self.backbone = backbone
        self.register_buffer("mean", 255 * torch.tensor(description.mean).view(3, 1, 1), persistent=False)
        self.register_buffer("std", 255 * torch.tensor(description.std).view(3, 1, 1), persistent=False)
        self.eval()

    @property
    def uses_middle_stages(self) -> bool:
        return isinstance(self.backbone, FeatureListNet)

    @property
    def weights_bytes(self) -> int:
        return sum(one.nbytes for one in self.parameters())

    @property
    def is_large(self) -> bool:
        """Whether it is of the size of a foundation encoder."""
        return self.weights_bytes >= LARGE_WEIGHTS_BYTES

    @property
    def feature_count(self) -> int:
        """The number of a patch's features, which only running the backbone shows."""
        side = self.description.picture_px or 224
        with torch.no_grad():
            return self.eval()(torch.zeros(1, side, side, 3, device=self.mean.device)).shape[-1]

    def weights(self) -> Weights:
        return backbone_weights(self.backbone, self.description)

    def forward(self, pixels: Tensor) -> Tensor:
        """Return rows of features for each patch: the whole patch's, and then those of the square cells of its map."""
        colours = pixels.permute(0, 3, 1, 2).float()
        if self.description.picture_px:
            cells = self._of_pictures(colours, self.description.picture_px)
            return self._with_whole(cells, colours, cells.mean(dim=1))
        images = (colours - self.mean) / self.std
        if self.description.input_px:
            images = functional.interpolate(images, self.description.input_px, mode="bilinear", antialias=True)
        if self.uses_middle_stages:
            stages = self.backbone(images)
        elif isinstance(self.backbone, ResNet | DenseNet):  # their features are the mean of their last map
            stages = [self.backbone.forward_features(images)]
        else:
            return self._of_whole_backbone(images)[:, None]
        cells = torch.cat([_means_of_cells(stage) for stage in stages], dim=2)
        means = torch.cat([stage.mean(dim=(2, 3)) for stage in stages], dim=1)
        return self._with_whole(cells, colours, means)

    def _with_whole(self, cells: Tensor, colours: Tensor, means: Tensor) -> Tensor:
        """Put the whole patch's features before its cells'. They are the mean over its tissue, or else `means`."""
        if self.description.pools_tissue:
            weights = _tissue_in_cells(colours, math.isqrt(cells.shape[1])) + 1e-3
            means = (weights * cells).sum(dim=1) / weights.sum(dim=1)
        return torch.cat([means[:, None], cells], dim=1)

    def _of_pictures(self, colours: Tensor, picture_px: int) -> Tensor:
        """Cover each patch with the fewest pictures of this size, evenly spread, and return each one's features."""
        margin = max(0, picture_px - colours.shape[-1])  # a picture that is larger than the patch is filled with glass
        images = (functional.pad(colours, (0, margin, 0, margin), value=255) - self.mean) / self.std
        across, spare = math.ceil(images.shape[-1] / picture_px), images.shape[-1] - picture_px
        starts = [at * spare // max(1, across - 1) for at in range(across)]
        pictures = [images[:, :, y : y + picture_px, x : x + picture_px] for y in starts for x in starts]
        return self._of_whole_backbone(torch.stack(pictures, dim=1).flatten(0, 1)).unflatten(0, (-1, len(pictures)))

    def _of_whole_backbone(self, images: Tensor) -> Tensor:
        features: Tensor = self.backbone(images)
        if (
            features.ndim == 3
        ):  # tokens, as from Virchow or Midnight: the class token, and the mean of those for the picture
            of_picture = features[:, getattr(self.backbone, "num_prefix_tokens", 1) :]
            return torch.cat([features[:, 0], of_picture.mean(dim=1)], dim=1)
        return features


def new_detector(name: str, pretrained: bool, middle_stages: bool = False, pools_tissue: bool = False) -> Detector:
    backbone, description = published_backbone(name, pretrained, middle_stages)
    return Detector(description.model_copy(update={"pools_tissue": pools_tissue}), backbone)


def stored_detector(description: Backbone, weights: Weights) -> Detector:
    """Return the detector that a model's card and weights describe, on the CPU."""
    return Detector(description, stored_backbone(description, weights))


def _means_of_cells(stage: Tensor) -> Tensor:
    """Return what adaptive average pooling would, as batch x cells x channels.

    OpenVINO's own pooling takes a sixth of the detector's time, and two products of matrices take almost none.
    """
    side = stage.shape[-1]
    spans = [range(at * side // CELLS, math.ceil((at + 1) * side / CELLS)) for at in range(CELLS)]
    covers = stage.new_tensor([[place in span for place in range(side)] for span in spans])
    areas = stage.new_tensor([[len(down) * len(across)] for down in spans for across in spans])
    rows = covers @ stage.permute(0, 2, 3, 1).flatten(2)
    return (covers @ rows.unflatten(2, (side, -1))).flatten(1, 2) / areas


def _tissue_in_cells(colours: Tensor, across: int) -> Tensor:
    """Return the share of each cell that is tissue. Glass is grey or white, and stained tissue is not."""
    low_power = functional.avg_pool2d(colours, colours.shape[-1] // (3 * CELLS))
    colourfulness = low_power.amax(dim=1) - low_power.amin(dim=1)
    tissue = ((colourfulness - _GLASS_COLOURFULNESS) / (_TISSUE_COLOURFULNESS - _GLASS_COLOURFULNESS)).clamp(0, 1)
    return functional.adaptive_avg_pool2d(tissue[:, None], across).flatten(2).transpose(1, 2)
