"""Open a model folder for grading. On a CPU, PyTorch is loaded only to compile the detector, once for each machine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import safetensors.numpy

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import INT8_FILES, SCREEN_FILES, ModelCard, Precision, read_folder, read_graph_files
from yaaggs_omero.model.feature_map import Encoder
from yaaggs_omero.model.processors import chosen_device, fast_precisions
from yaaggs_omero.model.scorer import Scorer
from yaaggs_omero.model.screen import Screen

if TYPE_CHECKING:
    from yaaggs_omero.model.detector import Detector
    from yaaggs_omero.model.openvino_runtime import Graph


@dataclass(frozen=True)
class Model:
    """A model that is ready to grade."""

    card: ModelCard
    scorer: Scorer
    precision: Precision  # the one to try first
    encoder: Callable[[Precision], Encoder]  # of the detector's backbone; each is made when it is first needed
    screen: Screen | None = None


def load_model(folder: str | Path, device: str = "auto", precision: str = "auto") -> Model:
    """Open a model folder, without touching the network. `device` and `precision` are as on the command line."""
    folder = Path(folder)
    card, weights = read_folder(folder)
    device = chosen_device(device)
    first = _chosen_precision(card, device, precision)
    int8 = read_graph_files(folder, INT8_FILES, card.int8_id) if first == Precision.INT8 else None

    def detector() -> "Detector":
        from yaaggs_omero.model.networks import networks_of

        return networks_of(card, weights, folder).detector

    @cache
    def encoder(wanted: Precision) -> Encoder:
        if device == "cpu":
            encode = _compiled(card, detector, wanted, int8 if wanted == Precision.INT8 else None)
        else:
            from yaaggs_omero.model.torch_runtime import torch_encoder

            encode = torch_encoder(detector().to(device), wanted)
        return encode if wanted == Precision.FP32 else corrected(encode, card.precisions[wanted].offsets)

    encoder(first)  # which refuses a card that does not fit its weights
    screen = _screen(folder, card, device) if precision == "auto" else None
    return Model(card, Scorer(safetensors.numpy.load(weights), card.method, card.grader), first, encoder, screen)


def corrected(encode: Encoder, offsets: Sequence[float]) -> Encoder:
    """Return an encoder that adds these offsets. About half of a low precision's error is the same for every patch."""
    shift = np.array(offsets or [0], np.float32)
    return lambda patches: encode(patches) + shift


def _compiled(
    card: ModelCard, detector: Callable[[], "Detector"], precision: Precision, int8: tuple[bytes, bytes] | None
) -> Encoder:
    from yaaggs_omero.model import openvino_runtime

    def graph() -> "Graph":
        if int8:
            return openvino_runtime.read_graph(*int8)
        from yaaggs_omero.model.graphs import graph_of

        return graph_of(detector(), card.patching.input_px)

    key = card.model_dump_json(include={"id", "method", "backbone", "patching", "has_pattern_layer", "grader"})
    return openvino_runtime.encoder(graph, precision, f"{key} {card.int8_id if int8 else ''}")


def _screen(folder: Path, card: ModelCard, device: str) -> Screen | None:
    """Return the model's screen, if it has one and this processor has int8. A GPU is fast enough without."""
    if card.screen is None or Precision.INT8 not in fast_precisions(device):
        return None
    from yaaggs_omero.model import openvino_runtime

    graph = openvino_runtime.read_graph(*read_graph_files(folder, SCREEN_FILES, card.screen.id))
    return Screen(openvino_runtime.encoder(lambda: graph, Precision.INT8), card.screen)


def _chosen_precision(card: ModelCard, device: str, asked: str) -> Precision:
    """For `auto`, return the fastest that agreed with fp32 on the tuning slides, counting those scored twice."""
    costs = {Precision.FP32: 1.0}
    for precision, found in card.precisions.items():
        if found.agrees and (cost := fast_precisions(device, card.format).get(precision)):
            costs[precision] = cost + found.scored_again / found.slides
    if asked == "auto":
        return min(costs, key=costs.__getitem__)
    if asked not in costs:
        raise YaaggsError(
            f"{asked} cannot be used: this processor lacks it, or it was not shown to agree with fp32 when the model "
            f"was trained. Choose auto, or one of {', '.join(costs)}."
        )
    return Precision(asked)
