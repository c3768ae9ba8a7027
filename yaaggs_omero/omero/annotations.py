"""A result as OMERO annotations and a few ROIs, not yet saved.

The patches go in an attachment, since viewers page through many ROIs.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import omero.all
import shapely
from omero.model.enums import ChecksumAlgorithmSHA1160, UnitsLength
from omero.rtypes import rdouble, rint, rlong, rstring, unwrap
from shapely import Polygon
from shapely.geometry.polygon import orient

from yaaggs_omero import grades
from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.export import captions
from yaaggs_omero.export.classes import (
    PREFIX,
    Color,
    answer_class,
)
from yaaggs_omero.export.files import DETECTIONS, OVERVIEW
from yaaggs_omero.export.geojson import Drawn, annotations_of
from yaaggs_omero.labels.verdicts import Verdict
from yaaggs_omero.omero.connection import Model
from yaaggs_omero.omero.images import ImageRecord
from yaaggs_omero.omero.seals import intact_seal, sealed
from yaaggs_omero.results import NOTICE, Answer, Result

NAMESPACE = "yaaggs-omero/prediction"
VERDICT_NAMESPACE = "yaaggs-omero/verdict"
TAG_DESCRIPTION = f"A prediction, not a diagnosis. {NOTICE}"
MIMETYPES = {DETECTIONS: "application/geo+json", OVERVIEW: "image/png"}
MOST_REGIONS = 20

_VERDICT_KEYS = {
    f"{PREFIX} verdict": "finding",
    f"{PREFIX} verdict by": "reviewer",
    f"{PREFIX} verdict at": "time",
    f"{PREFIX} verdict on": "shown",
    f"{PREFIX} verdict on model": "model",
}


def provenance(result: Result) -> str:
    return f"{PREFIX} model {result.model}. {result.notice}"


def key_values(result: Result, beside_a_copy: bool = False) -> Model:
    """Return the key-value pairs that state a result.

    `beside_a_copy` adds a note, for a duplicated image that also shows another result, which we may not remove.
    """
    facts = _facts(result)
    if beside_a_copy:
        facts["note"] = "This is the current result. The other was copied when the image was duplicated."
    annotation = _in_our_namespace(omero.model.MapAnnotationI())
    annotation.setMapValue([omero.model.NamedValue(f"{PREFIX} {key}", text) for key, text in facts.items()])
    return sealed(annotation, provenance(result))


def model_of_grade(annotation: Model) -> str | None:
    """Return the model's id if the annotation holds our key-values of a graded slide, and otherwise None."""
    if not isinstance(annotation, omero.model.MapAnnotation):
        return None
    values = {pair.name: pair.value for pair in annotation.getMapValue() or ()}
    return None if f"{PREFIX} reason" in values else values.get(f"{PREFIX} model")


def answer_tag(result: Result) -> Model:
    """Return the tag that states the answer. All slides in a group with this answer share it, whatever the model."""
    tag = _in_our_namespace(omero.model.TagAnnotationI())
    tag.textValue = rstring(answer_class(result).name)
    tag.description = rstring(TAG_DESCRIPTION)
    return tag


def verdict_values(verdict: Verdict) -> Model:
    annotation = omero.model.MapAnnotationI()
    annotation.ns = rstring(VERDICT_NAMESPACE)
    stored = verdict.model_dump(mode="json")
    annotation.setMapValue([omero.model.NamedValue(key, stored[field]) for key, field in _VERDICT_KEYS.items()])
    return sealed(annotation, f"A pathologist's verdict on the {PREFIX} prediction, given in QuPath.")


def verdict_in(annotation: Model) -> Verdict | None:
    """Return the verdict that `verdict_values` put in an annotation, or None if it holds none or has been edited."""
    if unwrap(annotation.ns) != VERDICT_NAMESPACE or not intact_seal(annotation):
        return None
    return Verdict.model_validate(
        {"slide": ""} | {_VERDICT_KEYS[one.name]: one.value for one in annotation.getMapValue()}
    )


def read_attachments(result: Result, folder: Path) -> dict[str, bytes]:
    try:
        return {name: (folder / name).read_bytes() for name in MIMETYPES} if result.status == "graded" else {}
    except OSError as error:
        raise YaaggsError(
            f"The files to attach cannot be read from the results folder: {error.strerror}. Grade the slide again."
        ) from None


def upload_path(image_id: int | str) -> str:
    """Return the path of our uploads for an image. It is only a label, by which we find interrupted ones."""
    return f"yaaggs-omero/Image-{image_id}/"


def attachment(result: Result, name: str, content: bytes, image_id: int) -> Model:
    file = omero.model.OriginalFileI()
    file.name = rstring(name)
    file.path = rstring(upload_path(image_id))
    file.mimetype = rstring(MIMETYPES[name])
    file.size = rlong(len(content))
    file.hasher = omero.model.ChecksumAlgorithmI()
    file.hasher.value = rstring(ChecksumAlgorithmSHA1160)
    file.hash = rstring(hashlib.sha1(content, usedforsecurity=False).hexdigest())
    annotation = _in_our_namespace(omero.model.FileAnnotationI())
    annotation.file = file
    return sealed(annotation, provenance(result))


