"""Building a backbone: with its published weights for training, or from a model's card and stored weights.

timm's are built here, and those in the format of `transformers` in `transformers_format.py`.
"""

import importlib.util
import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import huggingface_hub
import timm
import torch
from timm.layers.mlp import SwiGLUPacked
from torch import nn

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import Backbone
from yaaggs_omero.model.feature_map import BACKBONE_WEIGHTS, Weights
from yaaggs_omero.model.torch_weights import load_weights, tensors_of, weights_of


@dataclass(frozen=True)
class _Needs:
    """What an encoder's authors say about using it, beyond what its own files hold."""

    arguments: dict[str, Any] = field(default_factory=dict)  # for timm
    settings: dict[str, Any] = field(default_factory=dict)  # fields of its `Backbone`


_LAYER_SCALE = {"init_values": 1e-5}
_GATED = {"mlp_layer": "SwiGLUPacked", "act_layer": "silu"}
_UNI2_SHAPE = {"img_size": 224, "patch_size": 14, "depth": 24, "num_heads": 24, "embed_dim": 1536, "reg_tokens": 8}
_AT_20X = {"mpp": 0.5}
_H_OPTIMUS = {"mean": (0.707223, 0.578729, 0.703617), "std": (0.211883, 0.230117, 0.177517), **_AT_20X}
_KAIKO = {"mean": (0.5, 0.5, 0.5), "std": (0.5, 0.5, 0.5), "picture_px": 224}
# By a pattern for the encoder's name on the hub, without its owner. A local folder of that name counts too.
_ENCODERS = {
    "uni": _Needs(_LAYER_SCALE, _AT_20X),
    "uni2-h": _Needs(_LAYER_SCALE | _GATED | _UNI2_SHAPE | {"mlp_ratio": 5.33334, "no_embed_class": True}, _AT_20X),
    "virchow": _Needs(_GATED, _AT_20X),
    "virchow2": _Needs(_GATED),
    "h-optimus-[01]": _Needs(_LAYER_SCALE, _H_OPTIMUS),
    "h0-mini": _Needs(_GATED, _H_OPTIMUS),
    "phikon(-v2)?": _Needs({}, _AT_20X),
    "midnight(-12k)?": _Needs({}, _KAIKO | {"licence": "mit"}),
    r"vit_.*\.kaiko_ai_.*": _Needs({"dynamic_img_size": True}, _KAIKO),
    r"vit_.*\.lunit_dino": _Needs({}, _AT_20X),
}
_MIDDLE_STAGES = {"features_only": True, "out_indices": [2, 3]}  # of timm's five, counted from 0


@dataclass(frozen=True)
class _Source:
    """Where a backbone's files are: in a local folder, or on the hub. One of timm's own has neither."""

    name: str  # for the model's card, which holds no path
    folder: Path | None = None
    repository: str | None = None
    revision: str | None = None

    @classmethod
    def of(cls, name: str) -> "_Source":
        if on_hub := re.fullmatch(r"hf[-_]hub:([^@]+)(?:@(.+))?", name):
            return cls(name, None, *on_hub.groups())
        if "/" not in name and timm.is_model(name):
            return cls(name)
        folder = Path(os.path.abspath(Path(name).expanduser()))  # noqa: PTH100 - a link keeps its own name
        if not folder.is_dir():
            raise YaaggsError(
                f"timm has no backbone called {name!r}, and there is no such folder. "
                "Try densenet121, resnet18.a1_in1k or hf-hub:facebook/dinov2-small."
            )
        if not (folder / "config.json").is_file():
            raise YaaggsError(f"{folder} has no config.json. Copy all of the backbone's files from Hugging Face.")
        in_hub_cache = folder.parent.name == "snapshots"
        return cls(folder.parents[1].name.rpartition("--")[2] if in_hub_cache else folder.name, folder)

    @property
    def needs(self) -> _Needs:
        short = (self.repository or self.name).rpartition("/")[2].lower()
        return next((needs for name, needs in _ENCODERS.items() if re.fullmatch(name, short)), _Needs())

    def file(self, name: str) -> Path:
        if self.folder:
            return self.folder / name
        return Path(huggingface_hub.hf_hub_download(self.repository or "", name, revision=self.revision))


