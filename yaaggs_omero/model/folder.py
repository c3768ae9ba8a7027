"""A trained model, and the folder that stores it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import CARD_FILE, WEIGHTS_FILE, GraderShape, Method, ModelCard, id_of, read_folder
from yaaggs_omero.model.clam import Clam
from yaaggs_omero.model.decision import Evidence
from yaaggs_omero.model.detector import Detector, blank_detector
from yaaggs_omero.model.familiarity import Familiarity
from yaaggs_omero.model.grader import FeatureMap, Grader
from yaaggs_omero.model.runtime import Encoder, choose_device, encoder_for
from yaaggs_omero.storage import write_whole


class Networks(nn.Module):
    """The detector, and what reads its features: an ensemble of graders, and the distance from the training tissue."""

    def __init__(self, detector: Detector, method: Method, shape: GraderShape) -> None:
        super().__init__()
        self.method, self.shape = method, shape
        self.detector = detector
        self.graders = nn.ModuleList(self.new_grader() for _ in range(shape.members))
        self.familiarity = Familiarity(detector.head.in_features)
        self.eval()

    def new_grader(self, dropout: float = 0.0) -> nn.Module:
        kind = Clam if self.method == Method.CLAM else Grader
        return kind(self.detector.head.in_features, self.shape.width, dropout)

    def id(self) -> str:
        return id_of(serialised(self))

    @torch.no_grad()
    def evidence(self, feature_map: FeatureMap) -> Evidence:
        votes = torch.cat([grader([feature_map]) for grader in self.graders]).double().softmax(dim=1)
        return Evidence(
            votes.mean(dim=0).clamp_min(1e-12).log().cpu().numpy(),
            float(feature_map.cancer_probability.max()) if self.method.scores_patches else None,
            self.familiarity.distance(feature_map.features),
        )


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
        detector = blank_detector(card.backbone, card.method.classes)
        networks = Networks(detector, card.method, card.grader)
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


def save_model(folder: Path, card: ModelCard, networks: Networks, others: Mapping[str, bytes]) -> None:
    """Write the folder, with `others` as further files. The card goes last, and must have these networks' id."""
    files = {**others, WEIGHTS_FILE: serialised(networks), CARD_FILE: card.model_dump_json(indent=1).encode()}
    write_whole({folder / name: content for name, content in files.items()})