def _in_our_namespace(annotation: Model) -> Model:
    annotation.ns = rstring(NAMESPACE)
    return annotation


def _facts(result: Result) -> dict[str, str]:
    if result.answer == Answer.NOT_GRADED:
        facts = {"result": result.headline, "reason": f"{result.reason}", "message": result.message}
    else:
        facts = {"result": captions.answer_words(result), "needs review": captions.review_flags(result)}
        facts |= {} if result.answer == Answer.SUSPICIOUS else _figures(result)
    if result.unassessed_share:
        facts["not assessed"] = captions.unassessed_words(result)
    return {**facts, "model": result.model, "notice": result.notice}


def _figures(result: Result) -> dict[str, str]:
    facts = {"cancer probability": f"{result.cancer_probability:.3f}"}
    if len(result.plausible_groups) > 1:
        facts["plausible results"] = captions.groups_words(result.plausible_groups)
    if result.barely_seen_groups:
        facts["barely seen in training"] = captions.groups_words(result.barely_seen_groups)
    if extent := captions.slide_extent_words(result):
        facts["estimated extent"] = extent
    if result.cancer_length_mm is not None:
        facts["cancer length (mm)"] = f"{result.cancer_length_mm:.1f}"
    if result.cancer_share is not None:
        facts["cancer share (%)"] = f"{100 * result.cancer_share:.0f}"
    for group, probability in enumerate(result.probabilities or ()):
        facts[f"P({grades.short_name(group).lower()})"] = f"{probability:.3f}"
    return facts


def rois_of(result: Result, image: ImageRecord, sent_back: Iterable[Model] = ()) -> list[Model]:
    """Return the ROIs of a result, but for those that the image already shows among the shapes `sent_back`.

    QuPath's OMERO extension deletes our ROIs, and uploads copies of them as the pathologist's own.
    """
    if result.status != "graded":
        return []
    copies = set(map(_class_and_bounds, sent_back))
    _tissue, *regions, spot = annotations_of(result, MOST_REGIONS)
    rois = (_roi(one, result, image) for one in (spot, *regions))
    return [roi for roi in rois if not copies.issuperset(map(_class_and_bounds, roi.copyShapes()))]


def _roi(drawn: Drawn, result: Result, image: ImageRecord) -> Model:
    roi = omero.model.RoiI()
    roi.name = rstring(drawn.title)
    roi.image = omero.model.ImageI(image.id, False)
    for part in shapely.get_parts(drawn.outline):
        shape = _rectangle(part) if drawn.role == "spot" else _polygon(part)
        # OMERO.iviewer lists the first 24 letters or so. QuPath's extension takes the second field as the class.
        shape.textValue = rstring(f"{drawn.name.removeprefix(f'{PREFIX} ')}:{drawn.kind.name}")
        shape.theZ = rint(image.focal_plane)
        shape.theT = rint(0)
        shape.strokeColor = rint(_packed(drawn.kind.color, opacity=255))
        shape.strokeWidth = omero.model.LengthI(2, UnitsLength.PIXEL)  # a thinner line is lost among the nuclei
        shape.fillColor = rint(_packed(drawn.kind.color, opacity=0))  # the tissue must stay visible
        roi.addShape(shape)
    return sealed(roi, provenance(result))


def _rectangle(outline: Polygon) -> Model:
    left, top, right, bottom = outline.bounds
    shape = omero.model.RectangleI()
    shape.x, shape.y, shape.width, shape.height = map(rdouble, (left, top, right - left, bottom - top))
    return shape


def _polygon(outline: Polygon) -> Model:
    """Return the outline as one ring. OMERO's polygons have no holes, so a cut of no width leads to each hole."""
    outline = orient(outline)  # the holes then run the other way round, and stay empty under either rule of filling
    points = list(outline.exterior.coords[:-1])
    for hole in outline.interiors:
        corners = list(hole.coords[:-1])
        ends = shapely.shortest_line(shapely.multipoints(points), shapely.multipoints(corners)).coords
        at, start = points.index(ends[0]), corners.index(ends[1])
        points[at:at] = [points[at], *corners[start:], *corners[: start + 1]]
    shape = omero.model.PolygonI()
    shape.points = rstring(" ".join(f"{x:.0f},{y:.0f}" for x, y in points))
    return shape


def _class_and_bounds(shape: Model) -> tuple[str, tuple[int, ...]]:
    """Return what a shape of ours keeps when QuPath's extension sends it back. Its corners may change their order."""
    if isinstance(shape, omero.model.Rectangle):
        bounds = (shape.x.val, shape.y.val, shape.x.val + shape.width.val, shape.y.val + shape.height.val)
    else:
        xs, ys = zip(*(map(float, point.split(",")) for point in shape.points.val.split()), strict=True)
        bounds = (min(xs), min(ys), max(xs), max(ys))
    return shape.textValue.val.split(":")[1], tuple(map(round, bounds))


def _packed(color: Color, opacity: int) -> int:
    return int.from_bytes(bytes([*color, opacity]), "big", signed=True)
