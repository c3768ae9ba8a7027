"""Open a model folder for grading.

On a CPU, the detector runs in OpenVINO. PyTorch is then loaded only to compile it, once for each machine, and for a
model whose stage 2 is a deep network.
"""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from yaaggs_omero.cache import digest
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import WEIGHTS_FILE, Backbone, ModelCard, Precision, read_card, read_int8_files
from yaaggs_omero.model.feature_map import BACKBONE_WEIGHTS, Encoder, Weights
from yaaggs_omero.model.processors import chosen_device, fast_precisions
from yaaggs_omero.model.scorer import Scorer
from yaaggs_omero.storage import file_state
from yaaggs_omero.tissue.patching import Patching

if TYPE_CHECKING:
    from yaaggs_omero.model.compiling import Graph
    from yaaggs_omero.model.detector import Detector

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """A model that is ready to grade."""

    card: ModelCard
    encoder: Encoder  # stage 1's backbone
    precision: Precision  # the encoder's
    scorer: Scorer  # all that follows the backbone


def load_model(folder: str | Path, device: str = "auto", precision: str = "auto") -> Model:
    """Open a model folder, without touching the network. `device` and `precision` are as on the command line."""
    folder = Path(folder)
    card, weights = read_folder(folder, with_backbone=False)
    device = chosen_device(device)
    chosen = _chosen_precision(card, device, precision)

    def detector() -> "Detector":
        from yaaggs_omero.model.detector import stored_detector

        again, all_weights = read_folder(folder)
        if again.id != card.id:
            raise _replaced(folder)
        return stored_detector(card.backbone, all_weights)

    if chosen == Precision.INT8:
        from yaaggs_omero.model.openvino_runtime import int8_encoder

        encoder = int8_encoder(read_int8_files(folder, card))
    else:
        encoder = encoder_on(device, chosen, detector, card.patching.input_px, card.detector_key or card.id)
    offsets = () if chosen == Precision.FP32 else card.precisions[chosen].offsets
    return Model(card, corrected(encoder, offsets), chosen, Scorer.stored(card, weights))


def read_folder(folder: Path, with_backbone: bool = True) -> tuple[ModelCard, Weights]:
    """Return the card, and the weights that it was written for."""
    before, card = file_state(folder / WEIGHTS_FILE), read_card(folder)
    weights = read_weights(folder / WEIGHTS_FILE, with_backbone)
    if file_state(folder / WEIGHTS_FILE) != before:
        raise _replaced(folder)
    return card, weights


def read_weights(path: Path, with_backbone: bool = True) -> Weights:
    """Read the weights into memory. If the file were only mapped, copying another model over it would change them."""
    with safe_open(path, "numpy", backend="pread") as file:
        names = [name for name in file.offset_keys() if with_backbone or not name.startswith(BACKBONE_WEIGHTS)]
        return {name: file.get_tensor(name) for name in names}


def write_weights(path: Path, weights: Weights) -> None:
    """Write the weights without copying them in memory. Whoever may read their folder may read them."""
    try:
        save_file(dict(weights), path)
    except SafetensorError as error:
        raise YaaggsError(f"The weights cannot be written in {path.parent} ({error}). Make room there.") from error
    path.chmod(path.parent.stat().st_mode & 0o666)


def _replaced(folder: Path) -> YaaggsError:
    return YaaggsError(f"The model in {folder} was replaced while it was being read. Start again.")


def encoder_on(
    device: str, precision: Precision, detector: Callable[[], "Detector"], patch_px: int, key: str | None = None
) -> Encoder:
    """Return the fastest encoder for this device. On a CPU the detector is compiled, which takes seconds.

    With a `key` that names the detector, that is done once for each machine, and `detector` is then not called.
    """
    if device != "cpu":
        from yaaggs_omero.model.torch_runtime import torch_encoder

        return torch_encoder(detector().to(device), precision)
    from yaaggs_omero.model import openvino_runtime

    def graph() -> "Graph":
        from yaaggs_omero.model.graphs import graph_of

        return graph_of(detector(), patch_px)

    return openvino_runtime.encoder(graph, precision, key)


def detector_key(backbone: Backbone, weights: Weights, patching: Patching) -> str:
    """Return a name for a detector in the cache. It is the same for all the models that share this backbone."""
    of_weights = [(name, hashlib.sha256(weights[name].tobytes()).digest()) for name in sorted(weights)]
    return digest(backbone.model_dump_json(exclude={"name", "licence"}), of_weights, patching.input_px)


def corrected(encode: Encoder, offsets: Sequence[float]) -> Encoder:
    """Return an encoder that adds these offsets. About half of a low precision's error is the same for every patch."""
    shift = np.array(offsets, np.float32)
    return (lambda patches: (rows + shift for rows in encode(patches))) if offsets else encode


def _chosen_precision(card: ModelCard, device: str, asked: str) -> Precision:
    """For `auto`, return the fastest precision that passed its trial. One that failed is never used."""
    tried = [one for one in fast_precisions(device, card.int8_needs) if one in card.precisions]
    passed = [*(one for one in tried if card.precisions[one].is_passed), Precision.FP32]
    if asked == "auto":
        return passed[0]
    if asked in passed:
        return Precision(asked)
    if asked in tried:
        log.warning("In this model's trial, %s changed too many answers. It grades in fp32 instead.", asked)
        return Precision.FP32
    raise YaaggsError(
        f"{asked} cannot be used: this processor lacks it, or it was not shown to agree with fp32 when the model "
        f"was trained. Choose auto, or one of {', '.join(passed)}."
    )
