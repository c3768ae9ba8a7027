"""The Groovy script, run on QuPath's own code. Set PAQUO_QUPATH_DIR to a QuPath folder; `java` must be on the path."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from PIL import Image

from tests.examples import graded_result, not_graded_result
from tests.qupath.projects import EXAMPLE_SIZE
from yaaggs_omero.qupath.publish import QuPathDestination
from yaaggs_omero.qupath.settings import QuPathSettings
from yaaggs_omero.results import Piece

OURS = 16  # the example's 12 tiles, 2 regions, tissue and spot
RECTANGLE = "qupath.lib.roi.ROIs.createRectangleROI(1100, 1100, 200, 200, qupath.lib.regions.ImagePlane.defaultPlane)"
DRAW = f"def mine = qupath.lib.objects.PathObjects.createAnnotationObject({RECTANGLE}); mine.name = 'mine'"
REGION = "hierarchy.annotationObjects.find { it.name == 'YAAGGS Cancer region 1' }"


@pytest.fixture(scope="module")
def groovy():
    """A function that evaluates one line of Groovy."""
    if "PAQUO_QUPATH_DIR" not in os.environ:
        pytest.skip("QuPath is needed: set PAQUO_QUPATH_DIR to its folder")
    jars = next(Path(os.environ["PAQUO_QUPATH_DIR"]).rglob("qupath-core-[0-9]*.jar")).with_name("*")
    driver = Path(__file__).with_name("headless.groovy")
    command = [
        "java",
        "-Djava.awt.headless=true",
        "-XX:TieredStopAtLevel=1",
        "-cp",
        jars,
        "groovy.ui.GroovyMain",
        driver,
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as java:

        def evaluate(line):
            print(line, file=java.stdin, flush=True)
            answer = json.loads(java.stdout.readline())
            assert "error" not in answer
            return answer.get("value")

        yield evaluate


@pytest.fixture(scope="module")
def slide(tmp_path_factory):
    path = tmp_path_factory.mktemp("scans") / "biopsy é+1.png"
    Image.new("L", EXAMPLE_SIZE).save(path)
    return path


@dataclass
class Review:
    """A project with one image, and what a pathologist does in it."""

    groovy: object
    folder: Path

    def publish(self, result):
        QuPathDestination(QuPathSettings(project=self.folder)).deliver(result)

    def show(self):
        return self.do(f"runScript('{self.folder}/scripts/YAAGGS_Show_results.groovy', project, entry, data)")

    def do(self, code):
        return self.groovy(
            f"withImage('{self.folder}') {{ project, entry, data -> def hierarchy = data.hierarchy; {code} }}"
        )

    def objects(self):
        return self.do(
            "hierarchy.getAllObjects(false).collect { [id: it.getID().toString(), name: it.name ?: '', tile: it.tile, "
            "model: it.metadata['YAAGGS model'] ?: '', level: it.level, area: it.getROI().area] }"
        )

    def edit_side_file(self, old, new):
        file = self.folder / "yaaggs" / "1.geojson"
        file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def review(groovy, slide, tmp_path):
    groovy(f"create('{tmp_path}', '{slide.as_uri()}')")
    review = Review(groovy, tmp_path)
    review.publish(graded_result(slide))
    return review


def test_showing_twice_leaves_one_copy(review):
    assert "Grade group 3 (Gleason score 4+3)\nModel 0123456789ab. For research use only." in review.show()
    first = {each["id"] for each in review.objects()}
    review.show()
    objects = review.objects()
    assert len(objects) == OURS
    assert {each["id"] for each in objects} == first
    assert sum(each["tile"] for each in objects) == 12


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
        ('"entry_token":"', '"entry_token":"0', "another image"),
        ("1.png", "2.png", "another image"),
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


def test_an_image_without_results_says_so(review):
    (review.folder / "yaaggs" / "1.geojson").unlink()
    assert "no results" in review.show()
