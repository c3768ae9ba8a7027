import json
import shutil

import numpy as np
import pytest

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import Backbone
from yaaggs_omero.model.detector import blank_detector, new_detector
from yaaggs_omero.model.folder import load_model
from yaaggs_omero.model.processors import chosen_device
from yaaggs_omero.model.torch_runtime import torch_encoder


def edit_card(folder, **changes):
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_text()) | changes))


DAMAGE = {
    "no model.json": lambda folder: (folder / "model.json").unlink(),
    "not JSON": lambda folder: (folder / "model.json").write_text("{"),
    "is missing": lambda folder: (folder / "weights.safetensors").unlink(),
    "is not the one": lambda folder: (folder / "weights.safetensors").write_bytes(b"x" * 100),
    "format 7": lambda folder: edit_card(folder, format=7),
    "other networks": lambda folder: edit_card(folder, grader={"width": 3, "members": 1}),
    "patching": lambda folder: edit_card(folder, patching=None),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_folder_is_refused_with_the_cause(cause, tiny_model, tmp_path):
    DAMAGE[cause](shutil.copytree(tiny_model, tmp_path / "model"))
    with pytest.raises(YaaggsError, match=cause):
        load_model(tmp_path / "model")


def test_a_model_folder_names_no_slide(tiny_model, tiny_labels):
    stored = b"".join(path.read_bytes() for path in tiny_model.iterdir())
    assert not [slide for slide in tiny_labels.parent.glob("*.tiff") if slide.stem.encode() in stored]
    assert b"case-1" not in stored


def test_a_card_cannot_send_grading_to_a_model_hub():
    colours = {"mean": (0, 0, 0), "std": (1, 1, 1)}
    with pytest.raises(YaaggsError, match="timm has no"):
        blank_detector(Backbone(name="", architecture="local-dir:elsewhere", pretrained=True, **colours), 2)


@pytest.mark.parametrize(("name", "features"), [("densenet121", 1024), ("test_vit", 64)])
def test_any_timm_backbone_takes_360_px_patches_and_can_be_built_again(name, features):
    detector = new_detector(name, pretrained=False, classes=2)
    again = blank_detector(detector.description, classes=2)
    again.load_state_dict(detector.state_dict())
    patches = [np.full((360, 360, 3), 200, np.uint8)]
    assert torch_encoder(detector)(patches).shape == (1, features)
    assert np.array_equal(torch_encoder(detector)(patches), torch_encoder(again)(patches))


def test_an_unknown_backbone_and_an_absent_gpu_are_named():
    with pytest.raises(YaaggsError, match="no backbone called 'densenet12'"):
        new_detector("densenet12", pretrained=False, classes=2)
    with pytest.raises(YaaggsError, match="no GPU 'cuda:99'"):
        chosen_device("cuda:99")


@pytest.mark.parametrize(("name", "features"), [("densenet121", 512 + 1024), ("resnet18", 128 + 256), ("test_vit", 64)])
def test_a_backbone_that_has_middle_stages_gives_those_also_after_it_is_stored(name, features):
    detector = new_detector(name, pretrained=False, classes=2, middle_stages=True)
    again = blank_detector(Backbone.model_validate_json(detector.description.model_dump_json()), classes=2)
    again.load_state_dict(detector.state_dict())
    assert torch_encoder(again)([np.full((180, 180, 3), 200, np.uint8)]).shape == (1, features)
