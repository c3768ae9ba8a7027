import errno
import os
import shutil
import stat
import time
from collections import Counter
from contextlib import closing, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
import tifffile
import torch

from tests.training.making import encode, labelled, tiny_features
from yaaggs_omero import cache
from yaaggs_omero.cache import KEPT_DAYS, cache_folder, held_for_training
from yaaggs_omero.errors import NotGradableError, OurFaultError, UnavailableError, YaaggsError
from yaaggs_omero.model.card import Backbone
from yaaggs_omero.model.detector import Detector
from yaaggs_omero.model.feature_map import FEATURES_VERSION
from yaaggs_omero.model.torch_runtime import torch_encoder
from yaaggs_omero.readers.files import open_file
from yaaggs_omero.tissue.colours import TYPICAL_STAIN
from yaaggs_omero.tissue.patching import Patching
from yaaggs_omero.tissue.synthetic import write_biopsy
from yaaggs_omero.training.encoding import arrays_of
from yaaggs_omero.training.features import PATCHES_VERSION, EncodedSlide, FeatureCache
from yaaggs_omero.training.patches import cache_patches, cached_patches

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture(autouse=True)
def _without_compiling(monkeypatch):
    monkeypatch.setattr(
        "yaaggs_omero.training.features.encoder_on", lambda _, __, detector, *___: torch_encoder(detector())
    )


