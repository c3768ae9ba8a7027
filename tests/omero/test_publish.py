import json
import uuid
from pathlib import Path
from types import SimpleNamespace

import omero.all
import pytest
import shapely
from hypothesis import example, given
from hypothesis import strategies as st
from omero.rtypes import rdouble, rint, rstring

from tests.examples import MODEL, partial_result
from yaaggs_omero.errors import NotGradableError, Reason, UnavailableError, YaaggsError
from yaaggs_omero.export.geojson import annotations_of
from yaaggs_omero.export.regions import cancer_regions
from yaaggs_omero.labels.verdicts import Verdict
from yaaggs_omero.labels.vocabulary import Vocabulary
from yaaggs_omero.omero.annotations import MOST_REGIONS, NAMESPACE, rois_of
from yaaggs_omero.omero.harvest import harvest_omero
from yaaggs_omero.omero.publish import OmeroDestination
from yaaggs_omero.omero.session import Server
from yaaggs_omero.references import OmeroImage, Scan
from yaaggs_omero.results import NOTICE, Result, Tile, not_graded
from yaaggs_omero.slide import Level, checked_frame

RING = ("666", "6.9", "666")  # each tile's cancer probability, in tenths
ROI_NAMES = ["YAAGGS Most suspicious spot", "YAAGGS Cancer region 1"]


def graded(image, group, heat=RING):
    return Result(
        slide=str(image),
        name="Jane Doe",
        status="graded",
        message="",
        grade_group=group,
        probabilities=[0.75 if each == group else 0.05 for each in range(6)],
        cancer_probability=0.95 if group else 0.25,
        needs_review=["uncertain_grade"] if group else [],
        cancer_length_mm=1.08,
        cancer_share=0.4,
        model=f"model-{group}",
        notice=NOTICE,
        frame=checked_frame(Level(1000, 48), None, 0.5),
        tiles=[
            Tile(x=10 * column, y=10 * row, width=10, height=10, cancer_probability=int(mark.replace(".", "0")) / 10)
            for row, line in enumerate(heat)
            for column, mark in enumerate(line)
        ],
    )


def ungraded(image):
    return not_graded(Scan(image, "Jane Doe"), NotGradableError(Reason.NO_TISSUE, "Only glass."), "model-9", False)


def files_of(result):
    return [("detections.geojson", result.model.encode()), ("overview.png", b"\x89PNG" + result.model.encode())]


def comment(text):
    annotation = omero.model.CommentAnnotationI()
    annotation.textValue = rstring(text)
    return annotation


@pytest.fixture
def publish(tmp_path):
    def publish(server, result, files=None):
        for name, content in files or files_of(result):
            (tmp_path / name).write_bytes(content)
        OmeroDestination(server).publish(result, tmp_path)

    return publish


@pytest.fixture
def image(site, pixels):
    return site.add_image(pixels)


@pytest.fixture
def lab_image(standin, pixels):
    return OmeroImage("127.0.0.1", standin.add_image(pixels))


def assert_shows_only(view, result):
    assert [value for key, value in view.key_values if key == "YAAGGS model"] == [result.model]
    assert view.tags == [f"YAAGGS {result.headline}"]
    assert sorted(view.files) == files_of(result)
    assert sorted(view.roi_names) == sorted(ROI_NAMES)
    assert all(result.model in roi.description.val for roi in view.rois)


def test_a_grade_becomes_key_values_a_tag_rois_and_attachments(site, image, publish):
    publish(site.server, graded(image, 4))
    view = site.person.look_at(image.image_id)
    assert_shows_only(view, graded(image, 4))
    assert view.key_values == [
        ("YAAGGS result", "Grade group 4 (Gleason score 8)"),
        ("YAAGGS needs review", "uncertain grade"),
        ("YAAGGS cancer probability", "0.950"),
        ("YAAGGS estimated extent", "1.1 mm"),
        ("YAAGGS cancer length (mm)", "1.1"),
        ("YAAGGS cancer share (%)", "40"),
        ("YAAGGS P(no cancer detected)", "0.050"),
        *((f"YAAGGS P(grade group {group})", "0.750" if group == 4 else "0.050") for group in range(1, 6)),
        ("YAAGGS model", "model-4"),
        ("YAAGGS notice", NOTICE),
    ]


