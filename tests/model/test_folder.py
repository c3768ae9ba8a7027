import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import Backbone, Precision, Trial, read_card, with_id
from yaaggs_omero.model.detector import new_detector, stored_detector
from yaaggs_omero.model.folder import load_model
from yaaggs_omero.model.processors import chosen_device
from yaaggs_omero.model.torch_runtime import torch_encoder
from yaaggs_omero.tissue.synthetic import draw_biopsy


def edit_card(folder, **changes):
    (folder / "model.json").write_text(json.dumps(json.loads((folder / "model.json").read_text()) | changes))


DAMAGE = {
    "no model.json": lambda folder: (folder / "model.json").unlink(),
    "not JSON": lambda folder: (folder / "model.json").write_text("{"),
    "is missing": lambda folder: (folder / "weights.safetensors").unlink(),
    "is not the one": lambda folder: (folder / "weights.safetensors").write_bytes(b"x" * 100),
    "format 7": lambda folder: edit_card(folder, format=7),
    "was edited": lambda folder: edit_card(folder, calibration={"cancer_threshold": 0.001}),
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
        stored_detector(Backbone(name="", architecture="local-dir:elsewhere", pretrained=True, **colours), {})


def test_an_unknown_backbone_and_an_absent_gpu_are_named():
    with pytest.raises(YaaggsError, match="no backbone called 'densenet12'"):
        new_detector("densenet12", pretrained=False)
    with pytest.raises(YaaggsError, match="no GPU 'cuda:99'"):
        chosen_device("cuda:99")


def test_the_id_covers_every_key_but_those_that_only_describe_the_model(tiny_model, tmp_path):
    card, weights = read_card(tiny_model), tiny_model / "weights.safetensors"
    changes = {
        "calibration": card.calibration.model_copy(update={"tile_threshold": 0.4}),
        "patching": replace(card.patching, mpp=2),
        "backbone": card.backbone.model_copy(update={"mean": (0, 0, 0)}),
        "barely_seen_groups": (),
        "precisions": {Precision.BF16: Trial(slides=1, same_grade=1, cancers_lost=0)},
    }
    assert card.id not in {with_id(card.model_copy(update={key: value}), weights).id for key, value in changes.items()}
    edit_card(shutil.copytree(tiny_model, tmp_path / "model"), software="redacted", tuning_metrics={})
    assert load_model(tmp_path / "model").card.id == card.id


@pytest.mark.parametrize(
    ("name", "middle_stages", "shape"),
    [
        ("densenet121", False, (145, 1024)),
        ("densenet121", True, (145, 512 + 1024)),
        ("resnet18", True, (145, 128 + 256)),
        ("test_vit", True, (1 + 9, 64)),
    ],
)
def test_any_timm_backbone_takes_360_px_patches_and_can_be_built_again(name, middle_stages, shape):
    detector = new_detector(name, False, middle_stages)
    again = stored_detector(Backbone.model_validate_json(detector.description.model_dump_json()), detector.weights())
    patches = [np.full((360, 360, 3), 200, np.uint8)]
    (rows,) = torch_encoder(detector)(patches)
    assert rows.shape == shape
    assert np.array_equal([rows], list(torch_encoder(again)(patches)))


def test_a_patch_of_mostly_glass_has_the_features_of_its_tissue():
    tissue = draw_biopsy(4, 0, 2)[400:760, 800:1160]
    edge = np.where(np.arange(360)[:, None] < 120, tissue, 255).astype(np.uint8)

    def difference(pools_tissue):
        torch.manual_seed(0)
        whole, part = torch_encoder(new_detector("test_resnet", False, True, pools_tissue))([tissue, edge])
        return np.linalg.norm(whole[0] - part[0])

    assert difference(True) < difference(False) / 3
