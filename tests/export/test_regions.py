import shapely
from hypothesis import given
from hypothesis import strategies as st

from tests.examples import TILE_PX, graded_result, not_graded_result
from yaaggs_omero.export.regions import cancer_regions, most_suspicious, tile_outline, tissue_outline
from yaaggs_omero.results import Piece

heat_maps = st.lists(st.lists(st.sampled_from([0.1, 0.5, 0.7, 0.9]), min_size=1, max_size=7), min_size=1, max_size=7)


@given(heat_maps)
def test_regions_cover_exactly_the_hot_tiles_strongest_first(heat):
    result = graded_result(heat=heat)
    regions = cancer_regions(result)
    hot = [tile for tile in result.tiles if tile.cancer_probability >= 0.5]

    assert all(region.outline.is_valid and region.outline.geom_type == "Polygon" for region in regions)
    assert sum(region.outline.area for region in regions) == len(hot) * TILE_PX**2
    peaks = [
        max(tile.cancer_probability for tile in hot if region.outline.covers(tile_outline(tile))) for region in regions
    ]
    assert [region.peak_probability for region in regions] == peaks == sorted(peaks, reverse=True)


def test_neighbours_merge_into_one_outline_that_keeps_its_hole():
    (region,) = cancer_regions(graded_result(heat=[[0.9, 0.9, 0.9], [0.9, 0.1, 0.9], [0.9, 0.9, 0.9]]))
    assert len(region.outline.interiors) == 1
    assert len(region.outline.exterior.coords) == 5


def test_regions_follow_the_threshold_in_the_result():
    assert [region.peak_probability for region in cancer_regions(graded_result(tile_threshold=0.75))] == [0.97]


def test_a_cold_or_ungraded_slide_has_no_regions():
    assert cancer_regions(graded_result(grade_group=0)) == cancer_regions(not_graded_result()) == []


def test_even_a_cold_slide_has_a_most_suspicious_spot():
    assert most_suspicious(graded_result(grade_group=0)).cancer_probability == 0.08


def test_tiles_stand_in_for_a_tissue_outline_without_area():
    line = Piece(outline=((0, 0), (5, 5), (9, 9)), length_mm=0, cancer_length_mm=0)
    assert tissue_outline(graded_result(heat=[[0.1]], pieces=[line])).equals(shapely.box(1000, 1000, 1720, 1720))