def test_a_shapes_text_starts_with_its_name_and_gives_qupaths_extension_its_class(site, image, publish):
    publish(site.server, graded(image, 2))
    shapes = {roi.name.val: roi.copyShapes() for roi in site.person.look_at(image.image_id).rois}
    (spot,), (region,) = (shapes[name] for name in ROI_NAMES)
    assert [each.val for each in (spot.x, spot.y, spot.width, spot.height)] == [20, 10, 10, 10]
    assert region.textValue.val == "Cancer region 1:YAAGGS Cancer region"
    assert region.strokeColor.val == 0xD55E00FF - 2**32


@given(st.lists(st.text("6.", min_size=7, max_size=7), min_size=1, max_size=7))
@example(["66666", "6.6.6", "66666"])
def test_a_region_is_one_ring_that_leaves_out_its_holes(heat):
    result = graded(OmeroImage("omero", 1), 2, heat)
    _spot, *rois = rois_of(result, SimpleNamespace(id=1, focal_plane=0))
    for roi, region in zip(rois, cancer_regions(result)[:MOST_REGIONS], strict=True):
        (shape,) = roi.copyShapes()
        ring = shapely.Polygon([point.split(",") for point in shape.points.val.split()])
        assert ring.area == region.outline.area
        assert shapely.make_valid(ring, method="structure").symmetric_difference(region.outline).area == 0


@pytest.mark.parametrize(
    "doubt",
    [
        {"grade_group": 2, "needs_review": ("uncertain_grade", "possible_cancer")},
        {"grade_group": 0, "needs_review": ("uncertain_grade",), "message": "No cancer detected"},  # stored before 0.2
    ],
)
def test_a_suspicious_slide_has_its_spot_and_no_group_or_figure(site, image, publish, doubt):
    publish(site.server, graded(image, 2).model_copy(update=doubt | {"plausible_groups": (0, 2)}))
    view = site.person.look_at(image.image_id)
    assert view.tags == ["YAAGGS Suspicious"]
    assert [value for _, value in view.key_values] == ["Suspicious", "possible cancer", "model-2", NOTICE]
    assert sorted(view.roi_names) == ["YAAGGS Most suspicious spot", "YAAGGS Suspicious region 1"]
    assert OmeroDestination(site.server).holds(image) == "model-2"


def send_annotations(person, image, result, deleting):
    """Do what QuPath's OMERO extension 0.2.5 was seen to do with the objects that our script has shown."""
    for roi in person.look_at(image.image_id).rois if deleting else ():
        person.delete("Roi", roi.id.val)
    for drawn in annotations_of(result):
        for ring in shapely.get_rings(shapely.get_parts(drawn.outline)):
            left, top, right, bottom = ring.bounds
            if drawn.role == "spot":
                shape = omero.model.RectangleI()
                shape.x, shape.y, shape.width, shape.height = map(rdouble, (left, top, right - left, bottom - top))
            else:
                shape = omero.model.PolygonI()
                shape.points = rstring(" ".join(f"{x},{y}" for x, y in ring.coords[::-1]))
            shape.textValue = rstring(f"Annotation:{drawn.kind.name}:{uuid.uuid4()}:{uuid.uuid4()}:{drawn.name}")
            roi = omero.model.RoiI()
            roi.image = omero.model.ImageI(image.image_id, False)
            roi.addShape(shape)
            person.save(roi)
    rows = [f"yaaggs-omero test,{drawn.name},{drawn.kind.name},Polygon,0.9" for drawn in annotations_of(result)]
    tables = {
        "annotation": ["Image,Name,Classification,ROI,YAAGGS peak cancer probability", *rows],
        "detection": [
            "Image,Name,Classification,ROI,Cancer probability,YAAGGS likely Gleason pattern",
            "yaaggs-omero test,,YAAGGS Patch,Rectangle,0.9,4",
        ],
    }
    for kind, lines in tables.items():
        person.attach(f"Image:{image.image_id}", f"qupath_QP {kind} table_review.csv", "\n".join(lines))


