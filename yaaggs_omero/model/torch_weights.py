"""Move weights between a PyTorch network and the arrays that a model folder stores."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from yaaggs_omero.errors import DamagedError
from yaaggs_omero.model.card import CARD_FILE, WEIGHTS_FILE
from yaaggs_omero.model.feature_map import Weights


def weights_of(tensors: Mapping[str, Tensor], prefix: str) -> Weights:
    return {prefix + name: value.cpu().contiguous().numpy() for name, value in tensors.items()}


def tensors_of(weights: Weights, prefix: str) -> dict[str, Tensor]:
    return {
        name.removeprefix(prefix): torch.from_numpy(one) for name, one in weights.items() if name.startswith(prefix)
    }


def load_weights(network: nn.Module, weights: Weights, prefix: str, shares_memory: bool = False) -> None:
    try:
        network.load_state_dict(tensors_of(weights, prefix), assign=shares_memory)
    except RuntimeError as error:
        raise DamagedError(
            f"The model is damaged: {CARD_FILE} describes other networks than {WEIGHTS_FILE} holds. "
            "Copy its folder again."
        ) from error
