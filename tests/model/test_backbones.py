"""Foundation encoders, at a small size, from local folders. Their arguments are those of the real ones."""

import json
from contextlib import closing

import numpy as np
import psutil
import pytest
import safetensors.torch
import timm
import torch
from timm.layers import SwiGLUPacked

from tests.training.making import tiny_features
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import Backbone, Precision
from yaaggs_omero.model.detector import Detector, new_detector, stored_detector
from yaaggs_omero.model.folder import encoder_on
from yaaggs_omero.model.processors import fast_precisions
from yaaggs_omero.model.torch_runtime import torch_encoder
from yaaggs_omero.readers.files import open_file
from yaaggs_omero.tissue.examination import Examination
from yaaggs_omero.tissue.synthetic import draw_biopsy, write_biopsy

SMALL = {"embed_dim": 24, "depth": 1, "num_heads": 2}
GATED = {"mlp_layer": SwiGLUPacked, "act_layer": torch.nn.SiLU}
VIRCHOW = {"img_size": 224, "init_values": 1e-5, "mlp_ratio": 5.3375, "global_pool": "", "dynamic_img_size": True}
UNI2 = {"init_values": 1e-5, "mlp_ratio": 5.33334, "no_embed_class": True, "reg_tokens": 8, **GATED}
IMAGENET, OPTIMUS = (
    ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    ((0.707223, 0.578729, 0.703617), (0.211883, 0.230117, 0.177517)),
)
# The architecture, the arguments that config.json lists, those that it does not, and the colours.
ENCODERS = {
    "MahmoodLab/UNI": ("vit_large_patch16_224", {}, {"init_values": 1e-5}, IMAGENET),
    "MahmoodLab/UNI2-h": ("vit_giant_patch14_224", {}, UNI2, IMAGENET),
    "paige-ai/Virchow": ("vit_huge_patch14_224", VIRCHOW, GATED, IMAGENET),
    "paige-ai/Virchow2": ("vit_huge_patch14_224", VIRCHOW | {"reg_tokens": 4}, GATED, IMAGENET),
    "bioptimus/H-optimus-0": ("vit_giant_patch14_reg4_dinov2", {}, {"img_size": 224}, OPTIMUS),
}


@pytest.fixture
def publish(tmp_path):
    def put(name, architecture, listed, unlisted):
        (folder := tmp_path / name).mkdir(parents=True)
        network = timm.create_model(architecture, num_classes=0, **SMALL | listed | unlisted).eval()
        for parameter in network.parameters():
            torch.nn.init.normal_(parameter, std=0.2)
        settings = {"input_size": [3, 224, 224], "fixed_input_size": True, "mean": IMAGENET[0], "std": IMAGENET[1]}
        config = {"architecture": architecture, "num_classes": 0, "model_args": SMALL | listed}
        (folder / "config.json").write_text(json.dumps(config | {"pretrained_cfg": settings}))
        safetensors.torch.save_file(network.state_dict(), folder / "model.safetensors")
        return network

    return put


@pytest.mark.parametrize("name", ENCODERS)
@torch.no_grad()
def test_an_encoder_gives_its_authors_features_also_after_it_is_stored(name, publish, tmp_path):
    *shape, (mean, std) = ENCODERS[name]
    pixels = torch.randint(256, (1, 224, 224, 3))
    expected = publish(name, *shape)(((pixels / 255 - torch.tensor(mean)) / torch.tensor(std)).permute(0, 3, 1, 2))
    if "Virchow" in name:
        expected = torch.cat([expected[:, 0], expected[:, -256:].mean(dim=1)], dim=1)
    detector = new_detector(str(tmp_path / name), pretrained=True)
    again = stored_detector(Backbone.model_validate_json(detector.description.model_dump_json()), detector.weights())
    assert torch.allclose(again(pixels)[:, 0], expected, atol=1e-4)
    assert again(torch.zeros(1, 360, 360, 3))[:, 0].shape == expected.shape