@pytest.mark.parametrize("deleting", [True, False])
def test_rois_that_qupath_has_sent_back_are_neither_doubled_nor_labels(site, image, publish, tmp_path, deleting):
    result = graded(image, 2)
    verdict = Verdict(slide=str(image), finding="4+3", reviewer="ada", time=result.created, shown="", model="model-2")
    publish(site.server, result)
    OmeroDestination(site.server).publish(result, tmp_path, [verdict])
    send_annotations(site.person, image, result, deleting)
    theirs = {roi.id.val for roi in site.person.look_at(image.image_id).rois if roi.name is None}

    OmeroDestination(site.server).publish(result, tmp_path, [verdict])
    view = site.person.look_at(image.image_id)
    assert {roi.id.val for roi in view.rois} == theirs
    said = harvest_omero(site.server, [f"Image:{image.image_id}"], Vocabulary())
    assert [one.reading.gleason_score for one in said if one.reading.groups] == ["4+3"]

    publish(site.server, graded(image, 2, heat=["..9", "...", "...", "7.."]))
    rois = site.person.look_at(image.image_id).rois
    assert (len(rois), theirs < {roi.id.val for roi in rois}) == (len(theirs) + 3, True)


@pytest.mark.parametrize("release", ["1", "2", "3"])
def test_what_an_earlier_release_wrote_is_replaced_and_not_doubled(standin, server, lab_image, publish, release):
    stored = json.loads((Path(__file__).parents[1] / "formats" / release / "omero.json").read_text())
    pairs, roi, polygon = omero.model.MapAnnotationI(), omero.model.RoiI(), omero.model.PolygonI()
    pairs.ns, pairs.description = (rstring(stored["key_values"][0][key]) for key in ("ns", "description"))
    pairs.setMapValue([omero.model.NamedValue(*pair) for pair in stored["key_values"][0]["pairs"].items()])
    roi.name, roi.description = (rstring(stored["roi"][key]) for key in ("name", "description"))
    for field, value in stored["roi"]["polygon"].items():
        setattr(polygon, field, rstring(value) if isinstance(value, str) else rint(value))
    roi.addShape(polygon)
    roi.image = omero.model.ImageI(lab_image.image_id, False)
    link = omero.model.ImageAnnotationLinkI()
    link.link(roi.image, pairs)
    server.call(lambda connection: connection.save([link, roi], standin.lab))
    assert OmeroDestination(server).holds(lab_image) == MODEL

    publish(server, graded(lab_image, 2))
    assert_shows_only(standin.published(lab_image.image_id), graded(lab_image, 2))


def test_only_the_strongest_regions_become_rois(site, image, publish):
    publish(site.server, graded(image, 2, heat=["6." * 30 + "9"]))
    rois = {roi.name.val: roi for roi in site.person.look_at(image.image_id).rois}
    assert len(rois) == 1 + MOST_REGIONS
    assert "600,0" in rois["YAAGGS Cancer region 1"].copyShapes()[0].points.val


def test_a_benign_slide_has_no_roi_called_cancer(site, image, publish):
    publish(site.server, graded(image, 0))
    view = site.person.look_at(image.image_id)
    assert view.tags == ["YAAGGS No cancer detected"]
    assert sorted(view.roi_names) == ["YAAGGS Most suspicious spot", "YAAGGS Suspicious region 1"]


def test_a_large_attachment_arrives_whole(site, image, publish):
    files = [("detections.geojson", bytes(range(251)) * 10_000), ("overview.png", b"png")]
    publish(site.server, graded(image, 2), files)
    assert sorted(site.person.look_at(image.image_id).files) == files


def test_publishing_the_same_result_again_changes_nothing(site, image, publish):
    publish(site.server, graded(image, 2))
    before = site.person.look_at(image.image_id)
    publish(site.server, graded(image, 2))
    assert site.person.look_at(image.image_id) == before


