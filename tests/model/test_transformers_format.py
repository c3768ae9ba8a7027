"""Encoders in the format of `transformers`: small ones that the library saves here, and one with real weights."""

import json
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch

from tests.cli.running import reasons_in, run
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.model.card import Backbone
from yaaggs_omero.model.detector import new_detector, stored_detector
from yaaggs_omero.tissue.synthetic import draw_biopsy

transformers = pytest.importorskip("transformers")

SMALL = {"hidden_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2}
COLOURS = {"image_mean": [0.7, 0.6, 0.5], "image_std": [0.2, 0.3, 0.4]}
MODELS = {
    "as Phikon": lambda: transformers.ViTModel(transformers.ViTConfig(**SMALL, image_size=96), add_pooling_layer=False),
    "with a classifier": lambda: transformers.ViTForImageClassification(transformers.ViTConfig(**SMALL, image_size=96)),
    "as Midnight": lambda: transformers.Dinov2Model(transformers.Dinov2Config(**SMALL, use_swiglu_ffn=True)),
    "with registers": lambda: transformers.Dinov2WithRegistersModel(transformers.Dinov2WithRegistersConfig(**SMALL)),
    "in half precision": lambda: transformers.Dinov2Model(transformers.Dinov2Config(**SMALL)).bfloat16(),
}


def saved(folder, kind="as Midnight"):
    MODELS[kind]().save_pretrained(folder)
    transformers.ViTImageProcessor(size={"height": 96, "width": 96}, **COLOURS).save_pretrained(folder)
    return str(folder)


def edit_config(folder, **changes):
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))


def edit_weights(folder, change):
    weights = {name: one.clone() for name, one in safetensors.torch.load_file(folder / "model.safetensors").items()}
    change(weights)
    safetensors.torch.save_file(weights, folder / "model.safetensors")


@torch.no_grad()
def require_the_librarys_features(name, place):
    """The last picture of a patch, whose features are the last row, is its bottom right corner."""
    detector, patch = new_detector(name, pretrained=True), draw_biopsy(3, 0, 1)[300:660, 300:660].copy()
    corner = patch[-detector.description.picture_px :, -detector.description.picture_px :]
    inputs = transformers.AutoImageProcessor.from_pretrained(place)(corner, do_resize=False, return_tensors="pt")
    model = transformers.AutoModel.from_pretrained(place, dtype=torch.float32)
    (tokens,) = model(**inputs).last_hidden_state
    expected = torch.cat([tokens[0], tokens[1 + getattr(model.config, "num_register_tokens", 0) :].mean(dim=0)])
    again = stored_detector(Backbone.model_validate_json(detector.description.model_dump_json()), detector.weights())
    for one in (detector, again):
        np.testing.assert_allclose(one(torch.from_numpy(patch)[None])[0, -1], expected, atol=1e-4)
    return detector


@pytest.mark.parametrize("kind", MODELS)
def test_an_encoder_gives_the_librarys_features_also_after_it_is_stored(kind, tmp_path):
    require_the_librarys_features(saved(tmp_path, kind), tmp_path)


@pytest.mark.slow
def test_dinov2_from_the_hub_gives_the_librarys_features():
    try:
        transformers.AutoConfig.from_pretrained("facebook/dinov2-small")
    except OSError:
        pytest.skip("facebook/dinov2-small cannot be downloaded")
    description = require_the_librarys_features("hf-hub:facebook/dinov2-small", "facebook/dinov2-small").description
    assert (description.picture_px, description.licence) == (224, "apache-2.0")


def test_the_weights_are_stored_by_their_published_names_which_every_version_of_the_library_reads(tmp_path):
    stored = {name.removeprefix("detector.backbone.") for name in new_detector(saved(tmp_path), True).weights()}
    assert stored == set(safetensors.torch.load_file(tmp_path / "model.safetensors"))


def test_midnight_gets_its_size_and_colours_though_its_files_lack_them(tmp_path):
    MODELS["as Midnight"]().save_pretrained(tmp_path / "2025")
    (tmp_path / "Midnight").symlink_to(tmp_path / "2025")
    found = new_detector(str(tmp_path / "Midnight"), pretrained=True).description
    assert (found.picture_px, found.mpp, found.mean, found.std, found.licence) == (224, 1, *[(0.5,) * 3] * 2, "mit")


REFUSALS = {
    "code of its own": lambda folder: edit_config(folder, auto_map={"AutoModel": "own.Model"}),
    "no architecture 'own'": lambda folder: edit_config(folder, model_type="own"),
    "not an encoder of pictures": lambda folder: edit_config(folder, model_type="bert"),
    "layernorm.bias, are missing": lambda folder: edit_weights(folder, lambda all: all.pop("layernorm.bias")),
    "registers, are left over": lambda folder: edit_weights(folder, lambda all: all.update(registers=torch.ones(1))),
    "are of another shape": lambda folder: edit_config(folder, patch_size=16),
    "could not be loaded": lambda folder: (folder / "model.safetensors").write_bytes(b"version https://git-lfs"),
    "has no config.json": lambda folder: (folder / "config.json").unlink(),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_an_encoder_that_cannot_be_loaded_whole_is_refused_with_the_cause(cause, tmp_path):
    saved(tmp_path)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    REFUSALS[cause](tmp_path)
    with pytest.raises(YaaggsError, match=cause):
        new_detector(str(tmp_path), pretrained=True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
@pytest.mark.usefixtures("own_cache")
def test_a_model_from_a_local_folder_names_its_licence_and_grades_without_that_folder(tiny_labels, tmp_path):
    encoder, model = saved(tmp_path / "encoder"), tmp_path / "model"
    (tmp_path / "encoder" / "README.md").write_text("---\nlicense: other\nlicense_name: research-only\n---\n")
    options = "--method", "yaaggs", "--stage1-epochs", 1, "--stage2-epochs", 1
    assert run("train", "--labels", tiny_labels, "--out", model, "--backbone", encoder, *options).exit_code == 0
    shutil.rmtree(encoder)
    assert "licence is `research-only`" in (model / "README.md").read_text()
    assert (
        run("grade", tiny_labels.with_name("test-15.tiff"), "--model", model, "--out", tmp_path / "out").exit_code == 0
    )
    assert reasons_in(tmp_path / "out") == {"test-15.tiff": None}