def published_backbone(name: str, pretrained: bool, middle_stages: bool = False) -> tuple[nn.Module, Backbone]:
    """Return a backbone to train, and how to build it again. This is the only place that downloads weights.

    With `middle_stages`, a ResNet or DenseNet of timm loses its last stage, which knows ImageNet's objects. The two
    before it know textures, and those carry over better to new patients.
    """
    source = _Source.of(name)
    try:
        config = json.loads(source.file("config.json").read_bytes()) if source.folder or source.repository else {}
        if "model_type" in config and "architecture" not in config:
            place = str(source.folder or source.repository)
            network, found = _transformers().published(
                place, source.revision, config, pretrained, source.needs.settings
            )
        else:
            network, found = _published_by_timm(source, config, pretrained, middle_stages)
    except YaaggsError as error:
        raise YaaggsError(f"The backbone {name} cannot be used. {error}") from error
    except Exception as error:  # the hub's client and both libraries raise many kinds
        cause = " ".join(str(error).split())[:300]
        raise YaaggsError(
            f"The backbone {name} could not be loaded ({cause}). Check its name, its files and the connection to "
            "huggingface.co. Without a network, give --backbone a folder that holds the backbone's files."
        ) from error
    found |= source.needs.settings
    found["licence"] = _licence_in(source) or found.get("licence")
    return network, Backbone(name=source.name, pretrained=pretrained, **found)


def stored_backbone(description: Backbone, weights: Weights) -> nn.Module:
    """Return the backbone that a card describes. It uses the memory of `weights`, and does not copy them."""
    if description.library == "transformers":
        return _transformers().stored(description, tensors_of(weights, BACKBONE_WEIGHTS))
    if not timm.is_model(description.architecture):  # also keeps a hub address in a model card from being followed
        raise YaaggsError(f"This version of timm has no {description.architecture!r}. Upgrade timm.")
    with torch.device("meta"):  # which spends neither time nor memory on random weights
        network = _created(description.architecture, description.arguments)
    if set(dict(network.named_buffers())) - set(network.state_dict()):  # it computes some values as it is built
        network = _created(description.architecture, description.arguments)
    load_weights(network, weights, BACKBONE_WEIGHTS, shares_memory=True)
    return network


def backbone_weights(network: nn.Module, description: Backbone) -> Weights:
    is_timm = description.library == "timm"
    return weights_of(network.state_dict() if is_timm else _transformers().as_published(network), BACKBONE_WEIGHTS)


def _transformers() -> ModuleType:
    if not importlib.util.find_spec("transformers"):
        raise YaaggsError(
            "A backbone in the format of transformers needs that library. Run scripts/setup, or install it with "
            "`pip install 'yaaggs-omero[transformers]'`."
        )
    from yaaggs_omero.model import transformers_format

    return transformers_format


def _published_by_timm(
    source: _Source, config: dict[str, Any], pretrained: bool, middle_stages: bool
) -> tuple[nn.Module, dict[str, Any]]:
    """Return the network, and the fields of its `Backbone` that its files give."""
    name = f"local-dir:{source.folder}" if source.folder else source.name
    architecture = config.get("architecture", source.name)
    arguments = source.needs.arguments | config.get("model_args", {}) | {"num_classes": 0}
    network = _created(name, arguments, pretrained)
    settings, published = timm.data.config.resolve_model_data_config(network), getattr(network, "pretrained_cfg", {})
    picture_px = settings["input_size"][-1] if published.get("fixed_input_size") else None
    if isinstance(network, timm.models.VisionTransformer):  # its name may stand for another size than these weights'
        arguments["img_size"] = network.patch_embed.img_size[-1]
        picture_px = settings["input_size"][-1] if network.dynamic_img_size else arguments["img_size"]
    if middle_stages and isinstance(network, timm.models.ResNet | timm.models.DenseNet):
        arguments |= _MIDDLE_STAGES
        network = _created(name, arguments, pretrained)
    if config:  # refuse now what would otherwise fail after hours of training
        with torch.device("meta"):
            blank = _created(architecture, arguments)
        ours, timms = ({key: value.shape for key, value in one.state_dict().items()} for one in (network, blank))
        if ours != timms:
            raise YaaggsError(
                f"It differs from timm's {architecture} in ways that its config.json does not list, so a model "
                "trained on it could not be opened again. Choose another --backbone."
            )
    found = {"architecture": architecture, "arguments": arguments, "picture_px": picture_px}
    return network, found | {"mean": settings["mean"], "std": settings["std"], "licence": published.get("license")}


def _created(name: str, arguments: dict[str, Any], pretrained: bool = False) -> nn.Module:
    """Create a timm network. A model's card is JSON, so it holds the name of a layer where timm wants its class."""
    if arguments.get("mlp_layer") == "SwiGLUPacked":
        arguments = arguments | {"mlp_layer": SwiGLUPacked}
    return timm.create_model(name, pretrained=pretrained, **arguments)


def _licence_in(source: _Source) -> str | None:
    """Return the licence that the head of the backbone's README.md names, or else the title of its LICENSE."""
    if source.folder or source.repository:
        with suppress(Exception):  # the file is absent, or has no such head
            head = huggingface_hub.metadata_load(source.file("README.md")) or {}
            if (licence := str(head.get("license_name") or head["license"])) != "other":
                return licence
        with suppress(Exception):
            return source.file("LICENSE").read_text().strip().partition("\n")[0]
    return None