def test_a_new_result_replaces_the_old_on_that_image_alone(site, image, pixels, publish):
    other = site.add_image(pixels)
    for result in (graded(image, 2), graded(other, 2), graded(image, 5)):
        publish(site.server, result)
    assert_shows_only(site.person.look_at(image.image_id), graded(image, 5))
    assert_shows_only(site.person.look_at(other.image_id), graded(other, 2))


def test_a_slide_that_is_not_graded_says_so_and_loses_its_grade(site, image, publish):
    publish(site.server, graded(image, 0))
    publish(site.server, ungraded(image))
    view = site.person.look_at(image.image_id)
    assert (view.tags, view.rois, view.files) == (["YAAGGS Not graded"], [], [])
    assert [value for _, value in view.key_values] == ["Not graded", "no_tissue", "Only glass.", "model-9", NOTICE]


def test_peoples_work_stays_even_when_it_copies_ours(site, image, publish):
    publish(site.server, graded(image, 2))
    ours = site.person.look_at(image.image_id)
    (pairs,), (tag,) = ours.of_kind("MapAnnotation"), ours.of_kind("TagAnnotation")
    copy = omero.model.MapAnnotationI()
    copy.ns, copy.description, copy.mapValue = rstring(NAMESPACE), pairs.description, pairs.getMapValue()
    site.person.annotate(image.image_id, copy)
    site.person.annotate(image.image_id, tag)
    site.person.draw(image.image_id, "YAAGGS missed this")

    publish(site.server, ungraded(image))
    view = site.person.look_at(image.image_id)
    assert view.tags == ["YAAGGS Grade group 2", "YAAGGS Not graded"]
    assert view.key_values[: len(ours.key_values)] == ours.key_values
    assert view.roi_names == ["YAAGGS missed this"]


@pytest.mark.parametrize("edit", ["move", "reclassify", "rename", "add a shape", "comment"])
def test_an_roi_that_somebody_has_worked_on_is_theirs(site, image, publish, edit):
    publish(site.server, graded(image, 2))
    roi = next(roi for roi in site.person.look_at(image.image_id).rois if roi.name.val == ROI_NAMES[0])
    (shape,) = roi.copyShapes()
    match edit:
        case "move":
            shape.x = rdouble(21)
        case "reclassify":
            shape.textValue = rstring("Gleason 4")
        case "rename":
            roi.name = rstring("YAAGGS is right here")
        case "add a shape":
            point = omero.model.PointI()
            point.x, point.y = rdouble(3), rdouble(4)
            roi.addShape(point)
        case "comment":
            site.person.annotate(roi, comment("Cribriform?"))
    site.person.save(roi)

    publish(site.server, ungraded(image))
    assert [each.id for each in site.person.look_at(image.image_id).rois] == [roi.id]


@pytest.mark.parametrize("edit", ["value", "comment"])
def test_key_values_that_somebody_has_worked_on_are_theirs(site, image, publish, edit):
    publish(site.server, graded(image, 2))
    (pairs,) = site.person.look_at(image.image_id).of_kind("MapAnnotation")
    if edit == "value":
        pairs.getMapValue()[0].value = "Grade group 3"
        site.person.save(pairs)
    else:
        site.person.annotate(pairs, comment("I disagree"))

    publish(site.server, ungraded(image))
    view = site.person.look_at(image.image_id)
    assert [value for key, value in view.key_values if key == "YAAGGS model"] == ["model-2", "model-9"]


def test_an_attachment_that_somebody_has_used_elsewhere_is_only_unlinked(site, image, pixels, publish):
    publish(site.server, graded(image, 2))
    teaching = site.add_image(pixels)
    for attachment in site.person.look_at(image.image_id).of_kind("FileAnnotation"):
        site.person.annotate(teaching.image_id, attachment)

    for _ in range(2):  # the second run must not take the unlinked files for leftovers
        publish(site.server, graded(image, 5))
    assert_shows_only(site.person.look_at(image.image_id), graded(image, 5))
    assert sorted(site.person.look_at(teaching.image_id).files) == files_of(graded(image, 2))


