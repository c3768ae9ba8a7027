import json
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.readers.writing import on_more_glass, write_tiff
from tests.training.making import TINY, encode, labelled
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.export.geojson import detections_geojson
from yaaggs_omero.grading import grade
from yaaggs_omero.model.folder import load_model
from yaaggs_omero.model.scorer import Linear
from yaaggs_omero.readers.files import open_file
from yaaggs_omero.references import Scan
from yaaggs_omero.results import read_result
from yaaggs_omero.tissue.synthetic import draw_biopsy
from yaaggs_omero.training.start import EarlierModel, frozen_features


@pytest.fixture(scope="module")
def model(tiny_model):
    return load_model(tiny_model)


def graded(pixels, model, folder):
    path = write_tiff(folder / "slide.tif", pixels)
    with closing(open_file(path)) as slide:
        return grade(slide, Scan(path, path.name), model).result


def test_cancer_is_found_where_it_was_drawn(model, tmp_path):
    benign, cancer = draw_biopsy(0, 100, 1.2), draw_biopsy(4, 101, 1.2)
    result = graded(np.vstack([benign, cancer]), model, tmp_path)
    assert result.grade_group > 0
    assert max(result.tiles, key=lambda tile: tile.cancer_probability).y > len(benign)
    assert len(result.pieces) == 2
    assert 0.3 < result.cancer_length_mm < 1.4


def test_a_benign_slide_says_so_in_words_and_its_result_reads_back(model, tmp_path):
    result = graded(draw_biopsy(0, 100, 1.2), model, tmp_path)
    assert (result.grade_group, result.message, result.cancer_length_mm) == (0, "No cancer detected", 0)
    assert sum(result.probabilities) == pytest.approx(1)
    assert result.model == model.card.id
    assert "For research use only" in result.notice
    assert "Demonstration" in result.notice
    (tmp_path / "result.json").write_bytes(result.to_json())
    assert read_result(tmp_path / "result.json") == result


def test_the_answer_does_not_depend_on_where_the_core_lies(model, tmp_path):
    core = draw_biopsy(2, 102, 1.2)
    moved = graded(on_more_glass(core, 1237, 411, 90), model, tmp_path)
    assert moved.probabilities == pytest.approx(graded(core, model, tmp_path).probabilities, abs=0.01)


def test_a_far_speck_does_not_move_the_grid(model, tmp_path):
    core = on_more_glass(draw_biopsy(2, 102, 1.2), 1500, 900, 0)
    specked = core.copy()
    specked[30:230, 70:270] = draw_biopsy(0, 1, 1.2)[400:600, 500:700]
    before, after = ({(tile.x, tile.y) for tile in graded(one, model, tmp_path).tiles} for one in (core, specked))
    assert before < after


@pytest.mark.parametrize(("mpp", "flagged"), [(1.1, False), (2.0, True)])
def test_a_scan_that_is_too_coarse_for_the_model_is_flagged(model, tmp_path, mpp, flagged):
    path = write_tiff(tmp_path / "slide.tif", draw_biopsy(0, 100, 1.2))
    with closing(open_file(path, mpp)) as slide:
        assert ("coarse_scan" in grade(slide, Scan(path, path.name), model).result.needs_review) == flagged


def test_a_network_that_gives_no_number_gives_no_benign_grade(model, tmp_path):
    layers = model.scorer.layers._replace(head=Linear(model.scorer.layers.head.weight, np.full(2, np.nan)))
    broken = replace(model, scorer=replace(model.scorer, layers=layers))
    with pytest.raises(YaaggsError, match="no finite answer"):
        graded(draw_biopsy(4, 101, 1.0), broken, tmp_path)


def with_calibration(model, **changes):
    calibration = model.card.calibration.model_copy(update=changes)
    return replace(model, card=model.card.model_copy(update={"calibration": calibration}))


def test_each_patch_is_encoded_once(model, tmp_path):
    def counting(patches):
        return model.encoder(seen.append(pixels) or pixels for pixels in patches)

    seen = []
    assert graded(draw_biopsy(2, 102, 1.2), replace(model, encoder=counting), tmp_path).patches == len(seen)


def test_training_learns_from_the_very_features_that_grading_gets(model, tiny_model, tmp_path):
    label = labelled(write_tiff(tmp_path / "slide.tif", draw_biopsy(4, 101, 1.2)))
    features = frozen_features(open_file, TINY, torch.device("cpu"), EarlierModel.read(tiny_model))
    learnt = encode(features, label).feature_map(model.scorer.layers.head)
    with closing(open_file(label.scan.reference)) as slide:
        seen = grade(slide, label.scan, model).feature_map
    for name, values in vars(seen).items():
        np.testing.assert_array_equal(values, getattr(learnt, name))


def test_only_the_cancer_tiles_of_a_sure_cancer_get_a_pattern_and_it_reaches_the_geojson(model, tmp_path):
    pixels = np.vstack([draw_biopsy(0, 100, 1.2), draw_biopsy(4, 101, 1.2)])
    result = graded(pixels, model, tmp_path)
    patterns = [tile.pattern for tile in result.tiles]
    assert [one is not None for one in patterns] == [tile.cancer_probability >= 0.5 for tile in result.tiles]
    objects = [feature["properties"] for feature in json.loads(detections_geojson(result))["features"]]
    tiles = [one["measurements"] for one in objects if one["objectType"] == "tile"]
    assert [tile.get("YAAGGS likely Gleason pattern") for tile in tiles] == patterns
    assert any(patterns)
    unsure = graded(pixels, with_calibration(model, cancer_threshold=None), tmp_path)
    assert (unsure.answer, any(tile.pattern for tile in unsure.tiles)) == ("suspicious", False)


def test_a_suspicious_slide_never_has_the_group_of_a_benign_one(model, tmp_path):
    result = graded(draw_biopsy(0, 100, 1.2), with_calibration(model, benign_threshold=None), tmp_path)
    assert (result.answer, result.message, result.needs_review[0]) == ("suspicious", "Suspicious", "possible_cancer")
    assert result.grade_group > 0


def test_tissue_unlike_the_training_slides_is_suspicious(model, tmp_path):
    rows, columns = np.indices((500, 1200))
    stripes = np.where(((rows // 5 + columns // 9) % 3 == 0)[..., None], (120, 60, 150), (230, 150, 190))
    result = graded(on_more_glass(stripes.astype(np.uint8), 200, 200, 200, 200), model, tmp_path)
    assert (result.answer, "unfamiliar_tissue" in result.needs_review) == ("suspicious", True)
