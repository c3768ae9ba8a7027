"""Importing results, on QuPath's own code: through the script, and through paquo."""

import pytest

from tests.cli.running import run
from tests.examples import graded_result, not_graded_result
from yaaggs_omero.record.results_folder import ResultsFolder
from yaaggs_omero.results import Piece

OURS = 16  # the example's 12 tiles, 2 regions, tissue and spot
RECTANGLE = "qupath.lib.roi.ROIs.createRectangleROI(1100, 1100, 200, 200, qupath.lib.regions.ImagePlane.defaultPlane)"
DRAW = f"def mine = qupath.lib.objects.PathObjects.createAnnotationObject({RECTANGLE}); mine.name = 'mine'"
REGION = "hierarchy.annotationObjects.find { it.name == 'YAAGGS Cancer region 1' }"


def test_showing_twice_leaves_one_copy(review):
    assert review.show().startswith("Grade group 3 (Gleason score 4+3)\nCancer probability 0.99.")
    first = {each["id"] for each in review.objects()}
    review.show()
    objects = review.objects()
    assert len(objects) == OURS
    assert {each["id"] for each in objects} == first
    assert sum(each["tile"] for each in objects) == 12


def test_showing_the_same_results_again_keeps_what_a_person_measured_or_nested_in_them(review):
    review.show()
    review.do(f"{DRAW}; def region = {REGION}; region.measurementList.put('Mine', 7); region.addChildObject(mine)")
    review.show()
    assert review.do(f"{REGION}.with {{ [it.measurementList.get('Mine'), it.childObjects*.name] }}") == [7, ["mine"]]


def test_showing_after_a_drag_and_drop_leaves_one_copy(review):
    review.do(f"hierarchy.addObjects(qupath.lib.io.PathIO.readObjects(new File('{review.folder}/yaaggs/1.geojson')))")
    review.show()
    assert len(review.objects()) == OURS


def test_holes_and_separate_pieces_survive_saving_without_looking_edited(review, slide):
    outlines = [((0, 0), (901, 333), (5, 700), (900, 20)), ((1000, 1000), (3161, 1007), (2000, 3001))]
    pieces = [Piece(outline=outline, length_mm=1, cancer_length_mm=1) for outline in outlines]
    heat = [[0.9, 0.9, 0.1], [0.9, 0.1, 0.9], [0.9, 0.9, 0.9]]
    review.publish(graded_result(slide, heat=heat, pieces=pieces, frame=graded_result().frame, model="é"))
    review.show()
    assert {each["model"] for each in review.objects()} == {"é"}
    review.publish(not_graded_result(slide))
    assert "Not graded.\nNo tissue" in review.show()
    assert review.objects() == []


@pytest.mark.parametrize("then", ["", "hierarchy.resolveHierarchy()"], ids=["loose", "nested by the user"])
def test_a_persons_annotation_inside_ours_stays_and_is_not_nested(review, slide, then):
    review.show()
    review.do(f"{DRAW}; hierarchy.addObject(mine); {then}; null")
    (before,) = (each for each in review.objects() if each["name"] == "mine")
    review.publish(graded_result(slide, model="newer"))
    review.show()
    assert [each for each in review.objects() if each["model"] != "newer"] == [before | {"level": 1}]


@pytest.mark.parametrize(
    "edit",
    [
        "name = 'mine now'",
        "description = 'cribriform'",
        "pathClass = qupath.lib.objects.classes.PathClass.fromString('Gleason 4+4')",
        "with { it.setROI(it.getROI().translate(1, 0)) }",
        f"setROI({RECTANGLE})",
    ],
    ids=["renamed", "described", "reclassified", "moved", "reshaped"],
)
def test_an_object_of_ours_that_someone_edited_is_theirs(review, slide, edit):
    review.show()
    edited = review.do(f"def region = {REGION}; region.{edit}; region.getID().toString()")
    assert "kept: 1" in review.show()
    assert len(review.objects()) == OURS
    review.publish(graded_result(slide, model="newer"))
    review.show()
    assert [each["id"] for each in review.objects() if each["model"] != "newer"] == [edited]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("1.tiff", "2.tiff", "another image"),
        ('"width_px":', '"width_px":1', "another image"),
        ('"format":1', '"format":2', "format 2"),
        ("]}", "", "cannot be read"),
    ],
)
def test_a_side_file_that_is_foreign_newer_or_damaged_changes_nothing(review, slide, old, new, words):
    review.show()
    review.publish(graded_result(slide, model="newer"))
    review.edit_side_file(old, new)
    assert words in review.show()
    assert [each["model"] for each in review.objects()] == ["0123456789ab"] * OURS


def test_results_still_show_after_the_slides_have_moved(review, slide):
    review.edit_side_file(slide.parent.name, "an-earlier-folder")
    assert "Grade group 3" in review.show()


def test_a_retracted_result_leaves_the_image_and_the_list(review):
    review.show()
    assert review.do("entry.getMetadataValue('YAAGGS result')") == "Grade group 3"
    (review.folder / "yaaggs" / "1.geojson").unlink()
    assert "no results" in review.show()
    assert (review.objects(), review.do("entry.getMetadataValue('YAAGGS result')")) == ([], None)


def publish_closed(review, result):
    results = ResultsFolder(review.folder.with_name("results"))
    results.write(result)
    return run("qupath", "publish", results.root, "--project", review.folder, "--closed")


def test_paquo_leaves_one_copy_and_a_persons_work_as_it_was(review, slide, monkeypatch):
    monkeypatch.setenv("DISPLAY", ":4711")  # as after a remote login has ended
    assert publish_closed(review, graded_result(slide)).exit_code == 0
    assert len(review.objects()) == OURS
    review.do(f"{DRAW}; hierarchy.addObject(mine); entry.putMetadataValue('Gleason', '3+4'); project.syncChanges()")
    (before,) = (each for each in review.objects() if each["name"] == "mine")
    assert publish_closed(review, graded_result(slide, model="newer")).exit_code == 0
    objects = review.objects()
    assert (len(objects), [each for each in objects if each["model"] != "newer"]) == (OURS + 1, [before | {"level": 1}])
    assert review.do("['Gleason', 'YAAGGS model'].collect { entry.getMetadataValue(it) }") == ["3+4", "newer"]
    assert not list(review.folder.glob("yaaggs/backup*"))


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data[:-2], lambda data: bytes(99) + data[99:]]
)
def test_damaged_data_is_left_byte_for_byte_by_both_routes(review, slide, damage):
    review.do(f"{DRAW}; hierarchy.addObject(mine)")
    file = review.folder / "data" / "1" / "data.qpdata"
    file.write_bytes(damaged := damage(file.read_bytes()))
    outcome = publish_closed(review, graded_result(slide))
    assert (outcome.exit_code, "left as it was" in outcome.stderr, file.read_bytes()) == (1, True, damaged)
    with pytest.raises(AssertionError, match="cannot be read whole"):
        review.show()
    assert {copy.read_bytes() for copy in file.parent.glob("data.qpdata*")} == {damaged}