def test_each_group_gets_one_tag_for_each_answer(standin, server, pixels, publish):
    groups = [standin.lab, standin.lab, standin.add_group("read-only", members=["alice"], owners=["yaaggs"])]
    for group in groups:
        image = standin.add_image(pixels, group=group)
        publish(server, graded(OmeroImage("127.0.0.1", image), 2))
        assert standin.published(image).tags == ["YAAGGS Grade group 2"]
    assert standin.count("TagAnnotation") == 2


@pytest.mark.parametrize(
    ("operation", "skip", "committed"),
    [
        ("saveAndReturnObject", 0, True),
        ("write", 1, False),
        ("save", 1, True),
        ("saveArray", 0, False),
        ("saveArray", 0, True),
        ("Delete2", 0, False),
        ("Delete2", 1, False),
    ],
)
def test_an_interrupted_replacement_keeps_a_whole_result_and_is_finished_next_time(
    standin, server, lab_image, publish, operation, skip, committed
):
    old, new = graded(lab_image, 2), graded(lab_image, 5)
    publish(server, old)
    standin.fail(operation, skip=skip, committed=committed)
    with pytest.raises(UnavailableError):
        publish(server, new)
    assert sorted(standin.published(lab_image.image_id).files) in (files_of(old), sorted(files_of(old) + files_of(new)))

    publish(server, new)
    assert_shows_only(standin.published(lab_image.image_id), new)
    assert [standin.count(kind) for kind in ("OriginalFile", "FileAnnotation", "MapAnnotation")] == [2, 2, 1]
    assert standin.open_services == 0


def test_a_save_that_commits_after_its_timeout_leaves_no_double_for_long(standin, server, lab_image, publish):
    release = standin.hold("saveArray")
    with Server(standin.settings(call_timeout_s=0.5)) as impatient, pytest.raises(UnavailableError):
        publish(impatient, ungraded(lab_image))
    publish(server, ungraded(lab_image))
    release()
    assert standin.count("MapAnnotation") == 2

    publish(server, ungraded(lab_image))
    assert (standin.count("MapAnnotation"), standin.published(lab_image.image_id).tags) == (1, ["YAAGGS Not graded"])


def test_a_session_that_ends_midway_costs_no_double(standin, server, lab_image, publish):
    publish(server, ungraded(lab_image))
    standin.fail("saveArray", omero.RemovedSessionException, committed=True)
    publish(server, graded(lab_image, 2))
    assert_shows_only(standin.published(lab_image.image_id), graded(lab_image, 2))


def test_nothing_is_uploaded_for_an_image_that_we_may_not_annotate(standin, server, pixels, publish):
    image = standin.add_image(pixels, group=standin.add_group("read-only", members=["alice", "yaaggs"]))
    with pytest.raises(YaaggsError, match="may not annotate"):
        publish(server, graded(OmeroImage("127.0.0.1", image), 2))
    assert standin.count("OriginalFile") == 0


def test_a_missing_attachment_stops_publishing_before_it_starts(standin, server, lab_image, tmp_path):
    with pytest.raises(YaaggsError, match="Grade the slide again"):
        OmeroDestination(server).publish(graded(lab_image, 2), tmp_path)
    assert standin.count("Annotation") == 0


def test_only_this_servers_images_are_accepted(server, lab_image, publish):
    foreign = OmeroImage("other.example.org", lab_image.image_id)
    accepted = [bool(OmeroDestination(server).place_of(each)) for each in (lab_image, foreign, Path("/scans/a.svs"))]
    assert accepted == [True, False, False]
    with pytest.raises(YaaggsError, match="cannot go there"):
        publish(server, graded(foreign, 2))


def test_a_partial_answer_says_so_and_outlines_what_was_not_assessed(site, image, publish):
    publish(site.server, partial_result(image))
    view, words = site.person.look_at(image.image_id), "Partial - no cancer in the tissue assessed"
    assert (view.tags, dict(view.key_values)["YAAGGS result"]) == ([f"YAAGGS {words}"], words)
    assert dict(view.key_values)["YAAGGS not assessed"] == "30% of 1.5 square mm"
    assert "YAAGGS Not assessed 1" in view.roi_names