@pytest.fixture
def striped(tmp_path):
    """A striped, tapering core, drawn without chance and stored without loss."""
    y, x = np.mgrid[:900, :1800]
    stripes = np.where(((x // 7 + y // 11) % 3 == 0)[..., None], (90, 50, 140), (220, 140, 190))
    pixels = np.where(((x > 200) & (x < 1500) & (y > 90) & (y < 950 - x // 2))[..., None], stripes, 244)
    slide = tmp_path / "core.tiff"
    tifffile.imwrite(slide, pixels.astype(np.uint8), tile=(256, 256), resolution=(16_000, 16_000), resolutionunit=3)
    return labelled(slide)


def test_a_slide_is_encoded_once_and_again_when_it_or_the_encoder_changes(tmp_path):
    slide = write_biopsy(tmp_path / "a.tiff", 1, seed=0, length_mm=1.0)
    first = encode(tiny_features(), labelled(slide)).entry
    written = first.stat().st_ino
    assert encode(tiny_features(), labelled(slide, grade_group=0)).entry.stat().st_ino == written
    assert stat.S_IMODE(first.parent.stat().st_mode) == 0o700

    others = [
        encode(tiny_features(**change), labelled(slide)).entry
        for change in ({"seed": 1}, {"stain_normalisation": True})
    ]
    write_biopsy(slide, 4, seed=0, length_mm=1.0)
    assert len({first, *others, encode(tiny_features(), labelled(slide)).entry}) == 4


@pytest.mark.parametrize("damage", [lambda sound: sound[:-100], lambda sound: sound[:900] + b"x" * 9 + sound[909:]])
def test_a_damaged_entry_is_made_again(striped, damage, own_cache):
    def features_and_pixels():
        cache_patches(slide := encode(features, striped), open_file, features.patching)
        return slide.feature_map().features.tobytes(), np.array(
            list(cached_patches(slide, range(slide.patches)))
        ).tobytes()

    features = tiny_features()
    sound = features_and_pixels()
    for entry in own_cache.glob("*/*"):
        entry.write_bytes(damage(entry.read_bytes()))
    assert features_and_pixels() == sound


def test_a_full_disk_is_named_as_the_caches(striped, own_cache, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(cache, "write_whole", full)
    with pytest.raises(OSError, match=f"cache cannot be written: No space.*YAAGGS_CACHE.*{own_cache}"):
        encode(tiny_features(), striped)


def test_a_disk_without_room_is_found_before_any_slide_is_encoded(striped, own_cache, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(YaaggsError, match=f"{own_cache} needs about .* 1 slide, .*YAAGGS_CACHE"):
        encode(tiny_features(), striped)
    assert not list(own_cache.glob("features/*"))


@pytest.mark.parametrize(
    ("fault", "losses", "first"),
    [(OurFaultError, 2, EncodedSlide), (OurFaultError, 3, NotGradableError), (UnavailableError, 3, None)],
)
def test_a_slide_whose_worker_is_lost_is_tried_again_and_costs_no_other(fault, losses, first, tmp_path):
    labels = [labelled(write_biopsy(tmp_path / f"{seed}.tiff", 1, seed, length_mm=1.0)) for seed in range(3)]

    def workers(features, scans):
        for scan in scans:
            asked.append(scan.name)
            with closing(open_file(scan.reference)) as slide:
                arrays = arrays_of(slide, features.patching, torch_encoder(features.detector))
            is_lost = scan.name == "0.tiff" and asked.count(scan.name) <= losses
            yield scan, fault("It was lost.") if is_lost else arrays

    features, asked = tiny_features(workers=workers), []
    with nullcontext() if first else pytest.raises(YaaggsError, match=r"0\.tiff .* carries on from here"):
        assert isinstance(features.encode_all(labels, "Encoding")[labels[0]], first)
    assert len(features.encoded(labels, "Encoding")) == 3
    assert Counter(asked) == {"0.tiff": losses + 1, "1.tiff": 1, "2.tiff": 1}


@torch.no_grad()
def test_features_that_are_not_finite_are_refused_and_not_kept(striped, own_cache):
    detector = tiny_features().detector
    next(detector.parameters()).fill_(torch.nan)
    with pytest.raises(YaaggsError, match="not finite"):
        encode(FeatureCache(detector, Patching(), open_file), striped)
    assert not list(own_cache.glob("features/*"))


def test_patches_change_only_with_their_version(striped):
    """If this fails, raise PATCHES_VERSION and record the new values. The tolerance allows for other JPEG libraries."""
    features = FeatureCache(tiny_features().detector, Patching(stain_target=TYPICAL_STAIN), open_file)
    cache_patches(slide := encode(features, striped), open_file, features.patching)
    pixels = np.array(list(cached_patches(slide, range(slide.patches))), float)
    edges = [abs(np.diff(pixels, axis=axis)).mean(axis=(1, 2, 3)) for axis in (1, 2)]
    found = np.column_stack([slide.feature_map().cells, pixels.mean(axis=(1, 2)), *edges])
    recorded = {
        4: [
            [0.0, 0.0, 229.2, 204.8, 221.1, 5.0, 7.2],
            [1.0, 0.0, 215.4, 177.9, 202.9, 7.8, 10.8],
            [2.0, 0.0, 241.4, 228.5, 237.0, 2.9, 3.9],
            [0.0, 1.0, 235.3, 216.6, 229.1, 3.9, 5.6],
            [1.0, 1.0, 247.5, 240.4, 245.1, 1.6, 2.1],
        ]
    }
    np.testing.assert_allclose(found, recorded[PATCHES_VERSION], atol=0.2)


def test_features_change_only_with_their_version():
    """If this fails, raise FEATURES_VERSION and record the new values."""
    backbone = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d((2, 1)), torch.nn.Flatten())
    settings = Backbone(name="", architecture="", input_px=64, mean=(0.4, 0.5, 0.6), std=(0.2,) * 3, pretrained=False)
    ramp = (np.arange(360 * 360).reshape(360, 360, 1) // (510, 700, 1100)).astype(np.uint8)
    (found,) = torch_encoder(Detector(settings, backbone))([ramp])
    recorded = {2: [[-0.7639, 1.727, -1.6021, 0.2127, -2.4321, -1.2773]]}
    np.testing.assert_allclose(found, recorded[FEATURES_VERSION], atol=1e-3)


def test_unused_entries_are_pruned_once_no_training_runs(striped, own_cache):
    def entries():
        return {entry for entry in own_cache.glob("*/*") if entry.parent.name != "locks"}

    encode(tiny_features(), striped)
    (cache_folder("originals") / "download").touch()
    kept = entries()
    (cache_folder("features") / "folder" / "of an earlier release").mkdir(parents=True)
    for kind in ("patches", "features", "checkpoints"):
        (cache_folder(kind) / "unused").touch()
    everything = entries()
    for entry in everything:
        os.utime(entry, (time.time() - (KEPT_DAYS + 1) * 86_400,) * 2)

    with held_for_training():
        with held_for_training():
            encode(tiny_features(), striped)
        assert entries() == everything
    assert entries() == kept
