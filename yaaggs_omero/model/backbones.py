"""Building a timm backbone: with its published weights for training, or blank, from a model's card."""

from dataclasses import dataclass, field
from typing import Any

import timm
import torch
from timm.layers.mlp import SwiGLUPacked
from torch import nn

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import Backbone

_Colours = tuple[float, float, float]


@dataclass(frozen=True)
class _Needs:
    """What an encoder's authors say to pass when loading it, beyond what its own `config.json` holds."""

    arguments: dict[str, Any] = field(default_factory=dict)
    mean: _Colours | None = None
    std: _Colours | None = None


_LAYER_SCALE = {"init_values": 1e-5}
_GATED = {"mlp_layer": "SwiGLUPacked", "act_layer": "silu"}
_UNI2_SHAPE = {"img_size": 224, "patch_size": 14, "depth": 24, "num_heads": 24, "embed_dim": 1536, "reg_tokens": 8}
_H_OPTIMUS = _Needs(_LAYER_SCALE, (0.707223, 0.578729, 0.703617), (0.211883, 0.230117, 0.177517))
_ENCODERS = {
    "mahmoodlab/uni": _Needs(_LAYER_SCALE),
    "mahmoodlab/uni2-h": _Needs(_LAYER_SCALE | _GATED | _UNI2_SHAPE | {"mlp_ratio": 5.33334, "no_embed_class": True}),
    "paige-ai/virchow": _Needs(_GATED),
    "paige-ai/virchow2": _Needs(_GATED),
    "bioptimus/h-optimus-0": _H_OPTIMUS,
    "bioptimus/h-optimus-1": _H_OPTIMUS,
    "bioptimus/h0-mini": _Needs(_GATED, _H_OPTIMUS.mean, _H_OPTIMUS.std),
}
_MIDDLE_STAGES = {"features_only": True, "out_indices": [2, 3]}  # of timm's five, counted from 0


def published_backbone(name: str, pretrained: bool, middle_stages: bool = False) -> tuple[nn.Module, Backbone]:
    """Return a backbone to train, and how to build it again. This is the only place that downloads weights.

    With `middle_stages`, one of timm's own ResNets or DenseNets loses its last stage, which knows ImageNet's objects.
    The two before it know textures, and those carry over better to new patients.
    """
    source, architecture = timm.models.parse_model_name(name)
    if source != "hf-hub" and not timm.is_model(name):
        raise YaaggsError(f"timm has no backbone called {name!r}. Try densenet121 or resnet18.a1_in1k.")
    needs = _ENCODERS.get(architecture.partition("@")[0].lower(), _Needs())
    try:
        own: dict[str, Any] = {}
        if source == "hf-hub":
            _, architecture, own = timm.models.load_model_config_from_hf(architecture)
        arguments = needs.arguments | own | {"num_classes": 0}
        network = _created(name, arguments, pretrained)
    except Exception as error:  # the hub's client raises many kinds
        cause = str(error).strip().partition("\n")[0]
        raise YaaggsError(
            f"The backbone {name} could not be loaded ({cause}). Check its name and the connection to huggingface.co, "
            "choose another --backbone, or train without its weights with --no-pretrained."
        ) from error
    settings = timm.data.config.resolve_model_data_config(network)
    takes_one_size = getattr(network, "pretrained_cfg", {}).get("fixed_input_size")
    input_px = settings["input_size"][-1] if takes_one_size else None
    if isinstance(network, timm.models.VisionTransformer):  # its name may stand for another size than these weights'
        input_px = input_px or settings["input_size"][-1]
        arguments["img_size"] = network.patch_embed.img_size[-1]
        input_px = input_px if network.dynamic_img_size else arguments["img_size"]
    if middle_stages and source != "hf-hub" and isinstance(network, timm.models.ResNet | timm.models.DenseNet):
        arguments |= _MIDDLE_STAGES
        network = _created(name, arguments, pretrained)
    colours = {"mean": needs.mean or settings["mean"], "std": needs.std or settings["std"]}
    description = Backbone(
        name=name, architecture=architecture, arguments=arguments, input_px=input_px, pretrained=pretrained, **colours
    )
    _require_to_load_again(network, description)
    return network, description


def blank_backbone(description: Backbone) -> nn.Module:
    """Return a backbone to load stored weights into."""
    if not timm.is_model(description.architecture):  # also keeps a hub address in a model card from being followed
        raise YaaggsError(f"This version of timm has no {description.architecture!r}. Upgrade timm.")
    return _created(description.architecture, description.arguments)


def _created(name: str, arguments: dict[str, Any], pretrained: bool = False) -> nn.Module:
    """Create a timm network. A model's card is JSON, so it holds the name of a layer where timm wants its class."""
    if arguments.get("mlp_layer") == "SwiGLUPacked":
        arguments = arguments | {"mlp_layer": SwiGLUPacked}
    return timm.create_model(name, pretrained=pretrained, **arguments)


def _require_to_load_again(network: nn.Module, description: Backbone) -> None:
    """Refuse now what would otherwise fail after hours of training. Only a backbone from the hub can differ."""
    if description.name.startswith(description.architecture):
        return
    with torch.device("meta"):
        blank = blank_backbone(description)
    stored, expected = ({key: value.shape for key, value in one.state_dict().items()} for one in (network, blank))
    if stored != expected:
        raise YaaggsError(
            f"The backbone {description.name} differs from timm's {description.architecture} in ways that its "
            "config.json does not list, so a model trained on it could not be opened again. Choose another --backbone."
        )
