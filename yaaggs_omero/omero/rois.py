"""A result as a few ROIs, not yet saved. The patches go in an attachment, since viewers page through many ROIs."""

import uuid
from collections.abc import Sequence

import omero.all
from omero.rtypes import rdouble, rint, rstring
from shapely import LinearRing

from yaaggs_omero.export.classes import MOST_SUSPICIOUS, Color, ObjectClass, region_class
from yaaggs_omero.export.regions import cancer_regions, most_suspicious
from yaaggs_omero.omero.annotations import provenance
from yaaggs_omero.omero.connection import Model
from yaaggs_omero.omero.images import ImageRecord
from yaaggs_omero.omero.seals import sealed
from yaaggs_omero.results import Result, Tile

MOST_REGIONS = 20


def rois_of(result: Result, image: ImageRecord) -> list[Model]:
    if result.status != "graded":
        return []
    spot = most_suspicious(result)
    rois = [_roi(result, image, MOST_SUSPICIOUS, MOST_SUSPICIOUS.name, spot.cancer_probability, [_rectangle(spot)])]
    kind = region_class(result)
    for rank, region in enumerate(cancer_regions(result)[:MOST_REGIONS], start=1):
        rings = [_polygon(ring) for ring in (region.outline.exterior, *region.outline.interiors)]
        rois.append(_roi(result, image, kind, f"{kind.name} {rank}", region.peak_probability, rings))
    return rois


def _roi(
    result: Result, image: ImageRecord, kind: ObjectClass, name: str, probability: float, shapes: Sequence[Model]
) -> Model:
    # QuPath's OMERO extension reads class and name from this text. It combines shapes that share an id by exclusive or,
    # which makes holes: OMERO's polygons have none.
    shared_id = uuid.uuid5(uuid.NAMESPACE_URL, f"{result.slide}/{result.model}/{name}")
    text = f"Annotation:{kind.name}:{shared_id}:NoParent:{name} (p = {probability:.2f})"
    roi = omero.model.RoiI()
    roi.name = rstring(name)
    roi.image = omero.model.ImageI(image.id, False)
    for shape in shapes:
        shape.textValue = rstring(text)
        shape.theZ = rint(image.focal_plane)
        shape.theT = rint(0)
        shape.strokeColor = rint(_packed(kind.color, opacity=255))
        shape.fillColor = rint(_packed(kind.color, opacity=0))  # the tissue must stay visible
        roi.addShape(shape)
    return sealed(roi, provenance(result))


def _rectangle(tile: Tile) -> Model:
    shape = omero.model.RectangleI()
    shape.x, shape.y, shape.width, shape.height = map(rdouble, (tile.x, tile.y, tile.width, tile.height))
    return shape


def _polygon(ring: LinearRing) -> Model:
    shape = omero.model.PolygonI()
    shape.points = rstring(" ".join(f"{x:.0f},{y:.0f}" for x, y in ring.coords[:-1]))
    return shape


def _packed(color: Color, opacity: int) -> int:
    return int.from_bytes(bytes([*color, opacity]), "big", signed=True)