def test_an_unknown_encoder_that_needs_arguments_of_its_own_is_refused_before_training(publish, tmp_path):
    publish("else", *ENCODERS["paige-ai/Virchow"][:3])
    with pytest.raises(YaaggsError, match="could not be loaded"):
        new_detector(str(tmp_path / "else"), pretrained=True)


@torch.no_grad()
@pytest.mark.parametrize("picture_px", [96, 224, 360, 400])
def test_every_pixel_of_a_patch_reaches_an_encoder_of_one_size_unscaled(picture_px):
    class Darkest(torch.nn.Module):
        def forward(self, images):
            assert images.shape[2:] == (picture_px, picture_px)
            return images[:, 0].flatten(1).amin(dim=1, keepdim=True)

    settings = {"mean": (0, 0, 0), "std": (1, 1, 1), "pretrained": False}
    detector = Detector(Backbone(name="", architecture="", picture_px=picture_px, **settings), Darkest())
    pixels = torch.full((90, 360, 360, 3), 255, dtype=torch.uint8)
    places = torch.linspace(0, 359, 90).long()
    pixels[torch.arange(90), places, places.flip(0)] = 0
    rows = detector(pixels)[..., 0]
    assert rows[:, 1:].amin(dim=1).eq(0).all()
    assert torch.allclose(rows[:, 0], rows[:, 1:].mean(dim=1))


@pytest.mark.parametrize(("name", "pictures", "mpp"), [("paige-ai/Virchow2", 4, 1.0), ("paige-ai/Virchow", 9, 0.536)])
def test_an_encoder_sees_the_scale_at_which_it_learnt(name, pictures, mpp, publish, tmp_path):
    publish(name, *ENCODERS[name][:3])
    features = tiny_features(backbone=str(tmp_path / name), pretrained=True)
    with closing(open_file(write_biopsy(tmp_path / "a.tiff", 3, seed=0, length_mm=1.0))) as slide:
        examination = Examination(slide, features.patching)
        patches = list(examination.patches())
    assert (round(features.patching.mpp, 3), round(examination.patch_um)) == (mpp, 360)
    assert (examination.findings.is_out_of_focus, examination.findings.account.is_partial) == (False, False)
    assert len(next(torch_encoder(features.detector)([patches[0].pixels]))) == 1 + pictures


def test_a_folder_of_timm_gives_the_detector_that_its_name_would(tmp_path):
    timm.models._hub.save_for_hf(timm.create_model("resnet10t"), tmp_path / "copy", safe_serialization=True)
    (tmp_path / "copy" / "README.md").write_text("---\nlicense: apache-2.0\n---\nA copy.")
    detector, by_name = new_detector(str(tmp_path / "copy"), True, True), new_detector("resnet10t", False, True)
    assert detector.weights().keys() == by_name.weights().keys()
    assert (detector.description.name, detector.description.licence) == ("copy", "apache-2.0")
    assert str(tmp_path) not in detector.description.model_dump_json()


@pytest.mark.parametrize("precision", [Precision.FP32, Precision.BF16])
def test_large_weights_are_read_from_one_shared_file_also_after_it_was_damaged(precision, own_cache, monkeypatch):
    if precision not in [Precision.FP32, *fast_precisions("cpu")]:
        pytest.skip(f"this processor lacks {precision}")
    monkeypatch.setattr("yaaggs_omero.model.compiling.LARGE_WEIGHTS_BYTES", 1000)
    detector, patches = new_detector("test_vit", False), [draw_biopsy(3, 0, 1)[300:660, 300:660].copy()] * 7
    expected, tolerance = list(torch_encoder(detector)(patches)), 1e-4 if precision == Precision.FP32 else 0.1
    encoder_on("cpu", precision, lambda: detector, 360, "key")
    (shared,) = own_cache.glob("compiled/*-weights")
    shared.write_bytes(shared.read_bytes()[:-1000] + bytes(1000))
    for load in (lambda: detector, None):
        encoder = encoder_on("cpu", precision, load, 360, "key")
        np.testing.assert_allclose(list(encoder(patches)), expected, atol=tolerance)
        assert str(shared) in [one.path for one in psutil.Process().memory_maps()]
