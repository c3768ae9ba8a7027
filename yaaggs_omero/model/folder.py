"""A trained model, and the folder that stores it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import (
    CARD_FILE,
    WEIGHTS_FILE,
    GraderShape,
    Method,
    ModelCard,
    Precision,
    id_of,
    read_folder,
    read_int8,
)
from yaaggs_omero.model.clam import Clam
from yaaggs_omero.model.decision import Evidence
from yaaggs_omero.model.detector import Detector, blank_detector
from yaaggs_omero.model.familiarity import Familiarity
from yaaggs_omero.model.grader import SCORE_COUNT, FeatureMap, Grader, map_of_scores
from yaaggs_omero.model.runtime import Encoder, choose_device, corrected, encoder_for, fast_precisions
from yaaggs_omero.storage import write_whole

_COSTS = {Precision.INT8: 0.35, Precision.BF16: 0.5, Precision.FP16: 0.4}  # about, as shares of the time in fp32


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

    def grader_input(self, feature_map: FeatureMap) -> FeatureMap:
        patterns = self.detector.pattern_probabilities(feature_map.features) if self.shape.reads_scores else None
        return feature_map if patterns is None else map_of_scores(feature_map, patterns)

    def id(self) -> str:
        return id_of(serialised(self))

    @torch.no_grad()
    def evidence(self, feature_map: FeatureMap) -> Evidence:
        maps = [self.grader_input(feature_map)]
        votes = torch.cat([grader(maps) for grader in self.graders]).double().softmax(dim=1)
        return Evidence(
            votes.mean(dim=0).clamp_min(1e-12).log().cpu().numpy(),
            float(feature_map.cancer_probability.max()) if self.method.scores_patches else None,
            float(self.familiarity.distances(feature_map.features).median()),  # every slide has a few odd patches
            float(self.benign.distances(feature_map.features).max()) if self.benign else 0.0,
        )


@dataclass(frozen=True)
class Model:
    """A model that is ready to grade."""

    card: ModelCard
    networks: Networks
    precision: Precision  # the one to try first
    encoder: Callable[[Precision], Encoder]  # makes each when it is first needed


def load_model(folder: str | Path, device: str = "auto", precision: str = "auto") -> Model:
    """Open a model folder, without touching the network. `device` and `precision` are as on the command line."""
    folder = Path(folder)
    card, weights = read_folder(folder)
    processor = choose_device(device)
    first = _chosen_precision(card, processor, precision)
    int8 = read_int8(folder, card) if first == Precision.INT8 else None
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
    networks.to(processor, memory_format=torch.channels_last)  # type: ignore[call-overload]

    @cache
    def encoder(wanted: Precision) -> Encoder:
        graph = int8 if wanted == Precision.INT8 else None
        key = f"{card.int8_id if graph else card.id} {card.backbone} {card.patching.input_px}"
        encode = encoder_for(detector, card.patching.input_px, wanted, graph, key)
        return corrected(encode, card.precisions[wanted].offsets) if wanted != Precision.FP32 else encode

    return Model(card, networks, first, encoder)


def _chosen_precision(card: ModelCard, device: torch.device, asked: str) -> Precision:
    """The fastest that agreed with fp32 on the tuning slides, counting the slides that are scored twice."""
    costs = {Precision.FP32: 1.0}
    for precision, found in card.precisions.items():
        if found.agrees and precision in fast_precisions(device):
            costs[precision] = _COSTS[precision] + found.scored_again / found.slides
    if asked == "auto":
        return min(costs, key=costs.__getitem__)
    if asked not in costs:
        raise YaaggsError(
            f"{asked} cannot be used: this processor lacks it, or it was not shown to agree with fp32 when the model "
            f"was trained. Choose auto, or one of {', '.join(costs)}."
        )
    return Precision(asked)


def serialised(network: nn.Module) -> bytes:
    return safetensors.torch.save({name: value.cpu().contiguous() for name, value in network.state_dict().items()})


def save_model(folder: Path, card: ModelCard, networks: Networks, others: Mapping[str, bytes]) -> None:
    """Write the folder, with `others` as further files. The card goes last, and must have these networks' id."""
    files = {**others, WEIGHTS_FILE: serialised(networks), CARD_FILE: card.model_dump_json(indent=1).encode()}
    write_whole({folder / name: content for name, content in files.items()})
