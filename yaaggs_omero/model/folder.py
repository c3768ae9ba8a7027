"""A trained model, and the folder that stores it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import CARD_FILE, WEIGHTS_FILE, ModelCard, id_of, read_folder
from yaaggs_omero.model.detector import Detector, blank_detector
from yaaggs_omero.model.grader import FeatureMap, Grader
from yaaggs_omero.model.runtime import Encoder, choose_device, encoder_for
from yaaggs_omero.storage import write_whole


class Networks(nn.Module):
    """The detector, and the ensemble of graders that reads its features."""

    def __init__(self, detector: Detector, graders: Sequence[nn.Module]) -> None:
        super().__init__()
        self.detector = detector
        self.graders = nn.ModuleList(graders)
        self.eval()

    @torch.no_grad()
    def log_probabilities(self, feature_map: FeatureMap) -> Tensor:
        """Of the six classes, before calibration."""
        votes = torch.cat([grader([feature_map]) for grader in self.graders]).double().softmax(dim=1)
        return votes.mean(dim=0).clamp_min(1e-12).log().cpu()


@dataclass(frozen=True)
class Model:
    card: ModelCard
    networks: Networks
    encode: Encoder
    precision: str = "fp32"


def load_model(folder: Path, device: str = "auto", precision: str = "auto", long_job: bool = False) -> Model:
    """Open a model folder, without touching the network. Every `precision` computes in fp32."""
    card, weights = read_folder(folder)
    try:
        detector = blank_detector(card.backbone, classes=2)
        graders = [Grader(detector.head.in_features, card.grader.width) for _ in range(card.grader.members)]
        networks = Networks(detector, graders)
        networks.load_state_dict(safetensors.torch.load(weights))
    except (RuntimeError, TypeError) as error:
        raise YaaggsError(
            f"The model in {folder} is damaged: {CARD_FILE} describes other networks than {WEIGHTS_FILE} holds. "
            "Copy the folder again."
        ) from error
    networks.to(choose_device(device), memory_format=torch.channels_last)  # type: ignore[call-overload]
    return Model(card, networks, encoder_for(detector, card.patching.patch_px, long_job))


def serialised(network: nn.Module) -> bytes:
    return safetensors.torch.save({name: value.cpu().contiguous() for name, value in network.state_dict().items()})


def save_model(folder: Path, card: ModelCard, networks: Networks) -> ModelCard:
    """Write the folder, and return the card with the id of these weights."""
    weights = serialised(networks)
    card = card.model_copy(update={"id": id_of(weights)})
    write_whole({folder / WEIGHTS_FILE: weights, folder / CARD_FILE: card.model_dump_json(indent=1).encode()})
    return card
