"""A model's networks in PyTorch, as training changes them and as a GPU runs them."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import CARD_FILE, WEIGHTS_FILE, GraderShape, Method, ModelCard, id_of, read_folder
from yaaggs_omero.model.clam import Clam
from yaaggs_omero.model.detector import Detector, blank_detector
from yaaggs_omero.model.familiarity import Familiarity
from yaaggs_omero.model.feature_map import SCORE_COUNT
from yaaggs_omero.model.grader import Grader
from yaaggs_omero.model.scorer import Scorer
from yaaggs_omero.storage import write_whole


class Networks(nn.Module):
    """The detector, and what reads its features: an ensemble of graders, and the distance from the training tissue."""

    def __init__(self, detector: Detector, method: Method, shape: GraderShape, knows_benign: bool = True) -> None:
        super().__init__()
        self.method, self.shape = method, shape
        self.detector = detector
        self.graders = nn.ModuleList(self.new_grader() for _ in range(shape.members))
        self.familiarity = Familiarity(detector.head.in_features)
        self.benign = Familiarity(detector.head.in_features) if knows_benign else None
        self.eval()

    def new_grader(self, dropout: float = 0.0) -> nn.Module:
        kind = Clam if self.method == Method.CLAM else Grader
        inputs = SCORE_COUNT if self.shape.reads_scores else self.detector.head.in_features
        return kind(inputs, self.shape.width, dropout)

    def id(self) -> str:
        return id_of(serialised(self))

    def scorer(self) -> Scorer:
        """Return the `Scorer` of the present weights."""
        return Scorer({name: value.cpu().numpy() for name, value in self.state_dict().items()}, self.method, self.shape)


def networks_of(card: ModelCard, weights: bytes, folder: Path) -> Networks:
    """Build the networks that were read from `folder`, on the CPU."""
    try:
        detector = blank_detector(card.backbone, card.method.classes)
        if card.has_pattern_layer:
            detector.add_pattern_layer()
        networks = Networks(detector, card.method, card.grader, knows_benign=card.format > 1)
        networks.load_state_dict(safetensors.torch.load(weights))
    except (RuntimeError, TypeError) as error:
        raise YaaggsError(
            f"The model in {folder} is damaged: {CARD_FILE} describes other networks than {WEIGHTS_FILE} holds. "
            "Copy the folder again."
        ) from error
    return networks.to(memory_format=torch.channels_last)  # type: ignore[call-overload]


def load_networks(folder: Path) -> tuple[ModelCard, Networks]:
    card, weights = read_folder(folder)
    return card, networks_of(card, weights, folder)


def serialised(network: nn.Module) -> bytes:
    return safetensors.torch.save({name: value.cpu().contiguous() for name, value in network.state_dict().items()})


def save_model(folder: Path, card: ModelCard, networks: Networks, others: Mapping[str, bytes]) -> None:
    """Write the folder, with `others` as further files. The card goes last, and must have these networks' id."""
    files = {**others, WEIGHTS_FILE: serialised(networks), CARD_FILE: card.model_dump_json(indent=1).encode()}
    write_whole({folder / name: content for name, content in files.items()})
