"""Encoders in the format of `transformers`, such as Phikon and Midnight. This is the only importer of that library.

Only architectures that the library itself has are built, so no code from a hub or a folder is ever run.
"""

import logging
from collections.abc import Mapping
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers.core_model_loading import revert_weight_conversion
from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD  # type: ignore[attr-defined]
from transformers.utils.hub import has_file

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import Backbone

_HEADS = ("pooler.", "classifier.")  # layers after the features, which may be absent or left over
_USUAL_PX, _LARGEST_PX = 224, 512  # DINOv2 and its heirs list 518 pixels, but are used at 224

log = logging.getLogger(__name__)
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class _Encoder(nn.Module):
    """A model of the library, which answers as a timm backbone without pooling does."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        if any(name.startswith("pooler.") for name in model.state_dict()):
            model.pooler = None  # it may hold random weights
        self.model = model
        self.num_prefix_tokens = 1 + getattr(model.config, "num_register_tokens", 0)

    def forward(self, images: Tensor) -> Tensor:
        hidden: Tensor = self.model(pixel_values=images).last_hidden_state
        return hidden.mean(dim=(2, 3)) if hidden.ndim == 4 else hidden


def published(
    place: str, revision: str | None, listed: Mapping[str, Any], pretrained: bool, known: Mapping[str, Any]
) -> tuple[nn.Module, dict[str, Any]]:
    """Return the encoder in this folder or repository, and the fields of its `Backbone`.

    `listed` is its config.json, and `known` holds the fields that we know better than its files.
    """
    if "auto_map" in listed:
        raise YaaggsError("It needs code of its own, which is never run here. Choose another --backbone.")
    architecture, where = listed["model_type"], {"revision": revision, "trust_remote_code": False}
    _model_class(architecture)
    arguments = _own_arguments(architecture, transformers.AutoConfig.from_pretrained(place, **where).to_dict())
    if pretrained:
        encoder = _loaded(architecture, arguments, place, revision=revision or "main")
    else:
        encoder = _Encoder(_model_class(architecture)(transformers.AutoConfig.for_model(architecture, **arguments)))
    fields = {"library": "transformers", "architecture": architecture, "arguments": arguments}
    fields |= known if "mean" in known else _input_of(place, where, arguments)
    with torch.no_grad():
        picture = torch.rand(1, 3, fields["picture_px"], fields["picture_px"])
        if not torch.allclose(encoder.eval()(picture), encoder(picture), atol=1e-4):
            raise YaaggsError("It gives other features each time that it sees a picture. Choose another --backbone.")
    return encoder, fields


def stored(description: Backbone, weights: Mapping[str, Tensor]) -> nn.Module:
    arguments = _own_arguments(description.architecture, description.arguments)
    return _loaded(description.architecture, arguments, None, state_dict=dict(weights))


def as_published(encoder: Any) -> Mapping[str, Tensor]:
    """Return the weights by the names of the library's files. The names of its layers change between versions."""
    return revert_weight_conversion(encoder.model, encoder.model.state_dict())


def _model_class(architecture: str) -> Any:
    if architecture not in transformers.CONFIG_MAPPING or architecture.startswith("timm_"):
        raise YaaggsError(
            f"transformers {transformers.__version__} has no architecture {architecture!r}, and a model's own code is "
            "never run. Upgrade transformers, or choose another --backbone."
        )
    found = transformers.MODEL_MAPPING.get(transformers.CONFIG_MAPPING[architecture], None)
    if getattr(found, "main_input_name", None) != "pixel_values":
        raise YaaggsError(
            f"Its architecture, {architecture}, is not an encoder of pictures. Choose another --backbone."
        )
    return found


def _own_arguments(architecture: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that shape this architecture. The library's general ones can download and run code."""
    own = set(_model_class(architecture).config_class().to_dict()) - set(transformers.PreTrainedConfig().to_dict())
    return {name: value for name, value in given.items() if name in own}


def _loaded(architecture: str, arguments: Mapping[str, Any], place: str | None, **source: Any) -> _Encoder:
    """Load the weights. The library would fill a layer that lacks them with random numbers, and only warn."""
    config = transformers.AutoConfig.for_model(architecture, **arguments)
    model, report = _model_class(architecture).from_pretrained(
        place, config=config, dtype=torch.float32, output_loading_info=True, ignore_mismatched_sizes=True, **source
    )
    report["mismatched_keys"] = [name for name, *_ in report["mismatched_keys"]]
    for kind, words in (("missing", "missing"), ("mismatched", "of another shape"), ("unexpected", "left over")):
        if names := sorted(name for name in report[f"{kind}_keys"] if not name.startswith(_HEADS)):
            raise YaaggsError(
                f"Its weights do not all load into the architecture {architecture}: {len(names)} of them, such as "
                f"{names[0]}, are {words}. Copy its files again, or choose another --backbone."
            )
    return _Encoder(model)


def _input_of(place: str, where: Mapping[str, Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the size and the normalisation of the pictures that the encoder's own preprocessor makes."""
    if not has_file(place, "preprocessor_config.json", revision=where["revision"]):
        size = arguments.get("image_size", _USUAL_PX)
        size = _USUAL_PX if size > _LARGEST_PX else size
        log.warning(
            "The backbone has no preprocessor_config.json. It gets %d pixels, normalised as for ImageNet.", size
        )
        return {"picture_px": size, "mean": tuple(IMAGENET_DEFAULT_MEAN), "std": tuple(IMAGENET_DEFAULT_STD)}
    steps = transformers.AutoImageProcessor.from_pretrained(place, **where)
    size = steps.crop_size if getattr(steps, "do_center_crop", False) else steps.size
    white = 255 * (steps.rescale_factor if steps.do_rescale else 1)
    mean, std = (steps.image_mean, steps.image_std) if steps.do_normalize else (0, 1)
    colours = {
        name: tuple(round(one / white, 7) for one in torch.tensor(values, dtype=torch.float64).expand(3).tolist())
        for name, values in (("mean", mean), ("std", std))
    }
    return {"picture_px": size.get("height") or size.get("shortest_edge"), **colours}
